package worker_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/connector"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/bus/bustest"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/worker"
)

const (
	apiKey = "sk_live_4eC39/HqLy+jWDarjt"
	masked = "[masked:api_key]"
	user   = "ana"

	success   = pb.RunStatus_RUN_STATUS_SUCCESS
	failure   = pb.RunStatus_RUN_STATUS_ERROR
	cancelled = pb.RunStatus_RUN_STATUS_CANCELLED
	unknown   = pb.RunStatus_RUN_STATUS_UNKNOWN
)

// A rig plays control and a gateway to one real worker, over real NATS and gRPC.
type rig struct {
	t         testing.TB
	ctx       context.Context
	config    worker.Config
	keys      *seal.Keys
	nats      *bus.Server
	publisher *catalog.Publisher
	entries   []*pb.Entry

	roster *fleet.Roster
	client pb.WorkerServiceClient
	stream pb.WorkerService_CallsClient
	probes chan http.Handler
	stop   context.CancelFunc
	wait   func() error

	mu     sync.Mutex
	nextID uint64
	events sync.Map // call id to chan *pb.Event
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRig(t testing.TB, connectors ...connector.Module) *rig {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(cancel)
	masters := must(seal.MastersFromValue(seal.NewMasterKey()))
	ring := must(seal.NewKeyring(masters))
	r := &rig{t: t, ctx: ctx, keys: must(seal.Unlock(masters, ring)), nats: bustest.Start(t), probes: make(chan http.Handler, 1)}
	r.config = worker.Config{
		Bus: r.nats.Config(bus.Worker), Network: fleet.Network{Memory: new(fleet.Memory)},
		Log: slog.New(slog.DiscardHandler), Masters: masters, Connectors: connectors,
		Serve: func(ctx context.Context, handler http.Handler) error {
			r.probes <- handler
			<-ctx.Done()
			return nil
		},
	}
	control := bustest.Connect(t, r.nats, bus.Control)
	r.check(control.EnsureStreams(ctx))
	r.publisher = catalog.NewPublisher(control, func(_ context.Context, after uint64) (uint64, []*pb.Entry, error) {
		return uint64(len(r.entries)), r.entries[after:], nil
	})
	r.publish(&pb.Entry{Value: &pb.Entry_Keyring{Keyring: ring}})
	return r
}

func (r *rig) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) publish(entry *pb.Entry) {
	r.entries = append(r.entries, entry)
	r.check(r.publisher.Publish(r.ctx))
}

// start runs the worker, connects to it, and registers its Go connectors.
func (r *rig) start() *rig {
	ctx, stop := context.WithCancel(r.ctx)
	done := make(chan error, 1)
	go func() { done <- worker.Run(ctx, r.config) }()
	r.stop, r.wait = stop, sync.OnceValue(func() error { return <-done })
	r.t.Cleanup(func() { stop(); r.check(r.wait()) })

	r.roster = must(fleet.Watch(r.ctx, bustest.Connect(r.t, r.nats, bus.Gateway), r.config.Network, bus.Worker))
	r.client = pb.NewWorkerServiceClient(r.await(func(p fleet.Peer) bool { return p.Revision > 0 }).Conn)
	r.stream = must(r.client.Calls(r.ctx))
	go r.receive()
	for _, text := range must(r.client.Describe(r.ctx, &pb.DescribeRequest{})).Definitions {
		r.defineJSON(text, 1)
	}
	return r
}

func (r *rig) await(want func(fleet.Peer) bool) fleet.Peer {
	for {
		changed := r.roster.Changed()
		if peers := r.roster.Peers(bus.Worker); len(peers) == 1 && want(peers[0]) {
			return peers[0]
		}
		select {
		case <-changed:
		case <-r.ctx.Done():
			r.t.Fatal("the worker never announced it")
		}
	}
}

func (r *rig) receive() {
	for batch, err := r.stream.Recv(); err == nil; batch, err = r.stream.Recv() {
		for _, event := range batch.Events {
			if event.GetLoad() != nil {
				continue
			}
			events, _ := r.events.Load(event.CallId)
			if event.GetProgress() == nil {
				r.events.Delete(event.CallId)
			}
			events.(chan *pb.Event) <- event
		}
	}
}

func (r *rig) defineJSON(text []byte, version int64) {
	var def definition.Definition
	r.check(json.Unmarshal(text, &def))
	r.check(definition.Validate(&def).Err())
	r.publish(&pb.Entry{Value: &pb.Entry_Definition{Definition: &pb.Definition{Key: def.Key, Version: version, Json: text}}})
}

// shop is a definition whose one operation, "op", has the given further members.
func shop(op string) []byte {
	return []byte(`{"key":"shop","name":"Shop","configs":[{"key":"base_url","required":true},{"key":"api_key","secret":true,"required":true}],
		"ops":[{"key":"op","name":"Op","description":"The one under test.",` + op + `}]}`)
}

// request is the member of an operation that sends the key to a path.
func request(method, path string) string {
	return `"request":{"method":"` + method + `","url_template":"{{.cfg.base_url}}` + path + `","headers":{"X-Api-Key":"{{.cfg.api_key}}"}}`
}

// instance returns the instance "main".
func (r *rig) instance(connector, baseURL string) *pb.Instance {
	secrets := map[string]string{}
	for _, key := range []string{"api_key", "auth_value"} {
		secrets[key] = r.keys.Seal(apiKey, seal.ConfigBinding("main", key))
	}
	return &pb.Instance{Id: "main", Connector: connector, Config: map[string]string{"base_url": baseURL}, Secrets: secrets}
}

func (r *rig) save(instance *pb.Instance) {
	r.publish(&pb.Entry{Value: &pb.Entry_Instance{Instance: instance}})
}

func (r *rig) upstream(handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	r.t.Cleanup(server.Close)
	return server
}

// serve makes op the operation of the instance "main", with handler as its upstream.
func (r *rig) serve(op string, handler http.HandlerFunc) *httptest.Server {
	server := r.upstream(handler)
	r.defineJSON(shop(op), 1)
	r.save(r.instance("shop", server.URL))
	return server
}

type pending struct {
	*rig
	id     uint64
	events chan *pb.Event
}

// begin sends a call. What it leaves unset names the operation "op" of "main".
func (r *rig) begin(call *pb.Call) pending { return r.command(call, false) }

func (r *rig) command(call *pb.Call, wait bool) pending {
	full := &pb.Call{InstanceId: "main", Operation: "op", Version: 1, UserId: user, Revision: uint64(len(r.entries))}
	proto.Merge(full, call)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.nextID++
	p := pending{r, r.nextID, make(chan *pb.Event, 1)}
	r.events.Store(p.id, p.events)
	r.check(r.stream.Send(&pb.CommandBatch{Commands: []*pb.Command{{CallId: p.id, Wait: wait, Kind: &pb.Command_Call{Call: full}}}}))
	return p
}

// hangUp ends the calls that a test leaves under way.
func (r *rig) hangUp() { r.check(r.stream.CloseSend()) }

func (p pending) cancel() {
	p.check(p.stream.Send(&pb.CommandBatch{Commands: []*pb.Command{{CallId: p.id, Kind: &pb.Command_Cancel{Cancel: &pb.Cancel{}}}}}))
}

func (p pending) next() *pb.Event {
	select {
	case event := <-p.events:
		return event
	case <-p.ctx.Done():
		panic(errors.New("the worker never answered"))
	}
}

func (p pending) result() *pb.Result {
	for {
		switch event := p.next(); {
		case event.GetParked() != nil:
			return must(p.client.Collect(p.ctx, &pb.CollectRequest{Ticket: event.GetParked().Ticket}))
		case event.GetResult() != nil:
			return event.GetResult()
		}
	}
}

func (r *rig) call(arguments string) *pb.Result {
	return r.begin(&pb.Call{Arguments: []byte(arguments)}).result()
}

func wantBody(t testing.TB, result *pb.Result, want string) {
	t.Helper()
	if result.Status != success || string(result.Body) != want {
		t.Errorf("got %v %.300q %s; want %.300q", result.Status, result.Body, result.Error, want)
	}
}

func wantError(t testing.TB, result *pb.Result, status pb.RunStatus, words ...string) {
	t.Helper()
	for _, word := range words {
		if result.Status != status || !strings.Contains(result.Error, word) || len(result.Body) > 0 {
			t.Errorf("got %v %.600q; want %v with %q", result.Status, result.Error, status, word)
		}
	}
}

// answering returns a handler with one answer. Headers come as name, value, name, value.
func answering(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

// stalling returns a handler that reports each request, then waits for release or for the client to leave.
func stalling() (handler http.HandlerFunc, arrived, release chan struct{}) {
	arrived, release = make(chan struct{}, 16), make(chan struct{})
	return func(w http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		select {
		case <-release:
			_, _ = w.Write([]byte("done"))
		case <-r.Context().Done():
		}
	}, arrived, release
}
