package server

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/fleet"
)

const (
	// maxInline is the largest result that shares a message with others.
	maxInline = budget.Small
	// maxBatch keeps a message well under gRPC's size limit.
	maxBatch = 512
	// Notifications are dropped while this many events wait for a slow gateway.
	maxBacklog = 1024
)

var errClosing = errors.New("the worker has drained")

// A stream is one gateway's link.
type stream struct {
	server *Server
	grpc   pb.WorkerService_CallsServer
	// A nil event in the outbox ends the stream.
	outbox *fleet.Outbox[*pb.Event]
	calls  sync.Map // call id to *running
	// busy is this gateway's part of the server's.
	busy  atomic.Int64
	ended atomic.Bool
}

// A running call has a context of its own: children of the stream's would all share its lock.
type running struct {
	stream *stream
	id     uint64
	cancel context.CancelFunc

	slot              bool
	arguments, answer budget.Hold

	mu   sync.Mutex
	done bool
}

// Calls serves one gateway until it hangs up or the worker has drained.
func (s *Server) Calls(grpc pb.WorkerService_CallsServer) error {
	// The gateway sends no call until it hears this.
	if err := grpc.SendHeader(nil); err != nil {
		return err
	}
	st := &stream{server: s, grpc: grpc, outbox: fleet.NewOutbox[*pb.Event]()}
	s.streams.Store(st, nil)
	defer s.streams.Delete(st)
	ctx, end := context.WithCancelCause(grpc.Context())
	defer end(nil)
	go func() {
		// Returning from Calls ends receive too, so no call can start after this.
		end(st.receive())
		st.cancelAll()
		s.dropParked(st)
	}()
	go func() {
		select {
		case <-s.closing:
			st.outbox.Push(nil)
		case <-ctx.Done():
		}
	}()
	go st.report(ctx)
	err := st.outbox.Drain(ctx, st.send)
	if errors.Is(err, errClosing) || errors.Is(context.Cause(ctx), io.EOF) {
		return nil
	}
	return err
}

func (st *stream) receive() error {
	for {
		batch, err := st.grpc.Recv()
		if err != nil {
			return err
		}
		for _, command := range batch.Commands {
			if command.GetCall() != nil {
				st.start(command)
			} else if call, ok := st.calls.Load(command.CallId); ok && command.GetCancel() != nil {
				call.(*running).cancel()
			}
		}
	}
}

func (st *stream) send(events []*pb.Event) error {
	last := slices.Index(events, nil)
	if last >= 0 {
		events = events[:last]
	}
	for chunk := range slices.Chunk(events, maxBatch) {
		if err := st.grpc.Send(&pb.EventBatch{Events: chunk}); err != nil {
			return err
		}
	}
	if last >= 0 {
		return errClosing
	}
	return nil
}

func (st *stream) start(command *pb.Command) {
	s, request := st.server, command.GetCall()
	call := &running{
		stream: st, id: command.CallId,
		arguments: budget.Hold{Pool: s.arguments, Owner: budget.Owner{request.UserId}},
		answer:    budget.Hold{Pool: s.answers, Owner: budget.Owner{request.InstanceId, request.Operation}},
	}
	if refusal := s.admit(call, command); refusal != nil {
		call.release()
		s.turnedAway.Add(1)
		st.outbox.Push(resultEvent(call.id, refusal))
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	call.cancel = cancel
	st.calls.Store(call.id, call)
	go func() {
		if !call.slot && !call.awaitSlot(ctx) {
			s.turnedAway.Add(1)
			call.finish(declined(noSlot, true))
			return
		}
		growStack(0)
		call.finish(s.runner.Run(ctx, request, &call.answer, call.emit))
	}()
}

// growStack makes room now for an HTTP request. Growing deep
// inside it, with every frame to move, was 2% of a call.
//
//go:noinline
func growStack(i int) byte {
	var room [8 << 10]byte
	room[i] = 1
	return room[i/2]
}

func (st *stream) cancelAll() {
	st.calls.Range(func(_, call any) bool {
		call.(*running).cancel()
		return true
	})
}

// emit sends an event ahead of the result.
func (r *running) emit(event *pb.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.done || event.GetMessage().GetId() == "" && r.stream.outbox.Len() >= maxBacklog {
		return
	}
	event.CallId = r.id
	r.stream.outbox.Push(event)
}

func (r *running) finish(result *pb.Result) {
	st := r.stream
	r.mu.Lock()
	r.done = true
	r.mu.Unlock()
	r.cancel()
	st.calls.Delete(r.id)
	if size := int64(proto.Size(result)); size > maxInline {
		r.answer.Keep(size)
		st.outbox.Push(&pb.Event{CallId: r.id, Kind: &pb.Event_Parked{Parked: &pb.Parked{Ticket: st.server.park(r, result), Size: size}}})
		return
	}
	st.outbox.Push(resultEvent(r.id, result))
	r.release()
}

func resultEvent(id uint64, result *pb.Result) *pb.Event {
	return &pb.Event{CallId: id, Kind: &pb.Event_Result{Result: result}}
}
