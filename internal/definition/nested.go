package definition

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"
)

// MaskedInput is what a record shows in place of a secret input.
const MaskedInput = `"[secret]"`

// MaskNestedSecrets masks each string, at any depth, whose name says that it is a
// credential: only a whole input can be marked secret. It also returns those strings,
// as JSON spells them. A bare "token" is too often a cursor to count.
func MaskNestedSecrets(value jsontext.Value) (masked jsontext.Value, secrets []string) {
	dec := jsontext.NewDecoder(bytes.NewBuffer(value), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	copied, names := 0, secretNames{}
	for {
		within, read := dec.StackIndex(dec.StackDepth())
		token, err := dec.ReadToken()
		if err != nil {
			break
		}
		if within != '{' || read%2 != 0 || token.Kind() != '"' {
			continue
		}
		if name := token.String(); dec.PeekKind() != '"' || !names.has(name) {
			continue
		}
		if secret, err := dec.ReadValue(); err == nil {
			end := int(dec.InputOffset())
			masked = append(append(masked, value[copied:end-len(secret)]...), MaskedInput...)
			secrets, copied = append(secrets, string(secret[1:len(secret)-1])), end
		}
	}
	if secrets == nil {
		return value, nil
	}
	return append(masked, value[copied:]...), secrets
}

// secretNames remembers its verdicts, since the objects of a list repeat their names.
type secretNames map[string]bool

func (known secretNames) has(name string) bool {
	secret, judged := known[name]
	if !judged {
		secret = name != "token" && secretName.MatchString(SnakeCase(name))
		known[name] = secret
	}
	return secret
}
