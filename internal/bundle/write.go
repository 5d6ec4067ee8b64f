package bundle

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// EnvRefs maps the path of a value, such as instances[0].config.api_key, to the
// variable that is written in its place as {env: NAME}.
type EnvRefs map[string]string

// JSON returns a bundle as indented JSON.
func JSON(b any, refs EnvRefs) ([]byte, error) {
	root, err := tree(b, refs)
	if err != nil {
		return nil, err
	}
	compact, _ := appendJSON(nil, root) // marshalled JSON has no faults
	text, err := jsontext.AppendFormat(nil, compact, jsontext.WithIndent("  "))
	return append(text, '\n'), err
}

// YAML returns a bundle, or any value with a JSON form, as YAML that reads back the same.
func YAML(b any, refs EnvRefs) ([]byte, error) {
	root, err := tree(b, refs)
	if err != nil {
		return nil, err
	}
	return appendYAML(nil, root, "", "")
}

// appendYAML starts a node's first line with lead, and the others with indent. It writes
// a large one an entry at a time, since the emitter keeps a large record of every node.
func appendYAML(out []byte, node *yaml.Node, lead, indent string) (_ []byte, err error) {
	if !isLarge(node) {
		return appendWhole(out, node, lead, indent, false)
	}
	if err := unfold(node); err != nil {
		return nil, err
	}
	width := 1
	if node.Kind == yaml.MappingNode {
		width = 2
	}
	for entry := range slices.Chunk(node.Content, width) {
		value := entry[width-1]
		switch {
		case isLarge(value) && width == 1:
			out, err = appendYAML(out, value, lead+"- ", indent+"  ")
		case isLarge(value) && simpleKey.MatchString(entry[0].Value) && stringStyle(entry[0].Value) == 0:
			out, err = appendYAML(append(out, lead+entry[0].Value+":\n"...), value, indent+"  ", indent+"  ")
		default:
			out, err = appendWhole(out, &yaml.Node{Kind: node.Kind, Content: entry}, lead, indent, true)
		}
		if err != nil {
			return nil, err
		}
		clear(entry) // for the collector
		lead = indent
	}
	return out, nil
}

// simpleKey matches what needs no quotes or marks.
var simpleKey = regexp.MustCompile(`^[a-zA-Z]\w{0,63}$`)

// appendWhole gives a node to the emitter. One that is part of a larger collection is never put on one line.
func appendWhole(out []byte, node *yaml.Node, lead, indent string, part bool) ([]byte, error) {
	if err := unfoldAll(node); err != nil {
		return nil, err
	}
	if restyle(node); part {
		node.Style = 0
	}
	text, err := dump(node)
	for line := range bytes.Lines(text) {
		if string(line) != "\n" {
			out = append(out, lead...)
		}
		out, lead = append(out, line...), indent
	}
	return out, err
}

func dump(node *yaml.Node) ([]byte, error) {
	text, err := yaml.Dump(node, yaml.WithLineWidth(-1), yaml.WithCompactSeqIndent(false), yaml.WithQuotePreference(yaml.QuoteDouble))
	if !bytes.Contains(text, []byte(`\U`)) {
		return text, err
	}
	return longEscape.ReplaceAllFunc(text, unescapeVisible), err
}

// longEscape matches how the emitter writes an emoji, and an escaped backslash so as to step over it.
// Text that has a \U of its own is always double-quoted, so no match is a user's text.
var longEscape = regexp.MustCompile(`\\\\|\\U[0-9A-F]{8}`)

func unescapeVisible(escape []byte) []byte {
	r, _, _, err := strconv.UnquoteChar(string(escape), '"')
	if err != nil || r == '\\' || unusual.MatchString(string(r)) {
		return escape
	}
	return []byte(string(r))
}

func quoted(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: text}
}

// maxFlow is the longest text of a collection that is written on one line.
const maxFlow = 72

// restyle drops the quotes that JSON needed, and puts short collections of scalars on one line.
func restyle(node *yaml.Node) {
	if node.Kind == yaml.ScalarNode {
		if node.Style == yaml.DoubleQuotedStyle {
			node.Tag, node.Style = "!!str", stringStyle(node.Value)
		}
		return
	}
	width := 0
	for _, child := range node.Content {
		restyle(child)
		width += len(child.Value) + len(", ")
		if child.Kind != yaml.ScalarNode || child.Style == yaml.LiteralStyle {
			width += maxFlow
		}
	}
	if width <= maxFlow {
		node.Style = yaml.FlowStyle
	}
}

var (
	// unusual matches controls and the separators that YAML takes for line breaks, tabs included.
	unusual = regexp.MustCompile(`[^\n\x20-\x7e\pL\pM\pN\pP\pS]`)
	// ambiguous matches what YAML 1.1 tools would not read as text.
	ambiguous = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|<<|=|[-+.0-9][-+.:_0-9e]*)$`)
)

// stringStyle picks how text is written. The emitter still quotes plain text that needs it.
func stringStyle(text string) yaml.Style {
	switch {
	case literal(text) != "" || ambiguous.MatchString(text) || unusual.MatchString(text) || strings.Contains(text, `\U`):
		return yaml.DoubleQuotedStyle
	case strings.Contains(text, "\n"):
		if text[0] == ' ' || text[0] == '\n' || strings.HasSuffix(text, "\n\n") {
			return yaml.DoubleQuotedStyle
		}
		return yaml.LiteralStyle
	case strings.Contains(text, "{{") && !strings.ContainsAny(text, `"\`):
		return yaml.DoubleQuotedStyle
	}
	return 0
}
