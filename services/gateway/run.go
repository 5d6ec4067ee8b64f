// Package gateway is the service that MCP clients talk to. It decides who may
// call what, and records every call. It has no database and no key that opens a secret.
package gateway

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"
	"golang.org/x/sync/errgroup"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/approval"
	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/calllog"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/httpd"
	"github.com/wickgate/wickgate/internal/state"
	"github.com/wickgate/wickgate/services/gateway/internal/audit"
	"github.com/wickgate/wickgate/services/gateway/internal/bearer"
	"github.com/wickgate/wickgate/services/gateway/internal/calls"
	"github.com/wickgate/wickgate/services/gateway/internal/direct"
	"github.com/wickgate/wickgate/services/gateway/internal/dispatch"
	"github.com/wickgate/wickgate/services/gateway/internal/endpoint"
	"github.com/wickgate/wickgate/services/gateway/internal/limit"
	"github.com/wickgate/wickgate/services/gateway/internal/search"
	"github.com/wickgate/wickgate/services/gateway/internal/service"
	"github.com/wickgate/wickgate/services/gateway/internal/wicktools"
	"github.com/wickgate/wickgate/services/gateway/internal/workspace"
)

// What a gateway takes on at once unless told otherwise.
const (
	DefaultMaxCalls   = 8192
	DefaultMaxStreams = 16384
)

// Config is a gateway's settings.
type Config struct {
	// PublicURL is the address that users see.
	PublicURL string
	// AllowedOrigins are the web pages, beside PublicURL's, that may call /mcp from a browser.
	AllowedOrigins []string
	TrustedProxies []netip.Prefix
	// EgressAllow lists the private places, beside an issuer's own origin, where its keys may be.
	EgressAllow []string
	// These bound the calls under way, the listening streams, and the large answers in memory. Zero means the default.
	MaxCalls, MaxStreams int
	BufferBytes          int64

	Bus     bus.Config
	Network fleet.Network
	Serve   httpd.ServeFunc
	Log     *slog.Logger
}

// Run serves until ctx ends, and then until the calls in flight are answered and recorded.
func Run(ctx context.Context, cfg Config) error {
	public, err := url.Parse(strings.TrimSuffix(cfg.PublicURL, "/"))
	if err != nil || public.Host == "" {
		return fmt.Errorf("the public URL %q must look like https://mcp.example.com; set WICKGATE_PUBLIC_URL", cfg.PublicURL)
	}
	guard, err := egress.New(egress.Config{Allow: cfg.EgressAllow})
	if err != nil {
		return err
	}
	defer guard.Close()
	conn, err := bus.Connect(ctx, cfg.Bus, bus.Gateway, cfg.Log)
	if err != nil {
		return err
	}
	defer conn.Close()
	member, err := fleet.Join(conn, cfg.Network)
	if err != nil {
		return err
	}

	// What calls need outlives ctx, until they have drained.
	backstage, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	group, backstage := errgroup.WithContext(backstage)
	roster, err := fleet.Watch(backstage, conn, cfg.Network, bus.Worker)
	if err != nil {
		return err
	}
	runner, indexer := newRunner(conn, member, roster, cfg.Log), new(search.Indexer)
	runner.PublicURL, runner.MaxCalls = public.String(), int64(cmp.Or(cfg.MaxCalls, DefaultMaxCalls))
	go indexer.Follow(backstage, runner.Catalog)
	wickTools := wicktools.Open(runner, conn, indexer, public.String())
	pb.RegisterGatewayServiceServer(member.Server, &service.Service{Runner: runner, WickTools: wickTools})

	serving, stopServing := context.WithCancel(backstage)
	defer stopServing()
	context.AfterFunc(ctx, stopServing)
	tokens := bearer.New(public, guard, cfg.Log)
	mcp, err := endpoint.New(serving, runner, tokens, conn, public, cfg.AllowedOrigins, endpoint.Limits{
		Streams: cmp.Or(cfg.MaxStreams, DefaultMaxStreams), Bytes: cmp.Or(cfg.BufferBytes, budget.DefaultSize),
	})
	if err != nil {
		return err
	}
	router := newRouter(serving, runner, cfg)
	tokens.Mount(router)
	mcp.Mount(router, "/mcp", wickTools)
	mcp.Mount(router, "/mcp/instances/:id", direct.Instances(runner))
	mcp.Mount(router, "/mcp/toolsets/:id", direct.Toolsets(runner))
	reportState(router, conn, roster, runner, mcp)

	for _, run := range []func(context.Context) error{member.Run, runner.Catalog.Run, runner.Recorder.Run, runner.Tally.Run} {
		group.Go(func() error { return run(backstage) })
	}
	// Calls that outlast the drain lose their workers while they can still be recorded and answered.
	sending, cutOff := context.WithCancel(backstage)
	defer cutOff()
	context.AfterFunc(httpd.After(serving, httpd.DrainTimeout), cutOff)
	group.Go(func() error { return runner.Workers.Run(sending) })
	group.Go(func() error {
		defer stop()
		context.AfterFunc(serving, member.Drain)
		err := cfg.Serve(serving, router)
		member.FinishCalls(httpd.StopTimeout)
		runner.Tally.Flush()
		runner.Recorder.Flush()
		return err
	})
	return group.Wait()
}

func newRunner(conn *bus.Conn, member *fleet.Member, roster *fleet.Roster, log *slog.Logger) *calls.Runner {
	shared, recorder := state.New(conn), audit.NewRecorder(conn, log)
	return &calls.Runner{
		GatewayID:  member.ID,
		Catalog:    catalog.Follow(conn, member, nil, log),
		Workers:    dispatch.NewPool(roster, member, log),
		Recorder:   recorder,
		Tally:      audit.NewTally(recorder),
		Limiter:    limit.New(shared),
		Slots:      limit.NewSlots(shared, member.ID),
		Approvals:  approval.NewStore(conn),
		Workspaces: workspace.NewStore(shared, workspace.IdleLifetime),
		Log:        calllog.New(log),
	}
}

func newRouter(serving context.Context, runner *calls.Runner, cfg Config) *echo.Echo {
	router := echo.New()
	router.IPExtractor = httpd.ClientIP(cfg.TrustedProxies)
	router.RouteNotFound("/mcp/*", func(c echo.Context) error {
		return c.String(http.StatusNotFound, "no MCP server at this address; use /mcp, /mcp/instances/ID or /mcp/toolsets/KEY\n")
	})
	router.GET("/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	router.GET("/readyz", func(c echo.Context) error {
		var problem string
		switch {
		case serving.Err() != nil:
			problem = "stopping"
		case !runner.Catalog.Ready():
			problem = catalog.ErrStale.Error()
		case runner.Recorder.Unreachable():
			problem = audit.ErrDown.Error()
		case !runner.Workers.Ready():
			problem = runner.Workers.Lack()
		default:
			return c.String(http.StatusOK, "ready\n")
		}
		return c.String(http.StatusServiceUnavailable, problem+"\n")
	})
	return router
}
