package dispatch

import (
	"context"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/budget"
)

const (
	// RoomWait is how long a large answer waits for memory.
	RoomWait    = 30 * time.Second
	collectTime = 30 * time.Second
	// maxCollecting bounds the copies that gRPC holds, at both ends, of results on their way.
	maxCollecting = 16
)

// result returns a call's result. One that is large stays on its worker until there is room for it here.
func (l *link) result(ctx context.Context, job *Job, last *pb.Event) (*pb.Result, error) {
	if result := last.GetResult(); result != nil {
		return result, nil
	}
	waiting := ctx
	if job.Write {
		waiting = context.WithoutCancel(ctx) // its outcome belongs in the audit
	}
	parked := last.GetParked()
	request := &pb.CollectRequest{Ticket: parked.Ticket, Discard: job.Room.Add(waiting, int(parked.Size), RoomWait) != nil}
	l.collecting <- struct{}{}
	defer func() { <-l.collecting }()
	collecting, cancel := context.WithTimeout(context.WithoutCancel(ctx), collectTime)
	defer cancel()
	result, err := l.client.Collect(collecting, request)
	switch {
	case !request.Discard && err != nil:
		return nil, errLost
	case !request.Discard:
		return result, nil
	case job.Write:
		return unknown("its answer was dropped because " + budget.ErrFull.Error()), nil
	case ctx.Err() != nil:
		return &pb.Result{Status: pb.RunStatus_RUN_STATUS_CANCELLED, Error: "the call was cancelled"}, nil
	}
	return &pb.Result{Status: pb.RunStatus_RUN_STATUS_ERROR, Error: "overloaded: " + budget.ErrFull.Error() + "; try again in a few seconds, or ask for less"}, nil
}
