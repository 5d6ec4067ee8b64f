//go:build faults

package faults

import (
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/bus"
)

var (
	outage     = phase{name: "outage", inflict: stopControlAndPostgres, short: true}
	fullStream = phase{name: "full-stream", inflict: fillAuditStream, allows: anyFailure, short: true}
	drainLimit = phase{name: "drain-limit", inflict: outlastTheDrain, allows: anyFailure}
)

// stopControlAndPostgres leaves the calls to a gateway and a worker that have never seen control.
func stopControlAndPostgres(t *trial) {
	t.control.Stop(t)
	check(t, t.postgres.Stop())
	stopped := time.Now()
	t.launch(t.spareWorker).AwaitReady(t)
	t.launch(t.spareGateway).AwaitReady(t)
	t.awaitInEdge(t.T, t.spareGateway)
	stopTogether(t.T, t.gateways...)
	stopTogether(t.T, t.workers...)

	alone := time.Now()
	t.awaitSteady(t.T)
	if !testing.Short() {
		time.Sleep(time.Until(stopped.Add(time.Minute)))
	}
	served := t.matching(func(c *call) bool { return c.success && c.started.After(alone) })
	t.bit("down for %.0f s; a new gateway and worker alone served %d calls", time.Since(stopped).Seconds(), len(served))

	t.startPostgres(t.T)
	for _, s := range t.services() {
		s.Start(t)
	}
	t.awaitHealthy(t.T)
	t.spareGateway.Stop(t)
	t.spareWorker.Stop(t)
}

func stopTogether(t *testing.T, services ...*service) {
	for _, s := range services {
		check(t, syscall.Kill(s.PID(), syscall.SIGTERM))
	}
	for _, s := range services {
		s.AwaitExit(t)
	}
}

// outlastTheDrain stops a gateway and a worker whose calls don't end.
func outlastTheDrain(t *trial) {
	release := t.upstream.hold(t.T, insiders)
	stopTogether(t.T, t.gateways[0], t.workers[0])
	release()
	t.awaitSteady(t.T)
	cut := t.matching(func(c *call) bool { return c.isInsider() && c.failed() })
	for _, c := range cut {
		if !c.unknown() && !strings.Contains(c.text, "the gateway had to stop") {
			t.Errorf("%s was cut off without being told why: %s", c.id, c.text)
		}
	}
	if len(cut) > 0 {
		t.bit("%d calls were cut off, each with an answer", len(cut))
	}
	t.workers[0].Start(t)
	t.gateways[0].Start(t)
}

func fillAuditStream(t *trial) {
	roomy := t.control.Env
	t.restartControl(append(slices.Clone(roomy), "WICKGATE_AUDIT_STREAM_MB=1"))
	stack.Await(t, "the stream to shrink", func() bool {
		info := t.nats.info(0, bus.AuditStream)
		return info != nil && info.Config.MaxBytes == 1<<20
	})
	check(t, t.postgres.Stop())
	t.bulky.Store(true)
	t.awaitCalls(t.T, 100, "writes to be turned away", func(c *call) bool { return c.isWrite() && c.turnedAway() })
	t.bulky.Store(false)
	t.startPostgres(t.T)
	stack.Await(t, "the stream to empty", func() bool { return t.nats.backlog() < 20 })
	t.awaitSteady(t.T)
	t.restartControl(roomy)

	if unclear := t.matching(func(c *call) bool { return c.failed() && !c.turnedAway() }); len(unclear) > 0 {
		t.Errorf("%d calls failed without being told why, such as %s: %s", len(unclear), unclear[0].id, unclear[0].text)
	}
	t.bit("at 1 MB, %d calls were turned away and told why", len(t.matching((*call).turnedAway)))
}

func (t *trial) restartControl(env []string) {
	t.control.Stop(t)
	t.control.Env = env
	t.control.Start(t).AwaitReady(t)
}
