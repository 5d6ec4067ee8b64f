package trail

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/bus/bustest"
	"github.com/wickgate/wickgate/internal/localpg/pgtest"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

const liveGateway = "gateway-1"

// A rig is a Trail on its own Postgres database and NATS server.
type rig struct {
	*Trail
	t       testing.TB
	gateway *bus.Conn
}

func newRig(t testing.TB) *rig {
	t.Helper()
	db, err := store.Connect(t.Context(), pgtest.URL(t), slog.Default())
	check(t, err)
	t.Cleanup(db.Close)
	server := bustest.Start(t)
	js, gateway := bustest.Connect(t, server, bus.Control).JS, bustest.Connect(t, server, bus.Gateway)
	return &rig{t: t, gateway: gateway, Trail: New(Config{
		Key: []byte("the key of these tests"), DB: db, JS: js, Gateways: oneGateway{}, Log: slog.New(slog.NewTextHandler(t.Output(), nil)),
	})}
}

// start runs one more replica until the test ends.
func (r *rig) start() *rig {
	done := make(chan error)
	go func() { done <- r.Run(r.t.Context()) }()
	r.t.Cleanup(func() { check(r.t, <-done) })
	return r
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// record returns the record of a successful read.
func record(started time.Time) *pb.Run {
	id, first := uuid.Must(uuid.NewV7()), firstID(started)
	copy(id[:6], first[:])
	return &pb.Run{
		Id: id[:], Status: pb.RunStatus_RUN_STATUS_SUCCESS, InstanceId: "shop", Operation: "get_item", Connector: "shop", Version: 1,
		UserId: "0199c82c-c000-7000-8000-000000000001", UserEmail: "ana@example.com", TokenId: "0199c82c-c000-7000-8000-000000000002",
		Source: "mcp", Request: `{"id":"42"}`, Response: `{"stock":3}`, HttpStatus: 200, StartedAt: started.UnixMicro(), LatencyUs: 1200,
		IpAddress: "192.0.2.1", UserAgent: "Go-http-client/1.1", GatewayId: liveGateway,
	}
}

// intentOf makes outcome that of a write, and returns the write's first record.
func intentOf(outcome *pb.Run) *pb.Run {
	outcome.Write = true
	intent := proto.CloneOf(outcome)
	intent.Status, intent.Response, intent.HttpStatus, intent.LatencyUs = pb.RunStatus_RUN_STATUS_RUNNING, "", 0, 0
	return intent
}

func (r *rig) encode(records []*pb.Run) []byte {
	data, err := proto.Marshal(&pb.RunBatch{Runs: records})
	check(r.t, err)
	return data
}

func (r *rig) publish(records ...*pb.Run) { r.publishBytes(r.encode(records)) }

func (r *rig) publishBytes(data []byte) {
	_, err := r.gateway.JS.Publish(r.t.Context(), bus.AuditSubjectOf(1), data)
	check(r.t, err)
}

func (r *rig) stream() jetstream.Stream {
	stream, err := r.js.Stream(r.t.Context(), bus.AuditStream)
	check(r.t, err)
	return stream
}

// take has a replica of its own receive n messages, and hold them.
func (r *rig) take(n int) *delivery {
	consumer, err := join(r.t.Context(), r.stream())
	check(r.t, err)
	d := &delivery{}
	for len(d.messages) < n {
		msg, err := await(r.t.Context(), consumer)
		check(r.t, err)
		check(r.t, d.add(msg))
	}
	return d
}

// put stores records in one transaction, without the stream.
func (r *rig) put(records ...*pb.Run) {
	r.t.Helper()
	check(r.t, r.store(r.t.Context(), decode(r.encode(records), time.Now()), false))
}

func (r *rig) eventually(what string, holds func() bool) {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), time.Minute)
	defer cancel()
	for !holds() {
		if !sleep(ctx, 10*time.Millisecond) {
			r.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (r *rig) catchUp() {
	r.t.Helper()
	r.eventually("the backlog is stored", func() bool { return r.CatchUp(r.t.Context()) })
}

func (r *rig) get(id []byte) *Run {
	r.t.Helper()
	run, err := r.Get(r.t.Context(), Filter{}, uuid.UUID(id).String())
	check(r.t, err)
	return run
}

func (r *rig) list(f Filter) (runs []*Run) {
	for run, err := range r.all(r.t.Context(), f) {
		check(r.t, err)
		runs = append(runs, run)
	}
	return runs
}

func (r *rig) count(f Filter) int64 {
	n, err := r.Count(r.t.Context(), f)
	check(r.t, err)
	return n
}

func (r *rig) stats(period, instance string) *Stats {
	stats, err := r.Stats(r.t.Context(), period, instance)
	check(r.t, err)
	return stats
}

func (r *rig) exec(sql string) {
	r.t.Helper()
	_, err := r.db.Exec(r.t.Context(), sql)
	check(r.t, err)
}

func (r *rig) number(sql string) (n int64) {
	r.t.Helper()
	check(r.t, r.db.QueryRow(r.t.Context(), sql).Scan(&n))
	return n
}

func ids(runs []*Run) (ids []uuid.UUID) {
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	return ids
}

func idsOf(records ...*pb.Run) (ids []uuid.UUID) {
	for _, record := range records {
		ids = append(ids, uuid.UUID(record.Id))
	}
	return ids
}

type oneGateway struct{}

func (oneGateway) IDs() []string         { return []string{liveGateway} }
func (oneGateway) Flush(context.Context) {}
