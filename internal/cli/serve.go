package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/connector"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/datadir"
	"github.com/wickgate/wickgate/internal/httpd"
	"github.com/wickgate/wickgate/internal/up"
	"github.com/wickgate/wickgate/services/control"
	"github.com/wickgate/wickgate/services/gateway"
	"github.com/wickgate/wickgate/services/worker"
)

func serverCommands(connectors []connector.Module) []*cobra.Command {
	return []*cobra.Command{upCommand(connectors), controlCommand(), gatewayCommand(), workerCommand(connectors)}
}

// serverCommand has the flags that all servers share, and calls run once they are checked.
func serverCommand(name, short, listen string, run func(context.Context, *serverSettings) error) (*cobra.Command, *serverSettings) {
	s := &serverSettings{}
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := s.resolve(cmd.ErrOrStderr()); err != nil {
				return err
			}
			defer tuneCollector(s.log)()
			s.signalled = cmd.Context().Done()
			return s.observe(httpd.After(cmd.Context(), s.drainDelay), name, run)
		},
	}
	s.flags = cmd.Flags()
	s.flags.SortFlags = false
	s.commonFlags(listen)
	return cmd, s
}

func upCommand(connectors []connector.Module) *cobra.Command {
	var dir, mirror string
	cmd, s := serverCommand("up", "Run everything in one process, on one port", "127.0.0.1:8700", func(ctx context.Context, s *serverSettings) error {
		dir, err := filepath.Abs(dir)
		if err != nil {
			return err
		}
		if os.Getenv("GOMAXPROCS") == "" {
			// The embedded NATS keeps one of Go's processors idle through much of each sync to disk.
			runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1)
		}
		return up.Run(ctx, up.Config{
			Dir: datadir.Dir(dir), Listen: s.listen, PostgresMirror: mirror, Log: s.log,
			Control: s.controlConfig(), Gateway: s.gatewayConfig(), Worker: s.workerConfig(connectors),
			Ready: func(greeting up.Greeting) { fmt.Print(greeting) },
		})
	})
	cmd.Long = cmd.Short + `

NATS is embedded. The database, the master key and the admin token are made in
the data folder unless a flag gives them.`
	cmd.Example = "  wickgate up\n  wickgate up --data-dir /srv/wickgate --listen :8700 --public-url https://mcp.example.com"
	s.flags.StringVar(&dir, "data-dir", datadir.Default(), "the `folder` that holds all state")
	s.flags.StringVar(&mirror, "postgres-mirror", "", "`URL` of the Maven repository to download Postgres from, if it is not installed")
	s.addressFlags()
	s.controlFlags()
	s.masterKeyFlags()
	s.egressFlags()
	s.gatewayFlags()
	s.workerFlags()
	s.bufferFlags()
	return cmd
}

func controlCommand() *cobra.Command {
	cmd, s := serverCommand("control", "Run the admin API, the console and the audit intake", "127.0.0.1:8701", func(ctx context.Context, s *serverSettings) (err error) {
		if err := s.require("database-url", "master-key", "public-url"); err != nil {
			return err
		}
		cfg := s.controlConfig()
		if cfg.Bus, cfg.Network, cfg.Serve, err = s.join(bus.Control); err != nil {
			return err
		}
		return control.Run(ctx, cfg)
	})
	s.addressFlags()
	s.controlFlags()
	s.masterKeyFlags()
	s.egressFlags()
	s.fleetFlags()
	s.flags.BoolVar(&s.control.AwaitRestore, "await-restore", false, "leave an empty database for \"wickgate restore\" to fill, and start then")
	s.flags.IntVar(&s.bus.StreamReplicas, "nats-replicas", 1, "how many NATS servers hold each new stream")
	s.flags.Uint32Var(&s.bus.AuditLimitMB, "audit-stream-mb", 2048, "how many `MB` of audit records may wait in NATS for Postgres; 0 leaves the stream's size alone")
	return cmd
}

func gatewayCommand() *cobra.Command {
	cmd, s := serverCommand("gateway", "Run the MCP endpoint", "127.0.0.1:8702", func(ctx context.Context, s *serverSettings) (err error) {
		if err := s.require("public-url"); err != nil {
			return err
		}
		cfg := s.gatewayConfig()
		if cfg.Bus, cfg.Network, cfg.Serve, err = s.join(bus.Gateway); err != nil {
			return err
		}
		return gateway.Run(ctx, cfg)
	})
	s.addressFlags()
	s.gatewayFlags()
	s.bufferFlags()
	s.egressFlags()
	s.fleetFlags()
	s.grpcFlags()
	return cmd
}

func workerCommand(connectors []connector.Module) *cobra.Command {
	cmd, s := serverCommand("worker", "Run calls against upstreams", "127.0.0.1:8703", func(ctx context.Context, s *serverSettings) (err error) {
		if err := s.require("master-key"); err != nil {
			return err
		}
		cfg := s.workerConfig(connectors)
		if cfg.Bus, cfg.Network, cfg.Serve, err = s.join(bus.Worker); err != nil {
			return err
		}
		return worker.Run(ctx, cfg)
	})
	s.masterKeyFlags()
	s.egressFlags()
	s.workerFlags()
	s.bufferFlags()
	s.fleetFlags()
	s.grpcFlags()
	return cmd
}
