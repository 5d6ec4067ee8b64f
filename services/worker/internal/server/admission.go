package server

import (
	"context"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

const (
	// A call that no worker has a slot for waits this long, among at most so many.
	queueTime = 3 * time.Second
	maxQueued = 1024
	// From this many answers waiting for memory, their operations take no more calls.
	maxWaitingAnswers = 256

	reportEvery = 100 * time.Millisecond
)

// Why a worker is full.
const (
	noSlot       = "the workers are running as many calls as they may"
	noRoomIn     = "the workers hold as many large requests as they may"
	noRoomForOut = "too many large answers of this operation wait for memory on the workers"
)

// Limits bound what a worker takes on.
type Limits struct {
	Calls int
	// Bytes is the budget for large answers. Large arguments get half as much again.
	Bytes int64
}

func declined(reason string, full bool) *pb.Result {
	return &pb.Result{Status: pb.RunStatus_RUN_STATUS_ERROR, Error: reason, Declined: true, Full: full}
}

// admit gives a call a slot or a place in the queue, or returns why not. This
// and awaitSlot are the only places that shed, so a shed call has sent nothing.
func (s *Server) admit(call *running, command *pb.Command) (refusal *pb.Result) {
	call.stream.busy.Add(1)
	switch busy := s.busy.Add(1); {
	case s.draining.Load():
		return declined("the worker is stopping; call again", false)
	case s.answers.Waiting() >= maxWaitingAnswers && s.answers.Waits(call.answer.Owner):
		return declined(noRoomForOut, true)
	case call.arguments.Add(context.Background(), len(command.GetCall().Arguments), 0) != nil:
		return declined(noRoomIn, true)
	default:
		select {
		case s.slots <- struct{}{}:
			call.slot = true
		default:
			if !command.Wait || busy > int64(cap(s.slots)+maxQueued) {
				return declined(noSlot, true)
			}
		}
		return nil
	}
}

func (r *running) awaitSlot(ctx context.Context) bool {
	select {
	case r.stream.server.slots <- struct{}{}:
		r.slot = true
	case <-ctx.Done():
	case <-time.After(queueTime):
	}
	return r.slot
}

// release gives back all that admit and the call took.
func (r *running) release() {
	s := r.stream.server
	r.arguments.Release()
	r.answer.Release()
	if r.slot {
		<-s.slots
	}
	r.stream.busy.Add(-1)
	s.busy.Add(-1)
}

// report keeps a gateway told of the load that the others put on this worker.
// The figure follows the more slowly the more gateways act on it: otherwise all
// would rush to the worker that was the least busy a moment ago.
func (st *stream) report(ctx context.Context) {
	s := st.server
	s.gateways.Add(1)
	defer s.gateways.Add(-1)
	tick := time.NewTicker(reportEvery)
	defer tick.Stop()
	others, told := float64(s.busy.Load()), int64(-1)
	for {
		others += (float64(s.busy.Load()-st.busy.Load()) - others) / float64(2*s.gateways.Load())
		if now := max(int64(others+0.5), 0); now != told && st.outbox.Len() < maxBacklog {
			told = now
			st.outbox.Push(&pb.Event{Kind: &pb.Event_Load{Load: &pb.Load{Slots: int64(cap(s.slots)), Others: now}}})
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}
