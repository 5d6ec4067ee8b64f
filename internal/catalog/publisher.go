package catalog

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
)

// The stream is replaced by a fresh snapshot when the changes outweigh the last
// one, so the work stays proportional to them, or when they would slow a start.
const (
	compactMessages   = 500
	compactSlackBytes = 1 << 20
)

// A Source reads, in one consistent view, the newest revision and the entries
// that changed after a given one, removed ones included. After zero means all.
type Source func(ctx context.Context, after uint64) (revision uint64, entries []*pb.Entry, err error)

// ErrTooOld is how a Source says that it can give all entries, and no longer the changes since that revision.
var ErrTooOld = errors.New("the changes since that revision are forgotten")

// A Publisher copies the catalog to JetStream. Each control replica may run one.
type Publisher struct {
	conn   *bus.Conn
	source Source

	mu sync.Mutex
	// snapshotBytes is zero until the first publication, which is always a
	// snapshot: the database may have been restored since the stream was written.
	snapshotBytes int
	tail          position
}

// A position is a message of one incarnation of the stream, and the revision reached there.
type position struct {
	created  time.Time
	seq      uint64
	revision uint64
}

// NewPublisher returns a publisher that has published nothing yet.
func NewPublisher(conn *bus.Conn, source Source) *Publisher {
	return &Publisher{conn: conn, source: source}
}

// Publish brings the stream up to the source's newest revision and tells the
// replicas. Call it after each commit, and on a timer to repair a crash or a lost stream.
func (p *Publisher) Publish(ctx context.Context) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		err := p.publish(ctx)
		if !bus.IsConflict(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(rand.N(50 * time.Millisecond)):
		}
	}
}

// ForgetHistory makes the next publication a snapshot, which removes the earlier revisions from the stream.
func (p *Publisher) ForgetHistory() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.snapshotBytes = 0
}

func (p *Publisher) publish(ctx context.Context) error {
	// The stream is read before the source, so that a writer with older data loses the race.
	stream, err := p.conn.Stream(ctx, bus.CatalogStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		if err = p.conn.EnsureStreams(ctx); err == nil {
			stream, err = p.conn.Stream(ctx, bus.CatalogStream)
		}
	}
	if err != nil {
		return fmt.Errorf("open the catalog stream: %w", err)
	}
	info := stream.CachedInfo()
	base, err := p.base(ctx, stream)
	if err != nil {
		return fmt.Errorf("read the catalog stream: %w", err)
	}
	change, err := p.changeSince(ctx, base)
	if change == nil {
		return err
	}
	seq, size, err := appendChange(ctx, p.conn, change, info.State.LastSeq)
	if err != nil {
		return fmt.Errorf("publish revision %d: %w", change.Revision, err)
	}
	p.tail = position{info.Created, seq, change.Revision}
	if err := p.conn.Publish(bus.ReloadSubject, nil); err != nil || !change.Snapshot {
		return err
	}
	_, err = bus.Retry(ctx, p.conn, func(ctx context.Context) (any, error) {
		return nil, stream.Purge(ctx, jetstream.WithPurgeSequence(info.State.LastSeq+1))
	})
	if err != nil {
		return fmt.Errorf("compact the catalog stream: %w", err)
	}
	p.snapshotBytes = size
	return nil
}

// base is the revision that the next change builds on, or zero if a snapshot is due.
func (p *Publisher) base(ctx context.Context, stream jetstream.Stream) (uint64, error) {
	info := stream.CachedInfo()
	state := info.State
	if p.snapshotBytes == 0 || state.Msgs == 0 || state.Msgs > compactMessages || state.Bytes > uint64(2*p.snapshotBytes+compactSlackBytes) {
		return 0, nil
	}
	if !p.tail.created.Equal(info.Created) || p.tail.seq != state.LastSeq {
		revision, err := revisionAt(ctx, p.conn, stream, state.LastSeq)
		if err != nil {
			return 0, err
		}
		p.tail = position{info.Created, state.LastSeq, revision}
	}
	return p.tail.revision, nil
}

// changeSince returns nil if there is nothing to publish.
func (p *Publisher) changeSince(ctx context.Context, base uint64) (*pb.Change, error) {
	revision, entries, err := p.source(ctx, base)
	switch {
	case errors.Is(err, ErrTooOld):
		return p.changeSince(ctx, 0)
	case err != nil:
		return nil, fmt.Errorf("read the catalog: %w", err)
	case revision == base:
		return nil, nil
	case revision < base: // the database was restored
		return p.changeSince(ctx, 0)
	}
	return &pb.Change{Revision: revision, Base: base, Snapshot: base == 0, Entries: entries}, nil
}
