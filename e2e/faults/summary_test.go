//go:build faults

package faults

import (
	"fmt"
	"strings"
	"time"
)

var summary counts

// counts is what the run prints last.
type counts struct{ phases, caught, totals strings.Builder }

func count(calls []*call, match func(*call) bool) (n int) {
	for _, c := range calls {
		if match(c) {
			n++
		}
	}
	return n
}

func (s *counts) phase(name string, calls []*call, evidence string) {
	const layout = "%-33s %6v %12v %13v %8v  %s\n"
	if s.phases.Len() == 0 {
		fmt.Fprintf(&s.phases, "\n"+layout, "phase", "calls", "failed reads", "failed writes", "slowest", "what the fault did")
	}
	var slowest time.Duration
	for _, c := range calls {
		if c.isInsider() {
			slowest = max(slowest, c.took)
		}
	}
	reads := count(calls, func(c *call) bool { return c.isInsider() && !c.isWrite() && c.failed() })
	writes := count(calls, func(c *call) bool { return c.isInsider() && c.isWrite() && c.failed() })
	fmt.Fprintf(&s.phases, layout, name, len(calls), reads, writes, slowest.Round(100*time.Millisecond), evidence)
}

func (s *counts) sabotage(name string, found findings, expected []breach) {
	for _, b := range expected {
		fmt.Fprintf(&s.caught, "%-33s promise %s: %d\n", "on purpose: "+name, b, len(found.of(b)))
	}
}

func (s *counts) total(calls []*call, found findings) {
	fmt.Fprintf(&s.totals, "%d calls: %d writes, %d large answers, %d by an outsider, %d with a revoked token\n", len(calls),
		count(calls, func(c *call) bool { return c.isInsider() && c.isWrite() }), count(calls, func(c *call) bool { return c.kind == big }),
		count(calls, func(c *call) bool { return c.kind == barred || c.kind == search }), count(calls, func(c *call) bool { return c.kind == revoked }))
	for _, b := range breaches {
		fmt.Fprintf(&s.totals, "promise %-52s %d\n", b, len(found.of(b)))
	}
}

func (s *counts) String() string {
	return s.phases.String() + "\n" + s.caught.String() + "\n" + s.totals.String()
}
