package trail

import (
	"context"
	"time"

	"github.com/wickgate/wickgate/internal/bus"
)

const (
	// catchUpWait outlasts ackWait, so that a read just after a crash is whole.
	catchUpWait = 5 * time.Second
	catchUpPoll = 4 * time.Millisecond
)

// CatchUp waits, for a few seconds at most, until every call that has been
// answered is stored. It reports whether that is so: if not, the history lacks
// some calls for the time being.
func (t *Trail) CatchUp(ctx context.Context) bool {
	if !t.js.Conn().IsConnected() {
		return false
	}
	t.gateways.Flush(ctx)
	ctx, cancel := context.WithTimeout(ctx, catchUpWait)
	defer cancel()
	stream, err := t.js.Stream(ctx, bus.AuditStream)
	if err != nil {
		return false
	}
	// A work queue drops a message once it is acknowledged.
	info := stream.CachedInfo()
	last := info.State.LastSeq
	for info.State.Msgs > 0 && info.State.FirstSeq <= last {
		select {
		case t.wanted <- struct{}{}:
		default:
		}
		sleep(ctx, catchUpPoll)
		if info, err = stream.Info(ctx); err != nil {
			return false
		}
	}
	return true
}
