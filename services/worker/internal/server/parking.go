package server

import (
	"context"
	"crypto/rand"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

// parkTime is how long a large result waits for its gateway, which may have to wait for memory.
const parkTime = time.Minute

// A parked result keeps its call's slot and its share of the budget.
type parked struct {
	call   *running
	result *pb.Result
	expiry *time.Timer
}

func (s *Server) park(call *running, result *pb.Result) (ticket string) {
	ticket = rand.Text()
	s.parked.Store(ticket, &parked{call, result, time.AfterFunc(parkTime, func() { s.unpark(ticket) })})
	if call.stream.ended.Load() {
		s.unpark(ticket)
	}
	return ticket
}

func (s *Server) unpark(ticket string) *pb.Result {
	found, ok := s.parked.LoadAndDelete(ticket)
	if !ok {
		return nil
	}
	p := found.(*parked)
	p.expiry.Stop()
	p.call.release()
	return p.result
}

func (s *Server) dropParked(st *stream) {
	st.ended.Store(true)
	s.parked.Range(func(ticket, found any) bool {
		if found.(*parked).call.stream == st {
			s.unpark(ticket.(string))
		}
		return true
	})
}

// Collect hands over a parked result, once.
func (s *Server) Collect(_ context.Context, request *pb.CollectRequest) (*pb.Result, error) {
	switch result := s.unpark(request.Ticket); {
	case result == nil:
		return nil, status.Errorf(codes.NotFound, "the result was already collected, or waited longer than %s", parkTime)
	case request.Discard:
		return new(pb.Result), nil
	default:
		return result, nil
	}
}
