//go:build faults

package faults

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
	"syscall"

	"github.com/wickgate/wickgate/e2e/rawmcp"
	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/rawjson"
)

var rollingUpgrade = phase{name: "rolling", inflict: restartEverything, short: true}

// restartEverything waits for each part before the next. It changes the passwords
// of NATS on the way, by the steps of docs/operations.md.
func restartEverything(t *trial) {
	for role, old := range t.nats.Passwords {
		t.nats.Passwords[role] = "wg" + rand.Text()
		for _, p := range t.processes() {
			for i := range p.Env {
				p.Env[i] = strings.Replace(p.Env[i], old, t.nats.Passwords[role], 1)
			}
		}
	}
	t.restartNode(0)
	check(t, t.postgres.Stop())
	t.startPostgres(t.T)
	t.restartServices()
	t.restartNode(1)
	t.restartNode(2)
	for node := range natsNodes {
		stack.Await(t, "a node to take the new password", func() bool { return t.nats.leader(node, bus.AuditStream) >= 0 })
	}
	t.bit("%d processes stopped cleanly and started again, with new passwords", natsNodes+1+len(t.services()))
}

// restartNode stops a node as a lame duck.
func (t *trial) restartNode(i int) {
	node := t.nats.Nodes[i]
	check(t, syscall.Kill(node.PID(), syscall.SIGUSR2))
	node.AwaitExit(t)
	node.Start(t)
	t.nats.AwaitHealthy(t, i)
	t.awaitSteady(t.T)
}

func (t *trial) restartServices() {
	t.restartControl(t.control.Env)
	for _, worker := range t.workers {
		worker.Stop(t)
		worker.Start(t).AwaitReady(t)
	}
	for _, gateway := range t.gateways {
		ended := t.listen(gateway)
		gateway.Stop(t)
		if err := <-ended; err != nil {
			t.Errorf("a stream of notifications did not end cleanly: %v", err)
		}
		gateway.Start(t).AwaitReady(t)
		t.awaitInEdge(t.T, gateway)
	}
}

// listen opens a stream of notifications, and reports how it ends.
func (t *trial) listen(gateway *service) <-chan error {
	opened, ended := make(chan struct{}), make(chan error, 1)
	open := sync.OnceFunc(func() { close(opened) })
	client := rawmcp.Client{
		URL: gateway.URL + "/mcp/instances/shop", Token: t.insider.Token, Revision: "2026-07-28", Capabilities: "{}",
		Heard: func(string, rawjson.Object) { open() },
	}
	go func() { ended <- client.Listen(context.Background(), "none:") }()
	select {
	case <-opened:
	case err := <-ended:
		t.Fatalf("no stream of notifications: %v", err)
	}
	return ended
}
