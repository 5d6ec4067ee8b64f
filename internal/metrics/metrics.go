// Package metrics holds each role's Prometheus metrics.
//
// No label takes its value from a caller. The one that an admin chooses, a
// connector's key, goes through [Capped].
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const namespace = "wickgate"

// One binary holds the code of every role, so each has a set, and a process shows only those of its own.
var (
	Control = newSet("control")
	Gateway = newSet("gateway")
	Worker  = newSet("worker")
)

// latencyBuckets span a sync to a fast disk and the longest default timeout.
var latencyBuckets = []float64{.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 180}

// A Set is the metrics of one role. Their names start with wickgate_, and all have the label role.
type Set struct {
	registry *prometheus.Registry
	factory  promauto.Factory
	state    *state
}

func newSet(role string) *Set {
	s := &Set{registry: prometheus.NewRegistry(), state: &state{}}
	labelled := prometheus.WrapRegistererWith(prometheus.Labels{"role": role}, s.registry)
	labelled.MustRegister(s.state)
	s.factory = promauto.With(labelled)
	return s
}

// Counter adds a counter. On the call path, look its children up ahead of time.
func (s *Set) Counter(name, help string, labels ...string) *prometheus.CounterVec {
	return s.factory.NewCounterVec(prometheus.CounterOpts{Namespace: namespace, Name: name, Help: help}, labels)
}

// Latency adds a histogram of seconds.
func (s *Set) Latency(name, help string, labels ...string) *prometheus.HistogramVec {
	return s.factory.NewHistogramVec(prometheus.HistogramOpts{Namespace: namespace, Name: name, Help: help, Buckets: latencyBuckets}, labels)
}
