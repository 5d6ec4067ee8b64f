// Package search ranks the operations that a caller may use, with BM25 over
// stemmed words. The others have no part in it, not even in its statistics.
package search

import (
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/wickgate/wickgate/internal/catalog"
)

const (
	// BM25's usual parameters.
	saturation = 1.2
	lengthNorm = 0.75

	// labelBonus breaks the tie between instances of one connector.
	labelBonus = 1
	maxTerms   = 64
)

// A Scope is an instance that the caller may see.
type Scope struct {
	Connector *catalog.Connector
	// Label is the instance's own words.
	Label string
	// Denied holds, in order, the positions of the operations that the caller may not run.
	Denied []int
}

// allowed yields the start and end of each stretch of positions that are not denied.
func (s *Scope) allowed() iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start := 0
		for _, denied := range s.Denied {
			if !yield(start, denied) {
				return
			}
			start = denied + 1
		}
		yield(start, len(s.Connector.Operations))
	}
}

// A Hit is an operation of the scope with the given position.
type Hit struct {
	Scope     int
	Operation *catalog.Operation
	score     float32
}

// A term is a stem of the query.
type term struct {
	stem string
	// worth is how often the query has it, and then that times its rarity.
	worth float32
	// exact and near are how many operations have it, and a stem that is near it.
	exact, near int
}

// A match is the postings of one shard that count for one term.
type match struct {
	term     *term
	weight   float32
	postings []posting
	offset   int
}

// A ranking is one search of an index. Its slices are as long as the catalog, so they are reused.
type ranking struct {
	*Index
	terms []term
	// firsts holds the first place of each scope.
	firsts []int
	// allowed is 1 at the places of the operations that some scope allows, and else 0.
	allowed     []uint8
	scores      []float32
	size        int
	totalLength float32
}

var rankings = sync.Pool{New: func() any { return new(ranking) }}

func zeroed[T any](s []T, n int) []T { return append(s[:0], make([]T, n)...) }

// Rank returns the best hits, and how many there are in all. The scopes must be
// of the index's snapshot, and ties keep their order.
func (x *Index) Rank(query string, scopes []Scope, limit int) (best []Hit, total int) {
	stems, r := stemmer{}, rankings.Get().(*ranking)
	defer rankings.Put(r)
	*r = ranking{
		Index: x, terms: termsOf(query, stems),
		firsts: r.firsts[:0], allowed: zeroed(r.allowed, len(x.lengths)), scores: zeroed(r.scores, len(x.lengths)),
	}
	for s := range scopes {
		r.admit(&scopes[s])
	}
	r.score(r.matches())
	var least float32 // what a hit must beat to be among the best
	for s := range scopes {
		scope, scores := &scopes[s], r.scores[r.firsts[s]:]
		bonus := r.bonus(x.label(scope.Label, stems))
		for start, end := range scope.allowed() {
			found, top := survey(scores[start:end], bonus)
			total += found
			for i := start; top > least && i < end; i++ {
				if score := scores[i] + bonus; score > least {
					if best = keepBest(best, Hit{s, scope.Connector.Operations[i], score}, limit); len(best) == limit {
						least = best[limit-1].score
					}
				}
			}
		}
	}
	return best, total
}

// survey returns how many scores are above zero with the bonus, and the highest. Scores
// are never negative, so they compare as their bits do, which needs no branch.
func survey(scores []float32, bonus float32) (found int, top float32) {
	var highest uint32
	for _, score := range scores {
		bits := math.Float32bits(score + bonus)
		found, highest = found+int(-bits>>31), max(highest, bits)
	}
	return found, math.Float32frombits(highest)
}

func (r *ranking) bonus(label []string) (bonus float32) {
	for _, stem := range label {
		if find(r.terms, stem) >= 0 {
			bonus += labelBonus
		}
	}
	return bonus
}

func termsOf(query string, stems stemmer) (terms []term) {
	stems.terms(query, func(stem string) {
		if i := find(terms, stem); i >= 0 {
			terms[i].worth++
		} else if len(terms) < maxTerms {
			terms = append(terms, term{stem: stem, worth: 1})
		}
	})
	return terms
}

func find(terms []term, stem string) int {
	return slices.IndexFunc(terms, func(t term) bool { return t.stem == stem })
}

// admit counts the operations that the scope allows, unless an earlier one did.
func (r *ranking) admit(scope *Scope) {
	first := int(r.first[scope.Connector])
	r.firsts = append(r.firsts, first)
	for start, end := range scope.allowed() {
		size, length, allowed := 0, float32(0), r.allowed[first+start:first+end]
		for i, opLength := range r.lengths[first+start : first+end] {
			if allowed[i] == 0 {
				allowed[i], size, length = 1, size+1, length+opLength
			}
		}
		r.size, r.totalLength = r.size+size, r.totalLength+length
	}
}

func (r *ranking) matches() (matches []match) {
	offset := 0
	for _, shard := range r.shards {
		allowed := r.allowed[offset:]
		for t := range r.terms {
			shard.lookUp(r.terms[t].stem, func(postings []posting, weight float32) {
				matches = append(matches, match{&r.terms[t], weight, postings, offset})
				operations := 0
				for _, p := range postings {
					operations += int(allowed[p.op])
				}
				if weight == nearWeight {
					r.terms[t].near += operations
				} else {
					r.terms[t].exact += operations
				}
			})
		}
		offset += len(shard.lengths)
	}
	return matches
}

func (r *ranking) score(matches []match) {
	size := float32(r.size)
	for t, term := range r.terms {
		n := min(float32(term.exact)+nearWeight*float32(term.near), size)
		r.terms[t].worth *= float32(math.Log(float64(1 + (size-n+0.5)/(n+0.5))))
	}
	var perLength float32
	if r.totalLength > 0 {
		perLength = saturation * lengthNorm * size / r.totalLength
	}
	for _, m := range matches {
		weight, scores, lengths := m.term.worth*m.weight*(saturation+1), r.scores[m.offset:], r.lengths[m.offset:]
		for _, p := range m.postings {
			scores[p.op] += weight * p.count / (p.count + saturation*(1-lengthNorm) + perLength*lengths[p.op])
		}
	}
}

func keepBest(best []Hit, hit Hit, limit int) []Hit {
	at := len(best)
	for at > 0 && best[at-1].score < hit.score {
		at--
	}
	return slices.Insert(best[:min(len(best), limit-1)], at, hit)
}
