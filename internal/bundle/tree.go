package bundle

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

func follow(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isPlain(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Style == 0 }

func isNull(node *yaml.Node) bool { return isPlain(node) && literal(node.Value) == "null" }

// literal returns the JSON null, boolean or number that unquoted text spells,
// or "" if it is a string. Only JSON's own spelling is a number, so that 007,
// +4930 and 0x1F stay as they were typed.
func literal(text string) string {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return "null"
	case "true", "True", "TRUE", "false", "False", "FALSE":
		return strings.ToLower(text)
	}
	if value := jsontext.Value(text); value.Kind() == '0' && value.IsValid() {
		return text
	}
	return ""
}

type member struct{ key, value *yaml.Node }

// members returns the entries of a mapping: its own in order, then those that
// it merges and does not override.
func members(mapping *yaml.Node) ([]member, Errors) {
	list := memberList{seen: make(map[string]bool, len(mapping.Content)/2)}
	list.add(mapping)
	return list.members, list.faults
}

type memberList struct {
	members []member
	seen    map[string]bool
	faults  Errors
}

func (l *memberList) add(mapping *yaml.Node) {
	var merged []*yaml.Node
	own := map[string]int{}
	for i := 0; i < len(mapping.Content); i += 2 {
		key, value := follow(mapping.Content[i]), mapping.Content[i+1]
		first, repeated := own[key.Value]
		switch {
		case key.Kind != yaml.ScalarNode:
			l.faults = append(l.faults, errorAt(key.Line, "%s", quoteTemplate)...)
		case isPlain(key) && key.Value == "<<" && follow(value).Kind == yaml.SequenceNode:
			merged = append(merged, follow(value).Content...)
		case isPlain(key) && key.Value == "<<":
			merged = append(merged, value)
		case repeated:
			l.faults = append(l.faults, errorAt(key.Line, "%q is already set on line %d; keep one", key.Value, first)...)
		default:
			own[key.Value] = key.Line
			if !l.seen[key.Value] {
				l.seen[key.Value] = true
				l.members = append(l.members, member{key, value})
			}
		}
	}
	for _, source := range merged {
		if follow(source).Kind == yaml.MappingNode {
			l.add(follow(source))
		} else {
			l.faults = append(l.faults, errorAt(source.Line, "<< merges only mappings")...)
		}
	}
}

// appendJSON appends the JSON of a tree, with its numbers and key order as
// written. It goes on past faults, and returns the first.
func appendJSON(out []byte, node *yaml.Node) ([]byte, Errors) {
	var faults Errors
	add := func(child *yaml.Node) {
		var found Errors
		if out, found = appendJSON(out, child); faults == nil {
			faults = found
		}
	}
	switch node = follow(node); node.Kind {
	case folded:
		return append(out, node.Value...), nil
	case yaml.SequenceNode:
		out = append(out, '[')
		for i, item := range node.Content {
			out = separate(out, i)
			add(item)
		}
		return append(out, ']'), faults
	case yaml.MappingNode:
		var fields []member
		fields, faults = members(node)
		out = append(out, '{')
		for i, field := range fields {
			out = append(appendString(separate(out, i), field.key.Value), ':')
			add(field.value)
		}
		return append(out, '}'), faults
	}
	if isPlain(node) {
		if text := literal(node.Value); text != "" {
			return append(out, text...), nil
		}
	}
	return appendString(out, node.Value), nil
}

func separate(out []byte, index int) []byte {
	if index > 0 {
		return append(out, ',')
	}
	return out
}

func appendString(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // fails only on invalid UTF-8, which neither parser yields
	return out
}
