// Package fleet is how replicas find, trust and talk to each other. Each gateway
// and worker announces its gRPC address, with a token made for that process, on
// a NATS subject that only its rightful clients may hear.
package fleet

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"net"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/mtls"
)

const (
	maxMessageBytes = 128 << 20
	// Fixed windows spare the pings with which gRPC would estimate them.
	windowBytes = 16 << 20
	pipeBytes   = 256 << 10
	tokenHeader = "wickgate-token"
	pingAfter   = 10 * time.Second
)

// Network says how gRPC travels. The zero value is a free TCP port on loopback.
type Network struct {
	// Listen is the TCP address of this replica's gRPC service.
	Listen string
	// Advertise is the address that others dial. It defaults to Listen, with an
	// unspecified host replaced by the one from which this replica reaches NATS.
	Advertise string
	// TLS, if set, makes every connection mutual TLS.
	TLS *mtls.Identity
	// Memory, shared by the services of one process, takes the place of TCP.
	Memory *Memory
}

// Memory is a network of in-process pipes. The zero value is ready to use.
type Memory struct{ listeners sync.Map }

func (n Network) listen(conn *bus.Conn) (listener net.Listener, address string, err error) {
	if n.Memory != nil {
		pipe, name := bufconn.Listen(pipeBytes), "memory-"+rand.Text()
		n.Memory.listeners.Store(name, pipe)
		return pipe, name, nil
	}
	if listener, err = net.Listen("tcp", cmp.Or(n.Listen, "127.0.0.1:0")); err != nil {
		return nil, "", fmt.Errorf("listen for gRPC: %w", err)
	}
	bound := *listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		host, _, _ := net.SplitHostPort(conn.LocalAddr())
		bound.IP = net.ParseIP(host)
	}
	return listener, cmp.Or(n.Advertise, bound.String()), nil
}

func (n Network) credentials(server bus.Role) credentials.TransportCredentials {
	if n.TLS == nil {
		return insecure.NewCredentials()
	}
	return n.TLS.GRPC(string(server))
}

func (n Network) newServer(role bus.Role, token string) *grpc.Server {
	check := func(ctx context.Context) error {
		given := metadata.ValueFromIncomingContext(ctx, tokenHeader)
		if len(given) != 1 || subtle.ConstantTimeCompare([]byte(given[0]), []byte(token)) != 1 {
			return status.Error(codes.Unauthenticated, "wrong or missing replica token")
		}
		return nil
	}
	return grpc.NewServer(
		grpc.Creds(n.credentials(role)),
		grpc.MaxRecvMsgSize(maxMessageBytes),
		grpc.InitialWindowSize(windowBytes),
		grpc.InitialConnWindowSize(windowBytes),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingAfter, Timeout: Lease}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingAfter / 2, PermitWithoutStream: true}),
		grpc.UnaryInterceptor(func(ctx context.Context, req any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
			if err := check(ctx); err != nil {
				return nil, err
			}
			return handle(ctx, req)
		}),
		grpc.StreamInterceptor(func(srv any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
			if err := check(stream.Context()); err != nil {
				return err
			}
			return handle(srv, stream)
		}),
	)
}

func (n Network) dial(role bus.Role, address, token string) (*grpc.ClientConn, error) {
	opts := []grpc.DialOption{
		grpc.WithTransportCredentials(n.credentials(role)),
		grpc.WithPerRPCCredentials(replicaToken(token)),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxMessageBytes)),
		grpc.WithInitialWindowSize(windowBytes),
		grpc.WithInitialConnWindowSize(windowBytes),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingAfter, Timeout: Lease}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 2, Jitter: 0.2, MaxDelay: 2 * time.Second},
			MinConnectTimeout: Lease,
		}),
		grpc.WithDisableRetry(),
		// The proxy variables are meant for upstreams.
		grpc.WithNoProxy(),
	}
	if n.Memory != nil {
		opts = append(opts, grpc.WithContextDialer(n.Memory.dial))
	}
	return grpc.NewClient("passthrough:///"+address, opts...)
}

func (m *Memory) dial(ctx context.Context, name string) (net.Conn, error) {
	pipe, ok := m.listeners.Load(name)
	if !ok {
		return nil, fmt.Errorf("%s is not in this process", name)
	}
	return pipe.(*bufconn.Listener).DialContext(ctx)
}

type replicaToken string

func (t replicaToken) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{tokenHeader: string(t)}, nil
}

func (replicaToken) RequireTransportSecurity() bool { return false }
