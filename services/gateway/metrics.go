package gateway

import (
	"context"
	"net/http"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/metrics"
	"github.com/wickgate/wickgate/services/gateway/internal/calls"
	"github.com/wickgate/wickgate/services/gateway/internal/endpoint"
)

func reportState(router http.Handler, conn *bus.Conn, roster *fleet.Roster, runner *calls.Runner, mcp *endpoint.Endpoint) {
	metrics.Gateway.Watch(router, metrics.Backlog(conn), func(_ context.Context, s metrics.Scrape) {
		s.Bus(conn)
		s.Follower(runner.Catalog.Latest().Revision, runner.Catalog.Ready())
		s.Gauge("calls_in_flight", "Calls that have begun and are not yet answered.", float64(runner.InFlight()))
		s.Gauge("open_streams", "Streams on which clients listen for notifications.", float64(mcp.OpenStreams()))
		s.Gauge("workers_known", "Workers that this gateway has heard from.", float64(len(roster.Peers(bus.Worker))))
		s.Gauge("workers_usable", "Workers that this gateway is connected to, and that take calls.", float64(runner.Workers.Usable()))
	})
}
