package arguments

import (
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/recipe"
	"github.com/wickgate/wickgate/internal/spell"
)

// An input is a field, ready to check values.
type input struct {
	*definition.Field
	typ      recipe.Type
	choices  []string
	fallback jsontext.Value
	// textual inputs are sent as text, so any scalar whose text fits will do.
	textual bool
	// takesJSON is set for a Go connector's long text, which may hold a JSON document.
	takesJSON bool
	schema    func() (*jsonschema.Schema, error) // nil if the widget says it all
}

func newInput(d *definition.Definition, f *definition.Field, textual bool) input {
	in := input{Field: f, typ: d.Type(f), fallback: d.Default(f), textual: textual}
	if len(f.Schema) > 0 {
		in.schema = sync.OnceValues(func() (*jsonschema.Schema, error) { return d.CompileSchema(f) })
		return in
	}
	in.choices = f.Choices()
	in.takesJSON = d.Source == definition.SourceGo && (f.Widget == definition.WidgetTextarea || f.Widget == definition.WidgetKVList)
	return in
}

// check returns value in the input's type.
func (in *input) check(value jsontext.Value) (jsontext.Value, error) {
	if isToken(value) && (in.typ == recipe.TypeString || isUnquotedScalar(string(in.typ))) {
		return value, nil
	}
	if in.schema != nil {
		return in.checkSchema(value)
	}
	given := value
	switch {
	case definition.HasType(value, in.typ):
	case in.takesJSON && (value.Kind() == '{' || value.Kind() == '['):
		value = quote(value)
	case in.textual && in.typ == recipe.TypeString:
		value = asString(value)
	case in.textual:
		value = asScalar(value)
	}
	if !definition.HasType(value, in.typ) {
		return nil, fmt.Errorf("argument %q must be %s, not %s%s", in.Key, in.expects(), describe(given), in.nullHint(given))
	}
	if len(in.choices) > 0 && !slices.Contains(in.choices, unquote(value)) {
		return nil, fmt.Errorf("argument %q must be %s", in.Key, in.expects())
	}
	return value, nil
}

func (in *input) nullHint(given jsontext.Value) string {
	if given.Kind() == 'n' && !in.Required {
		return " (leave it out to send nothing)"
	}
	return ""
}

// expects says in a few words what the input takes.
func (in *input) expects() string {
	if len(in.choices) > 0 {
		quoted := make([]string, len(in.choices))
		for i, choice := range in.choices {
			quoted[i] = strconv.Quote(choice)
		}
		return "one of " + spell.List(quoted)
	}
	switch in.typ {
	case recipe.TypeAny:
		return "as its schema says"
	case recipe.TypeBoolean:
		return "true or false"
	case recipe.TypeArray, recipe.TypeInteger, recipe.TypeObject:
		return "an " + string(in.typ)
	}
	return "a " + string(in.typ)
}

func describe(value jsontext.Value) string {
	switch value.Kind() {
	case '"':
		return "a string"
	case '0':
		return "a number"
	case 't', 'f':
		return "a boolean"
	case '[':
		return "an array"
	case '{':
		return "an object"
	case 'n':
		return "null"
	}
	return "invalid JSON"
}

// quote and unquote can't fail on what the decoder has read.
func quote(text []byte) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text)
	return quoted
}

func unquote(value jsontext.Value) string {
	text, _ := jsontext.AppendUnquote(nil, value)
	return string(text)
}

// asString turns a number or boolean into the string that spells it.
func asString(value jsontext.Value) jsontext.Value {
	if kind := value.Kind(); kind == '0' || kind == 't' || kind == 'f' {
		return quote(value)
	}
	return value
}

// asScalar turns a string into the number or boolean that it spells.
func asScalar(value jsontext.Value) jsontext.Value {
	if value.Kind() == '"' {
		if text := unquote(value); text == "true" || text == "false" || recipe.IsNumber(text) {
			return jsontext.Value(text)
		}
	}
	return value
}
