package main

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/wickgate/wickgate/e2e/stack"
)

// bounded prints a figure, and fails the run at the end of the case unless it holds.
func (b *bench) bounded(holds bool, name, goal, format string, args ...any) {
	if !holds {
		b.failed, goal = true, goal+" MISSED"
	}
	result(name, goal, format, args...)
}

// scaling adds workers whose slots, not the machine, bound the throughput. The clients outnumber them all.
func (b *bench) scaling() {
	const slots, clients, workers = 16, 128, 4
	u := b.startUpstream(work{method: http.MethodGet, kb: 1, delayMS: 50})
	s := stack.Cluster(b, stack.Options{Env: []string{fmt.Sprint("WICKGATE_MAX_CALLS=", slots)}})
	gateway := u.wickgate("", s, s.Gateways[0].URL)
	var alone float64
	for n := 1; n <= workers; n++ {
		if n > 1 {
			s.LaunchWorker(b).AwaitReady(b)
		}
		gateway.name, gateway.runs = fmt.Sprint("workers: ", n), nil
		u.measure(clients, gateway)
		rate := median(gateway.runs, run.rate)
		if n == 1 {
			alone = rate
		}
		b.bounded(rate >= 0.9*float64(n)*alone, fmt.Sprintf("%d x %d slots, 50 ms upstream, %d clients", n, slots, clients),
			fmt.Sprintf("%dx, less a tenth", n), "%.2fx (%.0f calls/s)", rate/alone, rate)
	}
	b.newWorkerDelay()
}

// newWorkerDelay keeps each worker's only slot taken, so that a further call can arrive only through a new worker.
func (b *bench) newWorkerDelay() {
	var arrived atomic.Int64
	ended := make(chan struct{})
	url := b.serve(func(http.ResponseWriter, *http.Request) {
		arrived.Add(1)
		<-ended
	}).URL
	s := stack.Cluster(b, stack.Options{Env: []string{"WICKGATE_MAX_CALLS=1"}})
	u := &upstream{bench: b, work: work{method: http.MethodGet}, url: url}
	t := u.wickgate("", s, s.Gateways[0].URL).target
	ctx := b.context()
	defer close(ended)
	stack.StartLoad(b, 64, func(n int64) bool {
		time.Sleep(time.Duration(n%64) * 50 * time.Millisecond) // so that they don't all queue at the same moment
		_, err := t.post(ctx, t.message(t.Arguments))
		return err == nil
	})
	stack.Await(b, "the first call", func() bool { return arrived.Load() > 0 })
	var worst time.Duration
	for n := int64(1); n <= 3; n++ {
		began := time.Now()
		s.LaunchWorker(b)
		stack.Await(b, "a call through the new worker", func() bool { return arrived.Load() > n })
		worst = max(worst, time.Since(began))
	}
	b.bounded(worst <= 5*time.Second, "From a worker's launch to its first call", "5 s", "%.2f s at worst of 3", worst.Seconds())
}
