// Package search ranks the operations that a caller may use, with BM25 over
// stemmed words. The others have no part in it, not even in its statistics.
package search

import (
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

// A ranking is one search of a view. Its slices are as long as the catalog, so they are reused.
type ranking struct {
	*View
	terms []term
	// scores is by place, and bonuses by scope.
	scores, bonuses []float32
}

var rankings = sync.Pool{New: func() any { return new(ranking) }}

func zeroed(s []float32, n int) []float32 { return append(s[:0], make([]float32, n)...) }

// Rank returns the best hits, and how many there are in all. Ties keep the order of the scopes.
func (v *View) Rank(query string, limit int) (best []Hit, total int) {
	r := rankings.Get().(*ranking)
	defer rankings.Put(r)
	*r = ranking{v, termsOf(query, stemmer{}), zeroed(r.scores, len(v.lengths)), zeroed(r.bonuses, len(v.scopes))}
	r.score(r.matches())
	for _, term := range r.terms {
		for _, scope := range v.labelled[term.stem] {
			r.bonuses[scope] += labelBonus
		}
	}
	var least float32 // what a hit must beat to be among the best
	for _, s := range v.stretches {
		scores, bonus := r.scores[s.first:], r.bonuses[s.scope]
		found, top := survey(scores[s.start:s.end], bonus)
		total += found
		for i := s.start; top > least && i < s.end; i++ {
			if score := scores[i] + bonus; score > least {
				if best = keepBest(best, Hit{int(s.scope), v.scopes[s.scope].Connector.Operations[i], score}, limit); len(best) == limit {
					least = best[limit-1].score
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
