package bus_test

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/bus/bustest"
)

func TestEachRoleHasOnlyThePermissionsThatItNeeds(t *testing.T) {
	server := bustest.Start(t)
	for _, c := range []struct {
		role          bus.Role
		verb, subject string
		allowed       bool
	}{
		{bus.Gateway, "publish", bus.AuditSubjectOf(1), true},
		{bus.Gateway, "publish", "$JS.API.STREAM.INFO.AUDIT", true},
		{bus.Gateway, "publish", "$JS.API.STREAM.MSG.GET.AUDIT", false},
		{bus.Gateway, "publish", bus.CatalogSubject, false},
		{bus.Gateway, "publish", "$JS.API.STREAM.PURGE.AUDIT", false},
		{bus.Gateway, "publish", "replicas.worker", false},
		{bus.Gateway, "subscribe", "_INBOX_control.>", false},
		{bus.Worker, "publish", bus.AuditSubjectOf(1), false},
		{bus.Worker, "publish", bus.CatalogSubject, false},
		{bus.Worker, "publish", bus.ApprovalPrefix + "user.1", false},
		{bus.Worker, "publish", "$JS.API.STREAM.MSG.GET.AUDIT", false},
		{bus.Worker, "subscribe", "replicas.gateway", false},
		{bus.Worker, "subscribe", bus.ReloadSubject, true},
	} {
		conn := bustest.Connect(t, server, c.role)
		conn.SetErrorHandler(func(*nats.Conn, *nats.Subscription, error) {})
		if c.verb == "publish" {
			_ = conn.Publish(c.subject, nil)
		} else {
			_, _ = conn.SubscribeSync(c.subject)
		}
		if err := conn.Flush(); err != nil {
			t.Fatal(err)
		}
		if refused := errors.Is(conn.LastError(), nats.ErrPermissionViolation); refused == c.allowed {
			t.Errorf("%s may %s %s: %v", c.role, c.verb, c.subject, !refused)
		}
	}
}

func TestTheMonitorMayOnlyAskHowJetStreamIs(t *testing.T) {
	conn, err := bus.Connect(t.Context(), bustest.Start(t).Config(bus.Control), bus.Monitor, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if servers, err := conn.Servers(t.Context()); err != nil || len(servers) != 1 || !servers[0].SyncsAlways || servers[0].MaxStored <= 0 {
		t.Errorf("servers = %+v, %v", servers, err)
	}
	if err := errors.Join(conn.Publish("$SYS.REQ.SERVER.PING.VARZ", nil), conn.Flush(), conn.LastError()); !errors.Is(err, nats.ErrPermissionViolation) {
		t.Errorf("another request: %v", err)
	}
}
