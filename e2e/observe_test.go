package e2e

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/fakemcp"
)

// An observed cluster has metrics and traces on, and an upstream of each kind.
type observed struct {
	*stack.Stack
	collector *stack.Collector
	api       string
	// release lets the upstream answer the path "hold".
	release chan struct{}
	// header and meta are what an upstream was last sent.
	header atomic.Pointer[http.Header]
	meta   atomic.Pointer[string]
}

// The parts share a cluster, and the later ones take it apart.
func TestObservedCluster(t *testing.T) {
	o := startObserved(t)
	t.Run("OneTraceRunsFromTheClientToEachKindOfUpstream", o.oneTrace)
	t.Run("TraceIsNotAnnouncedToAnotherOrigin", o.redirectedTrace)
	t.Run("FailedCallIsLoggedWithItsRunAndTraceAndCounted", o.failedCall)
	t.Run("MadeUpNamesAddNoSeriesAndFewLines", o.madeUpNames)
	t.Run("ManyConnectorsShareBoundedSeries", o.manyConnectors)
	t.Run("DashboardRulesAndManualNameOnlyWhatIsExported", o.namesAreExported)
	t.Run("BacklogIsCountedWhileControlIsDown", o.backlog)
	t.Run("FullGatewayAndWorkerShowIt", o.overload)
	t.Run("ServiceThatWaitsIsAliveAndUnready", o.waiting)
}

func startObserved(t *testing.T) *observed {
	o := &observed{collector: stack.NewCollector(t), release: make(chan struct{})}
	server := fakemcp.New(fakemcp.Modern)
	server.Tool("get", func(c *fakemcp.Call) fakemcp.Reply {
		o.header.Store(&c.Header)
		o.meta.Store(new(c.Meta.Text("traceparent")))
		return fakemcp.Text("done")
	})
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { o.header.Store(&r.Header) }))
	t.Cleanup(elsewhere.Close)
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch last := r.URL.Path[1:]; last {
		case "mcp":
			server.ServeHTTP(w, r)
		case "away":
			http.Redirect(w, r, elsewhere.URL, http.StatusFound)
		case "hold":
			<-o.release
		case "siem":
		default:
			o.header.Store(&r.Header)
			status, _ := strconv.Atoi(last)
			w.WriteHeader(status)
		}
	}))
	t.Cleanup(func() {
		api.Listener.Close()
		api.CloseClientConnections()
	})
	o.api = api.URL
	o.Stack = stack.Cluster(t, stack.Options{Env: slices.Concat(o.collector.HTTP, []string{
		stack.WithMetrics, "WICKGATE_SIEM_JSONL_URL=" + api.URL + "/siem", "WICKGATE_EGRESS_ALLOW=127.0.0.1/32",
	})})
	// The worker exports by the other protocol.
	worker := o.Workers[0]
	worker.Stop(t)
	worker.Env = append(worker.Env, o.collector.GRPC...)
	worker.Start(t).AwaitReady(t)
	o.Apply(t, fmt.Sprintf(`
connectors: [%s, {key: proxied, name: Proxied, mcp: {url: "%s/mcp"}}]
instances:
  - {id: api, connector: api}
  - {id: proxied, connector: proxied, ops: {get: {enabled: true}}}
  - {id: native, connector: httprest, config: {base_url: "%[2]s"}}`, o.connector("api"), api.URL))
	return o
}

// connector has one operation, whose path is the HTTP status to answer with.
func (o *observed) connector(key string) string {
	return strings.NewReplacer("KEY", key, "URL", o.api).Replace(`{key: KEY, name: API, ops: [{key: get, name: Get, description: Get.,
    inputs: [{key: path, required: true}], request: {method: GET, url_template: "URL/{{.in.path}}"}}]}`)
}

// call makes a legacy client's request, with more members of _meta and more headers, and returns the answer.
func (o *observed) call(t *testing.T, token, tool, path, meta string, header http.Header) string {
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"_meta":{%s},"name":"wick_execute",
		"arguments":{"tool_id":"conn:%s","params":{"path":%q}}}}`, meta, tool, path)
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, o.Gateways[0].URL+"/mcp", strings.NewReader(body))
	maps.Copy(request.Header, header)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return ""
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return string(answer)
}

// calls makes n calls, many at once.
func (o *observed) calls(n int, call func(i int)) {
	var group errgroup.Group
	group.SetLimit(32)
	for i := range n {
		group.Go(func() error { call(i); return nil })
	}
	_ = group.Wait()
}

func (o *observed) waiting(t *testing.T) {
	if err := o.Postgres.Stop(); err != nil {
		t.Fatal(err)
	}
	if got := o.Control.Metrics(t).Sum("wickgate_postgres_up"); got != 0 {
		t.Errorf("wickgate_postgres_up = %v without Postgres", got)
	}
	o.NATS.Kill()
	for _, service := range o.Services() {
		service.Kill()
		service.Start(t).AwaitPath(t, "/healthz")
		response, err := http.Get(service.URL + "/readyz")
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if ready := service.Metrics(t).Sum("wickgate_ready"); response.StatusCode != http.StatusServiceUnavailable || ready != 0 {
			t.Errorf("%s: /readyz is %s, and wickgate_ready %v", service.Name, response.Status, ready)
		}
	}
}
