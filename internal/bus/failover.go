package bus

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// Failover is how long a cluster may take to get over the loss of a node. NATS
	// starts an election after 4 to 9 seconds of silence, and may need a second one.
	Failover = 20 * time.Second
	// AttemptTimeout is how long to wait for an answer. A request to a dead leader gets none.
	AttemptTimeout = 2 * time.Second

	retryWait = 100 * time.Millisecond
	// moveAfter is how long a node may fail us before we try the next.
	moveAfter = 2500 * time.Millisecond
	// moveTime is how long that may take, past one node that does not answer.
	moveTime = 4 * time.Second
)

// Error codes of JetStream that nats.go does not name.
const (
	outOfResources             = 10023
	storeTooSmall              = 10047
	storeFailed                = 10077
	duplicateInProgress        = 10158
	wrongLastSequenceInCluster = 10164
)

var errNoLeader = errors.New("the stream has no leader that a majority of NATS follows")

// FailingOver reports whether trouble that began at since is still worth waiting
// out: NATS is a cluster, within our reach, that may be electing a leader.
func (c *Conn) FailingOver(since time.Time) bool {
	return c.node.clustered.Load() && time.Since(since) < Failover && c.node.away() < moveTime
}

// Retry repeats a request of JetStream through a failover. The request must be safe to repeat.
func Retry[T any](ctx context.Context, c *Conn, request func(context.Context) (T, error)) (T, error) {
	if !c.node.clustered.Load() {
		return request(ctx)
	}
	for began := time.Now(); ; time.Sleep(retryWait) {
		attempt, cancel := context.WithTimeout(ctx, AttemptTimeout)
		answer, err := request(attempt)
		cancel()
		if err == nil || isFinal(err) || ctx.Err() != nil || !c.FailingOver(began) {
			return answer, err
		}
	}
}

// Stream opens a stream, as its leader describes it.
func (c *Conn) Stream(ctx context.Context, name string) (jetstream.Stream, error) {
	return Retry(ctx, c, func(ctx context.Context) (jetstream.Stream, error) {
		stream, _, err := c.AskLeader(ctx, name)
		return stream, err
	})
}

// AskLeader opens a stream, and says when its description was last known to be the newest.
// A node that is cut off from the others goes on answering, so we leave one that keeps failing us.
func (c *Conn) AskLeader(ctx context.Context, name string) (stream jetstream.Stream, asOf time.Time, err error) {
	asOf = time.Now()
	if stream, err = c.JS.Stream(ctx, name); err == nil {
		silence := majoritySilence(stream.CachedInfo())
		if asOf = asOf.Add(-silence); silence >= moveAfter {
			err = fmt.Errorf("%s: %w", name, errNoLeader)
		}
	}
	switch {
	case err == nil || isFinal(err):
		c.node.worked()
	case c.node.failing() > moveAfter && !errors.Is(err, context.Canceled):
		c.node.leave(c.Conn)
	}
	return stream, asOf, err
}

// majoritySilence is how long ago a stream's leader last heard from enough of the others to be sure of its place.
func majoritySilence(info *jetstream.StreamInfo) time.Duration {
	needed := info.Config.Replicas / 2
	if needed == 0 || info.Cluster == nil {
		return 0
	}
	var silences []time.Duration
	for _, peer := range info.Cluster.Replicas {
		if peer.Active > 0 { // zero means never
			silences = append(silences, peer.Active)
		}
	}
	if info.Cluster.Leader == "" || len(silences) < needed {
		return Failover
	}
	slices.Sort(silences)
	return silences[needed-1]
}

// isFinal tells JetStream's refusal from its being unable to answer.
func isFinal(err error) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return IsFull(err) || ok && refusal.Code != http.StatusServiceUnavailable && refusal.ErrorCode != duplicateInProgress
}

// IsFull reports whether a publish was refused because the stream or its store has no room.
func IsFull(err error) bool {
	return hasCode(err, storeFailed, outOfResources)
}

// IsConflict reports whether a conditional publish lost to another writer.
func IsConflict(err error) bool {
	return hasCode(err, jetstream.JSErrCodeStreamWrongLastSequence, wrongLastSequenceInCluster)
}

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}
