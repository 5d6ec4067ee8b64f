package main

import (
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wickgate/wickgate/e2e/stack"
)

const (
	bulkSecret = "bench-secret-0f3a7c55d1e9"
	// bulkInstances is enough for no instance's own cap to shed a flood.
	bulkInstances = 4
)

// A bulk upstream answers nearly 4 MB, in the form that is asked for, and to a whole wave of calls at once.
type bulk struct {
	bodies map[string][]byte
	// rest serves what an MCP server is asked beside its calls.
	rest http.Handler
	wave atomic.Pointer[wave]
}

// A wave holds its calls until all have arrived, or for as long as it can without a timeout.
type wave struct {
	size    int64
	arrived atomic.Int64
	open    func()
	opened  chan struct{}
}

func (k *bulk) expect(calls int) *wave {
	w := &wave{size: int64(calls), opened: make(chan struct{})}
	w.open = sync.OnceFunc(func() { close(w.opened) })
	time.AfterFunc(5*time.Second, w.open)
	k.wave.Store(w)
	return w
}

func (w *wave) join() {
	if w.arrived.Add(1) == w.size {
		w.open()
	}
	<-w.opened
}

// startBulk registers the instances bulk0 and up, h2 over HTTP/2, and proxied;
// and other, whose answers of 1 MB belong to no wave. The timeouts
// are long, since it is memory that is measured and not the speed of the machine.
func (u *upstream) startBulk(s *stack.Stack) *bulk {
	plain := u.get(u.url + "/items/1?kb=4090")
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = zipper.Write(plain) // into memory
	u.check(zipper.Close())
	quoted, err := json.Marshal(string(u.get(u.url + "/items/1?kb=3350")))
	u.check(err)
	k := &bulk{
		bodies: map[string][]byte{
			"plain": plain, "chunked": plain, "gzip": zipped.Bytes(), "mcp": quoted,
			"secrets": bytes.ReplaceAll(plain, []byte(`"tags":["new","sale"],"in_stock":true`), []byte(`"key":"`+bulkSecret+`"`)),
		},
		rest: stack.Proxy(func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(u.url, "://") }),
	}
	url, h2 := u.serve(k.ServeHTTP).URL, httptest.NewUnstartedServer(k)
	h2.EnableHTTP2 = true
	h2.StartTLS()
	u.Cleanup(h2.Close)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: h2.Certificate().Raw})

	bundle := fmt.Sprintf(`
connectors:
  - {key: proxied, name: Proxied, mcp: {url: "%s/mcp", auth_scheme: bearer, auth_secret: %s}}
  - key: bulk
    name: Bulk
    configs: [{key: base_url, widget: url, required: true}, {key: api_key, secret: true, required: true}]
    ops:
      - {key: read, name: Read, description: Much., inputs: [{key: id}],
         request: {method: GET, url_template: "{{.cfg.base_url}}/{{.in.id}}", headers: {X-Api-Key: "{{.cfg.api_key}}"}}}
      - {key: write, name: Write, description: Much., inputs: [{key: id}, {key: name}],
         request: {method: POST, url_template: "{{.cfg.base_url}}/{{.in.id}}", content_type: application/json, body_template: '"{{.in.name}}"'}}
  - key: other
    name: Other
    ops: [{key: read, name: Read, description: Much., inputs: [{key: id}], request: {method: GET, url_template: "%[5]s/items/{{.in.id}}?kb=1000"}}]
instances:
  - {id: other, connector: other, tags: [custom:bench], timeout_seconds: 170}
  - {id: proxied, connector: proxied, tags: [custom:bench], timeout_seconds: 170}
  - {id: h2, connector: bulk, tags: [custom:bench], timeout_seconds: 170, tls: {ca: %[3]q}, config: {base_url: "%[4]s", api_key: %[2]s}}
`, url, bulkSecret, ca, h2.URL, u.url)
	for i := range bulkInstances {
		bundle += fmt.Sprintf("  - {id: bulk%d, connector: bulk, tags: [custom:bench], timeout_seconds: 170, config: {base_url: %q, api_key: %s}}\n", i, url, bulkSecret)
	}
	s.Apply(u, bundle)
	return k
}

func (b *bench) get(url string) []byte {
	response, err := oneUse.Get(url)
	b.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	b.check(err)
	return body
}

func (k *bulk) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	form := strings.TrimPrefix(r.URL.Path, "/")
	if form == "mcp" {
		k.serveMCP(w, r)
		return
	}
	_, _ = io.Copy(io.Discard, r.Body) // a failure shows at the client
	k.wave.Load().join()
	w.Header().Set("Content-Type", "application/json")
	if form == "gzip" {
		w.Header().Set("Content-Encoding", "gzip")
	}
	if form != "chunked" {
		w.Header().Set("Content-Length", strconv.Itoa(len(k.bodies[form])))
	}
	_, _ = w.Write(k.bodies[form])
}

func (k *bulk) serveMCP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a failure shows at the client
	var request struct {
		ID     jsontext.Value `json:"id"`
		Method string         `json:"method"`
	}
	if json.Unmarshal(body, &request) != nil || request.Method != "tools/call" {
		r.Body = io.NopCloser(bytes.NewReader(body))
		k.rest.ServeHTTP(w, r)
		return
	}
	k.wave.Load().join()
	w.Header().Set("Content-Type", "application/json")
	if bytes.Contains(body, []byte(`"events"`)) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprint(w, "data: ")
	}
	fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":{"content":[{"type":"text","text":`, request.ID)
	_, _ = w.Write(k.bodies["mcp"])
	fmt.Fprint(w, "}]}}\n\n")
}
