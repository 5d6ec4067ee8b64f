package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wickgate/wickgate/e2e/rawmcp"
	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/fakemcp"
	"github.com/wickgate/wickgate/internal/rawjson"
)

var (
	soakTime = flag.Duration("soak", 20*time.Minute, "length of the soak")
	soakRate = flag.Float64("rate", 500, "reads a second in the soak; the rest of its load is in proportion")
)

const soakBundle = `
connectors:
  - {key: proxied, name: Proxied, mcp: {url: "$MCP", auth_scheme: bearer, auth_secret: bench-secret-0f3a7c55d1e9}}
  - key: shop
    name: Shop $ROUND
    configs: [{key: base_url, widget: url, required: true}, {key: api_key, secret: true, required: true}]
    ops:
      - {key: read, name: Read, description: One item., inputs: [{key: kb}, {key: ms}],
         request: {method: GET, url_template: "{{.cfg.base_url}}/items/1?kb={{.in.kb}}&delay_ms={{.in.ms}}", headers: {X-Api-Key: "{{.cfg.api_key}}"}}}
      - {key: write, name: Write, description: One item., request: {method: POST, url_template: "{{.cfg.base_url}}/items/1"}}
      - {key: fail, name: Fail, description: Not there., request: {method: GET, url_template: "{{.cfg.base_url}}/nothing"}}
instances:
  - {id: proxied, connector: proxied, tags: [custom:bench]}
  - {id: shop, connector: shop, tags: [custom:bench], config: {base_url: "$URL", api_key: bench-secret-$ROUND-0f3a7c55d1e9}}
`

// A mix is the soak's load.
type mix struct {
	*upstream
	stack          *stack.Stack
	mcpURL, token  string
	clients, steps atomic.Int64
}

// An activity is done share times for each read.
type activity struct {
	name  string
	share float64
	do    func(context.Context) error
}

// soak runs a paced, mixed load, and fails unless what every service holds stays flat.
func (b *bench) soak() {
	m := &mix{upstream: b.startUpstream(work{})}
	server := fakemcp.New(fakemcp.Legacy)
	server.Tool("item", func(*fakemcp.Call) fakemcp.Reply { return fakemcp.Text(marker) })
	m.mcpURL = b.serve(server.ServeHTTP).URL
	m.stack = stack.Cluster(b, stack.Options{Gateways: 2, Workers: 2})
	services := b.exposeMetrics(m.stack.Services())
	m.reload(0)
	m.token = m.stack.NewUser(b, "custom:bench").Token
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = 16

	ctx, stop := context.WithCancel(b.context())
	defer stop()
	load, ctx := errgroup.WithContext(ctx)
	for _, a := range m.activities() {
		load.Go(func() error { return m.pace(ctx, a) })
	}
	for round := 1; round <= soakSamples && ctx.Err() == nil; round++ {
		time.Sleep(*soakTime / soakSamples)
		for _, s := range services {
			b.sample(s)
		}
		m.reload(round)
	}
	stop()
	b.check(load.Wait())
	result(fmt.Sprint("A soak of ", *soakTime), "none fails", "%d steps and %d reloads", m.steps.Load(), soakSamples)
	for _, s := range services {
		b.judge(s)
	}
}

func (m *mix) reload(round int) {
	m.stack.Apply(m, m.fill(strings.NewReplacer("$MCP", m.mcpURL, "$ROUND", fmt.Sprint(round)).Replace(soakBundle)))
}

func (m *mix) activities() []activity {
	return []activity{
		{"a read", 1, m.calling("shop/read", `{}`, marker)},
		{"a write", 0.2, m.calling("shop/write", `{}`, marker)},
		{"a proxied call", 0.2, m.calling("proxied/item", `{}`, marker)},
		{"a large read", 0.02, m.calling("shop/read", `{"kb":"256"}`, marker)},
		{"an upstream's error", 0.05, m.calling("shop/fail", `{}`, "HTTP 404")},
		{"a refused call", 0.02, m.calling("hidden/read", `{}`, "not found")},
		{"a cancelled call", 0.02, m.cancel},
		{"a stream", 0.02, m.listen},
		{"a client that leaves", 0.05, m.visit},
	}
}

// pace starts an activity on time, whether or not the last has ended.
func (m *mix) pace(ctx context.Context, a activity) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(200)
	tick := time.NewTicker(time.Duration(float64(time.Second) / (a.share * *soakRate)))
	defer tick.Stop()
	for {
		select {
		case <-running.Done():
			return group.Wait()
		case <-tick.C:
		}
		group.Go(func() error {
			if err := a.do(running); err != nil && running.Err() == nil {
				return fmt.Errorf("%s: %w", a.name, err)
			}
			m.steps.Add(1)
			return nil
		})
	}
}

// client takes the gateways and the eras in turn.
func (m *mix) client(path string) *rawmcp.Client {
	n := m.clients.Add(1)
	return &rawmcp.Client{
		URL: m.stack.Gateways[n%2].URL + path, Token: m.token, Capabilities: "{}",
		Revision: []string{fakemcp.Legacy, fakemcp.Modern}[n/2%2],
	}
}

func execute(tool, params string) string {
	return fmt.Sprintf(`{"name":"wick_execute","arguments":{"tool_id":"conn:%s","params":%s}}`, tool, params)
}

func (m *mix) calling(tool, params, want string) func(context.Context) error {
	return func(ctx context.Context) error {
		result, err := m.client("/mcp").Do(ctx, "tools/call", execute(tool, params))
		if text := string(result.Get("content")); err == nil && !strings.Contains(text, want) {
			return fmt.Errorf("got %.300s", text)
		}
		return err
	}
}

// cancel gives up on a slow call: by hanging up, and as a legacy client must, by saying so.
func (m *mix) cancel(ctx context.Context) error {
	c := m.client("/mcp")
	if _, err := c.Open(ctx); err != nil {
		return err
	}
	impatient, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	if _, err := c.Do(impatient, "tools/call", execute("shop/read", `{"ms":"20000"}`)); !errors.Is(err, context.DeadlineExceeded) {
		return errors.Join(errors.New("it ended by itself"), err)
	}
	if c.Revision == fakemcp.Modern {
		return nil
	}
	return c.Cancel(ctx)
}

// listen follows a proxied resource for a few seconds.
func (m *mix) listen(ctx context.Context) error {
	c := m.client("/mcp/instances/proxied")
	if _, err := c.Open(ctx); err != nil {
		return err
	}
	listening, leave := context.WithCancel(ctx)
	defer leave()
	c.Heard = func(string, rawjson.Object) { time.AfterFunc(3*time.Second, leave) }
	if err := c.Listen(listening, "file:///stock"); listening.Err() == nil {
		return errors.Join(io.ErrUnexpectedEOF, err)
	}
	return nil
}

// visit initializes, lists, searches, and goes without a goodbye.
func (m *mix) visit(ctx context.Context) error {
	c := m.client("/mcp")
	_, opening := c.Open(ctx)
	_, listing := c.Do(ctx, "tools/list", "{}")
	_, searching := c.Do(ctx, "tools/call", fmt.Sprintf(`{"name":"wick_search","arguments":{"query":"read item %d"}}`, m.clients.Load()))
	return errors.Join(opening, listing, searching)
}
