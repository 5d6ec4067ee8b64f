// Package up runs all three services in one process, on one port, with NATS
// embedded and a Postgres of its own.
package up

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"

	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/datadir"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/httpd"
	"github.com/wickgate/wickgate/services/control"
	"github.com/wickgate/wickgate/services/gateway"
	"github.com/wickgate/wickgate/services/worker"
)

// Config holds each service's own settings. Run connects the services, and takes
// the database, master key and admin token from Dir unless Control has them.
type Config struct {
	Dir            datadir.Dir
	Listen         string
	PostgresMirror string

	Control control.Config
	Gateway gateway.Config
	Worker  worker.Config

	Log *slog.Logger
	// Ready is called once, when calls and the admin API can be served.
	Ready func(Greeting)
}

// Run serves until ctx ends or a part fails, and returns once all has drained.
func Run(ctx context.Context, cfg Config) (err error) {
	listener, release, err := claim(ctx, cfg)
	if err != nil {
		return err
	}
	defer release()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	fail := func(err error) { cancel(partFailed{err}) }
	front := &front{}
	closeFront := front.open(listener, fail)
	defer closeFront()

	local := localURL(listener)
	greeting, err := cfg.complete(local)
	if err != nil {
		return err
	}
	if cfg.Control.DatabaseURL == "" {
		postgres, startErr := cfg.startPostgres(ctx)
		if startErr != nil && ctx.Err() != nil {
			return failure(ctx)
		} else if startErr != nil {
			return startErr
		}
		cfg.Control.DatabaseURL = postgres.URL
		stopPostgres := postgres.KeepAlive()
		defer func() { err = cmp.Or(err, stopPostgres()) }()
	}
	nats, err := bus.StartServer(cfg.Dir.Path(datadir.NATSFolder), cfg.Log)
	if err != nil {
		return err
	}
	defer nats.Close()

	stop := startInOrder(ctx, fail, cfg.services(nats, front))
	if front.awaitReady(ctx) {
		if err := cfg.Dir.Announce(local); err != nil {
			return errors.Join(err, stop())
		}
		greeting.Link = front.firstLink(ctx, cfg.Control.AdminToken)
		cfg.Ready(greeting)
		<-ctx.Done()
	}
	cfg.Log.Info("stopping")
	stopErr := stop()
	return cmp.Or(failure(ctx), stopErr)
}

// claim takes the port and the folder. Neither refusal changes anything.
func claim(ctx context.Context, cfg Config) (net.Listener, func(), error) {
	listener, portErr := httpd.Listen(cfg.Listen)
	if portErr != nil {
		// A second "up" usually wants the same port too; the folder is the real cause.
		return nil, nil, cmp.Or(cfg.Dir.CheckFree(), portErr)
	}
	release, err := cfg.Dir.Lock(ctx)
	if err != nil {
		listener.Close()
	}
	return listener, release, err
}

// localURL is how a program on this machine reaches the listener.
func localURL(listener net.Listener) string {
	addr := *listener.Addr().(*net.TCPAddr)
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + addr.String()
}

// complete fills in what the user left to us.
func (cfg *Config) complete(local string) (greeting Greeting, err error) {
	greeting = Greeting{URL: cmp.Or(cfg.Control.PublicURL, local), Dir: cfg.Dir}
	cfg.Control.PublicURL, cfg.Gateway.PublicURL = greeting.URL, greeting.URL
	if cfg.Control.Masters == nil {
		if cfg.Control.Masters, err = cfg.ownMasters(); err != nil {
			return greeting, err
		}
	}
	cfg.Worker.Masters = cfg.Control.Masters
	if cfg.Control.AdminToken == "" {
		greeting.TokenFile = cfg.Dir.Path(datadir.AdminTokenFile)
		cfg.Control.AdminToken, err = cfg.Dir.Secret(datadir.AdminTokenFile, access.NewToken)
	}
	return greeting, err
}

// services lists control first, so that it stops last and takes in the audit of the last calls.
func (cfg *Config) services(nats *bus.Server, front *front) []service {
	network := fleet.Network{Memory: &fleet.Memory{}}
	c, g, w := cfg.Control, cfg.Gateway, cfg.Worker
	c.Bus, c.Network, c.Serve = nats.Config(bus.Control), network, front.control.serve
	g.Bus, g.Network, g.Serve = nats.Config(bus.Gateway), network, front.gateway.serve
	w.Bus, w.Network, w.Serve = nats.Config(bus.Worker), network, front.worker.serve
	return []service{
		func(ctx context.Context) error { return control.Run(ctx, c) },
		func(ctx context.Context) error { return worker.Run(ctx, w) },
		func(ctx context.Context) error { return gateway.Run(ctx, g) },
	}
}
