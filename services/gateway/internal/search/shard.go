package search

import (
	"maps"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/catalog"
)

// How much a word counts, by where it stands.
const (
	nameWeight      = 1
	textWeight      = 1
	inputWeight     = 0.3
	connectorWeight = 0.5
)

// A stem also matches, for less, those that it begins and those that share its
// first letters: the stemmer leaves "financial" and "finance" apart.
const (
	shortestPrefix = 3
	sharedLetters  = 5
	nearWeight     = 0.3
)

// A shard is the inverted index of some connectors.
type shard struct {
	connectors []*catalog.Connector
	// stems is sorted, and postings runs parallel to it.
	stems    []string
	postings [][]posting
	lengths  []float32
}

type posting struct {
	op    int32
	count float32
}

func newShard(connectors []*catalog.Connector, stems stemmer) *shard {
	s := &shard{connectors: connectors}
	postings, counts := map[string][]posting{}, map[string]float32{}
	for _, connector := range connectors {
		for _, op := range connector.Operations {
			clear(counts)
			count(counts, op, stems)
			var length float32
			for stem, count := range counts {
				postings[stem] = append(postings[stem], posting{int32(len(s.lengths)), count})
				// An operation is no less about its name for having many inputs.
				if count > inputWeight {
					length += count
				}
			}
			s.lengths = append(s.lengths, length)
		}
	}
	return s.with(postings)
}

func (s *shard) with(postings map[string][]posting) *shard {
	s.stems = slices.Sorted(maps.Keys(postings))
	for _, stem := range s.stems {
		s.postings = append(s.postings, slices.Clone(postings[stem]))
	}
	return s
}

// merge makes one shard of the connectors that are kept, without reading their texts again.
func merge(shards []*shard, kept map[*catalog.Connector]bool) *shard {
	const gone = -1
	merged, postings := new(shard), map[string][]posting{}
	for _, s := range shards {
		var moved []int32
		for _, connector := range s.connectors {
			if !kept[connector] {
				moved = append(moved, slices.Repeat([]int32{gone}, len(connector.Operations))...)
				continue
			}
			merged.connectors = append(merged.connectors, connector)
			for range connector.Operations {
				moved, merged.lengths = append(moved, int32(len(merged.lengths))), append(merged.lengths, s.lengths[len(moved)])
			}
		}
		for i, stem := range s.stems {
			list := slices.Grow(postings[stem], len(s.postings[i]))
			for _, p := range s.postings[i] {
				if moved[p.op] != gone {
					list = append(list, posting{moved[p.op], p.count})
				}
			}
			if len(list) > 0 {
				postings[stem] = list
			}
		}
	}
	return merged.with(postings)
}

func count(counts map[string]float32, op *catalog.Operation, stems stemmer) {
	// Names and inputs repeat each other's words, which must not add up.
	once := func(weight float32, texts ...string) {
		for _, text := range texts {
			stems.terms(text, func(stem string) { counts[stem] = max(counts[stem], weight) })
		}
	}
	once(nameWeight, op.Key, op.Name)
	once(connectorWeight, op.Connector.Key, op.Connector.Name, op.Category)
	for _, input := range op.Inputs {
		if !input.Hidden {
			once(inputWeight, input.Key, input.Desc)
		}
	}
	for _, text := range append([]string{op.Description}, op.Connector.PhrasesOf(op.Operation)...) {
		stems.terms(text, func(stem string) { counts[stem] += textWeight })
	}
}

// lookUp yields the postings of a stem and of those near it.
func (s *shard) lookUp(stem string, yield func(postings []posting, weight float32)) {
	prefix := stem[:min(len(stem), sharedLetters)]
	i, _ := slices.BinarySearch(s.stems, prefix)
	for ; i < len(s.stems) && strings.HasPrefix(s.stems[i], prefix); i++ {
		switch {
		case s.stems[i] == stem:
			yield(s.postings[i], 1)
		case len(stem) >= shortestPrefix:
			yield(s.postings[i], nearWeight)
		default:
			return
		}
	}
}
