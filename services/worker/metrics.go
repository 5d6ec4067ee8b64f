package worker

import (
	"context"
	"math"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/metrics"
)

const (
	sampleEvery = 250 * time.Millisecond
	// samples span ten seconds, so that one scrape does not see a burst or a lull as the load.
	samples = 40
)

// reportState samples the worker's load until ctx ends.
func (w *worker) reportState(ctx context.Context, conn *bus.Conn) {
	var utilization atomic.Uint64
	metrics.Worker.Watch(w.probes(), func(_ context.Context, s metrics.Scrape) {
		s.Bus(conn)
		s.Follower(w.runner.Catalog.Latest().Revision, w.runner.Catalog.Ready())
		s.Gauge("worker_calls_in_flight", "Calls that this worker is running.", float64(w.server.Busy()))
		s.Gauge("worker_utilization", "From 0 to 1: the larger of the shares of its call slots and its processors that the worker used in the last ten seconds.",
			math.Float64frombits(utilization.Load()))
	})
	var recent window
	last, lastUsed := time.Now(), processorTime()
	for tick := time.Tick(sampleEvery); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		now, used := time.Now(), processorTime()
		processors := (used - lastUsed).Seconds() / now.Sub(last).Seconds() / float64(runtime.GOMAXPROCS(0))
		utilization.Store(math.Float64bits(recent.add(load{w.server.Fullness(), processors})))
		last, lastUsed = now, used
	}
}

// A load is the share in use of each thing that a worker can run out of.
type load struct{ slots, processors float64 }

// A window holds the latest loads. The time before the start counts as idle, so
// that the work of starting asks for no further worker.
type window struct {
	loads [samples]load
	next  int
}

// add returns the utilization.
func (w *window) add(sample load) float64 {
	w.loads[w.next], w.next = sample, (w.next+1)%samples
	var sum load
	for _, l := range w.loads {
		sum.slots, sum.processors = sum.slots+l.slots, sum.processors+l.processors
	}
	return min(max(sum.slots, sum.processors)/samples, 1)
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
