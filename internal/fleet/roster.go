package fleet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/wake"
)

const (
	// MaxCall is the longest that any call may take.
	MaxCall = 5 * time.Minute

	forgetAfter  = Lease + Heartbeat/2
	rollCallWait = 200 * time.Millisecond
	sweepEvery   = 100 * time.Millisecond
)

// A Peer is another replica as it last described itself.
type Peer struct {
	*pb.Replica
	Conn *grpc.ClientConn
	// Skew is how far its clock is ahead of ours.
	Skew time.Duration

	heard time.Time
}

// Serving reports whether the peer wants calls.
func (p Peer) Serving() bool { return p.GetRevision() > 0 && !p.GetDraining() && p.GetError() == "" }

// A Roster knows the live replicas.
type Roster struct {
	conn    *bus.Conn
	network Network
	changed wake.Signal

	mu    sync.Mutex
	peers map[string]Peer
	// completeAt is when every live replica will have answered the last roll call.
	completeAt time.Time
	// reconnects is how often the connection had been replaced by that roll call.
	reconnects uint64
}

// Watch keeps a roster of the given roles until ctx ends.
func Watch(ctx context.Context, conn *bus.Conn, network Network, roles ...bus.Role) (*Roster, error) {
	r := &Roster{conn: conn, network: network, peers: map[string]Peer{}}
	for _, role := range roles {
		subscription, err := conn.Subscribe(statusPrefix+string(role), func(msg *nats.Msg) { r.hear(ctx, role, msg.Data) })
		if err != nil {
			return nil, fmt.Errorf("watch replicas: %w", err)
		}
		context.AfterFunc(ctx, func() { _ = subscription.Unsubscribe() })
	}
	r.rollCall(rollCallWait)
	go r.sweep(ctx)
	return r, nil
}

// Changed returns a channel that is closed when a replica joins, leaves or changes.
func (r *Roster) Changed() <-chan struct{} { return r.changed.Next() }

// Peers lists the live replicas of a role, or of all roles if it is empty, by id.
func (r *Roster) Peers(role bus.Role) []Peer {
	r.mu.Lock()
	defer r.mu.Unlock()
	var peers []Peer
	for _, peer := range r.peers {
		if role == "" || peer.Role == string(role) {
			peers = append(peers, peer)
		}
	}
	slices.SortFunc(peers, func(a, b Peer) int { return cmp.Compare(a.Id, b.Id) })
	return peers
}

// Complete reports whether a replica's absence from the roster means that it is gone.
func (r *Roster) Complete() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.hearing() && time.Now().After(r.completeAt)
}

// hearing reports whether the connection has held since the last roll call. Hold r.mu.
func (r *Roster) hearing() bool {
	return r.conn.IsConnected() && r.conn.Stats().Reconnects == r.reconnects
}

// Await waits until every live replica has acknowledged a revision, or has
// stopped serving older ones, and returns those that lag.
func (r *Roster) Await(ctx context.Context, revision uint64) (lagging []Peer) {
	ctx, cancel := context.WithTimeout(ctx, forgetAfter+Heartbeat)
	defer cancel()
	for {
		changed, complete := r.Changed(), r.Complete()
		lagging = slices.DeleteFunc(r.Peers(""), func(p Peer) bool { return p.Revision >= revision })
		// A replica that reports an error, or has yet to load the catalog, serves nothing.
		if complete && !slices.ContainsFunc(lagging, func(p Peer) bool { return p.Error == "" }) {
			return lagging
		}
		select {
		case <-ctx.Done():
			return lagging
		case <-changed:
		case <-time.After(sweepEvery):
		}
	}
}

func (r *Roster) rollCall(wait time.Duration) {
	r.mu.Lock()
	r.completeAt, r.reconnects = time.Now().Add(wait), r.conn.Stats().Reconnects
	r.mu.Unlock()
	_ = r.conn.Publish(rollCallSubject, nil) // heartbeats make up for a lost one
}

func (r *Roster) hear(ctx context.Context, role bus.Role, message []byte) {
	status := new(pb.Replica)
	if proto.Unmarshal(message, status) != nil || status.Role != string(role) {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	key := status.Role + "/" + status.Id
	peer, known := r.peers[key]
	if status.Gone || ctx.Err() != nil {
		r.forget(ctx, key)
		return
	}
	if !known {
		var err error
		if peer.Conn, err = r.network.dial(role, status.Address, status.Token); err != nil {
			return
		}
	}
	peer.Skew, status.SentAt = time.Until(time.UnixMilli(status.SentAt)), 0 // the passing of time is no change
	if !proto.Equal(peer.Replica, status) {
		defer r.changed.Fire()
	}
	peer.Replica, peer.heard = status, time.Now()
	r.peers[key] = peer
}

// forget keeps the connection for a while: a replica that has only lost NATS
// may still be running our calls.
func (r *Roster) forget(ctx context.Context, key string) {
	peer, known := r.peers[key]
	if !known {
		return
	}
	delete(r.peers, key)
	r.changed.Fire()
	grace, cancel := context.WithTimeout(ctx, MaxCall)
	context.AfterFunc(grace, func() {
		cancel()
		peer.Conn.Close()
	})
}

func (r *Roster) sweep(ctx context.Context) {
	tick := time.NewTicker(sweepEvery)
	defer tick.Stop()
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-tick.C:
		}
		r.mu.Lock()
		hearing := r.hearing()
		r.mu.Unlock()
		if !hearing {
			// Silence says nothing while we can't hear, nor until the others are back too.
			r.rollCall(2 * Heartbeat)
		}
		complete := r.Complete()
		r.mu.Lock()
		for key, peer := range r.peers {
			if ctx.Err() != nil || complete && time.Since(peer.heard) > forgetAfter {
				r.forget(ctx, key)
			}
		}
		r.mu.Unlock()
	}
}
