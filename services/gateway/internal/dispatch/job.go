package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/fleet"
)

const (
	// workerWait is how long a call waits for a worker to appear.
	workerWait = 5 * time.Second
	// grace is how long a worker has to answer after a call's time is up, or it is cancelled.
	grace = 5 * time.Second
	// maxLosses stops a read that kills workers from killing them all.
	maxLosses = 2
)

// ErrDeclined means that every worker declined the call, and none ran it.
var ErrDeclined = errors.New("no worker took the call")

// ErrOverloaded is what Overloaded wraps.
var ErrOverloaded = errors.New("overloaded")

// Overloaded is the error of a call that was shed before anything was sent.
func Overloaded(reason, whatToAdd string) error {
	return fmt.Errorf("%w: %s. Nothing was run; try again in a few seconds, or ask an admin for more %s", ErrOverloaded, reason, whatToAdd)
}

var (
	errUnsent   = errors.New("the stream broke before the call was sent")
	errStopping = errors.New("the gateway had to stop before the call was done; try again")
	errLost     = errors.New("the worker stopped answering")
)

// A Job is a call and what it needs of a worker.
type Job struct {
	Call *pb.Call
	// Write forbids sending the call again once it may have left.
	Write bool
	// Builtin is the key of the Go connector that the worker must have. One whose
	// definition has the given Digest is preferred.
	Builtin, Digest string
	// Worker is preferred if set. Jobs with one Affinity go to one worker while it serves.
	Worker, Affinity string
	// Notify, if set, gets the events before the result, on the calling goroutine.
	Notify func(*pb.Event)
	// Room, if set, is asked before a large result is fetched.
	Room *budget.Hold
}

type fit int

const (
	unfit fit = iota
	able
	ideal
)

func (j *Job) fit(worker *fleet.Peer) fit {
	if worker == nil || !worker.Serving() {
		return unfit
	}
	digest, has := worker.Builtins[j.Builtin]
	switch {
	case j.Builtin == "" || digest == j.Digest:
		return ideal
	case has:
		return able
	}
	return unfit
}

// Do runs a job. Ending ctx cancels it. A call that may have run always gives a
// result; an error means that nothing was run.
func (p *Pool) Do(ctx context.Context, job *Job) (*pb.Result, error) {
	var tried []*link
	var declined error
	// A call queues for a slot at most once, and only if no worker has one free.
	var full []*link
	queued := false
	for losses := 0; ; {
		l := p.pick(job, tried)
		wait := !queued && l != nil && !l.hasRoom() && !p.hasRoom(job, tried)
		if l == nil && !queued && len(full) > 0 {
			l, wait = slices.MinFunc(full, byLoad), true
		}
		queued = queued || wait
		if l == nil && declined != nil {
			return nil, declined
		} else if l == nil {
			var err error
			if l, err = p.await(ctx, job, tried); err != nil {
				return nil, err
			}
		}
		tried = append(tried, l)
		result, err := l.do(ctx, job, wait)
		if err == nil && result.Status == pb.RunStatus_RUN_STATUS_CANCELLED && ctx.Err() == nil && job.fit(l.peer.Load()) == unfit {
			err = errLost // the worker's drain ran out
		}
		switch {
		case err == nil && !result.Declined:
			return result, nil
		case err == nil && result.Full:
			full, declined = append(full, l), Overloaded(result.Error, "workers")
		case err == nil:
			declined = fmt.Errorf("%w: %s", ErrDeclined, result.Error)
		case errors.Is(err, errUnsent):
		case job.Write:
			return unknown(err.Error() + " after the call was handed to it"), nil
		default:
			if losses++; losses > maxLosses {
				return &pb.Result{Status: pb.RunStatus_RUN_STATUS_ERROR, Error: err.Error() + "; try again"}, nil
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
}

func (p *Pool) await(ctx context.Context, job *Job, tried []*link) (*link, error) {
	timeout := time.After(workerWait)
	for {
		changed := p.changed.Next()
		if l := p.pick(job, tried); l != nil {
			return l, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-p.stopped:
			return nil, errStopping
		case <-timeout:
			if job.Builtin != "" && p.Ready() {
				return nil, fmt.Errorf("no running worker has the Go connector %q; an admin must start one that was built with it", job.Builtin)
			}
			return nil, errors.New(p.Lack() + "; try again, or ask an admin to check the workers")
		}
	}
}

func (l *link) do(ctx context.Context, job *Job, wait bool) (*pb.Result, error) {
	id, call := l.start(job.Call, job.Notify != nil, wait)
	defer l.finish(id)
	overdue := time.NewTimer(time.Duration(job.Call.TimeoutMs)*time.Millisecond + grace)
	defer overdue.Stop()
	for cancelled := ctx.Done(); ; {
		select {
		case <-call.ready:
			for _, event := range call.take() {
				if isLast(event) {
					return l.result(ctx, job, event)
				}
				job.Notify(event)
			}
		case <-cancelled:
			l.cancel(id)
			cancelled = nil
			overdue.Reset(grace)
		case <-overdue.C:
			l.cancel(id)
			return nil, errLost
		case <-l.broken:
			if len(call.ready) > 0 {
				continue
			} else if !call.sent.Load() {
				return nil, errUnsent
			}
			return nil, errLost
		}
	}
}

// unknown is the result of a write that may have run.
func unknown(why string) *pb.Result {
	return &pb.Result{
		Status: pb.RunStatus_RUN_STATUS_UNKNOWN,
		Error:  "the outcome is unknown: " + why + ". It was not sent again; check the upstream before you repeat it",
	}
}
