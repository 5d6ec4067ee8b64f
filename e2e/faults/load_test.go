//go:build faults

package faults

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wickgate/wickgate/e2e/rawmcp"
	"github.com/wickgate/wickgate/e2e/stack"
)

// A kind is a sort of call, and its callers. Each caller makes one call at a time, and never repeats one.
type kind struct {
	name, tool string
	callers    int
	pause      time.Duration
	// takes is the upstream's time, and repeats the length of its answer.
	takes   time.Duration
	repeats int
}

const brisk = 100 * time.Millisecond

var (
	read    = &kind{name: "read", tool: "conn:shop/get", callers: 4, pause: brisk, takes: 20 * time.Millisecond, repeats: 40}
	write   = &kind{name: "write", tool: "conn:shop/order", callers: 4, pause: brisk, takes: 20 * time.Millisecond, repeats: 40}
	big     = &kind{name: "big", tool: "conn:shop/get", callers: 1, pause: 3 * brisk, repeats: 40_000}
	long    = &kind{name: "long", tool: "conn:shop/order", callers: 2, takes: 700 * time.Millisecond}
	limited = &kind{name: "limited", tool: "conn:limited/get", callers: 1, pause: brisk}
	// The outsider tries a tool, and searches for it.
	barred = &kind{name: "barred", tool: "conn:shop/order", callers: 1, pause: 2 * brisk}
	search = &kind{name: "search", callers: 1, pause: 2 * brisk}
	// A revoked token is tried on each gateway as soon as the revocation has returned.
	revoked  = &kind{name: "revoked"}
	approved = &kind{name: "approved", tool: "conn:guarded/order"}

	kinds = []*kind{read, write, big, long, limited, barred, search, revoked, approved}
	// insiders is how many callers reach the upstream.
	insiders = read.callers + write.callers + big.callers + long.callers + limited.callers
)

// kindOf is nil for what is not the id of a call.
func kindOf(id string) *kind {
	for _, k := range kinds {
		if strings.HasPrefix(id, k.name) {
			return k
		}
	}
	return nil
}

func (k *kind) isWrite() bool   { return strings.HasSuffix(k.tool, "/order") }
func (k *kind) isInsider() bool { return k.tool != "" && k != barred }

// A call is what a client saw. Its id goes to the upstream in the path, and to the audit as the user agent.
type call struct {
	*kind
	id      string
	allows  allowance
	started time.Time
	took    time.Duration
	// answered is false unless a gateway's whole answer arrived.
	answered, success bool
	// text is dropped from a good answer that has been checked.
	text string
}

// failed is false for the outsider's being refused.
func (c *call) failed() bool {
	return !c.success && c.kind != revoked && (c.kind != barred || !strings.Contains(c.text, "not found"))
}

var serial atomic.Int64

func newCall(k *kind, allows allowance) *call {
	return &call{kind: k, id: fmt.Sprint(k.name, serial.Add(1)), allows: allows, started: time.Now()}
}

// send takes the oldest and newest eras of MCP in turn.
func (c *call) send(url, token, tool, arguments string) {
	client := rawmcp.Client{URL: url + "/mcp", Token: token, UserAgent: c.id, Capabilities: "{}", Revision: []string{"2025-06-18", "2026-07-28"}[c.id[len(c.id)-1]%2]}
	ctx, cancel := context.WithTimeout(context.Background(), stack.Patience)
	defer cancel()
	answer, err := client.Send(ctx, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
	c.took = time.Since(c.started)
	var result struct {
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
		IsError bool `json:"isError"`
	}
	if err == nil {
		err = json.Unmarshal(answer.JSON(), &result)
	}
	if err != nil {
		// The edge's own errors have no body.
		refusal, ok := errors.AsType[*rawmcp.Error](err)
		c.answered, c.text = ok && refusal.Status == http.StatusServiceUnavailable && refusal.JSON != "", err.Error()
		return
	}
	c.answered, c.success = true, !result.IsError
	for _, content := range result.Content {
		c.text += content.Text
	}
	if c.success && c.isInsider() && isWhole(c) && !holdsSecret(c.text) {
		c.text = ""
	}
}

// A load is about a hundred calls a second.
type load struct {
	rig    *rig
	url    string
	allows allowance
	// bulky has calls leave large rows.
	bulky   atomic.Bool
	ctx     context.Context
	cancel  context.CancelFunc
	callers sync.WaitGroup

	mu    sync.Mutex
	calls []*call
}

func (r *rig) startLoad(t *testing.T, url string, allows allowance) *load {
	l := &load{rig: r, url: url, allows: allows}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	t.Cleanup(func() { l.stop() })
	for _, k := range kinds {
		for range k.callers {
			l.repeat(max(k.pause, brisk/2), func() { l.make(newCall(k, allows)) })
		}
	}
	l.repeat(brisk, l.revoke)
	return l
}

func (l *load) repeat(pause time.Duration, do func()) {
	l.callers.Go(func() {
		for l.ctx.Err() == nil {
			do()
			time.Sleep(pause)
		}
	})
}

func (l *load) make(c *call) {
	token, note := l.rig.insider.Token, ""
	if !c.isInsider() {
		token = l.rig.outsider.Token
	}
	for l.bulky.Load() && c.isInsider() && len(note) < 8<<10 {
		note += rand.Text()
	}
	if c.kind == search {
		c.send(l.url, token, "wick_search", `{"query":"order a `+hint+`"}`)
	} else {
		c.send(l.url, token, "wick_execute", fmt.Sprintf(`{"tool_id":%q,"params":{"id":%q,"note":%q}}`, c.tool, c.id, note))
	}
	l.add(c)
}

func (l *load) add(c *call) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.calls = append(l.calls, c)
}

func (l *load) stop() []*call {
	l.cancel()
	l.callers.Wait()
	return l.calls
}

// matching returns the finished calls that match.
func (l *load) matching(match func(*call) bool) []*call {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.calls), func(c *call) bool { return !match(c) })
}

// awaitCalls waits until n calls that start from now on have finished and match, and returns them.
func (l *load) awaitCalls(t *testing.T, n int, what string, match func(*call) bool) (calls []*call) {
	t.Helper()
	now := time.Now()
	stack.Await(t, what, func() bool {
		calls = l.matching(func(c *call) bool { return c.started.After(now) && match(c) })
		return len(calls) >= n
	})
	return calls
}

// awaitSteady waits until each kind of quick call has lately succeeded a few times.
func (l *load) awaitSteady(t *testing.T) {
	t.Helper()
	now := time.Now()
	for _, k := range []*kind{read, write, big, limited} {
		stack.Await(t, "calls of the kind "+k.name+" to succeed", func() bool {
			return len(l.matching(func(c *call) bool { return c.kind == k && c.success && c.started.After(now) })) >= k.callers
		})
	}
}
