package execute

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"maps"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wickgate/wickgate/internal/arguments"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/worker/internal/call"
	"github.com/wickgate/wickgate/services/worker/internal/mask"
)

// maxUserSecrets bounds the work of masking what a caller sent.
const maxUserSecrets = 256

// openArguments redeems the caller's tokens. They, and secret inputs, come back as tokens.
func openArguments(c *call.Call) error {
	c.Arguments = c.Request.Arguments
	if len(c.Arguments) == 0 {
		c.Arguments = jsontext.Value("{}")
	}
	own := map[string]string{} // value to mask
	if err := openTokens(c, own); err != nil {
		return err
	}
	hadTokens := len(own) > 0
	if err := json.Unmarshal(c.Arguments, &c.Inputs); err != nil {
		return fmt.Errorf("the arguments are not a JSON object: %w", err)
	}
	if c.Operation != nil {
		for i := range c.Operation.Inputs {
			if field := &c.Operation.Inputs[i]; field.IsSecret() {
				addSecretInput(c, c.Inputs[field.Key], own)
			}
		}
	}
	if len(own) > maxUserSecrets {
		return fmt.Errorf("the arguments hold more than %d secret values; send fewer in one call", maxUserSecrets)
	}
	secrets := make([]mask.Secret, 0, len(own))
	for value, token := range own {
		secrets = append(secrets, mask.Secret{Value: value, Mask: token})
	}
	c.HideForUser(secrets...)
	if hadTokens && c.Operation != nil {
		return recheck(c.Operation, c.Inputs)
	}
	return nil
}

func checkerOf(op *catalog.Operation) (*arguments.Checker, error) {
	return catalog.Derive(&op.Memo, func() (*arguments.Checker, error) {
		return arguments.NewChecker(op.Connector.Definition, op.Operation)
	})
}

// recheck holds opened tokens to the rules of their inputs, which the gateway could not.
func recheck(op *catalog.Operation, inputs map[string]jsontext.Value) error {
	checker, err := checkerOf(op)
	if err != nil {
		return err
	}
	given := maps.Clone(inputs)
	for i := range op.Inputs {
		if op.Inputs[i].Hidden { // the gateway put its default there
			delete(given, op.Inputs[i].Key)
		}
	}
	text, err := json.Marshal(given)
	if err == nil {
		_, err = checker.Check(text)
	}
	return err
}

// openTokens replaces each string, at any depth, whose whole value is a user's token.
func openTokens(c *call.Call, own map[string]string) error {
	if !bytes.Contains(c.Arguments, []byte(seal.UserPrefix)) && !bytes.Contains(c.Arguments, []byte(`\u00`)) {
		return nil
	}
	var opener arguments.Opener
	if c.Operation != nil {
		checker, err := checkerOf(c.Operation)
		if err != nil {
			return err
		}
		opener = checker.Opener(c.Arguments)
	}
	var opened []byte
	done := 0
	for value := range scalars(c.Arguments) {
		if !strings.HasPrefix(value.text, seal.UserPrefix) {
			continue
		}
		plain, err := c.Keys.OpenForUser(value.text, c.Request.UserId)
		if err == nil && strings.HasPrefix(plain, seal.UserPrefix) {
			// The input's rules let whatever looks like a token pass.
			err = errors.New("it holds another token, not a value")
		}
		var typed jsontext.Value
		if err == nil {
			typed, err = opener.Value(value.path(), plain)
		}
		if err != nil {
			return badToken("the input at "+string(value.path()), err)
		}
		opened = append(append(opened, c.Arguments[done:value.start]...), typed...)
		own[plain], done = value.text, value.end
	}
	c.Arguments = append(opened, c.Arguments[done:]...)
	return nil
}

func addSecretInput(c *call.Call, input jsontext.Value, own map[string]string) {
	for value := range scalars(input) {
		if _, known := own[value.text]; !known && value.text != "" && len(own) <= maxUserSecrets {
			own[value.text] = c.Keys.SealForUser(value.text, c.Request.UserId)
		}
	}
}

// A scalar is a string or number in a JSON text.
type scalar struct {
	text       string
	start, end int
	path       func() jsontext.Pointer
}

func scalars(doc jsontext.Value) iter.Seq[scalar] {
	return func(yield func(scalar) bool) {
		dec := jsontext.NewDecoder(bytes.NewBuffer(doc))
		for {
			before := int(dec.InputOffset())
			token, err := dec.ReadToken()
			if err != nil {
				return
			}
			parent, length := dec.StackIndex(dec.StackDepth())
			if kind := token.Kind(); kind != '"' && kind != '0' || parent == '{' && length%2 == 1 {
				continue
			}
			end := int(dec.InputOffset())
			start := end - len(bytes.TrimLeft(doc[before:end], ",: \t\r\n"))
			if !yield(scalar{token.String(), start, end, dec.StackPointer}) {
				return
			}
		}
	}
}
