package catalog

import (
	"reflect"
	"sync"

	"github.com/go-json-experiment/json"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/definition"
)

// A Connector is one version of a definition, ready to serve.
type Connector struct {
	*definition.Definition
	// Entry is what the connector was read from, without its JSON.
	Entry      *pb.Definition
	Digest     string
	Operations []*Operation
	// Destructive holds the positions of the destructive operations.
	Destructive []int
	Memo

	byKey map[string]*Operation
}

// An Operation is one tool of a Connector.
type Operation struct {
	*definition.Operation
	Connector *Connector
	Position  int
	Memo
}

// NewConnector reads a catalog entry, or a draft in the form of one.
func NewConnector(entry *pb.Definition) (*Connector, error) {
	c := &Connector{Definition: new(definition.Definition), Entry: withoutJSON(entry), Digest: Digest(entry.Json)}
	if err := json.Unmarshal(entry.Json, c.Definition); err != nil {
		return nil, err
	}
	c.byKey = make(map[string]*Operation, len(c.Ops))
	for i := range c.Ops {
		op := &Operation{Operation: &c.Ops[i], Connector: c, Position: i}
		c.Operations = append(c.Operations, op)
		c.byKey[op.Key] = op
		if op.Destructive {
			c.Destructive = append(c.Destructive, i)
		}
	}
	return c, nil
}

// Operation returns nil for an unknown key, or if c is nil.
func (c *Connector) Operation(key string) *Operation {
	if c == nil {
		return nil
	}
	return c.byKey[key]
}

// compile keeps the connector that s has, and all that was derived from it, if nothing changed.
func (s *Snapshot) compile(entry *pb.Definition, removed bool) (*Connector, error) {
	if removed {
		return nil, nil
	}
	if old := s.Connectors[entry.Key]; old != nil && old.Digest == Digest(entry.Json) && proto.Equal(old.Entry, withoutJSON(entry)) {
		return old, nil
	}
	return NewConnector(entry)
}

func withoutJSON(entry *pb.Definition) *pb.Definition {
	bare := proto.CloneOf(entry)
	bare.Json = nil
	return bare
}

// A Memo keeps what a service derives from a part of the catalog, such as a
// compiled template, for as long as that part is served.
type Memo struct{ values sync.Map }

// Derive builds a T at first use and returns that same T, or error, ever after.
// Building late keeps start-up and reloads quick however large the catalog is.
func Derive[T any](m *Memo, build func() (T, error)) (T, error) {
	key := reflect.TypeFor[T]()
	slot, ok := m.values.Load(key)
	if !ok {
		slot, _ = m.values.LoadOrStore(key, new(derived[T]))
	}
	d := slot.(*derived[T])
	d.once.Do(func() { d.value, d.err = build() })
	return d.value, d.err
}

type derived[T any] struct {
	once  sync.Once
	value T
	err   error
}
