//go:build faults

package faults

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/wickgate/wickgate/e2e/stack"
)

// A connection is the links between two kinds of part.
type connection struct {
	name string
	// cut breaks some of them, shows the effect and mends them.
	cut    func(*trial, harm)
	allows allowance
	// all are slowed together, which must show in what delay times.
	all   func(*rig) links
	delay func(*trial) time.Duration
}

var connections = []connection{
	{"gateway-worker", cutWorker, unknownWrites, func(r *rig) links { return grpcLinks(r.workers) }, quickestCall},
	{"gateway-nats", cutGatewayFromNATS, anyFailure, func(r *rig) links { return natsLinks(r.gateways) }, quickestCall},
	{"worker-nats", cutWorkerFromNATS, 0, func(r *rig) links { return natsLinks(r.workers) }, timeChange},
	{"worker-upstream", cutUpstream, anyFailure, func(r *rig) links { return r.toUpstream }, quickestCall},
	{"control-nats", func(t *trial, h harm) { t.cutControl(h, t.control.toNATS) }, 0, func(r *rig) links { return r.control.toNATS }, timeChange},
	{"control-postgres", func(t *trial, h harm) { t.cutControl(h, t.toPostgres) }, 0, func(r *rig) links { return r.toPostgres }, timeChange},
	{"control-gateway", cutControlFromGateways, 0, func(r *rig) links { return grpcLinks(r.gateways) }, timeTestCall},
	{"nats-routes", isolateNode, 0, func(r *rig) links { return r.nats.routes }, quickestCall},
}

func linkFaults() (phases []phase) {
	for _, c := range connections {
		phases = append(phases,
			phase{"reset/" + c.name, func(t *trial) { c.cut(t, reset) }, c.allows, c.name == "gateway-worker"},
			phase{name: "hole/" + c.name, inflict: func(t *trial) { c.cut(t, blackHole) }, allows: c.allows},
			phase{name: "slow/" + c.name, inflict: c.slowDown})
	}
	return phases
}

func grpcLinks(services []*service) (all links) {
	for _, s := range services {
		all = append(all, s.toGRPC...)
	}
	return all
}

func natsLinks(services []*service) (all links) {
	for _, s := range services {
		all = append(all, s.toNATS...)
	}
	return all
}

func (c connection) slowDown(t *trial) {
	defer slow(t.T, c.all(t.rig))()
	if took := c.delay(t); took >= 2*lag {
		t.bit("a round trip over it took %s", took.Round(10*time.Millisecond))
	}
	t.awaitSteady(t.T)
}

func quickestCall(t *trial) time.Duration {
	calls := t.awaitCalls(t.T, 8, "slow writes", func(c *call) bool { return c.kind == write })
	return slices.MinFunc(calls, func(a, b *call) int { return cmp.Compare(a.took, b.took) }).took
}

func timeChange(t *trial) time.Duration {
	began := time.Now()
	if _, ok := t.issueToken(t.Context()); !ok {
		t.Error("a change failed over a slow link")
	}
	return time.Since(began)
}

func timeTestCall(t *trial) time.Duration {
	began := time.Now()
	if !t.testCall(t.Context()) {
		t.Error("a test call failed over a slow link")
	}
	return time.Since(began)
}

func cutWorker(t *trial, harm harm) {
	release := t.upstream.hold(t.T, insiders)
	defer harm(t.T, t.workers[0].toGRPC)()
	release()
	t.awaitLostWorker()
}

func cutGatewayFromNATS(t *trial, harm harm) {
	gateway := t.gateways[0]
	release := t.upstream.hold(t.T, insiders)
	defer harm(t.T, gateway.toNATS)()
	release()
	stack.Await(t, "the gateway to go unready", func() bool { return !gateway.ready() })
	// The edge has dropped it, so only a client of its own can see it refuse.
	probe := newCall(write, anyFailure)
	probe.send(gateway.URL, t.insider.Token, "wick_execute", `{"tool_id":"`+write.tool+`","params":{"id":"`+probe.id+`"}}`)
	if t.add(probe); probe.turnedAway() {
		t.bit("it went unready, and turned calls away")
	}
	t.awaitSteady(t.T)
}

func cutWorkerFromNATS(t *trial, harm harm) {
	defer harm(t.T, t.workers[0].toNATS)()
	cut := time.Now()
	stack.Await(t, "the worker to go unready", func() bool { return !t.workers[0].ready() })
	t.bit("it went unready after %.1f s", time.Since(cut).Seconds())
	t.awaitSteady(t.T)
}

func cutUpstream(t *trial, harm harm) {
	release := t.upstream.hold(t.T, insiders)
	mend := harm(t.T, t.toUpstream)
	release()
	time.Sleep(2 * time.Second)
	mend()
	t.awaitSteady(t.T)
	if unknown := t.matching((*call).unknown); len(unknown) > 0 {
		t.bit("%d writes ended unknown", len(unknown))
	}
}

func (t *trial) cutControl(harm harm, broken links) {
	defer harm(t.T, broken)()
	stack.Await(t, "control to go unready", func() bool { return !t.control.ready() })
	t.awaitBacklog()
}

func cutControlFromGateways(t *trial, harm harm) {
	mend := harm(t.T, grpcLinks(t.gateways))
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	if !t.testCall(ctx) {
		t.bit("the console's test call failed")
	}
	t.awaitSteady(t.T)
	mend()
	stack.Await(t, "a test call to succeed", func() bool { return t.testCall(t.Context()) })
}

// isolateNode cuts a node off from the others, but not from its clients.
func isolateNode(t *trial, harm harm) {
	node := t.nats.nodeOfAGateway(t.T)
	var mend func()
	t.loseLeader(node, func() { mend = harm(t.T, t.nats.routesOf[node]) })
	mend()
}
