package bundle

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v4"
)

const (
	// A folded node is still the JSON in its Value, which is some twenty times smaller than its tree.
	folded yaml.Kind = 1 << 30
	// largeJSON is the size from which a collection is unfolded one level at a time.
	largeJSON = 8 << 10
)

// tree returns a value, with the references put in, and folded wherever there are none.
func tree(b any, refs EnvRefs) (*yaml.Node, error) {
	text, err := json.Marshal(b, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	root := &yaml.Node{Kind: folded, Value: string(text)}
	for path, name := range refs {
		node := root
		for rest := path; rest != ""; {
			if err := unfold(node); err != nil {
				return nil, err
			}
			if _, node, rest = step(node, rest); node == nil {
				return nil, fmt.Errorf("the bundle has no value at %s", path)
			}
		}
		*node = yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{quoted("env"), quoted(name)}}
	}
	return root, nil
}

// isLarge holds for a large collection, which keeps its JSON when it is unfolded.
func isLarge(node *yaml.Node) bool {
	return node.Kind != yaml.ScalarNode && len(node.Value) > largeJSON && node.Value[0] != '"'
}

// unfold parses a small node, or the first level of a large one.
func unfold(node *yaml.Node) error {
	if node.Kind != folded {
		return nil
	}
	if !isLarge(node) {
		parsed, err := parseJSON(node.Value)
		if err == nil {
			*node = *parsed
		}
		return err
	}
	if node.Kind = yaml.SequenceNode; node.Value[0] == '{' {
		node.Kind = yaml.MappingNode
	}
	decoder := jsontext.NewDecoder(strings.NewReader(node.Value))
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != '}' && decoder.PeekKind() != ']' {
		var value jsontext.Value
		if value, err = decoder.ReadValue(); err != nil {
			break
		}
		end := int(decoder.InputOffset())
		child := &yaml.Node{Kind: folded, Value: node.Value[end-len(value) : end]}
		if node.Content = append(node.Content, child); value.Kind() == '"' {
			err = unfold(child)
		}
	}
	return err
}

func unfoldAll(node *yaml.Node) error {
	err := unfold(node)
	for _, child := range node.Content {
		if err == nil {
			err = unfoldAll(child)
		}
	}
	if node.Kind != yaml.ScalarNode {
		node.Value = ""
	}
	return err
}
