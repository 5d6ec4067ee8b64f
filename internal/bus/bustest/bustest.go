// Package bustest gives a test a real NATS server with the deployed permissions.
package bustest

import (
	"errors"
	"log/slog"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
)

// Start starts a server that has its streams, and stops it when the test ends.
func Start(t testing.TB) *bus.Server {
	t.Helper()
	server, err := bus.StartServer(t.TempDir(), slog.Default())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	if err := Connect(t, server, bus.Control).EnsureStreams(t.Context()); err != nil {
		t.Fatal(err)
	}
	return server
}

// Connect opens a connection that lasts until the test ends.
func Connect(t testing.TB, server *bus.Server, role bus.Role) *bus.Conn {
	t.Helper()
	conn, err := bus.Connect(t.Context(), server.Config(role), role, slog.Default())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

// Records reads the audit stream as it is now. Nothing may have been taken from it.
func Records(t testing.TB, control *bus.Conn) (runs []*pb.Run) {
	t.Helper()
	stream, err := control.JS.Stream(t.Context(), bus.AuditStream)
	if err != nil {
		t.Fatal(err)
	}
	for seq := range stream.CachedInfo().State.LastSeq {
		message, err := stream.GetMsg(t.Context(), seq+1)
		if err != nil {
			t.Fatal(err)
		}
		var batch pb.RunBatch
		data, err := bus.UnpackRuns(message.Data)
		if err := errors.Join(err, proto.Unmarshal(data, &batch)); err != nil {
			t.Fatalf("message %d: %v", seq+1, err)
		}
		runs = append(runs, batch.Runs...)
	}
	return runs
}
