package bus

import (
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
)

// A node is what a connection knows of the server at its other end. Asking the
// connection would block for as long as that is dialling one which does not answer.
type node struct {
	clustered atomic.Bool
	// workedAt is when the server last led us to a leader, or was reached.
	workedAt atomic.Pointer[time.Time]
	// lostAt is nil while there is a server.
	lostAt atomic.Pointer[time.Time]
}

func (n *node) reached(conn *nats.Conn) {
	if conn.ConnectedClusterName() != "" {
		n.clustered.Store(true)
	}
	n.worked()
	n.lostAt.Store(nil)
}

func (n *node) worked() { n.workedAt.Store(new(time.Now())) }

func (n *node) lost() { n.lostAt.CompareAndSwap(nil, new(time.Now())) }

// failing is how long the server has been of no use.
func (n *node) failing() time.Duration { return time.Since(*n.workedAt.Load()) }

// away is how long there has been no server.
func (n *node) away() time.Duration {
	if lost := n.lostAt.Load(); lost != nil {
		return time.Since(*lost)
	}
	return 0
}

// leave goes to the next node, if this is one of a cluster.
func (n *node) leave(conn *nats.Conn) {
	if n.clustered.Load() && n.lostAt.CompareAndSwap(nil, new(time.Now())) {
		_ = conn.ForceReconnect() // it fails only once the connection is closed
	}
}
