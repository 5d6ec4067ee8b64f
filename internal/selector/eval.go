package selector

import (
	"iter"
	"slices"

	"github.com/jmespath-community/go-jmespath/pkg/parsing"
)

type evaluator struct {
	root   value
	work   int // left to spend
	missed bool
}

func (e *evaluator) eval(node *parsing.ASTNode, v value) value {
	e.spend(stepWork)
	child := func(i int, v value) value { return e.eval(&node.Children[i], v) }
	switch node.NodeType {
	case parsing.ASTRootNode:
		return e.root
	case parsing.ASTLiteral:
		return node.Value.(value)
	case parsing.ASTField:
		return e.field(v, node.Value.(string))
	case parsing.ASTIndex:
		return e.index(v, node.Value.(int))
	case parsing.ASTSlice:
		return e.slice(v, node.Value.([]*int))
	case parsing.ASTFlatten:
		return e.flatten(child(0, v))
	case parsing.ASTSubexpression, parsing.ASTIndexExpression, parsing.ASTPipe:
		return child(1, child(0, v))
	case parsing.ASTProjection, parsing.ASTFilterProjection, parsing.ASTValueProjection:
		return e.project(node, child(0, v))
	case parsing.ASTMultiSelectList, parsing.ASTMultiSelectHash:
		return e.multiSelect(node, v)
	case parsing.ASTOrExpression, parsing.ASTAndExpression:
		if left := child(0, v); e.truthy(left) == (node.NodeType == parsing.ASTOrExpression) {
			return left
		}
		return child(1, v)
	case parsing.ASTNotExpression:
		return boolean(!e.truthy(child(0, v)))
	case parsing.ASTComparator:
		return e.compare(node.Value.(parsing.TokType), child(0, v), child(1, v))
	case parsing.ASTFunctionExpression:
		return e.call(node, v)
	}
	return v // @, or the empty right side of a projection
}

func (e *evaluator) field(v value, want string) value {
	if v.Kind() == '{' {
		for name, member := range e.members(v) {
			if string(e.bytesOf(name)) == want {
				return member
			}
		}
	}
	return e.miss(v)
}

// miss gives the result of looking in v for what it lacks. A null has nothing to lack.
func (e *evaluator) miss(v value) value {
	e.missed = e.missed || v.Kind() != 'n'
	return null
}

func (e *evaluator) index(v value, i int) value {
	if v.Kind() != '[' {
		return e.miss(v)
	}
	items := e.items(v)
	if i < 0 {
		i += len(items)
	}
	if i < 0 || i >= len(items) {
		return e.miss(v)
	}
	return items[i]
}

// slice has the rules of Python's.
func (e *evaluator) slice(v value, parts []*int) value {
	if v.Kind() != '[' {
		return null
	}
	items := e.items(v)
	n, step := len(items), 1
	if parts[2] != nil {
		step = min(max(*parts[2], -n-1), n+1)
	}
	ends := [2]int{0, n}
	if step < 0 {
		ends = [2]int{n - 1, -1}
	}
	low, high := slices.Min(ends[:]), slices.Max(ends[:])
	for i, given := range parts[:2] {
		if given != nil && *given < 0 {
			ends[i] = max(*given+n, low)
		} else if given != nil {
			ends[i] = min(*given, high)
		}
	}
	b := e.build('[')
	for i := ends[0]; step > 0 && i < ends[1] || step < 0 && i > ends[1]; i += step {
		b.add(items[i])
	}
	return b.done()
}

func (e *evaluator) flatten(v value) value {
	if v.Kind() != '[' {
		return null
	}
	b := e.build('[')
	for item := range e.children(v) {
		if item.Kind() != '[' {
			b.add(item)
			continue
		}
		for inner := range e.children(item) {
			b.add(inner)
		}
	}
	return b.done()
}

func (e *evaluator) project(node *parsing.ASTNode, v value) value {
	var items iter.Seq[value]
	switch overValues := node.NodeType == parsing.ASTValueProjection; {
	case overValues && v.Kind() == '{':
		items = e.children(e.column(v, 1))
	case !overValues && v.Kind() == '[':
		items = e.children(v)
	default:
		return null
	}
	b := e.build('[')
	for item := range items {
		if node.NodeType == parsing.ASTFilterProjection && !e.truthy(e.eval(&node.Children[2], item)) {
			continue
		}
		if picked := e.eval(&node.Children[1], item); picked.Kind() != 'n' {
			b.add(picked)
		}
	}
	return b.done()
}

// column returns the array of an object's names (0) or values (1).
func (e *evaluator) column(v value, which int) value {
	b := e.build('[')
	for name, member := range e.members(v) {
		b.add([...]value{name, member}[which])
	}
	return b.done()
}

func (e *evaluator) multiSelect(node *parsing.ASTNode, v value) value {
	if v.Kind() == 'n' {
		return null
	}
	if node.NodeType == parsing.ASTMultiSelectList {
		b := e.build('[')
		for i := range node.Children {
			b.add(e.eval(&node.Children[i], v))
		}
		return b.done()
	}
	b := e.build('{')
	for i := range node.Children {
		pair := &node.Children[i]
		b.add(quote(pair.Value.(string)), e.eval(&pair.Children[0], v))
	}
	return b.done()
}

func (e *evaluator) compare(operator parsing.TokType, a, b value) value {
	if operator == parsing.TOKEQ || operator == parsing.TOKNE {
		return boolean(e.equal(a, b) == (operator == parsing.TOKEQ))
	}
	switch order, ok := e.order(a, b); {
	case !ok:
		return null
	case order < 0:
		return boolean(operator == parsing.TOKLT || operator == parsing.TOKLTE)
	case order > 0:
		return boolean(operator == parsing.TOKGT || operator == parsing.TOKGTE)
	}
	return boolean(operator == parsing.TOKLTE || operator == parsing.TOKGTE)
}
