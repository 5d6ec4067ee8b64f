package bus

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

func TestOnlyALeaderThatAMajorityFollowsIsBelieved(t *testing.T) {
	const s = time.Second
	for name, c := range map[string]struct {
		leader string
		heard  []time.Duration
		want   time.Duration
	}{
		"alone":                    {"a", nil, 0},
		"one of two followers":     {"a", []time.Duration{9 * s, s}, s},
		"cut off":                  {"a", []time.Duration{9 * s, 8 * s}, 8 * s},
		"followers never heard":    {"a", []time.Duration{0, 0}, Failover},
		"a follower with no chief": {"", []time.Duration{s, s}, Failover},
		"two of four followers":    {"a", []time.Duration{s, 9 * s, 0, 2 * s}, 2 * s},
	} {
		info := &jetstream.StreamInfo{Config: jetstream.StreamConfig{Replicas: len(c.heard) + 1}, Cluster: &jetstream.ClusterInfo{Leader: c.leader}}
		for _, active := range c.heard {
			info.Cluster.Replicas = append(info.Cluster.Replicas, &jetstream.PeerInfo{Active: active})
		}
		if got := majoritySilence(info); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func connectControl(t *testing.T) *Conn {
	t.Helper()
	server, err := StartServer(t.TempDir(), slog.Default())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	conn, err := Connect(t.Context(), server.Config(Control), Control, slog.Default())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

func TestInAClusterARequestIsRepeatedUntilItIsAnsweredOrRefused(t *testing.T) {
	conn := connectControl(t)
	full := &jetstream.APIError{Code: 503, ErrorCode: storeFailed}
	tries := func() (n int) {
		errs := []error{context.DeadlineExceeded, &jetstream.APIError{Code: 503}, &jetstream.APIError{Code: 409, ErrorCode: duplicateInProgress}, full, nil}
		_, _ = Retry(t.Context(), conn, func(context.Context) (any, error) { n++; return nil, errs[n-1] })
		return n
	}
	if n := tries(); n != 1 {
		t.Errorf("%d tries of a single server, want 1", n)
	}
	conn.node.clustered.Store(true)
	if n := tries(); n != 4 {
		t.Errorf("%d tries of a cluster, want 4", n)
	}
	if conn.FailingOver(time.Now().Add(-Failover)) {
		t.Error("a failover is waited for without end")
	}
}

func TestResizingTheAuditStreamDropsNoRecord(t *testing.T) {
	conn := connectControl(t)
	resize := func(limit int64) *jetstream.StreamInfo {
		t.Helper()
		conn.auditLimit = limit
		if err := conn.EnsureStreams(t.Context()); err != nil {
			t.Fatal(err)
		}
		stream, err := conn.Stream(t.Context(), AuditStream)
		if err != nil {
			t.Fatal(err)
		}
		return stream.CachedInfo()
	}
	resize(1 << 20)
	var err error
	stored := -1
	for ; err == nil; stored++ {
		_, err = conn.JS.Publish(t.Context(), AuditSubjectOf(1), make([]byte, 100<<10))
	}
	if !IsFull(err) {
		t.Fatalf("a full stream said: %v", err)
	}
	for _, c := range []struct{ asked, want int64 }{{200 << 10, 1 << 20}, {0, 1 << 20}, {1100 << 10, 1100 << 10}, {8 << 20, 8 << 20}, {4 << 20, 4 << 20}} {
		if info := resize(c.asked); info.Config.MaxBytes != c.want || info.State.Msgs != uint64(stored) {
			t.Errorf("asked for %d bytes: %d, with %d records; want %d, with %d", c.asked, info.Config.MaxBytes, info.State.Msgs, c.want, stored)
		}
	}
}
