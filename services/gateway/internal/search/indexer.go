package search

import (
	"context"
	"slices"
	"sync"

	"github.com/wickgate/wickgate/internal/catalog"
)

// An Index covers the operations of one snapshot. Each has a place: its
// connector's first, plus its position in the connector.
//
// Its shards may also hold connectors that have since been replaced. No scope
// allows their places, so they have no part in a search.
type Index struct {
	// Each shard is several times the size of the next, so there are few.
	shards  []*shard
	first   map[*catalog.Connector]int32
	lengths []float32
	// labels holds the stems of the saved instances' labels.
	labels map[string][]string
}

// shardRatio weighs a search, which looks in every shard, against how often they are merged.
const shardRatio = 4

// An Indexer builds each snapshot's index from the one before, by adding a shard
// of the connectors that are new. The zero value is ready to use.
type Indexer struct {
	mu   sync.Mutex
	last Index
}

// Follow indexes each new revision, so that no search has to, until ctx ends.
func (x *Indexer) Follow(ctx context.Context, follower *catalog.Follower) {
	for {
		changed := follower.Changed()
		x.Of(follower.Latest())
		select {
		case <-ctx.Done():
			return
		case <-changed:
		}
	}
}

// Of returns a snapshot's index, and builds it if this is its first use.
func (x *Indexer) Of(snapshot *catalog.Snapshot) *Index {
	index, _ := catalog.Derive(snapshot.Tools, func() (*Index, error) { return x.build(snapshot), nil })
	return index
}

func (x *Indexer) build(snapshot *catalog.Snapshot) *Index {
	x.mu.Lock()
	defer x.mu.Unlock()
	var (
		added  []*catalog.Connector
		places int
		stems  = stemmer{}
		served = make(map[*catalog.Connector]bool, len(snapshot.Connectors))
	)
	for _, connector := range snapshot.Connectors {
		served[connector], places = true, places+len(connector.Operations)
		if _, indexed := x.last.first[connector]; !indexed {
			added = append(added, connector)
		}
	}
	index := &Index{shards: x.last.shards, first: make(map[*catalog.Connector]int32, len(served)), labels: map[string][]string{}}
	if added != nil {
		index.shards = append(slices.Clone(index.shards), newShard(added, stems))
	}
	index.shards = compact(index.shards, served, places)
	for _, shard := range index.shards {
		place := int32(len(index.lengths))
		index.lengths = append(index.lengths, shard.lengths...)
		for _, connector := range shard.connectors {
			index.first[connector] = place
			place += int32(len(connector.Operations))
		}
	}
	for _, instance := range snapshot.Instances {
		index.labels[instance.Label] = x.last.label(instance.Label, stems)
	}
	x.last = *index
	return index
}

// compact merges the last shards while they are of like size, and all once a quarter of the places are stale.
func compact(shards []*shard, served map[*catalog.Connector]bool, places int) []*shard {
	from, size := len(shards), 0
	for n, shard := range slices.Backward(shards) {
		if from == len(shards) || len(shard.lengths) <= shardRatio*size {
			from = n
		}
		size += len(shard.lengths)
	}
	if size > places+places/3 {
		from = 0
	} else if from >= len(shards)-1 {
		return shards
	}
	return append(shards[:from:from], merge(shards[from:], served))
}

func (x *Index) label(text string, stems stemmer) []string {
	label, known := x.labels[text]
	if !known {
		stems.terms(text, func(stem string) { label = append(label, stem) })
	}
	return label
}
