// Package audit puts run records on disk, through JetStream.
package audit

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/fleet"
)

const (
	// patience covers the restart of a single NATS server.
	patience  = 8 * time.Second
	retryWait = 100 * time.Millisecond
	// downFor is how long calls are turned away after a failure, before the next try.
	downFor = time.Second
)

// ErrDown means that a record could not be stored.
var ErrDown = errors.New("the audit trail can't be written")

// A Recorder stores each record together with whatever else is waiting, so that
// many calls share one sync to disk.
type Recorder struct {
	conn   *bus.Conn
	log    *slog.Logger
	outbox *fleet.Outbox[record]
	// failedAt is the Unix time, in nanoseconds, of the last failure, or zero after a success.
	failedAt atomic.Int64
	// full says that the last failure was a lack of room.
	full    atomic.Bool
	stopped chan struct{}
}

type record struct {
	// encoded is a batch of one. Such batches concatenate into a larger one.
	encoded []byte
	since   time.Time
	stored  chan error
	// closing is set on the outcome of a run that has a row already, which would otherwise stay open.
	closing bool
}

// NewRecorder returns a recorder to Run.
func NewRecorder(conn *bus.Conn, log *slog.Logger) *Recorder {
	return &Recorder{conn: conn, log: log, outbox: fleet.NewOutbox[record](), stopped: make(chan struct{})}
}

// Down reports whether a record would probably not be stored now.
func (r *Recorder) Down() bool {
	failed := r.failedAt.Load()
	return failed != 0 && time.Since(time.Unix(0, failed)) < downFor
}

// Unreachable is like Down, but false for a full stream: no other gateway could do
// better, and this one can tell its callers why, and count them.
func (r *Recorder) Unreachable() bool { return r.Down() && !r.full.Load() }

// Record returns nil once the run is on disk. A caller that has gone away still
// gets its row, so there is no context. After a failure only a write's outcome
// is tried again: a read's would tell of a result that was withheld.
func (r *Recorder) Record(run *pb.Run) error {
	encoded, err := encode(run, run.Write)
	if err != nil {
		return err
	}
	return r.queue(encoded, r.outbox.Push).Wait()
}

// QueueSoon has the run, as it is now, stored with the next record, or else within a
// millisecond. So the sync does not compete for the processor with a request or an answer that is leaving.
func (r *Recorder) QueueSoon(run *pb.Run) Receipt {
	encoded, err := encode(run, true)
	if err != nil {
		return Receipt{failure: err}
	}
	return r.queue(encoded, func(queued record) { r.outbox.PushWithin(queued, time.Millisecond) })
}

// Flush returns once what was queued is stored, or given up on.
func (r *Recorder) Flush() { _ = r.queue(record{}, r.outbox.Push).Wait() }

func encode(run *pb.Run, followsIntent bool) (record, error) {
	encoded, err := proto.Marshal(&pb.RunBatch{Runs: []*pb.Run{run}})
	if err != nil {
		return record{}, fmt.Errorf("%w: %w", ErrDown, err)
	}
	return record{encoded: encoded, closing: followsIntent && run.Status != pb.RunStatus_RUN_STATUS_RUNNING}, nil
}

func (r *Recorder) queue(queued record, push func(record)) Receipt {
	queued.since, queued.stored = time.Now(), make(chan error, 1)
	push(queued)
	return Receipt{stored: queued.stored, stopped: r.stopped}
}

// A Receipt stands for a queued record.
type Receipt struct {
	stopped <-chan struct{}
	stored  <-chan error
	failure error
}

// Wait returns nil once the record is on disk. Call it at most once.
func (r Receipt) Wait() error {
	if r.failure != nil {
		return r.failure
	}
	select {
	case err := <-r.stored:
		return err
	case <-r.stopped:
		return ErrDown
	}
}

// Run stores records until ctx ends.
func (r *Recorder) Run(ctx context.Context) error {
	defer close(r.stopped)
	var message, packed []byte
	_ = r.outbox.Drain(ctx, func(waiting []record) error {
		for len(waiting) > 0 {
			message = append(message[:0], waiting[0].encoded...)
			n := 1
			for ; n < len(waiting) && len(message)+len(waiting[n].encoded) <= bus.MaxMessageBytes; n++ {
				message = append(message, waiting[n].encoded...)
			}
			var err error
			if len(message) > 0 {
				packed = bus.PackRuns(packed, message)
				err = r.store(ctx, packed, countRecords(waiting[:n]), waiting[0].since)
			}
			for _, record := range waiting[:n] {
				record.stored <- err
				if err != nil && record.closing && ctx.Err() == nil {
					// These are few: no call starts while the audit is down.
					time.AfterFunc(downFor, func() { r.queue(record, r.outbox.Push) })
				}
			}
			waiting = waiting[n:]
		}
		return nil
	})
	return nil
}

// store may write a message twice. Control keeps one row for each run id.
func (r *Recorder) store(ctx context.Context, message []byte, records int, since time.Time) error {
	for {
		began := time.Now()
		attempt, cancel := context.WithTimeout(ctx, bus.AttemptTimeout)
		_, err := r.conn.JS.Publish(attempt, bus.AuditSubjectOf(records), message)
		cancel()
		if err == nil {
			r.failedAt.Store(0)
			syncSeconds.Observe(time.Since(began).Seconds())
			recordsKept.Add(float64(records))
			return nil
		}
		syncFailures.Inc()
		if ctx.Err() != nil || !r.worthWaiting(err, since) {
			r.full.Store(bus.IsFull(err))
			if r.failedAt.Swap(time.Now().UnixNano()) == 0 {
				r.log.Error("can't write the audit trail; refusing calls", "error", err)
			}
			return ErrDown
		}
		time.Sleep(retryWait)
	}
}

// worthWaiting is true only early in an outage. After that, callers are told at once.
func (r *Recorder) worthWaiting(err error, since time.Time) bool {
	switch {
	case r.failedAt.Load() != 0:
		return false
	case bus.IsFull(err):
		return time.Since(since) < downFor // control may be about to make room
	}
	return time.Since(since) < patience || r.conn.FailingOver(since)
}

// Excerpt returns at most limit bytes of text, as the valid UTF-8 that a record needs.
func Excerpt[T ~string | ~[]byte](text T, limit int) string {
	if len(text) > limit {
		return strings.ToValidUTF8(string(text[:limit]), "")
	}
	return strings.ToValidUTF8(string(text), "\uFFFD")
}
