package calls

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/wickgate/wickgate/services/gateway/internal/dispatch"
)

const maxBatchBytes = 16 << 20

// overloaded is the refusal of a call past the gateway's own cap.
func (r *Runner) overloaded() *refusal {
	ShedHere.Inc()
	return turnedAway(causeOverload, dispatch.Overloaded(fmt.Sprintf("the gateway is running the %d calls that it may", r.MaxCalls), "gateways").Error())
}

// A Batch bounds the results that one request gathers.
type Batch struct{ size atomic.Int64 }

// Keep makes room for a further result of n bytes, or says why it must be dropped.
func (b *Batch) Keep(ctx context.Context, caller *Caller, n int) error {
	if b.size.Add(int64(n)) > maxBatchBytes {
		b.size.Add(-int64(n))
		return errors.New("the call ran, but its result would take this batch past 16 MB; use select, or smaller batches")
	}
	if err := caller.Room.Add(ctx, n, dispatch.RoomWait); err != nil {
		return fmt.Errorf("the call ran, but its result was dropped because %w; use select, or smaller batches", err)
	}
	return nil
}
