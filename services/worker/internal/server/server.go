// Package server is the worker's gRPC service.
package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/services/worker/internal/execute"
	"github.com/wickgate/wickgate/services/worker/internal/relay"
)

const (
	drainPoll = 5 * time.Millisecond
	// drainQuiet is how long no call must arrive before the streams end. A call
	// that crosses a stream's end would have an unknown outcome, not a refusal.
	drainQuiet = 100 * time.Millisecond
	// cancelGrace is how long cancelled calls have to report.
	cancelGrace = 2 * time.Second
)

// A Server runs the calls that gateways stream to it.
type Server struct {
	pb.UnimplementedWorkerServiceServer

	runner      *execute.Runner
	relay       *relay.Relay
	definitions [][]byte

	slots              chan struct{}
	arguments, answers *budget.Pool

	// busy counts calls from their arrival until their result is sent or collected.
	busy       atomic.Int64
	gateways   atomic.Int64
	draining   atomic.Bool
	turnedAway atomic.Int64
	streams    sync.Map // of *stream
	parked     sync.Map // ticket to *parked
	closing    chan struct{}
}

// New returns a Server that describes definitions as compiled in.
func New(runner *execute.Runner, mcp *relay.Relay, definitions [][]byte, limits Limits) *Server {
	return &Server{
		runner: runner, relay: mcp, definitions: definitions, closing: make(chan struct{}),
		slots: make(chan struct{}, limits.Calls), arguments: budget.NewPool(limits.Bytes / 2), answers: budget.NewPool(limits.Bytes),
	}
}

// Describe lists the compiled-in connectors.
func (s *Server) Describe(context.Context, *pb.DescribeRequest) (*pb.DescribeResponse, error) {
	return &pb.DescribeResponse{Definitions: s.definitions}, nil
}

// Draining reports whether Drain has begun.
func (s *Server) Draining() bool { return s.draining.Load() }

// Drain declines new calls and calls announce. It lets the calls under way
// finish, cancels those still running after timeout, and ends the streams.
func (s *Server) Drain(announce func(), timeout time.Duration) {
	s.draining.Store(true)
	announce()
	if !s.awaitQuiet(timeout) {
		s.streams.Range(func(st, _ any) bool {
			st.(*stream).cancelAll()
			return true
		})
		s.awaitQuiet(cancelGrace)
	}
	close(s.closing)
}

func (s *Server) awaitQuiet(timeout time.Duration) bool {
	start := time.Now()
	lastCall, seen := start, s.turnedAway.Load()
	for time.Since(start) < timeout {
		if now := s.turnedAway.Load(); now != seen {
			lastCall, seen = time.Now(), now
		}
		if s.busy.Load() == 0 && time.Since(lastCall) >= drainQuiet {
			return true
		}
		time.Sleep(drainPoll)
	}
	return false
}
