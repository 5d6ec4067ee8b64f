// Package selector picks parts of a JSON text with JMESPath.
//
// It evaluates expressions itself, on raw JSON, because the libraries round
// numbers to float64 and put no bound on their work.
package selector

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jmespath-community/go-jmespath/pkg/parsing"

	"github.com/wickgate/wickgate/internal/spell"
)

const (
	maxExpression = 2 << 10
	maxValue      = 8 << 20
	// An evaluation may read about workPerByte bytes for each byte of its text.
	workPerByte = 64
	minWork     = 16 << 20
)

// The errors of Select that are not about an expression's types.
var (
	ErrNotJSON   = errors.New("the answer is not JSON")
	ErrTooCostly = errors.New("the expression takes too much work, or builds more than 8 MB; simplify it")
)

// A Selector is a compiled expression. It is safe for concurrent use.
type Selector struct {
	root     parsing.ASTNode
	literals []jsontext.Value
}

var quoted = regexp.MustCompile("(?s)" + `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`(?:[^`\\\\]|\\\\.)*`")

// Compile parses an expression, or says what is wrong with it.
func Compile(expression string) (*Selector, error) {
	if len(expression) > maxExpression {
		return nil, fmt.Errorf("a JMESPath expression may have at most %d characters", maxExpression)
	}
	s := new(Selector)
	// The parser would round a literal's numbers, so it sees only each literal's index.
	indexed := quoted.ReplaceAllStringFunc(expression, func(token string) string {
		if token[0] != '`' {
			return token
		}
		s.literals = append(s.literals, jsontext.Value(strings.TrimSpace(strings.ReplaceAll(token[1:len(token)-1], "\\`", "`"))))
		return "`" + strconv.Itoa(len(s.literals)-1) + "`"
	})
	var err error
	if s.root, err = parse(indexed); err == nil {
		err = s.check(&s.root, false)
	}
	if err != nil {
		return nil, fmt.Errorf("not a JMESPath expression such as items[*].{id: id, name: name}: %w", err)
	}
	return s, nil
}

func parse(expression string) (root parsing.ASTNode, err error) {
	defer func() {
		if recover() != nil { // the parser reads past the end of some cut-off expressions
			err = errors.New("it is incomplete")
		}
	}()
	return parsing.NewParser().Parse(expression)
}

// check refuses what eval doesn't know, and puts each literal's JSON in its node.
func (s *Selector) check(node *parsing.ASTNode, wantsReference bool) error {
	if wantsReference != (node.NodeType == parsing.ASTExpRef) {
		return errors.New("&expression goes with map, sort_by, max_by and min_by, and nowhere else")
	}
	reference := -1
	switch node.NodeType {
	case parsing.ASTEmpty, parsing.ASTArithmeticExpression, parsing.ASTArithmeticUnaryExpression,
		parsing.ASTLetExpression, parsing.ASTVariable, parsing.ASTBindings, parsing.ASTBinding:
		return errors.New(`there is no arithmetic and no variable; compare with ==, and quote a name that has a hyphen, as in "content-type"`)
	case parsing.ASTLiteral:
		return s.placeLiteral(node)
	case parsing.ASTSlice:
		if step := node.Value.([]*int)[2]; step != nil && *step == 0 {
			return errors.New("a slice's step can't be 0")
		}
	case parsing.ASTFunctionExpression:
		name := node.Value.(string)
		f, known := functions[name]
		if !known {
			return errors.New(spell.Unknown("function", name, slices.Sorted(maps.Keys(functions))))
		}
		if n := len(node.Children); n < len(f.params) || n > len(f.params) && !f.variadic {
			return fmt.Errorf("%s takes %d arguments, not %d", name, len(f.params), n)
		}
		reference = slices.Index(f.params, expression)
	}
	for i := range node.Children {
		if err := s.check(&node.Children[i], i == reference); err != nil {
			return err
		}
	}
	return nil
}

func (s *Selector) placeLiteral(node *parsing.ASTNode) error {
	switch literal := node.Value.(type) {
	case string:
		node.Value = quote(literal)
		return nil
	case float64:
		if i := int(literal); i >= 0 && i < len(s.literals) && s.literals[i].IsValid() {
			node.Value = s.literals[i]
			return nil
		}
	}
	return errors.New("what stands between backticks must be JSON; write a string as 'text'")
}

// Select returns the JSON that the expression picks from text: null if nothing matches.
func (s *Selector) Select(text []byte) (jsontext.Value, error) {
	result, _, err := s.Find(text)
	return result, err
}

// Find is Select, and also reports whether the expression asked for a member or an
// item that text lacks. That tells a null which is there from a name that is misspelt.
func (s *Selector) Find(text []byte) (result jsontext.Value, missed bool, err error) {
	doc := jsontext.Value(bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff"))))
	if !doc.IsValid(lenient...) {
		return nil, false, ErrNotJSON
	}
	defer func() {
		switch stop := recover().(type) {
		case nil:
		case failure:
			err = stop.error
		default:
			panic(stop)
		}
	}()
	e := &evaluator{root: doc, work: minWork + workPerByte*len(doc)}
	result = e.eval(&s.root, doc)
	return result, e.missed, nil
}

// A failure unwinds an evaluation, as a panic that Select recovers.
type failure struct{ error }
