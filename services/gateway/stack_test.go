package gateway_test

import (
	"context"
	"crypto/rand"
	"io"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/bus/bustest"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/httpd"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/gateway"
)

const shopJSON = `{"key":"shop","name":"Shop","description":"Orders and stock.","allow_session_config":true,
"configs":[{"key":"base_url","widget":"url","required":true},{"key":"api_key","secret":true,"required":true}],
"ops":[
 {"key":"get_item","name":"Get item","description":"Return one item with its price.","category":"Stock","inputs":[{"key":"id","required":true}],
  "request":{"method":"GET","url_template":"{{.cfg.base_url}}/items/{{.in.id}}"}},
 {"key":"pay","name":"Pay","description":"Charge a card for an order.","category":"Orders","inputs":[{"key":"id"},{"key":"card","secret":true}],
  "request":{"method":"POST","url_template":"{{.cfg.base_url}}/pay?id={{.in.id}}&card={{.in.card}}"}},
 {"key":"wipe","name":"Wipe","description":"Remove every item.","destructive":true,
  "request":{"method":"DELETE","url_template":"{{.cfg.base_url}}/items"}}]}`

// A stack is two gateways on real NATS and gRPC. The test plays control, and scripts the workers.
type stack struct {
	t        *testing.T
	nats     *bus.Server
	control  *bus.Conn
	roster   *fleet.Roster
	keys     *seal.Keys
	gateways []string

	publisher *catalog.Publisher
	log       [][]*pb.Entry
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newStack(t *testing.T, edits ...func(*gateway.Config)) *stack {
	t.Parallel()
	s := &stack{t: t, nats: bustest.Start(t)}
	s.control = bustest.Connect(t, s.nats, bus.Control)
	s.roster = must(fleet.Watch(t.Context(), s.control, fleet.Network{}, bus.Gateway))
	s.publisher = catalog.NewPublisher(s.control, func(_ context.Context, after uint64) (_ uint64, entries []*pb.Entry, _ error) {
		for _, change := range s.log[after:] {
			entries = append(entries, change...)
		}
		return uint64(len(s.log)), entries, nil
	})
	masters := must(seal.MastersFromValue(seal.NewMasterKey()))
	ring := must(seal.NewKeyring(masters))
	s.keys = must(seal.Unlock(masters, ring))
	s.change(
		&pb.Entry{Value: &pb.Entry_Keyring{Keyring: ring}},
		&pb.Entry{Value: &pb.Entry_Definition{Definition: &pb.Definition{Key: "shop", Version: 1, Json: []byte(shopJSON)}}},
		shop(func(*pb.Instance) {}),
		user("ana", true, "custom:shop"), token("ana"), user("bo", true), token("bo"), user("cy", true, "custom:shop"), token("cy"),
	)
	for range 2 {
		listener := must(net.Listen("tcp", "127.0.0.1:0"))
		s.gateways = append(s.gateways, "http://"+listener.Addr().String())
		background(t, func(ctx context.Context) error {
			cfg := gateway.Config{
				PublicURL: "https://gate.example.com", Bus: s.nats.Config(bus.Gateway), Serve: httpd.On(listener), Log: slog.Default(),
			}
			for _, edit := range edits {
				edit(&cfg)
			}
			return gateway.Run(ctx, cfg)
		})
	}
	return s
}

// background runs until the returned function is called or the test ends.
func background(t *testing.T, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	done.Go(func() {
		if err := run(ctx); err != nil {
			t.Error(err)
		}
	})
	stop = func() { cancel(); done.Wait() }
	t.Cleanup(stop)
	return stop
}

func shop(edit func(*pb.Instance)) *pb.Entry {
	instance := &pb.Instance{
		Id: "shop", Connector: "shop", FilterTags: []string{"custom:shop"}, AllowSessionConfig: true,
		Config: map[string]string{"base_url": "https://shop.example.com"}, Secrets: map[string]string{"api_key": "sealed"},
	}
	edit(instance)
	return &pb.Entry{Value: &pb.Entry_Instance{Instance: instance}}
}

func user(name string, active bool, tags ...string) *pb.Entry {
	return &pb.Entry{Value: &pb.Entry_User{User: &pb.User{Id: name, Email: name + "@example.com", Active: active, Tags: tags}}}
}

// token is a user's token, whose text is their name.
func token(name string) *pb.Entry {
	hash := access.HashToken(name)
	return &pb.Entry{Value: &pb.Entry_Token{Token: &pb.Token{Hash: hash[:], Id: name, UserId: name}}}
}

func (s *stack) change(entries ...*pb.Entry) {
	s.t.Helper()
	s.log = append(s.log, entries)
	if err := s.publisher.Publish(s.t.Context()); err != nil {
		s.t.Fatal(err)
	}
	if len(s.gateways) == 0 {
		return
	}
	if lagging := s.roster.Await(s.t.Context(), uint64(len(s.log))); len(lagging) > 0 {
		s.t.Fatalf("%d gateways lag", len(lagging))
	}
}

// runs leaves out the starts of reads, which come or not with the machine's speed.
func (s *stack) runs() []*pb.Run {
	for _, gateway := range s.roster.Peers(bus.Gateway) {
		must(pb.NewGatewayServiceClient(gateway.Conn).FlushAudit(s.t.Context(), &pb.FlushAuditRequest{}))
	}
	return slices.DeleteFunc(s.records(), func(r *pb.Run) bool { return r.Early && r.Status == pb.RunStatus_RUN_STATUS_RUNNING })
}

func (s *stack) records() []*pb.Run { return bustest.Records(s.t, s.control) }

// A script answers one call. Its context ends if the call is cancelled, and die kills its worker.
type script func(ctx context.Context, call *pb.Call, emit func(*pb.Progress), die func()) *pb.Result

func succeed(body string) *pb.Result {
	return &pb.Result{Status: pb.RunStatus_RUN_STATUS_SUCCESS, Body: []byte(body)}
}

func echoArguments(_ context.Context, call *pb.Call, _ func(*pb.Progress), _ func()) *pb.Result {
	return succeed(string(call.Arguments))
}

type scriptedWorker struct {
	pb.UnimplementedWorkerServiceServer
	script script
	die    func()
	load   *pb.Load
	// queued counts the calls that were told to wait for a slot.
	queued atomic.Int64
	parked sync.Map
}

func (s *stack) addWorker(answer script) {
	s.runWorker(&scriptedWorker{script: answer, load: &pb.Load{Slots: 100}})
}

func (s *stack) runWorker(w *scriptedWorker) {
	member := must(fleet.Join(bustest.Connect(s.t, s.nats, bus.Worker), fleet.Network{}))
	w.die = member.Server.Stop
	pb.RegisterWorkerServiceServer(member.Server, w)
	member.Update(func(status *pb.Replica) { status.Revision = 1 })
	background(s.t, member.Run)
}

func (w *scriptedWorker) Calls(stream pb.WorkerService_CallsServer) error {
	if err := stream.SendHeader(nil); err != nil {
		return err
	}
	var mu sync.Mutex
	send := func(event *pb.Event) {
		mu.Lock()
		defer mu.Unlock()
		_ = stream.Send(&pb.EventBatch{Events: []*pb.Event{event}})
	}
	send(&pb.Event{Kind: &pb.Event_Load{Load: w.load}})
	cancels := map[uint64]context.CancelFunc{}
	for {
		batch, err := stream.Recv()
		if err != nil {
			return err
		}
		for _, command := range batch.Commands {
			id := command.CallId
			if command.GetCancel() != nil {
				cancels[id]()
				continue
			}
			if command.Wait {
				w.queued.Add(1)
			}
			var ctx context.Context
			ctx, cancels[id] = context.WithCancel(stream.Context())
			go func() {
				emit := func(p *pb.Progress) { send(&pb.Event{CallId: id, Kind: &pb.Event_Progress{Progress: p}}) }
				send(w.last(id, w.script(ctx, command.GetCall(), emit, w.die)))
			}()
		}
	}
}

// last parks a large result, as a real worker does.
func (w *scriptedWorker) last(id uint64, result *pb.Result) *pb.Event {
	if len(result.GetBody()) <= budget.Small {
		return &pb.Event{CallId: id, Kind: &pb.Event_Result{Result: result}}
	}
	ticket := rand.Text()
	w.parked.Store(ticket, result)
	return &pb.Event{CallId: id, Kind: &pb.Event_Parked{Parked: &pb.Parked{Ticket: ticket, Size: int64(len(result.Body))}}}
}

func (w *scriptedWorker) Collect(_ context.Context, request *pb.CollectRequest) (*pb.Result, error) {
	result, _ := w.parked.LoadAndDelete(request.Ticket)
	return result.(*pb.Result), nil
}

// open sends a request as a user. Headers come in pairs of name and value.
func (s *stack) open(ctx context.Context, method, url, as, body string, headers ...string) (*http.Response, error) {
	request := must(http.NewRequestWithContext(ctx, method, url, strings.NewReader(body)))
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+as)
	request.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return (&http.Client{Timeout: time.Minute}).Do(request)
}

// stream returns the body of a response once its headers have come.
func (s *stack) stream(method, url, as, body string, headers ...string) io.Reader {
	s.t.Helper()
	response, err := s.open(s.t.Context(), method, url, as, body, headers...)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { response.Body.Close() })
	return response.Body
}

func (s *stack) post(url, as, body string, headers ...string) (status int, answer string) {
	response, err := s.open(s.t.Context(), http.MethodPost, url, as, body, headers...)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func toolCall(name, arguments string) string {
	return `{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}}`
}

// use calls a wick tool on one of the gateways, and returns its text.
func (s *stack) use(gateway int, as, name, arguments string, headers ...string) (text string, isError bool) {
	_, answer := s.post(s.gateways[gateway]+"/mcp", as, toolCall(name, arguments), headers...)
	var response struct {
		Result struct {
			Content []struct{ Text string }
			IsError bool
		}
	}
	if err := json.Unmarshal([]byte(answer), &response, json.MatchCaseInsensitiveNames(true)); err != nil || len(response.Result.Content) == 0 {
		return answer, true
	}
	return response.Result.Content[0].Text, response.Result.IsError
}

// want calls a wick tool on the first gateway, and checks that its text has each part.
func (s *stack) want(as, name, arguments string, wantError bool, parts ...string) string {
	s.t.Helper()
	text, isError := s.use(0, as, name, arguments)
	if isError != wantError {
		s.t.Fatalf("%s %s: isError is %v: %s", name, arguments, isError, text)
	}
	wantParts(s.t, text, parts...)
	return text
}

// wantParts takes a part that starts with "!" as one that must be absent.
func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if bare, absent := strings.CutPrefix(part, "!"); strings.Contains(text, bare) == absent {
			t.Errorf("want %s in: %s", part, text)
		}
	}
}

// member reads a string from nested JSON objects.
func member(text string, path ...string) string {
	value := jsontext.Value(text)
	for _, name := range path {
		var object map[string]jsontext.Value
		_ = json.Unmarshal(value, &object)
		value = object[name]
	}
	return strings.Trim(string(value), `"`)
}
