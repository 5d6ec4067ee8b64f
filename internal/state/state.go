// Package state keeps the short-lived documents that replicas share, in JetStream.
package state

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wickgate/wickgate/internal/bus"
)

const timeout = 5 * time.Second

// A Store reads and writes documents.
type Store struct {
	conn         *bus.Conn
	name, prefix string
	stream       atomic.Pointer[jetstream.Stream]
}

// New returns a store in the state stream.
func New(conn *bus.Conn) *Store { return On(conn, bus.StateStream, bus.StatePrefix) }

// On returns a store in a stream that keeps the last message of each subject under prefix.
func On(conn *bus.Conn, stream, prefix string) *Store {
	return &Store{conn: conn, name: stream, prefix: prefix}
}

func (s *Store) bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	if s.conn.FailingOver(time.Now()) {
		return context.WithTimeout(ctx, bus.Failover)
	}
	return context.WithTimeout(ctx, timeout)
}

func unreachable(action string, err error) error {
	return fmt.Errorf("the state that gateways share can't be %s (%w); try again, or ask an admin to check NATS", action, err)
}

// A Key names a document.
type Key string

// NewKey names the document of some kind that belongs to the given ids, which may be any text.
func NewKey(kind string, ids ...string) Key {
	sum := sha256.Sum256([]byte(strings.Join(ids, "\x00")))
	return Key(kind + "." + hex.EncodeToString(sum[:16]))
}

// Get returns a document, or its zero value if there is none.
func Get[T any](ctx context.Context, s *Store, key Key) (*T, error) {
	ctx, cancel := s.bounded(ctx)
	defer cancel()
	doc := new(T)
	_, err := s.read(ctx, key, doc)
	return doc, err
}

// All returns every document of a store that holds one type.
func All[T any](ctx context.Context, s *Store) (docs []*T, err error) {
	stream, err := s.conn.Stream(ctx, s.name) // its own handle, since Info writes to it
	if err != nil {
		return nil, unreachable("opened", err)
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(s.prefix+">"))
	if err != nil {
		return nil, unreachable("listed", err)
	}
	for subject := range info.State.Subjects {
		doc, err := Get[T](ctx, s, Key(strings.TrimPrefix(subject, s.prefix)))
		if err != nil {
			return nil, err
		}
		docs = append(docs, doc)
	}
	return docs, nil
}

// Update changes a document and keeps it for lifetime, at most the stream's own.
// change runs again if another gateway wrote in between; its error stops the update.
func Update[T any](ctx context.Context, s *Store, key Key, lifetime time.Duration, change func(*T) error) (*T, error) {
	ctx, cancel := s.bounded(ctx)
	defer cancel()
	for {
		doc := new(T)
		seq, err := s.read(ctx, key, doc)
		if err != nil {
			return nil, err
		}
		if err := change(doc); err != nil {
			return nil, err
		}
		data, err := json.Marshal(doc)
		if err != nil {
			return nil, err
		}
		// The id keeps a write whose answer was lost from counting twice.
		opts := []jetstream.PublishOpt{jetstream.WithExpectLastSequencePerSubject(seq), jetstream.WithMsgTTL(lifetime), jetstream.WithMsgID(uuid.NewString())}
		_, err = bus.Retry(ctx, s.conn, func(ctx context.Context) (*jetstream.PubAck, error) {
			return s.conn.JS.Publish(ctx, s.prefix+string(key), data, opts...)
		})
		if err == nil {
			return doc, nil
		} else if !bus.IsConflict(err) {
			return nil, unreachable("written", err)
		}
		time.Sleep(rand.N(2 * time.Millisecond))
	}
}

func (s *Store) read(ctx context.Context, key Key, doc any) (seq uint64, err error) {
	if s.stream.Load() == nil {
		stream, err := s.conn.Stream(ctx, s.name)
		if err != nil {
			return 0, unreachable("opened", err)
		}
		s.stream.Store(&stream)
	}
	msg, err := bus.Retry(ctx, s.conn, func(ctx context.Context) (*jetstream.RawStreamMsg, error) {
		return (*s.stream.Load()).GetLastMsgForSubject(ctx, s.prefix+string(key))
	})
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, unreachable("read", err)
	}
	return msg.Sequence, json.Unmarshal(msg.Data, doc)
}
