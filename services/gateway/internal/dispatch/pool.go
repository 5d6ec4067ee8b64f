// Package dispatch carries admitted calls to workers and their results back.
package dispatch

import (
	"cmp"
	"context"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/status"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/wake"
)

const redialWait = 100 * time.Millisecond

// A Pool keeps a stream open to every live worker.
type Pool struct {
	roster  *fleet.Roster
	member  *fleet.Member
	log     *slog.Logger
	changed wake.Signal
	stopped chan struct{}

	mu    sync.Mutex // for writers of links
	links atomic.Pointer[[]*link]
}

// NewPool returns a pool to Run.
func NewPool(roster *fleet.Roster, member *fleet.Member, log *slog.Logger) *Pool {
	p := &Pool{roster: roster, member: member, log: log, stopped: make(chan struct{})}
	p.links.Store(new([]*link))
	return p
}

// Ready reports whether any worker takes calls.
func (p *Pool) Ready() bool { return p.pick(&Job{}, nil) != nil }

// Lack says why the pool is not Ready, in words fit for a caller.
func (p *Pool) Lack() string {
	if slices.ContainsFunc(p.roster.Peers(bus.Worker), fleet.Peer.Serving) {
		return "a worker is running, but this gateway can't reach it"
	}
	return "no worker is running"
}

// Run follows the roster until ctx ends, which cuts off the calls in flight.
func (p *Pool) Run(ctx context.Context) error {
	var keepers sync.WaitGroup
	defer keepers.Wait()
	defer close(p.stopped)
	known := map[string]*atomic.Pointer[fleet.Peer]{}
	for {
		changed := p.roster.Changed()
		live := map[string]*atomic.Pointer[fleet.Peer]{}
		for _, peer := range p.roster.Peers(bus.Worker) {
			slot, linked := known[peer.Id]
			if !linked {
				slot = new(atomic.Pointer[fleet.Peer])
			}
			slot.Store(&peer)
			if !linked {
				keepers.Go(func() { p.keepLinked(ctx, slot, peer) })
			}
			live[peer.Id] = slot
			delete(known, peer.Id)
		}
		for _, gone := range known {
			gone.Store(nil)
		}
		known = live
		p.changed.Fire()
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		}
	}
}

// keepLinked reopens the stream to a worker for as long as its slot is filled.
// An open stream outlasts that, for the sake of the calls on it.
func (p *Pool) keepLinked(ctx context.Context, slot *atomic.Pointer[fleet.Peer], first fleet.Peer) {
	complained := false
	withdraw := func() {
		if complained {
			complained = false
			p.member.Update(func(own *pb.Replica) { delete(own.Unreachable, first.Id) })
		}
	}
	defer withdraw()
	for peer := &first; peer != nil && ctx.Err() == nil; peer = slot.Load() {
		l := newLink(peer.Conn, slot)
		err := l.run(ctx, func() {
			withdraw()
			p.update(func(links []*link) []*link { return append(links, l) })
		})
		p.update(func(links []*link) []*link {
			return slices.DeleteFunc(links, func(other *link) bool { return other == l })
		})
		time.Sleep(redialWait)
		if now := slot.Load(); now != nil && now.Serving() && ctx.Err() == nil && !complained {
			complained = true
			p.complain(peer, err)
		}
	}
}

// complain tells the log, and control's doctor.
func (p *Pool) complain(worker *fleet.Peer, err error) {
	p.log.Warn("can't reach a worker", "worker", worker.Id, "address", worker.Address, "error", err)
	p.member.Update(func(own *pb.Replica) {
		if own.Unreachable == nil {
			own.Unreachable = map[string]string{}
		}
		// Protobuf would refuse the whole announcement for one bad byte.
		own.Unreachable[worker.Id] = strings.ToValidUTF8(status.Convert(err).Message(), "")
	})
}

func (p *Pool) update(change func([]*link) []*link) {
	p.mu.Lock()
	defer p.mu.Unlock()
	links := change(slices.Clone(*p.links.Load()))
	p.links.Store(&links)
	p.changed.Fire()
}

// hasRoom reports whether a worker that could take a job seems to have a free slot.
func (p *Pool) hasRoom(job *Job, tried []*link) bool {
	return slices.ContainsFunc(*p.links.Load(), func(l *link) bool {
		return l.hasRoom() && job.fit(l.peer.Load()) != unfit && !slices.Contains(tried, l)
	})
}

// pick returns the least busy of the workers that suit a job best, or nil.
func (p *Pool) pick(job *Job, tried []*link) *link {
	var best *link
	var bestFit fit
	var bestLiking uint64
	// Starting anywhere spreads calls over workers that are equally busy.
	links, first := *p.links.Load(), rand.IntN(1<<30)
	for i := range links {
		l := links[(first+i)%len(links)]
		peer := l.peer.Load()
		f := job.fit(peer)
		if f == unfit || slices.Contains(tried, l) {
			continue
		}
		liking := job.liking(peer.Id)
		if best == nil || cmp.Or(cmp.Compare(f, bestFit), cmp.Compare(liking, bestLiking), byLoad(best, l)) > 0 {
			best, bestFit, bestLiking = l, f, liking
		}
	}
	return best
}
