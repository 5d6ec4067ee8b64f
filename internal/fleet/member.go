package fleet

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/time/rate"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/mtls"
	"github.com/wickgate/wickgate/internal/version"
)

const (
	// Heartbeat is how often a replica announces itself and checks the catalog.
	Heartbeat = time.Second
	// Lease is how long a replica may serve without confirming that it has the
	// newest revision. Control waits a little longer for one that has fallen
	// silent, so no replica serves a revoked token once the revocation returns.
	Lease = 4 * time.Second

	certificateEvery = 30 * time.Second

	statusPrefix    = "replicas."
	rollCallSubject = "replicas.rollcall"
)

// A Member is this process's place in the fleet.
type Member struct {
	ID string
	// Server takes the replica's gRPC services. Register them before Run.
	Server *grpc.Server

	conn     *bus.Conn
	listener net.Listener
	tls      *mtls.Identity

	mu     sync.Mutex
	status *pb.Replica
}

// Join opens the replica's gRPC port. It announces nothing until Update or Run.
func Join(conn *bus.Conn, network Network) (*Member, error) {
	listener, address, err := network.listen(conn)
	if err != nil {
		return nil, err
	}
	hostname, _ := os.Hostname() // only a label
	status := &pb.Replica{
		Id:        string(conn.Role) + "-" + strings.ToLower(rand.Text()[:10]),
		Role:      string(conn.Role),
		Address:   address,
		Token:     rand.Text(),
		Hostname:  hostname,
		Version:   version.String(),
		StartedAt: time.Now().Unix(),
	}
	return &Member{ID: status.Id, Server: network.newServer(conn.Role, status.Token), conn: conn, listener: listener, tls: network.TLS, status: status}, nil
}

// Update changes the replica's status and announces it.
func (m *Member) Update(change func(*pb.Replica)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(m.status)
	m.status.SentAt = time.Now().UnixMilli()
	if message, err := proto.Marshal(m.status); err == nil {
		_ = m.conn.Publish(statusPrefix+m.status.Role, message) // the next heartbeat repeats it
	}
}

// Announce repeats the replica's status.
func (m *Member) Announce() { m.Update(func(*pb.Replica) {}) }

func (m *Member) announceCertificate() {
	if m.tls == nil {
		return
	}
	own := m.tls.Config().Certificates[0].Leaf
	m.Update(func(status *pb.Replica) {
		status.CertificateFrom, status.CertificateUntil = own.NotBefore.Unix(), own.NotAfter.Unix()
	})
}

// Drain tells the others to send no more calls.
func (m *Member) Drain() { m.Update(func(status *pb.Replica) { status.Draining = true }) }

// FinishCalls takes no more RPCs, and waits a while for those that are running.
func (m *Member) FinishCalls(patience time.Duration) {
	defer time.AfterFunc(patience, m.Server.Stop).Stop()
	m.Server.GracefulStop()
}

// Run serves gRPC and keeps announcing until ctx ends. It then says goodbye and
// cuts off whatever still runs, so drain before ending ctx.
func (m *Member) Run(ctx context.Context) error {
	defer m.Server.Stop()
	failed := make(chan error, 1)
	go func() {
		if err := m.Server.Serve(m.listener); err != nil && !errors.Is(err, grpc.ErrServerStopped) {
			failed <- err
		}
	}()

	rollCall, err := m.conn.Subscribe(rollCallSubject, func(*nats.Msg) { m.Announce() })
	if err != nil {
		return err
	}
	defer rollCall.Unsubscribe() //nolint:errcheck // fails only once the connection is closed
	beat := time.NewTicker(Heartbeat)
	defer beat.Stop()
	reread := rate.Sometimes{Interval: certificateEvery}
	for {
		reread.Do(m.announceCertificate)
		m.Announce()
		select {
		case err := <-failed:
			return err
		case <-beat.C:
		case <-ctx.Done():
			m.Update(func(status *pb.Replica) { status.Gone = true })
			_ = m.conn.FlushTimeout(Heartbeat) // unheard, the replica just times out
			return nil
		}
	}
}
