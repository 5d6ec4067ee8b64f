// Package budget bounds the bytes that large requests and answers hold at once.
// Small ones pass without a lock, however full it is.
package budget

import (
	"container/list"
	"sync"
	"sync/atomic"
)

const (
	// Small is how much each Hold may have for nothing.
	Small = 64 << 10
	// DefaultSize is a service's budget for answers.
	DefaultSize = 64 << 20

	// A Hold with a pass may overdraw a full pool, so holders that need more to
	// finish never wait for each other. No owner gets all the passes.
	passes      = 8
	passesOfOne = passes / 2
)

// An Owner names those who share a place in the queue, such as a user.
type Owner [2]string

// A Pool is a budget of bytes. When it is full, the owner who holds the least goes next.
type Pool struct {
	size    int64
	waiting atomic.Int64

	mu       sync.Mutex
	used     int64
	passes   int
	accounts map[Owner]*account
}

// An account exists while its owner holds or waits.
type account struct {
	used   int64
	passes int
	queue  list.List // of *waiter
}

type waiter struct {
	hold    *Hold
	granted chan struct{}
}

// NewPool returns an empty pool.
func NewPool(size int64) *Pool { return &Pool{size: size, accounts: map[Owner]*account{}} }

// Waiting counts those who wait for room. It takes no lock.
func (p *Pool) Waiting() int { return int(p.waiting.Load()) }

// Waits reports whether owner is among them.
func (p *Pool) Waits(owner Owner) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	a := p.accounts[owner]
	return a != nil && a.queue.Len() > 0
}

func (p *Pool) account(owner Owner) *account {
	if p.accounts[owner] == nil {
		p.accounts[owner] = new(account)
	}
	return p.accounts[owner]
}

// fits reports whether h can have what it asks for now, if need be with a pass.
func (p *Pool) fits(a *account, h *Hold) bool {
	return h.pass || p.used+h.owed() <= p.size || p.passes < passes && a.passes < passesOfOne
}

// book brings the pool's count of h up to date.
func (p *Pool) book(a *account, h *Hold) {
	owed := h.owed()
	p.used, a.used, h.booked = p.used+owed, a.used+owed, h.booked+owed
	switch {
	case owed > 0 && p.used > p.size && !h.pass:
		h.pass, p.passes, a.passes = true, p.passes+1, a.passes+1
	case h.booked == 0 && h.pass:
		h.pass, p.passes, a.passes = false, p.passes-1, a.passes-1
	}
	for e := a.queue.Front(); e != nil && h.waits > 0; {
		next := e.Next()
		if w := e.Value.(*waiter); w.hold == h {
			p.dequeue(a, e)
			close(w.granted)
		}
		e = next
	}
}

func (p *Pool) dequeue(a *account, e *list.Element) {
	a.queue.Remove(e).(*waiter).hold.waits--
	p.waiting.Add(-1)
}

// settle lets in whoever now fits, and forgets an owner who has nothing left.
func (p *Pool) settle(owner Owner) {
	for p.Waiting() > 0 {
		var next *account
		for _, a := range p.accounts {
			if a.queue.Len() > 0 && (next == nil || a.used < next.used) && p.fits(a, a.first()) {
				next = a
			}
		}
		if next == nil {
			break
		}
		p.book(next, next.first())
	}
	if a := p.accounts[owner]; a != nil && a.used == 0 && a.queue.Len() == 0 {
		delete(p.accounts, owner)
	}
}

func (a *account) first() *Hold { return a.queue.Front().Value.(*waiter).hold }
