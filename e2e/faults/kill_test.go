//go:build faults

package faults

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/wickgate/wickgate/e2e/stack"
)

func kills() []phase {
	phases := []phase{{name: "kill/control", inflict: killControl}, {name: "kill/postgres", inflict: killPostgres}}
	for i := range 2 {
		phases = append(phases, phase{fmt.Sprint("kill/gateway-", i), func(t *trial) { t.killGateway(t.gateways[i]) }, anyFailure | lostOutcomes, i == 0})
	}
	for i := range 3 {
		phases = append(phases, phase{fmt.Sprint("kill/worker-", i), func(t *trial) { t.killWorker(t.workers[i]) }, unknownWrites, i == 0})
	}
	for i := range natsNodes {
		phases = append(phases, phase{name: fmt.Sprint("kill/nats-", i), inflict: func(t *trial) { t.killNATS(i) }, short: i == 0})
	}
	return append(phases,
		phase{name: "kill/nats-majority", inflict: killMostOfNATS, allows: anyFailure},
		phase{name: "kill/all", inflict: killEverything, allows: anyFailure | lostOutcomes})
}

func killControl(t *trial) {
	t.control.Kill()
	t.awaitBacklog()
	t.control.Start(t)
}

func killPostgres(t *trial) {
	t.crashPostgres()
	t.awaitBacklog()
	t.startPostgres(t.T)
}

func (t *trial) crashPostgres() {
	check(t, syscall.Kill(t.postgres.PID, syscall.SIGKILL))
	if t.postgres.Stop() == nil {
		t.Error("Postgres stopped cleanly")
	}
}

func killMostOfNATS(t *trial) {
	killed := time.Now()
	for _, node := range t.nats.Nodes[1:] {
		node.Kill()
	}
	stack.Await(t, "calls to be turned away", func() bool { return len(t.matching((*call).turnedAway)) > 0 })
	t.bit("calls waited %.0f s, and were then turned away", time.Since(killed).Seconds())
	for _, node := range t.nats.Nodes[1:] {
		node.Start(t)
	}
}

// killEverything leaves answered calls whose only record is in the files of NATS.
func killEverything(t *trial) {
	t.crashPostgres()
	t.awaitBacklog()
	t.bit("%d messages were only in NATS when every process died", t.nats.backlog())
	var all []*stack.Process
	for _, s := range slices.Backward(t.services()) {
		all = append(all, s.Process)
	}
	all = append(all, t.nats.Nodes...)
	for _, p := range all {
		check(t, syscall.Kill(p.PID(), syscall.SIGKILL))
	}
	for _, p := range all {
		p.Kill()
	}
	for _, p := range all {
		p.Start(t)
	}
	t.startPostgres(t.T)
}

// awaitBacklog shows that calls go on, and that nothing takes in their records.
func (t *trial) awaitBacklog() {
	calls := t.awaitCalls(t.T, 150, "calls to go on", func(c *call) bool { return c.success })
	stack.Await(t, "a backlog", func() bool { return t.nats.backlog() >= 100 })
	t.bit("%d calls ran while a backlog of %d messages built up", len(calls), t.nats.backlog())
}

func (t *trial) killGateway(gateway *service) {
	release := t.upstream.hold(t.T, insiders)
	gateway.Kill()
	release()
	t.awaitSteady(t.T)
	if cut := t.matching(func(c *call) bool { return c.isInsider() && !c.answered }); len(cut) > 0 {
		t.bit("%d calls in flight got no answer", len(cut))
	}
	gateway.Start(t)
}

func (t *trial) killWorker(worker *service) {
	release := t.upstream.hold(t.T, insiders)
	worker.Kill()
	release()
	t.awaitLostWorker()
	worker.Start(t)
}

// awaitLostWorker waits for what becomes of the calls that a worker had.
func (t *trial) awaitLostWorker() {
	var moved, unknown []*call
	look := func() bool {
		moved = t.matching(func(c *call) bool { return c.success && t.upstream.saw(c.id) > 1 })
		unknown = t.matching((*call).unknown)
		return len(moved)+len(unknown) > 0
	}
	stack.Await(t, "the worker's calls to end", look)
	t.awaitSteady(t.T)
	look()
	t.bit("%d reads moved to another worker, %d writes ended unknown", len(moved), len(unknown))
}

func (t *trial) killNATS(node int) {
	t.loseLeader(node, t.nats.Nodes[node].Kill)
	t.nats.Nodes[node].Start(t)
}

// loseLeader takes away a node that leads every stream, between the approval of a write and its call.
func (t *trial) loseLeader(node int, lose func()) {
	spend := t.approveWrite()
	t.nats.promote(t.T, node)
	t.awaitSteady(t.T)
	lose()
	lost := time.Now()
	var spending sync.WaitGroup
	spending.Go(spend)
	t.nats.awaitSuccessors(t.T, node)
	t.bit("it led every stream; all had new leaders after %.1f s", time.Since(lost).Seconds())
	t.awaitSteady(t.T)
	spending.Wait()
}

// ready is false for any answer but 200, and for none.
func (s *service) ready() bool {
	response, err := (&http.Client{Timeout: 10 * time.Second}).Get(s.URL + "/readyz")
	if err != nil {
		return false
	}
	response.Body.Close()
	return response.StatusCode == http.StatusOK
}
