package metrics

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// readTimeout keeps a scrape short while NATS or Postgres hangs.
const readTimeout = 2 * time.Second

// A Reader reports gauges at the time of a scrape. It leaves out what it can't learn.
type Reader func(context.Context, Scrape)

// A Scrape takes the values of gauges.
type Scrape chan<- prometheus.Metric

// Gauge reports one value.
func (s Scrape) Gauge(name, help string, value float64) { s.Labelled(name, help, nil, value) }

// Labelled reports one of a gauge's values.
func (s Scrape) Labelled(name, help string, labels prometheus.Labels, value float64) {
	s <- prometheus.MustNewConstMetric(prometheus.NewDesc(namespace+"_"+name, help, nil, labels), prometheus.GaugeValue, value)
}

// Flag reports 1 or 0.
func (s Scrape) Flag(name, help string, holds bool) {
	value := 0.0
	if holds {
		value = 1
	}
	s.Gauge(name, help, value)
}

// Watch has each scrape ask the started service's /readyz, and run the readers.
// Until then the role is unready.
func (s *Set) Watch(service http.Handler, readers ...Reader) {
	readers = append(readers, func(ctx context.Context, scrape Scrape) {
		answer := httptest.NewRecorder()
		service.ServeHTTP(answer, httptest.NewRequestWithContext(ctx, http.MethodGet, "http://localhost/readyz", nil))
		scrape.ready(answer.Code == http.StatusOK)
	})
	s.state.readers.Store(&readers)
}

func (s Scrape) ready(ready bool) { s.Flag("ready", "1 while /readyz answers 200.", ready) }

// state is the collector of a set's readers.
type state struct{ readers atomic.Pointer[[]Reader] }

func (*state) Describe(chan<- *prometheus.Desc) {}

func (s *state) Collect(out chan<- prometheus.Metric) {
	readers := s.readers.Load()
	if readers == nil {
		Scrape(out).ready(false)
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	var reading sync.WaitGroup
	for _, read := range *readers {
		reading.Go(func() { read(ctx, out) })
	}
	reading.Wait()
}
