package metrics

import (
	"sync"
	"sync/atomic"
)

const (
	// MaxValues is how many values of a capped label get series of their own.
	MaxValues = 100
	// Other stands for the rest. No key can be spelt so.
	Other = "(other)"
)

// A Capped holds the series for each value of a label. Looking one up takes no lock.
type Capped[Series any] struct {
	create func(value string) Series
	other  func() Series

	mu    sync.Mutex // for writers
	known sync.Map   // value to Series
	count atomic.Int64
}

// NewCapped returns a Capped that calls create once for each value that it admits.
func NewCapped[Series any](create func(value string) Series) *Capped[Series] {
	return &Capped[Series]{create: create, other: sync.OnceValue(func() Series { return create(Other) })}
}

// Other returns the series shared by all that has none of its own.
func (c *Capped[Series]) Other() Series { return c.other() }

// For returns a value's series.
func (c *Capped[Series]) For(value string) Series {
	if series, ok := c.known.Load(value); ok {
		return series.(Series)
	}
	if c.count.Load() >= MaxValues {
		return c.other()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ok := c.known.Load(value); !ok {
		if c.count.Load() >= MaxValues {
			return c.other()
		}
		c.known.Store(value, c.create(value))
		c.count.Add(1)
	}
	series, _ := c.known.Load(value)
	return series.(Series)
}
