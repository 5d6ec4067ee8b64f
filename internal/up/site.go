package up

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/datadir"
	"github.com/wickgate/wickgate/internal/localpg"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/control"
)

// WithSite calls use with the state of a folder, for a backup or a restore. Of a
// stopped one it holds the lock, and runs Postgres and NATS meanwhile. Of a running
// one the site has no Bus, since that NATS has no port.
func WithSite(ctx context.Context, cfg Config, use func(control.Site) error) (err error) {
	site := control.Site{DatabaseURL: cfg.Control.DatabaseURL, Masters: cfg.Control.Masters, AdminToken: cfg.Control.AdminToken}
	if site.AdminToken == "" {
		site.AdminToken, _ = cfg.Dir.AdminToken() // there may be none
	}
	running := cfg.Dir.CheckFree() != nil
	if !running {
		release, err := cfg.Dir.Lock(ctx)
		if err != nil {
			return err
		}
		defer release()
	}
	if site.Masters == nil {
		if site.Masters, err = cfg.ownMasters(); err != nil {
			return err
		}
	}
	if running {
		if site.DatabaseURL == "" {
			site.DatabaseURL, err = localpg.RunningURL(cfg.Dir.Path(datadir.PostgresFolder))
		}
		if err != nil {
			return err
		}
		return use(site)
	}
	if site.DatabaseURL == "" {
		postgres, startErr := cfg.startPostgres(ctx)
		if startErr != nil {
			return startErr
		}
		defer func() { err = cmp.Or(err, postgres.Stop()) }()
		site.DatabaseURL = postgres.URL
	}
	return withBus(ctx, cfg.Dir, cfg.Log, func(conn *bus.Conn) error {
		site.Bus = conn
		return use(site)
	})
}

func withBus(ctx context.Context, dir datadir.Dir, log *slog.Logger, use func(*bus.Conn) error) error {
	nats, err := bus.StartServer(dir.Path(datadir.NATSFolder), log)
	if err != nil {
		return err
	}
	defer nats.Close()
	conn, err := bus.Connect(ctx, nats.Config(bus.Control), bus.Control, log)
	if err != nil {
		return err
	}
	defer conn.Close()
	return use(conn)
}

// ownMasters never makes a new key for old data, which it could not open.
func (cfg *Config) ownMasters() (*seal.Masters, error) {
	if err := cfg.Dir.CheckKey(); err != nil {
		return nil, err
	}
	masters, err := seal.ManagedMasters(cfg.Dir.Path(datadir.MasterKeyFile))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", cfg.Dir.Path(datadir.MasterKeyFile), err)
	}
	return masters, nil
}

func (cfg *Config) startPostgres(ctx context.Context) (*localpg.Server, error) {
	return localpg.Start(ctx, localpg.Config{Dir: cfg.Dir.Path(datadir.PostgresFolder), Mirror: cfg.PostgresMirror, Log: cfg.Log})
}
