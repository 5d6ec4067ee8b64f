package budget

import (
	"context"
	"errors"
	"io"
	"math"
	"runtime"
	"sync/atomic"
	"time"
)

// ErrFull means that no room came free in time.
var ErrFull = errors.New("too many large requests or answers are in memory at once")

// released is so low that no later Add makes a size positive.
const released = math.MinInt64 / 2

// A Hold is what one call has of a Pool. It is safe for concurrent use. One that
// is nil or released counts nothing and never waits.
type Hold struct {
	Pool  *Pool
	Owner Owner

	// size includes what is still waited for.
	size atomic.Int64
	// These belong to the pool's lock.
	booked int64
	waits  int
	pass   bool
}

// owed is how far the pool's count is behind the size.
func (h *Hold) owed() int64 {
	if size := h.size.Load(); size > Small {
		return size - h.booked
	}
	return -h.booked
}

// Add waits for room for n more bytes, until ctx ends or patience runs out.
func (h *Hold) Add(ctx context.Context, n int, patience time.Duration) error {
	if h == nil || h.size.Add(int64(n)) <= Small {
		return nil
	}
	p := h.Pool
	p.mu.Lock()
	defer p.mu.Unlock()
	defer p.settle(h.Owner)
	a := p.account(h.Owner)
	if h.pass || h.owed() <= 0 || a.queue.Len() == 0 && p.fits(a, h) {
		p.book(a, h)
		return nil
	}
	w := &waiter{h, make(chan struct{})}
	place := a.queue.PushBack(w)
	h.waits++
	p.waiting.Add(1)

	p.mu.Unlock()
	select {
	case <-w.granted:
	case <-ctx.Done():
	case <-time.After(patience):
	}
	p.mu.Lock()

	select {
	case <-w.granted:
		return nil
	default:
		p.dequeue(a, place)
		if h.size.Add(-int64(n)); h.owed() < 0 {
			p.book(a, h)
		}
		return ErrFull
	}
}

// Need waits until h has room for n bytes in all, or ctx ends.
func (h *Hold) Need(ctx context.Context, n int) error {
	if h == nil || n <= Small {
		return nil
	}
	if size := h.size.Load(); size >= 0 && size < int64(n) {
		return h.Add(ctx, n-int(size), math.MaxInt64)
	}
	return nil
}

// Keep gives back all but n bytes.
func (h *Hold) Keep(n int64) {
	if h == nil {
		return
	}
	size := h.size.Load()
	for size > n && !h.size.CompareAndSwap(size, n) {
		size = h.size.Load()
	}
	if size <= max(n, Small) {
		return
	}
	p := h.Pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if h.owed() <= 0 {
		p.book(p.account(h.Owner), h)
	}
	p.settle(h.Owner)
}

// Release gives everything back, for good.
func (h *Hold) Release() { h.Keep(released) }

// Meter returns a reader of a body of unknown length that, once the body turns
// out not to be small, waits for room for the most that it can be.
func (h *Hold) Meter(ctx context.Context, body io.ReadCloser, most int) io.ReadCloser {
	return &meter{ReadCloser: body, ctx: ctx, hold: h, most: most}
}

type meter struct {
	io.ReadCloser
	ctx        context.Context
	hold       *Hold
	read, most int
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.read <= Small {
		p = p[:min(len(p), Small+1-m.read)]
	} else if err := m.hold.Need(m.ctx, m.most); err != nil {
		return 0, err
	} else {
		// Dozens of bodies that decompress for a whole time slice each would
		// keep small calls and the catalog's lease waiting for seconds.
		runtime.Gosched()
	}
	n, err = m.ReadCloser.Read(p)
	m.read += n
	return n, err
}
