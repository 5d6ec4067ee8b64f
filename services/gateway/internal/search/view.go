package search

import (
	"github.com/wickgate/wickgate/internal/catalog"
)

// A Scope is an instance that the caller may see.
type Scope struct {
	Connector *catalog.Connector
	// Label is the instance's own words.
	Label string
	// Denied holds, in order, the positions of the operations that the caller may not run.
	Denied []int
}

// A View is the part of an index that some callers may use. It holds all that
// their searches have in common, and is safe for concurrent use.
type View struct {
	*Index
	scopes    []Scope
	stretches []stretch
	// labelled holds the scopes whose label has a stem.
	labelled map[string][]int
	// allowed is 1 at the places of the operations that some scope allows, and else 0.
	allowed     []uint8
	size        int
	totalLength float32
}

// A stretch is some operations in a row that a scope allows, by their positions.
type stretch struct {
	scope, start, end int32
	// first is the first place of the scope's connector.
	first int32
}

// View takes scopes of the index's snapshot.
func (x *Index) View(scopes []Scope) *View {
	v := &View{
		Index: x, scopes: scopes, stretches: make([]stretch, 0, len(scopes)),
		labelled: map[string][]int{}, allowed: make([]uint8, len(x.lengths)),
	}
	stems := stemmer{}
	for s, scope := range scopes {
		next := stretch{scope: int32(s), first: x.first[scope.Connector]}
		for _, denied := range scope.Denied {
			next.end = int32(denied)
			v.admit(next)
			next.start = next.end + 1
		}
		next.end = int32(len(scope.Connector.Operations))
		v.admit(next)
		for _, stem := range x.label(scope.Label, stems) {
			v.labelled[stem] = append(v.labelled[stem], s)
		}
	}
	return v
}

// admit adds a stretch, and counts its operations unless an earlier scope did.
func (v *View) admit(s stretch) {
	if s.start < s.end {
		v.stretches = append(v.stretches, s)
	}
	for place := s.first + s.start; place < s.first+s.end; place++ {
		if v.allowed[place] == 0 {
			v.allowed[place], v.size, v.totalLength = 1, v.size+1, v.totalLength+v.lengths[place]
		}
	}
}
