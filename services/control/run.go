// Package control is the service that owns Postgres: the admin API, the catalog
// that gateways and workers follow, and the run history. It is never on the path
// of an ordinary call, and any number of replicas may run.
package control

import (
	"cmp"
	"context"
	"log/slog"
	"net/netip"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/httpd"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/control/internal/admin"
	"github.com/wickgate/wickgate/services/control/internal/api"
	"github.com/wickgate/wickgate/services/control/internal/authserver"
	"github.com/wickgate/wickgate/services/control/internal/doctor"
	"github.com/wickgate/wickgate/services/control/internal/model"
	"github.com/wickgate/wickgate/services/control/internal/signin"
	"github.com/wickgate/wickgate/services/control/internal/store"
	"github.com/wickgate/wickgate/services/control/internal/trail"
)

// DefaultAdminEmail is the first admin's email unless another is given.
const DefaultAdminEmail = "admin@localhost"

// Config is what one replica of control needs.
type Config struct {
	DatabaseURL string
	// AwaitRestore leaves an empty database for "wickgate restore" to fill.
	AwaitRestore bool
	// AdminToken becomes the first admin's token, in place of the one given before.
	// It may be empty once there is an admin.
	AdminToken string
	// AdminEmail names the first admin when that user is made.
	AdminEmail string
	// PublicURL is the one address that users see.
	PublicURL      string
	TrustedProxies []netip.Prefix
	// EgressAllow lists the private places that an address in fetched metadata may name.
	EgressAllow []string
	// Retention is how long runs are kept. Zero means 30 days.
	Retention time.Duration
	// AI names the model that reads pastes, if any.
	AI model.Config
	// SIEM says where the trail is streamed to, if anywhere. Headers has a "Name: value" on each line.
	SIEM struct{ OTLPURL, JSONLinesURL, Headers string }

	Bus     bus.Config
	Network fleet.Network
	Serve   httpd.ServeFunc
	Masters *seal.Masters
	Log     *slog.Logger
}

// Run serves until ctx ends, and returns once the requests in flight are done.
func Run(ctx context.Context, cfg Config) error {
	err := run(ctx, cfg)
	if ctx.Err() != nil {
		return nil // stopped, perhaps while starting
	}
	return err
}

func run(ctx context.Context, cfg Config) error {
	guard, err := egress.New(egress.Config{Allow: cfg.EgressAllow})
	if err != nil {
		return err
	}
	defer guard.Close()
	reader, err := model.New(cfg.AI, guard)
	if err != nil {
		return err
	}
	sinks, err := trail.Sinks(guard, cfg.SIEM.OTLPURL, cfg.SIEM.JSONLinesURL, cfg.SIEM.Headers)
	if err != nil {
		return err
	}
	conn, err := bus.Connect(ctx, cfg.Bus, bus.Control, cfg.Log)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := cfg.awaitData(ctx, conn); err != nil {
		return err
	}
	db, err := store.Connect(ctx, cfg.DatabaseURL, cfg.Log)
	if err != nil {
		return err
	}
	defer db.Close()

	// The requests that drain after ctx ends still need the roster and the audit intake.
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	roster, err := fleet.Watch(background, conn, cfg.Network, bus.Gateway, bus.Worker)
	if err != nil {
		return err
	}
	changes := admin.New(admin.Config{DB: db, Bus: conn, Roster: roster, Masters: cfg.Masters, Guard: guard, PublicURL: cfg.PublicURL, Log: cfg.Log})
	if err := changes.Bootstrap(ctx, cmp.Or(cfg.AdminEmail, DefaultAdminEmail), cfg.AdminToken); err != nil {
		return err
	}
	keys, err := changes.Keys(ctx)
	if err != nil {
		return err
	}
	runs := trail.New(trail.Config{DB: db, JS: conn.JS, Gateways: gateways{roster}, Retention: cfg.Retention, Key: keys.TrailKey(), Sinks: sinks, Log: cfg.Log})
	signIn := &signin.Service{Admin: changes, Egress: guard, PublicURL: cfg.PublicURL}
	server := &api.Server{
		Doctor: &doctor.Doctor{Admin: changes, Trail: runs, BusConfig: cfg.Bus},
		Model:  reader,
		Egress: guard,
		SignIn: signIn, OAuth: authserver.New(signIn),
		Admin: changes, Trail: runs, DB: db, Roster: roster, PublicURL: cfg.PublicURL, TrustedProxies: cfg.TrustedProxies, Log: cfg.Log,
	}

	handler := server.Handler()
	reportState(handler, server, conn)

	tasks, serving := errgroup.WithContext(ctx)
	tasks.Go(func() error { changes.Run(background); return nil })
	tasks.Go(func() error { signIn.Run(background); return nil })
	tasks.Go(func() error { server.OAuth.Run(background); return nil })
	tasks.Go(func() error { return runs.Run(background) })
	tasks.Go(func() error {
		defer stop()
		defer runs.CatchUp(background) // what is left stays in the stream for the next start
		return cfg.Serve(serving, handler)
	})
	return tasks.Wait()
}
