package catalog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/wake"
)

// keepReplaced is how long a call may take from a gateway's verdict to a worker.
const keepReplaced = 10 * time.Second

// ErrStale means that the replica can't tell that it has the newest revision.
var ErrStale = errors.New("this replica can't confirm that its catalog is current")

var errEmpty = errors.New("control has not published the catalog yet")

// A Follower keeps a replica's snapshot current and acknowledges each revision.
type Follower struct {
	conn    *bus.Conn
	member  *fleet.Member
	prepare func(*Snapshot) error
	log     *slog.Logger

	state   atomic.Pointer[followed]
	changed wake.Signal
	read    position // only Run touches it
}

type followed struct {
	current *Snapshot
	// replaced holds the snapshots that calls on their way may still name, newest last.
	replaced []replaced
	leaseEnd time.Time
	// seq is where current ends in the stream.
	seq uint64
}

type replaced struct {
	*Snapshot
	at time.Time
}

// Follow returns a follower to Run. prepare, which may be nil, sees each snapshot
// before it is served, and rejects it by returning an error.
func Follow(conn *bus.Conn, member *fleet.Member, prepare func(*Snapshot) error, log *slog.Logger) *Follower {
	f := &Follower{conn: conn, member: member, prepare: prepare, log: log}
	f.state.Store(&followed{current: &Snapshot{Tools: new(Memo)}})
	return f
}

// Ready reports whether calls can be served, now or once NATS has elected a leader.
// An election lapses every replica's lease, and an edge must not drop them all.
func (f *Follower) Ready() bool {
	end := f.state.Load().leaseEnd
	return time.Now().Before(end) || f.conn.FailingOver(end)
}

// Latest returns the newest snapshot, even a stale or empty one.
func (f *Follower) Latest() *Snapshot { return f.state.Load().current }

// Changed returns a channel that is closed at the next revision, or sooner.
func (f *Follower) Changed() <-chan struct{} { return f.changed.Next() }

// Current returns a snapshot that is known to be the newest, and at least of the
// given revision. It waits out a short interruption, or a failover of NATS, before giving up with ErrStale.
func (f *Follower) Current(ctx context.Context, revision uint64) (*Snapshot, error) {
	if snapshot := f.confirmed(revision); snapshot != nil {
		return snapshot, nil
	}
	for began := time.Now(); time.Since(began) < fleet.Lease || f.conn.FailingOver(began) && f.Ready(); {
		changed := f.Changed()
		if snapshot := f.confirmed(revision); snapshot != nil {
			return snapshot, nil
		}
		select {
		case <-ctx.Done():
			return nil, ErrStale
		case <-changed:
		case <-time.After(fleet.Heartbeat / 4):
		}
	}
	return nil, ErrStale
}

// AwaitPublished waits, for a heartbeat at most, until this replica serves whatever another may already.
func (f *Follower) AwaitPublished(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, fleet.Heartbeat)
	defer cancel()
	stream, err := f.conn.JS.Stream(ctx, bus.CatalogStream)
	for err == nil {
		changed := f.Changed()
		if f.state.Load().seq >= stream.CachedInfo().State.LastSeq {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
	}
}

func (f *Follower) confirmed(revision uint64) *Snapshot {
	if state := f.state.Load(); state.current.Revision >= revision && time.Now().Before(state.leaseEnd) {
		return state.current
	}
	return nil
}

// Serving returns the newest recent snapshot in which an instance runs the given
// version of its connector, or nil.
func (f *Follower) Serving(instanceID string, version int64) *Snapshot {
	serves := func(s *Snapshot) bool {
		connector := s.Connectors[s.Instances[instanceID].GetConnector()]
		return connector != nil && connector.Entry.Version == version
	}
	state := f.state.Load()
	if serves(state.current) {
		return state.current
	}
	for _, old := range slices.Backward(state.replaced) {
		if serves(old.Snapshot) {
			return old.Snapshot
		}
	}
	return nil
}

// Run follows the catalog until ctx ends. It fails only if the first snapshot is
// rejected. A reload event prompts a read, and so does a timer, so a lost event
// costs time and nothing else.
func (f *Follower) Run(ctx context.Context) error {
	reload := make(chan struct{}, 1)
	subscription, err := f.conn.Subscribe(bus.ReloadSubject, func(*nats.Msg) {
		select {
		case reload <- struct{}{}:
		default:
		}
	})
	if err != nil {
		return err
	}
	defer subscription.Unsubscribe() //nolint:errcheck // fails only once the connection is closed

	var complaint string
	for {
		// Control must have heard from this replica as late as its lease begins, to wait that out.
		f.member.Announce()
		err := f.catchUp(ctx)
		if rejected, ok := errors.AsType[rejection](err); ok && f.Latest().Revision == 0 {
			return rejected.error
		}
		wait := fleet.Heartbeat
		if err == nil {
			complaint = ""
		} else {
			wait /= 5
			if err.Error() != complaint && ctx.Err() == nil && !errors.Is(err, errEmpty) && !errors.Is(err, errCompacted) {
				complaint = err.Error()
				f.log.Warn("can't follow the catalog", "error", err)
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-reload:
		case <-time.After(wait):
		}
	}
}

// A rejection is a revision that was read but can't be served.
type rejection struct{ error }

func (f *Follower) catchUp(ctx context.Context) error {
	open, cancel := context.WithTimeout(ctx, bus.AttemptTimeout)
	defer cancel()
	stream, asOf, err := f.conn.AskLeader(open, bus.CatalogStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return errEmpty
	} else if err != nil {
		return err
	}
	info := stream.CachedInfo()
	if !info.Created.Equal(f.read.created) || info.State.LastSeq < f.read.seq || info.State.FirstSeq > f.read.seq+1 {
		err = f.readAll(ctx, stream)
	} else {
		err = f.readNew(ctx, stream)
	}
	if rejected, ok := errors.AsType[rejection](err); ok {
		f.setLease(time.Time{})
		f.member.Update(func(status *pb.Replica) { status.Error = rejected.Error() })
	}
	if err == nil {
		f.setLease(asOf.Add(fleet.Lease))
	}
	return err
}

// readAll folds the whole stream into one change, so that no past revision is served on the way.
func (f *Follower) readAll(ctx context.Context, stream jetstream.Stream) error {
	info := stream.CachedInfo()
	var all *pb.Change
	end := max(info.State.FirstSeq, 1) - 1
	for {
		change, seq, err := readChange(ctx, f.conn, stream, end+1, info.State.LastSeq)
		if err != nil {
			return err
		}
		if change == nil {
			break
		}
		if end = seq; change.Snapshot {
			all = change
		} else if all != nil {
			all.Revision, all.Entries = change.Revision, append(all.Entries, change.Entries...)
		}
	}
	if all == nil {
		return errEmpty
	}
	return f.serve(all, position{info.Created, end, all.Revision})
}

func (f *Follower) readNew(ctx context.Context, stream jetstream.Stream) error {
	info := stream.CachedInfo()
	for {
		change, seq, err := readChange(ctx, f.conn, stream, f.read.seq+1, info.State.LastSeq)
		if change == nil {
			return err
		}
		if !change.Snapshot && change.Base != f.read.revision {
			return rejection{fmt.Errorf("revision %d builds on %d, not on %d", change.Revision, change.Base, f.read.revision)}
		}
		if err := f.serve(change, position{info.Created, seq, change.Revision}); err != nil {
			return err
		}
	}
}

func (f *Follower) serve(change *pb.Change, at position) error {
	state := f.state.Load()
	next, err := state.current.Apply(change)
	if err == nil && f.prepare != nil {
		err = f.prepare(next)
	}
	if err != nil {
		return rejection{err}
	}
	f.read = at
	f.state.Store(&followed{next, append(state.recent(), replaced{state.current, time.Now()}), state.leaseEnd, at.seq})
	f.changed.Fire()
	f.member.Update(func(status *pb.Replica) { status.Revision, status.Error = next.Revision, "" })
	return nil
}

func (f *Follower) setLease(end time.Time) {
	state := f.state.Load()
	f.state.Store(&followed{state.current, state.recent(), end, state.seq})
	if time.Now().After(state.leaseEnd) {
		f.changed.Fire()
	}
}

func (s *followed) recent() []replaced {
	return slices.DeleteFunc(slices.Clone(s.replaced), func(old replaced) bool { return time.Since(old.at) > keepReplaced })
}
