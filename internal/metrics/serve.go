package metrics

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/wickgate/wickgate/internal/httpd"
	"github.com/wickgate/wickgate/internal/version"
)

// maxScrapes bounds the work that scrapers can cause: some gauges are read from NATS and Postgres.
const maxScrapes = 8

// Serve shows the sets and the process's own metrics at /metrics, until stop is called.
func Serve(address string, log *slog.Logger, sets ...*Set) (stop func(), err error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%w; give --metrics-listen a free port of this machine, such as 127.0.0.1:8720", err)
	}
	log.Info("serving metrics", "listen", listener.Addr().String())
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", Handler(sets...))
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		if err := httpd.On(listener)(ctx, mux); err != nil {
			log.Error("can't serve metrics", "error", err)
		}
	}()
	return stop, nil
}

// Handler answers a scrape.
func Handler(sets ...*Set) http.Handler {
	build := prometheus.NewGauge(prometheus.GaugeOpts{
		Namespace: namespace, Name: "build_info", Help: "Always 1. The labels name the build.",
		ConstLabels: prometheus.Labels{"version": version.String(), "goversion": runtime.Version()},
	})
	build.Set(1)
	process := prometheus.NewRegistry()
	process.MustRegister(build, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	all := prometheus.Gatherers{process}
	for _, set := range sets {
		all = append(all, set.registry)
	}
	// An answer is tens of kilobytes, and a compressor's buffers are megabytes.
	return promhttp.HandlerFor(all, promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes, DisableCompression: true})
}
