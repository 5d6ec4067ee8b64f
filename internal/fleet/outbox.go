package fleet

import (
	"context"
	"runtime"
	"sync"
	"time"
)

// An Outbox turns many small sends into few large ones. It never waits to fill
// a batch: a batch is whatever gathered while the last one was being sent.
type Outbox[T any] struct {
	mu      sync.Mutex
	waiting []T
	// due says that Drain has been woken for what waits.
	due   bool
	ready chan struct{}
}

// NewOutbox returns an empty outbox.
func NewOutbox[T any]() *Outbox[T] { return &Outbox[T]{ready: make(chan struct{}, 1)} }

// Push queues an item and never blocks.
func (o *Outbox[T]) Push(item T) {
	o.mu.Lock()
	o.waiting = append(o.waiting, item)
	first := !o.due
	o.due = true
	o.mu.Unlock()
	if first {
		o.wake()
	}
}

// PushWithin queues an item that leaves with the next Push, or else after the delay.
func (o *Outbox[T]) PushWithin(item T, delay time.Duration) {
	o.mu.Lock()
	o.waiting = append(o.waiting, item)
	o.mu.Unlock()
	time.AfterFunc(delay, o.wake)
}

func (o *Outbox[T]) wake() {
	select {
	case o.ready <- struct{}{}:
	default:
	}
}

// Len is the number of items that Drain has yet to take.
func (o *Outbox[T]) Len() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.waiting)
}

// Drain passes batches to send, in order, until ctx ends or send fails. The
// slice is reused once send returns.
func (o *Outbox[T]) Drain(ctx context.Context, send func([]T) error) error {
	var batch []T
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-o.ready:
		}
		// Let goroutines that are about to push do so: it multiplies the batch size under load.
		runtime.Gosched()
		o.mu.Lock()
		batch, o.waiting, o.due = o.waiting, batch[:0], false
		o.mu.Unlock()
		if len(batch) == 0 {
			continue
		}
		if err := send(batch); err != nil {
			return err
		}
		clear(batch)
	}
}
