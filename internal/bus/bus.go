// Package bus is the services' connection to NATS, and the streams that they share.
// What each role may publish and hear is set in deploy/nats.conf.
package bus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wickgate/wickgate/internal/mtls"
)

// A Role is a kind of service, and its NATS user name.
type Role string

// The three services.
const (
	Control Role = "control"
	Gateway Role = "gateway"
	Worker  Role = "worker"
)

const reconnectWait = 250 * time.Millisecond

// Config says how one service reaches NATS.
type Config struct {
	// URL may list several servers, separated by commas.
	URL      string
	Password string
	TLS      *mtls.Identity
	// InProcess takes the place of URL for an embedded server.
	InProcess nats.InProcessConnProvider
	// StreamReplicas is how many servers hold each stream that control creates. Zero means one.
	StreamReplicas int
	// AuditLimitMB, unless zero, is the size that control gives the audit stream.
	AuditLimitMB uint32
}

// A Conn reconnects for as long as it is open.
type Conn struct {
	*nats.Conn
	JS   jetstream.JetStream
	Role Role

	streamReplicas int
	auditLimit     int64
	node           node
}

// Connect waits for NATS to come up, but not for a wrong password to come right.
func Connect(ctx context.Context, cfg Config, role Role, log *slog.Logger) (*Conn, error) {
	if cfg.Password == "" {
		return nil, errors.New("no NATS password: set WICKGATE_NATS_PASSWORD to that of the user " + string(role))
	}
	c := &Conn{Role: role, streamReplicas: max(cfg.StreamReplicas, 1), auditLimit: int64(cfg.AuditLimitMB) << 20}
	for attempt := 0; ; attempt++ {
		conn, err := nats.Connect(cfg.URL, options(cfg, role, &c.node, log)...)
		if err == nil {
			c.node.reached(conn)
			c.Conn = conn
			c.JS, err = jetstream.New(conn)
			return c, err
		}
		if errors.Is(err, nats.ErrAuthorization) {
			return nil, fmt.Errorf("NATS refused the password of the user %s: check WICKGATE_NATS_PASSWORD: %w", role, err)
		}
		if errors.Is(err, nats.ErrTLS) && cfg.TLS == nil {
			err = fmt.Errorf("NATS asks for TLS; give --tls-cert, --tls-key and --tls-ca: %w", err)
		}
		if attempt%40 == 0 {
			log.Warn("waiting for NATS", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("connect to NATS: %w (%w)", err, ctx.Err())
		case <-time.After(reconnectWait):
		}
	}
}

func options(cfg Config, role Role, node *node, log *slog.Logger) []nats.Option {
	opts := []nats.Option{
		nats.Name("wickgate " + string(role)),
		nats.UserInfo(string(role), cfg.Password),
		// An inbox per role keeps one role from hearing another's replies.
		nats.CustomInboxPrefix("_INBOX_" + string(role)),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(reconnectWait),
		nats.IgnoreAuthErrorAbort(),
		// Publishing while disconnected fails at once, instead of arriving late.
		nats.ReconnectBufSize(-1),
		nats.PingInterval(2 * time.Second),
		nats.MaxPingsOutstanding(3),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { log.Error("NATS", "error", err) }),
		// A write to a dead link holds the connection's lock, and so every other use of it.
		nats.FlusherTimeout(2 * AttemptTimeout),
		nats.ReconnectOnFlusherError(),
		nats.LameDuckModeHandler(node.leave),
		nats.ReconnectHandler(node.reached),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) {
			node.lost()
			if err != nil {
				log.Warn("lost NATS; reconnecting", "error", err)
			}
		}),
	}
	if cfg.InProcess != nil {
		opts = append(opts, nats.InProcessServer(cfg.InProcess))
	}
	if cfg.TLS != nil {
		opts = append(opts, cfg.TLS.NATS())
	}
	return opts
}
