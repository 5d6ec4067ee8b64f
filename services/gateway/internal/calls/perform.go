package calls

import (
	"context"
	"sync/atomic"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/services/gateway/internal/audit"
)

const (
	// slowRead is long enough for a sync to disk to hide behind.
	slowRead = 3 * time.Millisecond
	// Beyond fewCalls under way, each sync is shared, and a second record costs more than it saves.
	fewCalls = 8
)

// A pace says whether an operation's last call was a slow one.
type pace struct{ slow atomic.Bool }

// perform sends an admitted call, and returns once it has a row on disk.
func (r *Runner) perform(ctx context.Context, c *call) Outcome {
	// An approved call is sent once, like a write.
	if !c.op.IsRead() || c.ticket != nil {
		return r.performWrite(ctx, c)
	}
	return r.performRead(ctx, c)
}

func (r *Runner) performWrite(ctx context.Context, c *call) Outcome {
	c.run.Write, c.run.Status = true, pb.RunStatus_RUN_STATUS_RUNNING
	if r.Recorder.Record(c.run) != nil {
		return r.unrecorded(c, notRun)
	}
	outcome := c.finish(r.send(ctx, c))
	// It has happened and its intent is on disk, so its result is due either way.
	_ = r.Recorder.Record(c.run)
	return outcome
}

// performRead syncs a slow read's row while the upstream works, and then need not wait for the outcome's.
func (r *Runner) performRead(ctx context.Context, c *call) Outcome {
	last, _ := catalog.Derive(&c.op.Memo, func() (*pace, error) { return new(pace), nil })
	wasSlow := last.slow.Load()
	var start audit.Receipt
	if c.run.Early = wasSlow && r.InFlight() <= fewCalls; c.run.Early {
		c.run.Status = pb.RunStatus_RUN_STATUS_RUNNING
		start = r.Recorder.QueueSoon(c.run)
	}
	outcome := c.finish(r.send(ctx, c))
	if slow := outcome.Latency >= slowRead; slow != wasSlow {
		last.slow.Store(slow)
	}
	if c.run.Early && start.Wait() == nil {
		r.Recorder.QueueSoon(c.run)
	} else if r.Recorder.Record(c.run) != nil {
		return r.unrecorded(c, withheld)
	}
	return outcome
}
