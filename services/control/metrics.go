package control

import (
	"context"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/metrics"
	"github.com/wickgate/wickgate/services/control/internal/api"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

func reportState(handler http.Handler, server *api.Server, conn *bus.Conn) {
	metrics.Control.Watch(handler, metrics.Backlog(conn), func(ctx context.Context, s metrics.Scrape) {
		s.Bus(conn)
		for _, role := range []bus.Role{bus.Gateway, bus.Worker} {
			s.Labelled("replicas", "Gateways and workers that control has heard from.", prometheus.Labels{"of": string(role)}, float64(len(server.Roster.Peers(role))))
		}
		head, err := store.ReadHead(ctx, server.DB)
		s.Flag("postgres_up", "1 if Postgres answered a query for this scrape.", err == nil)
		if err != nil {
			return
		}
		s.Revision(uint64(head.Revision))
		trail, _ := server.Trail.Head(ctx) // what could not be read is left out
		for _, sink := range trail.Sinks {
			s.Labelled("siem_lag_batches", "Signed batches of the trail that the SIEM has yet to accept.", prometheus.Labels{"format": sink.Format}, float64(sink.Behind))
		}
	})
}
