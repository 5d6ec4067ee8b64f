package bundle

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

// A jsonParser builds the tree that YAML's parser would.
type jsonParser struct {
	*jsontext.Decoder
	text         string
	line, offset int
}

func parseJSON(text string) (*yaml.Node, error) {
	// Duplicates are found later, where both of their lines are known.
	p := jsonParser{Decoder: jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true)), text: text, line: 1}
	root, err := p.node()
	if syntax := (*jsontext.SyntacticError)(nil); errors.As(err, &syntax) {
		return nil, errorAt(p.lineAt(syntax.ByteOffset), "not valid JSON: %v", syntax.Err)
	} else if err != nil {
		return nil, err
	}
	if rest := strings.TrimLeft(text[p.InputOffset():], " \t\r\n"); rest != "" {
		return nil, errorAt(p.lineAt(int64(len(text)-len(rest))), "more follows the JSON object; a bundle is one object")
	}
	return root, nil
}

func (p *jsonParser) lineAt(offset int64) int {
	end := min(max(int(offset), p.offset), len(p.text))
	p.line += strings.Count(p.text[p.offset:end], "\n")
	p.offset = end
	return p.line
}

func (p *jsonParser) node() (*yaml.Node, error) {
	token, err := p.ReadToken()
	if err != nil {
		return nil, err
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.lineAt(p.InputOffset())}
	switch token.Kind() {
	case '{':
		node.Kind = yaml.MappingNode
	case '[':
		node.Kind = yaml.SequenceNode
	case '"':
		node.Style = yaml.DoubleQuotedStyle
		fallthrough
	default:
		node.Value = token.String()
		return node, nil
	}
	if p.StackDepth() > maxDepth {
		return nil, errorAt(node.Line, "nested deeper than the limit of %d levels", maxDepth)
	}
	for p.PeekKind() != '}' && p.PeekKind() != ']' {
		child, err := p.node()
		if err != nil {
			return nil, err
		}
		node.Content = append(node.Content, child)
	}
	_, err = p.ReadToken()
	return node, err
}
