package cli

import (
	"context"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

const (
	ballastBytes = 64 << 20

	// A server is idle if it allocates less than idleBytes in idleTime.
	idleTime  = 5 * time.Second
	idleBytes = 1 << 20
	// leastGarbage is worth a collection, as is a sixteenth of a large heap.
	leastGarbage = 2 << 20
	// A goroutine that has ended stands for a connection's stack and buffers.
	goroutineBytes = 32 << 10
)

// tuneCollector fits the garbage collector to a server, until the returned function is called.
func tuneCollector(log *slog.Logger) (restore func()) {
	if _, err := memlimit.Set(); err != nil {
		log.Debug("no container's memory limit was found", "error", err)
	}
	ballast := newBallast()
	ctx, stop := context.WithCancel(context.Background())
	go freeWhenIdle(ctx, uint64(len(ballast)))
	return func() {
		stop()
		runtime.KeepAlive(ballast)
	}
}

// newBallast lets a server make 64 MB more garbage between collections. Its live
// heap is small, so it would otherwise collect many times a second; a larger GOGC
// would multiply a large heap too. The ballast is never used, so it takes no memory itself.
func newBallast() []byte {
	if os.Getenv("GOGC") != "" || debug.SetMemoryLimit(-1) < 8*ballastBytes {
		return nil
	}
	ballast := make([]byte, ballastBytes)
	// Go zeroes the whole of it if it begins on a page that was used before.
	_ = unix.Madvise(ballast, unix.MADV_DONTNEED)
	return ballast
}

// freeWhenIdle gives an idle server's garbage back to the system. Go alone would
// keep as much as the next collection allows, which the ballast makes a lot.
func freeWhenIdle(ctx context.Context, ballast uint64) {
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	var atLastTick, atLastFree uint64
	mostGoroutines := 0
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(idleTime):
		}
		metrics.Read(samples)
		allocated, live := samples[0].Value.Uint64(), max(samples[1].Value.Uint64(), ballast)-ballast
		goroutines := runtime.NumGoroutine()
		mostGoroutines = max(mostGoroutines, goroutines)
		garbage := allocated - atLastFree + uint64(mostGoroutines-goroutines)*goroutineBytes
		if allocated-atLastTick < idleBytes && garbage > max(leastGarbage, live/16) {
			runtime.GC() // a sync.Pool lets go only at the second collection
			debug.FreeOSMemory()
			atLastFree, mostGoroutines = allocated, goroutines
		}
		atLastTick = allocated
	}
}
