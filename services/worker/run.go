// Package worker runs the calls that gateways have admitted. It is the only
// service that sends an operation upstream, and it keeps nothing that it can't lose.
package worker

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/connector"
	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/calllog"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/httpd"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/worker/internal/execute"
	"github.com/wickgate/wickgate/services/worker/internal/gofunc"
	"github.com/wickgate/wickgate/services/worker/internal/httprest"
	"github.com/wickgate/wickgate/services/worker/internal/identity"
	"github.com/wickgate/wickgate/services/worker/internal/relay"
	"github.com/wickgate/wickgate/services/worker/internal/rest"
	"github.com/wickgate/wickgate/services/worker/internal/server"
)

// DefaultMaxCalls is how many calls a worker runs at once unless told otherwise.
const DefaultMaxCalls = 2048

const (
	// registerTimeout is how long readiness waits for control, which may be down.
	registerTimeout = 5 * time.Second
	// flushTimeout is how long the last results have to reach their gateways.
	flushTimeout = 2 * time.Second
)

// Config is what a worker needs.
type Config struct {
	Bus     bus.Config
	Network fleet.Network
	// Serve, if set, serves /readyz and /healthz.
	Serve   httpd.ServeFunc
	Log     *slog.Logger
	Masters *seal.Masters
	// EgressAllow is egress.Config.Allow.
	EgressAllow []string
	// Connectors are compiled in, beside the built-in ones.
	Connectors []connector.Module
	// MaxCalls is how many calls run at once; more are declined. Zero means DefaultMaxCalls.
	MaxCalls int
	// BufferBytes bounds the large answers in memory. Zero means budget.DefaultSize.
	BufferBytes int64
}

type worker struct {
	Config
	member   *fleet.Member
	builtins *gofunc.Executor
	runner   *execute.Runner
	relay    *relay.Relay
	server   *server.Server
	started  atomic.Pointer[time.Time] // when the first snapshot was accepted
}

// Run serves until ctx ends, and returns once the calls under way have finished.
func Run(ctx context.Context, cfg Config) error {
	builtins, err := gofunc.New(append([]connector.Module{httprest.Module()}, cfg.Connectors...), cfg.Log)
	if err != nil {
		return err
	}
	guard, err := egress.New(egress.Config{Allow: cfg.EgressAllow})
	if err != nil {
		return err
	}
	defer guard.Close()
	conn, err := bus.Connect(ctx, cfg.Bus, bus.Worker, cfg.Log)
	if err != nil {
		return err
	}
	defer conn.Close()
	member, err := fleet.Join(conn, cfg.Network)
	if err != nil {
		return err
	}
	w := &worker{Config: cfg, member: member, builtins: builtins}
	w.runner = &execute.Runner{
		Catalog: catalog.Follow(conn, member, w.prepare, cfg.Log),
		Masters: cfg.Masters,
		Guard:   guard,
		Log:     cfg.Log,
		Calls:   calllog.New(cfg.Log),
		HTTP:    rest.Executor{},
		Go:      builtins,
	}
	w.runner.Identity = (&identity.Source{Catalog: w.runner.Catalog, Keys: w.runner.Keys, Bus: conn}).For
	w.relay = relay.New(member.ID, w.runner, conn)
	w.runner.MCP = w.relay
	w.server = server.New(w.runner, w.relay, builtins.Definitions(), server.Limits{
		Calls: cmp.Or(cfg.MaxCalls, DefaultMaxCalls), Bytes: cmp.Or(cfg.BufferBytes, budget.DefaultSize),
	})
	pb.RegisterWorkerServiceServer(member.Server, w.server)
	return w.serve(ctx, conn)
}

// serve keeps every part running through the drain that follows the end of ctx.
func (w *worker) serve(ctx context.Context, conn *bus.Conn) error {
	alive, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	group, alive := errgroup.WithContext(alive)
	group.Go(func() error { return w.member.Run(alive) })
	group.Go(func() error { return w.runner.Catalog.Run(alive) })
	group.Go(func() error { return w.relay.Run(alive) })
	group.Go(func() error { return w.announceMasters(alive) })
	group.Go(func() error { w.reportState(alive, conn); return nil })
	if w.Serve != nil {
		group.Go(func() error { return w.Serve(alive, w.probes()) })
	}
	select {
	case <-alive.Done():
	case <-ctx.Done():
		w.server.Drain(func() { w.member.Update(func(status *pb.Replica) { status.Draining = true }) }, httpd.DrainTimeout)
		cutOff := time.AfterFunc(flushTimeout, w.member.Server.Stop)
		w.member.Server.GracefulStop()
		cutOff.Stop()
		stop()
	}
	return group.Wait()
}

// prepare vets each snapshot. The Go connectors are announced only once the
// first shows that their keys are free; from then on, control keeps them free.
func (w *worker) prepare(snapshot *catalog.Snapshot) error {
	if err := w.runner.Prepare(snapshot); err != nil {
		return fmt.Errorf("unlock the keyring: %w", err)
	}
	if w.started.Load() != nil {
		return nil
	}
	if err := w.builtins.CheckKeys(snapshot); err != nil {
		return err
	}
	w.started.Store(new(time.Now()))
	w.member.Update(func(status *pb.Replica) { status.Builtins = w.builtins.Digests() })
	return nil
}

// announceMasters tells control which master keys this worker holds, so that a
// rotation can wait until all workers have the new one.
func (w *worker) announceMasters(ctx context.Context) error {
	var announced []string
	for {
		// A key file that is being replaced is read again a moment later.
		if ids, err := w.Masters.IDs(); err == nil && !slices.Equal(ids, announced) {
			announced = ids
			w.member.Update(func(status *pb.Replica) { status.MasterIds = ids })
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(fleet.Heartbeat):
		}
	}
}

func (w *worker) probes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(out http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(out, "ok\n") })
	mux.HandleFunc("GET /readyz", func(out http.ResponseWriter, _ *http.Request) {
		switch {
		case w.server.Draining():
			http.Error(out, "the worker is draining", http.StatusServiceUnavailable)
		case !w.runner.Catalog.Ready():
			http.Error(out, catalog.ErrStale.Error(), http.StatusServiceUnavailable)
		case time.Since(*w.started.Load()) < registerTimeout && !w.builtins.ServedBy(w.runner.Catalog.Latest()):
			http.Error(out, "control has not registered this worker's Go connectors yet", http.StatusServiceUnavailable)
		default:
			_, _ = io.WriteString(out, "ok\n")
		}
	})
	return mux
}
