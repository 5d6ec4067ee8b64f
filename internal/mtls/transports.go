package mtls

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"

	"github.com/nats-io/nats.go"
	"google.golang.org/grpc/credentials"
)

// NameOf is the DNS name that a role's certificate must hold. Replicas are dialled
// at addresses that nobody knows when a certificate is issued.
func NameOf(role string) string { return "wickgate-" + role }

// CheckName returns an error unless the certificate can serve as a role's.
func (i *Identity) CheckName(role string) error {
	if err := i.Config().Certificates[0].Leaf.VerifyHostname(NameOf(role)); err != nil {
		return fmt.Errorf("--tls-cert: a %s's certificate must hold the DNS name %s: %w", role, NameOf(role), err)
	}
	return nil
}

// NATS secures a connection to NATS, and each reconnection.
func (i *Identity) NATS() nats.Option {
	return nats.ClientTLSConfig(
		func() (tls.Certificate, error) { return i.Config().Certificates[0], nil },
		func() (*x509.CertPool, error) { return i.Config().RootCAs, nil },
	)
}

// GRPC secures either end of the connections to a server that has the given role.
func (i *Identity) GRPC(serverRole string) credentials.TransportCredentials {
	return renewing{credentials.NewTLS(nil), i, NameOf(serverRole)}
}

type renewing struct {
	credentials.TransportCredentials
	identity   *Identity
	serverName string
}

func (r renewing) ClientHandshake(ctx context.Context, _ string, conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return credentials.NewTLS(r.identity.Config()).ClientHandshake(ctx, r.serverName, conn)
}

func (r renewing) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return credentials.NewTLS(r.identity.Config()).ServerHandshake(conn)
}

func (r renewing) Clone() credentials.TransportCredentials { return r }
