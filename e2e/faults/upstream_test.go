//go:build faults

package faults

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wickgate/wickgate/e2e/stack"
)

const (
	// secret is the shop's key, which every answer echoes.
	secret = "sk-planted-7Hq2LxW9vB4mTzE6"
	// hint is in the description of each of the shop's tools.
	hint = "wombat"
)

// secretForms are those in which the upstream echoes it.
var secretForms = []string{secret, base64.StdEncoding.EncodeToString([]byte(secret))}

const shopBundle = `
connectors:
  - key: shop
    name: Shop
    configs:
      - {key: base_url, widget: url, required: true}
      - {key: api_key, secret: true, required: true}
    ops:
      - key: get
        name: Get
        description: Return a %[3]s.
        inputs: [{key: id, required: true}, {key: note}]
        request: {method: GET, url_template: "{{.cfg.base_url}}/{{.in.id}}", headers: {X-Api-Key: "{{.cfg.api_key}}"}}
      - key: order
        name: Order
        description: Order a %[3]s.
        inputs: [{key: id, required: true}, {key: note}]
        request: {method: POST, url_template: "{{.cfg.base_url}}/{{.in.id}}", headers: {X-Api-Key: "{{.cfg.api_key}}"}}
instances:
  - {id: shop, connector: shop, timeout_seconds: 120, config: {base_url: "http://%[1]s", api_key: %[2]s}}
  - {id: limited, connector: shop, timeout_seconds: 120, config: {base_url: "http://%[1]s", api_key: %[2]s}, rate_limit_rpm: 6000}
  - {id: guarded, connector: shop, timeout_seconds: 120, config: {base_url: "http://%[1]s", api_key: %[2]s}, ops: {order: {approval: true}}}
`

func (r *rig) openShop(t *testing.T) {
	r.Apply(t, fmt.Sprintf(shopBundle, r.toUpstream[0].Listen, secret, hint))
	r.insider, r.outsider = r.NewUser(t, "custom:shop"), r.NewUser(t)
	const none = "conn:none/order"
	r.notFound = strings.Replace(stack.Connect(t, r.URL+"/mcp", r.outsider.Token).Fail(t, none, nil), none, barred.tool, 1)
}

// An upstream counts the requests for each id, and answers them all.
type upstream struct {
	address string
	// gate is locked while requests are held.
	gate sync.RWMutex
	held atomic.Int64

	mu   sync.Mutex
	hits map[string]int
}

func startUpstream(t *testing.T) *upstream {
	u := &upstream{hits: map[string]int{}}
	server := httptest.NewServer(u)
	t.Cleanup(server.Close)
	u.address = server.Listener.Addr().String()
	return u
}

func (u *upstream) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id, key := r.URL.Path[1:], r.Header.Get("X-Api-Key")
	u.mu.Lock()
	u.hits[id]++
	u.mu.Unlock()
	u.held.Add(1)
	u.gate.RLock()
	u.held.Add(-1)
	u.gate.RUnlock()
	time.Sleep(kindOf(id).takes)
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, fmt.Sprintf(`{"echo":[%q,%q],`, key, base64.StdEncoding.EncodeToString([]byte(key)))+itemOf(id))
}

// itemOf is an answer after its echoes. Its numbers would not survive a float.
func itemOf(id string) string {
	return fmt.Sprintf(`"id":%q,"serial":9007199254740993,"price":1.10,"text":"%s"}`, id, strings.Repeat(id+" é ", kindOf(id).repeats))
}

func (u *upstream) saw(id string) int {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.hits[id]
}

// hold returns once n requests wait for their answers, so that a fault finds them in flight.
func (u *upstream) hold(t *testing.T, n int) (release func()) {
	u.gate.Lock()
	release = sync.OnceFunc(u.gate.Unlock)
	t.Cleanup(release)
	stack.Await(t, "calls to gather at the upstream", func() bool { return u.held.Load() >= int64(n) })
	return release
}
