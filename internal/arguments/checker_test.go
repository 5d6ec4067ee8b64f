package arguments_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wickgate/wickgate/internal/arguments"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/recipe"
)

var defs = map[string]jsontext.Value{
	"Folder": jsontext.Value(`{"type":"object","required":["name"],"additionalProperties":false,
		"properties":{"name":{"type":"string"},"children":{"type":"array","items":{"$ref":"#/$defs/Folder"}}}}`),
	"Fork": jsontext.Value(`{"oneOf":[{"items":{"$ref":"#/$defs/Fork"}},{"items":{"$ref":"#/$defs/Fork"},"minItems":2}]}`),
	"Pet":  jsontext.Value(`{"oneOf":[{"$ref":"#/$defs/Cat"}]}`),
	"Cat":  jsontext.Value(`{"allOf":[{"$ref":"#/$defs/Pet"}]}`),
}

// Where an operation's inputs land.
const (
	query  = "query"
	body   = "body"
	goCode = "go"
)

func checker(t testing.TB, lands string, inputs ...definition.Field) *arguments.Checker {
	t.Helper()
	req := &recipe.Request{Method: "POST", URLTemplate: "https://h.test/?", ContentType: "application/json"}
	for _, f := range inputs {
		if lands == query {
			req.URLTemplate += fmt.Sprintf("%[1]s={{.in.%[1]s}}&", f.Key)
		} else {
			req.BodyTemplate += fmt.Sprintf("{{.in.%s}},", f.Key)
		}
	}
	req.BodyTemplate = "[" + req.BodyTemplate + "]"
	d := &definition.Definition{Key: "d", Name: "D", Defs: defs,
		Ops: []definition.Operation{{Key: "op", Name: "Op", Description: "Op.", Inputs: inputs, Request: req}}}
	if lands == goCode {
		d.Source, d.Ops[0].Request = definition.SourceGo, nil
	}
	if err := definition.Validate(d).Err(); err != nil {
		t.Fatal(err)
	}
	c, err := arguments.NewChecker(d, &d.Ops[0])
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func widget(w definition.Widget) definition.Field { return definition.Field{Key: "x", Widget: w} }
func schema(s string) definition.Field            { return definition.Field{Key: "x", Schema: jsontext.Value(s)} }

var (
	text     = widget("")
	number   = widget(definition.WidgetNumber)
	checkbox = widget(definition.WidgetCheckbox)
	dropdown = definition.Field{Key: "x", Widget: definition.WidgetDropdown, Options: "1|two"}
	folder   = schema(`{"$ref":"#/$defs/Folder"}`)
)

func TestAcceptedValues(t *testing.T) {
	for _, c := range []struct {
		lands       string
		field       definition.Field
		given, want string
	}{
		{body, number, `9007199254740993`, `9007199254740993`},
		{body, text, `"\u00e9"`, `"\u00e9"`},
		{body, folder, `{"name":"a", "children":[{"name":"b"}]}`, `{"name":"a", "children":[{"name":"b"}]}`},
		{body, schema(`{"type":["string","null"]}`), `null`, `null`},
		{body, schema(`{"type":"string","pattern":"^(?!x)"}`), `"y"`, `"y"`},
		{body, schema(`{"$ref":"#/$defs/Pet"}`), `{}`, `{}`},
		{query, text, `1.10`, `"1.10"`},
		{query, text, `true`, `"true"`},
		{query, number, `"1750000000123"`, `1750000000123`},
		{query, checkbox, `"false"`, `false`},
		{query, dropdown, `1`, `"1"`},
		{query, schema(`{"type":"integer","minimum":1}`), `"7"`, `7`},
		{query, schema(`{"enum":["7"]}`), `7`, `"7"`},
		{query, schema(`{"type":"array","items":{"type":"string"}}`), `[4,"7"]`, `["4","7"]`},
		{goCode, number, `"5"`, `5`},
		{goCode, text, `5`, `"5"`},
		{goCode, widget(definition.WidgetTextarea), `{"k":1}`, `"{\"k\":1}"`},
		{body, number, `"wick_enc_AAAA"`, `"wick_enc_AAAA"`},
		{body, schema(`{"properties":{"a":{"type":"integer"}}}`), `{"a":"wick_enc_AAAA"}`, `{"a":"wick_enc_AAAA"}`},
		{body, schema(`{"items":{"type":"string","maxLength":4}}`), `["wick_enc_AAAA"]`, `["wick_enc_AAAA"]`},
		{body, dropdown, `"wick_enc_AAAA"`, `"wick_enc_AAAA"`},
		{body, schema(`{"type":"string","maxLength":4}`), `"wick_enc_AAAA"`, `"wick_enc_AAAA"`},
		{body, schema(`{"anyOf":[{"type":"string","maxLength":4},{"type":"null"}]}`), `"wick_enc_AAAA"`, `"wick_enc_AAAA"`},
	} {
		got, err := checker(t, c.lands, c.field).Check(jsontext.Value(`{"x": ` + c.given + ` }`))
		if want := `{"x":` + c.want + `}`; err != nil || string(got) != want {
			t.Errorf("%s in a %s: got %s, %v; want %s", c.given, c.lands, got, err, want)
		}
	}
}

func TestRefusedValues(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, c := range []struct {
		lands       string
		field       definition.Field
		given, want string
	}{
		{body, number, `"5"`, `argument "x" must be a number, not a string`},
		{body, text, `5`, "must be a string, not a number"},
		{body, text, `null`, "not null (leave it out"},
		{body, schema(`{"properties":{"a":{"type":"integer"}}}`), `{"a":"x","b":"wick_enc_AAAA"}`, "at /a: must be integer"},
		{body, schema(`{"anyOf":[{"type":"object"},{"type":"array"}]}`), `"wick_enc_AAAA"`, "(must be array, not string, or must be object, not string)"},
		{query, number, `"5 apples"`, "must be a number, not a string"},
		{query, number, `"true"`, "must be a number, not a string"},
		{query, checkbox, `1`, "must be true or false"},
		{query, text, `["a"]`, "must be a string, not an array"},
		{query, dropdown, `"three"`, `must be one of "1", "two"`},
		{query, schema(`{"type":"integer"}`), `1.5`, "must be integer"},
		{body, schema(`{"maximum":9007199254740992}`), `9007199254740993`, "must be at most 9007199254740992"},
		{body, folder, `{"name":"a","children":[{"title":"b"}]}`, "at /children/0: missing property 'name'; at /children/0: these members are not allowed: title"},
		{body, schema(`{"minimum":1}`), `1e999999999`, "exponent beyond 999"},
		{body, schema(`{}`), nested(100), "nests more than 64 deep"},
		{body, schema(`{"$ref":"#/$defs/Fork"}`), nested(60), "too intricate"},
	} {
		_, err := checker(t, c.lands, c.field).Check(jsontext.Value(`{"x":` + c.given + `}`))
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s in a %s: got %v, want %q", c.given, c.lands, err, c.want)
		}
	}
}

var search = []definition.Field{
	{Key: "query", Required: true},
	{Key: "limit", Widget: definition.WidgetNumber, Default: "10", Required: true},
	{Key: "owner"},
	{Key: "version", Hidden: true, Default: "2"},
}

func TestDefaultsFillOnlyWhatWasLeftOut(t *testing.T) {
	c := checker(t, query, search...)
	for args, want := range map[string]string{
		`{"query":"a"}`:                     `{"query":"a","limit":10,"version":"2"}`,
		`{"limit":0,"owner":"","query":""}`: `{"limit":0,"owner":"","query":"","version":"2"}`,
	} {
		if got, err := c.Check(jsontext.Value(args)); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v; want %s", args, got, err, want)
		}
	}
	for _, none := range []string{"", "null", " {} "} {
		if got, err := checker(t, query, text).Check(jsontext.Value(none)); err != nil || string(got) != "{}" {
			t.Errorf("%q: got %s, %v", none, got, err)
		}
	}
}

func TestMessagesSayHowToFixTheCall(t *testing.T) {
	c := checker(t, query, search...)
	for args, want := range map[string]string{
		`{}`:                          `missing required argument "query" (a string); the arguments are query, limit, owner`,
		`{"query":"a","Limit":1}`:     `unknown argument "Limit" (did you mean "limit"?); the arguments are query, limit, owner`,
		`{"query":"a","version":"3"}`: `unknown argument "version"; the arguments are query, limit, owner`,
		`{"query":[],"limit":"x"}`:    `argument "query" must be a string, not an array; argument "limit" must be a number, not a string`,
		`{"query":"a","query":"b"}`:   `argument "query" is given twice, or holds a member that is; give each once`,
		`"{\"query\":\"a\"}"`:         "the arguments must be a JSON object, not a string",
		`{"query":"a"`:                "the arguments are not valid JSON",
		`{"query":"a"}{}`:             "the arguments are not valid JSON",
	} {
		if _, err := c.Check(jsontext.Value(args)); err == nil || err.Error() != want {
			t.Errorf("%s:\n got %v\nwant %s", args, err, want)
		}
	}
}

func TestMessagesNeverEchoASecret(t *testing.T) {
	for s, given := range map[string]string{
		`{"pattern":"^sk_"}`:                    `"hunter2"`,
		`{"enum":["a"]}`:                        `"hunter2"`,
		`{"const":"a"}`:                         `"hunter2"`,
		`{"type":"integer"}`:                    `"hunter2"`,
		`{"maximum":1}`:                         `72`,
		`{"multipleOf":5}`:                      `72`,
		`{"additionalProperties":false}`:        `{"hunter2":1}`,
		`{"additionalProperties":{"const":0}}`:  `{"hunter2":1}`,
		`{"propertyNames":{"pattern":"^sk_"}}`:  `{"hunter2":1}`,
		`{"propertyNames":false}`:               `{"hunter2":1}`,
		`{"items":{"not":{"pattern":"^hunt"}}}`: `["hunter2"]`,
		`{}`:                                    `hunter2`,
	} {
		field := schema(s)
		field.Secret = true
		if _, err := checker(t, body, field).Check(jsontext.Value(`{"x":` + given + `}`)); err == nil || strings.Contains(err.Error(), "2") {
			t.Errorf("%s: got %v", s, err)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	run := func(name string, c *arguments.Checker, args string) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			raw := jsontext.Value(args)
			for b.Loop() {
				if _, err := c.Check(raw); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("widgets", checker(b, query, search...), `{"query":"red hat","owner":"ana"}`)
	run("scalar schema", checker(b, query, schema(`{"type":"integer","minimum":1}`)), `{"x":7}`)
	run("object schema", checker(b, body, folder), `{"x":{"name":"a","children":[{"name":"b"}]}}`)
}
