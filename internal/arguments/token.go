package arguments

import (
	"bytes"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/wickgate/wickgate/internal/rawjson"
)

// tokenStart begins an encrypted value. Only a worker can tell what that holds.
var tokenStart = []byte(`"wick_enc_`)

func isToken(value jsontext.Value) bool { return bytes.HasPrefix(value, tokenStart) }

func isUnquotedScalar(typ string) bool {
	return typ == "number" || typ == "integer" || typ == "boolean"
}

func wantsUnquotedScalar(fault *jsonschema.ValidationError) bool {
	mismatch, ok := fault.ErrorKind.(*kind.Type)
	return ok && slices.ContainsFunc(mismatch.Want, isUnquotedScalar)
}

func placeOf(fault *jsonschema.ValidationError, within jsontext.Pointer) jsontext.Pointer {
	for _, step := range fault.InstanceLocation {
		within = within.AppendToken(step)
	}
	return within
}

// blamesToken reports whether a token in value has a fault which what it holds may not have.
func blamesToken(fault *jsonschema.ValidationError, value jsontext.Value) bool {
	if !bytes.Contains(value, tokenStart) {
		return false
	}
	blamed := map[jsontext.Pointer]bool{}
	for _, f := range innermost(fault) {
		if _, aboutType := f.ErrorKind.(*kind.Type); !aboutType || wantsUnquotedScalar(f) {
			blamed[placeOf(f, "")] = true
		}
	}
	for dec := jsontext.NewDecoder(bytes.NewBuffer(value)); ; {
		token, err := dec.ReadToken()
		if err != nil {
			return false
		}
		parent, length := dec.StackIndex(dec.StackDepth())
		isName := parent == '{' && length%2 == 1
		if token.Kind() == '"' && !isName && isToken(quote([]byte(token.String()))) && blamed[dec.StackPointer()] {
			return true
		}
	}
}

// An Opener gives what a token holds the type of the place where the token stood.
type Opener map[jsontext.Pointer]bool

// Opener finds the places in args, whose tokens are not yet opened, that take a number or a boolean and no string.
func (c *Checker) Opener(args jsontext.Value) Opener {
	places := Opener{}
	if c.proxied != nil {
		places.add(&c.proxied.input, args, "")
	}
	for _, m := range rawjson.Members(args) {
		if i, known := c.byKey[m.Name]; known {
			places.add(&c.inputs[i], m.Value, jsontext.Pointer("").AppendToken(m.Name))
		}
	}
	return places
}

func (o Opener) add(in *input, value jsontext.Value, at jsontext.Pointer) {
	if o[at] = isUnquotedScalar(string(in.typ)); in.schema == nil || !bytes.Contains(value, tokenStart) {
		return
	}
	schema, err := in.schema()
	if err != nil {
		return
	}
	if fault, ok := errors.AsType[*jsonschema.ValidationError](validate(schema, value)); ok {
		for _, f := range innermost(fault) {
			if wantsUnquotedScalar(f) {
				o[placeOf(f, at)] = true
			}
		}
	}
}

// Value returns the JSON to put at a place for the text that its token holds.
func (o Opener) Value(at jsontext.Pointer, text string) (jsontext.Value, error) {
	quoted, err := jsontext.AppendQuote(nil, text)
	if o[at] {
		return asScalar(quoted), err
	}
	return quoted, err
}
