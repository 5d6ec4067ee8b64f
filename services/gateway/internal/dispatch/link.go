package dispatch

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/fleet"
)

// batchBytes bounds the arguments in one message, unless one call alone has more.
const batchBytes = 1 << 20

// A link is one open stream to a worker.
type link struct {
	client pb.WorkerServiceClient
	// peer is nil once the worker has left the roster.
	peer   *atomic.Pointer[fleet.Peer]
	outbox *fleet.Outbox[*pb.Command]
	// broken is closed once nothing more will be sent or received.
	broken   chan struct{}
	lastID   atomic.Uint64
	inFlight atomic.Int64
	pending  sync.Map // call id to *pending
	// load is nil until the worker has reported.
	load       atomic.Pointer[pb.Load]
	collecting chan struct{}
}

func newLink(conn *grpc.ClientConn, peer *atomic.Pointer[fleet.Peer]) *link {
	return &link{
		client: pb.NewWorkerServiceClient(conn),
		peer:   peer,
		outbox: fleet.NewOutbox[*pb.Command](),
		broken: make(chan struct{}),

		collecting: make(chan struct{}, maxCollecting),
	}
}

// run carries calls until the stream fails. It calls opened once the worker is reached.
func (l *link) run(ctx context.Context, opened func()) error {
	defer close(l.broken)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := l.client.Calls(ctx)
	if err != nil {
		return err
	}
	// Another process may have the worker's address by now. A write handed to a
	// stream that it then refuses would end as unknown.
	if accepted, _ := stream.Header(); accepted == nil {
		_, err := stream.Recv()
		return err
	}
	var sender sync.WaitGroup
	defer sender.Wait()
	defer cancel()
	// A failed send ends the stream, which the receiver then reports.
	sender.Go(func() {
		_ = l.outbox.Drain(ctx, func(commands []*pb.Command) error { return l.send(stream, commands) })
	})
	opened()
	for {
		batch, err := stream.Recv()
		if err != nil {
			return err
		}
		for _, event := range batch.Events {
			l.deliver(event)
		}
	}
}

func (l *link) send(stream grpc.BidiStreamingClient[pb.CommandBatch, pb.EventBatch], commands []*pb.Command) error {
	for len(commands) > 0 {
		n := 0
		for size := 0; n < len(commands) && size < batchBytes; n++ {
			size += len(commands[n].GetCall().GetArguments())
			if call, ok := l.pending.Load(commands[n].CallId); ok {
				call.(*pending).sent.Store(true)
			}
		}
		if err := stream.Send(&pb.CommandBatch{Commands: commands[:n]}); err != nil {
			return err
		}
		commands = commands[n:]
	}
	return nil
}

func (l *link) deliver(event *pb.Event) {
	if load := event.GetLoad(); load != nil {
		l.load.Store(load)
	} else if call, ok := l.pending.Load(event.CallId); ok {
		call.(*pending).add(event)
	}
}

// share is how much of the worker's slots all gateways together have asked for.
func (l *link) share() float64 {
	load := l.load.Load()
	return float64(l.inFlight.Load()+load.GetOthers()) / float64(max(load.GetSlots(), 1))
}

func (l *link) hasRoom() bool { return l.share() < 1 }

func byLoad(a, b *link) int { return cmp.Compare(a.share(), b.share()) }

func (l *link) start(call *pb.Call, notified, wait bool) (id uint64, p *pending) {
	id, p = l.lastID.Add(1), &pending{notified: notified, ready: make(chan struct{}, 1)}
	l.inFlight.Add(1)
	l.pending.Store(id, p)
	l.outbox.Push(&pb.Command{CallId: id, Wait: wait, Kind: &pb.Command_Call{Call: call}})
	return id, p
}

func (l *link) cancel(id uint64) {
	l.outbox.Push(&pb.Command{CallId: id, Kind: &pb.Command_Cancel{Cancel: &pb.Cancel{}}})
}

func (l *link) finish(id uint64) {
	l.pending.Delete(id)
	l.inFlight.Add(-1)
}
