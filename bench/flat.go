package main

import (
	"fmt"
	"strings"

	"github.com/wickgate/wickgate/e2e/stack"
)

const soakSamples = 120

// A gauge is flat unless it grows by more than its slack, which allows for
// pools of connections and for where the collector happens to be.
type gauge struct {
	name, metric string
	unit, slack  float64
}

var gauges = []gauge{
	// Twice what the last collection left, the ballast included.
	{"live heap, MB", "go_memstats_next_gc_bytes", 2e6, 3},
	{"resident, MB", "process_resident_memory_bytes", 1e6, 20},
	{"goroutines", "go_goroutines", 1, 40},
	{"open files", "process_open_fds", 1, 20},
}

// A watched service has a series of samples for each gauge.
type watched struct {
	name, url string
	series    map[string][]float64
}

// exposeMetrics restarts each service with a metrics port.
func (b *bench) exposeMetrics(services []*stack.Process) (all []*watched) {
	for _, p := range services {
		address := stack.FreeAddress().String()
		p.Stop(b)
		p.Env = append(p.Env, "WICKGATE_METRICS_LISTEN="+address)
		p.Start(b).AwaitReady(b)
		all = append(all, &watched{name: p.Args[1], url: "http://" + address + "/metrics", series: map[string][]float64{}})
	}
	return all
}

func (b *bench) sample(w *watched) {
	text := string(b.get(w.url))
	for _, g := range gauges {
		var value float64
		_, rest, _ := strings.Cut(text, "\n"+g.metric+" ")
		if _, err := fmt.Sscan(rest, &value); err != nil {
			b.Fatalf("%s has no metric %s", w.name, g.metric)
		}
		w.series[g.metric] = append(w.series[g.metric], value/g.unit)
	}
}

func (b *bench) judge(w *watched) {
	for _, g := range gauges {
		early, late, flat := g.trend(w.series[g.metric])
		b.bounded(flat, fmt.Sprintf("  %s: %s", w.name, g.name), fmt.Sprintf("+%.0f at most", g.slack), "%.1f, then %.1f", early, late)
	}
}

// trend compares the medians of the second quarter of a series and of its last. The first is a warm-up.
func (g gauge) trend(series []float64) (early, late float64, flat bool) {
	quarter, same := len(series)/4, func(v float64) float64 { return v }
	early, late = median(series[quarter:2*quarter], same), median(series[3*quarter:], same)
	return early, late, late-early <= g.slack
}
