package bundle

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"
)

const (
	maxDepth      = 200
	quoteTemplate = `a value with {{ in it must be quoted, as in "{{.cfg.base_url}}/items"`
)

// parse returns the tree of the one document in text. JSON has a parser of its
// own because YAML refuses some of it, such as an escaped emoji.
func parse(text string) (*yaml.Node, error) {
	if !strings.HasPrefix(strings.TrimSpace(text), "{") {
		return parseYAML(text, true)
	}
	root, err := parseJSON(text)
	if err == nil {
		return root, nil
	}
	root, yamlErr := parseYAML(text, true)
	if yamlErr != nil && strings.HasPrefix(strings.TrimLeft(text, "{ \t\r\n"), `"`) {
		return nil, err
	}
	return root, yamlErr
}

// YAMLToJSON converts a YAML file that is no bundle, within a bundle's limits on
// nesting and aliases. It ignores tags, and of a repeated key keeps the first.
func YAMLToJSON(text string) ([]byte, error) {
	root, err := parseYAML(text, false)
	if err != nil {
		return nil, err
	}
	converted, _ := appendJSON(make([]byte, 0, len(text)), root)
	return converted, nil
}

func parseYAML(text string, isBundle bool) (*yaml.Node, error) {
	loader, err := yaml.NewLoader(strings.NewReader(text), yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(maxDepth))))
	if err != nil {
		return nil, err
	}
	var root *yaml.Node
	for {
		var document yaml.Node
		if err := loader.Load(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, syntaxError(text, err)
		}
		if len(document.Content) == 0 || isNull(document.Content[0]) {
			continue
		}
		if root != nil && !isBundle {
			return nil, errorAt(document.Line, "a second document starts here; put each in a file of its own")
		} else if root != nil {
			return nil, errorAt(document.Line, "a second document starts here; a bundle is one document, so join their sections or apply them one by one")
		}
		root = document.Content[0]
	}
	if root == nil && !isBundle {
		return nil, errorAt(0, "the file is empty")
	} else if root == nil {
		return nil, errorAt(0, "the bundle is empty; it needs a section such as connectors or instances")
	}
	check := treeCheck{sizes: map[*yaml.Node]int{}, anyTag: !isBundle}
	_, err = check.size(root)
	return root, err
}

// slips are the usual causes of a syntax error, each known by a line's look.
var slips = []struct {
	look    *regexp.Regexp
	message string
}{
	{regexp.MustCompile(`(^\s*-|^[^"']*:|,\s*[\w-]+:)\s+[^"']*\{\{`), quoteTemplate},
	{regexp.MustCompile(`^ *\t`), "the line is indented with a tab; YAML needs spaces"},
	{regexp.MustCompile(`^[ -]*(\w+:)?\x{a0}`), "the line has a no-break space, as text from a web page may; type a plain space"},
	{regexp.MustCompile("^```"), "remove the ``` lines around the text"},
	{regexp.MustCompile(`^\s*//`), "// does not start a comment; JSON has none, and YAML uses #"},
}

func syntaxError(text string, err error) error {
	var load *yaml.LoadError
	if !errors.As(err, &load) {
		return errorAt(0, "%v", err)
	}
	// The parser may notice a slip only a line or two later.
	lines := strings.SplitN(text, "\n", load.Mark.Line+1)
	for number := min(load.Mark.Line, len(lines)); number > max(load.Mark.Line-3, 0); number-- {
		for _, slip := range slips {
			if slip.look.MatchString(lines[number-1]) && (number == load.Mark.Line || slip.message != quoteTemplate) {
				return errorAt(number, "%s", slip.message)
			}
		}
	}
	switch {
	case strings.HasPrefix(load.Message, "unknown anchor"):
		return errorAt(load.Mark.Line, "this alias has no anchor above it; quote a value that starts with *")
	case load.ContextMsg != "" && load.ContextMark.Line != load.Mark.Line:
		return errorAt(load.Mark.Line, "not valid YAML: %s %s that starts on line %d; check the indentation and the quotes",
			load.Message, load.ContextMsg, load.ContextMark.Line)
	}
	return errorAt(load.Mark.Line, "not valid YAML: %s; check the indentation, and quote a value that holds punctuation", load.Message)
}

// A treeCheck refuses what YAML allows and a bundle does not: tags of its own,
// and aliases that loop or multiply. It visits each node once.
type treeCheck struct {
	sizes   map[*yaml.Node]int // of each finished anchor, with its aliases expanded
	aliased int
	anyTag  bool
}

// nodeCost is roughly what a node takes once decoded, besides its text.
const nodeCost = 32

func (c *treeCheck) size(node *yaml.Node) (int, error) {
	switch {
	case node.Kind == yaml.AliasNode:
		size, finished := c.sizes[node.Alias]
		if !finished {
			return 0, errorAt(node.Line, "this alias refers to a value that contains it")
		}
		if c.aliased += size; c.aliased > MaxSize {
			return 0, errorAt(node.Line, "aliases expand to more than the limit of %d MB", MaxSize>>20)
		}
		return size, nil
	case node.Style&yaml.TaggedStyle != 0 && node.Tag != "!!str" && !c.anyTag:
		return 0, errorAt(node.Line, "YAML tags are not supported; quote a value that starts with !")
	case node.Anchor != "" && node.Kind == yaml.ScalarNode && node.Value == "" && isPlain(node):
		return 0, errorAt(node.Line, "this anchor names nothing; quote a value that starts with &")
	}
	total := nodeCost + len(node.Value)
	for _, child := range node.Content {
		size, err := c.size(child)
		if err != nil {
			return 0, err
		}
		total += size
	}
	if node.Anchor != "" {
		c.sizes[node] = total
	}
	return total, nil
}
