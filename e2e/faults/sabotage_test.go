//go:build faults

package faults

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/bus"
)

// A sabotage breaks promises from outside the product, to show that the checks notice.
type sabotage struct {
	name string
	// edge, if set, stands between the clients and the real one.
	edge   func(r *rig, next http.Handler) http.HandlerFunc
	commit func(*trial)
	breaks []breach
}

// The edited rows come last, since the trail stays altered.
var sabotages = []sabotage{
	{name: "resending-edge", edge: resend, breaks: []breach{sentTwice, doubledRow}},
	{name: "meddling-edge", edge: meddle, breaks: []breach{leakedSecret, leakedTool, needlessFailed, brokenAnswer}},
	{name: "lying-edge", edge: lie, commit: awaitLies, breaks: []breach{uncounted, hiddenUnknown, revokedServed}},
	{name: "forgetful-nats", commit: loseAcknowledgedRecords, breaks: []breach{lostRow, noIntent}},
	{name: "edited-rows", commit: editRows, breaks: []breach{lostRow, untrueRow, openRow, alteredTrail}},
}

func (r *rig) sabotage(t *testing.T, s sabotage) {
	began, edge := time.Now(), r.URL
	if s.edge != nil {
		target, err := url.Parse(r.URL)
		check(t, err)
		server := httptest.NewServer(s.edge(r, stack.Proxy(func(p *httputil.ProxyRequest) { p.SetURL(target) })))
		defer server.Close()
		edge = server.URL
	}
	trial := &trial{T: t, rig: r, load: r.startLoad(t, edge, 0)}
	trial.awaitSteady(t)
	trial.awaitCalls(t, 1, "the outsider's call", func(c *call) bool { return c.kind == barred })
	if s.commit != nil {
		s.commit(trial)
	}
	found := slices.Concat(r.judge(t, trial.stop(), began), r.inspect(t))
	for _, b := range s.breaks {
		if len(found.of(b)) == 0 {
			t.Errorf("the checks missed this: promise %s", b)
		}
	}
	summary.sabotage(s.name, found, s.breaks)
}

// resend is an edge that does not trust its first try.
func resend(_ *rig, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // a short one fails the call
		for _, to := range []http.ResponseWriter{httptest.NewRecorder(), w} {
			r.Body = io.NopCloser(bytes.NewReader(body))
			next.ServeHTTP(to, r)
		}
	}
}

// meddle is an edge that lends the outsider a token, drops searches, rounds a number and knows the secret.
func meddle(rig *rig, next http.Handler) http.HandlerFunc {
	changes := map[*kind]*strings.Replacer{
		big:   strings.NewReplacer("9007199254740993", "9007199254740992"),
		write: strings.NewReplacer("echo", secret),
	}
	return func(w http.ResponseWriter, r *http.Request) {
		switch k := kindOf(r.UserAgent()); k {
		case nil:
			next.ServeHTTP(w, r)
		case search:
			w.WriteHeader(http.StatusBadGateway)
		case big, write:
			answer := httptest.NewRecorder()
			next.ServeHTTP(answer, r)
			_, _ = changes[k].WriteString(w, answer.Body.String())
		default:
			r.Header.Set("Authorization", "Bearer "+rig.insider.Token)
			next.ServeHTTP(w, r)
		}
	}
}

// lie is an edge that drops revocations, and says that a long call was turned away, whether or not it passes it on.
func lie(_ *rig, next http.Handler) http.HandlerFunc {
	var turn atomic.Int64
	return func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodDelete:
			_, _ = io.WriteString(w, "{}")
		case kindOf(r.UserAgent()) == long:
			if turn.Add(1)%2 == 1 {
				next.ServeHTTP(httptest.NewRecorder(), r)
			}
			http.Error(w, "the call was not run; ask an admin to check NATS", http.StatusServiceUnavailable)
		default:
			next.ServeHTTP(w, r)
		}
	}
}

func awaitLies(t *trial) {
	t.awaitCalls(t.T, 1, "a revocation", func(c *call) bool { return c.kind == revoked })
}

func loseAcknowledgedRecords(t *trial) {
	t.control.Stop(t)
	t.awaitSteady(t.T)
	stack.Await(t, "the purge", func() bool {
		return t.nats.ask(0, func(ctx context.Context, js jetstream.JetStream) error {
			stream, err := js.Stream(ctx, bus.AuditStream)
			if err != nil {
				return err
			}
			return stream.Purge(ctx)
		}) == nil
	})
	t.control.Start(t).AwaitReady(t)
}

func editRows(t *trial) {
	victims := t.matching(func(c *call) bool { return c.kind == write && c.success })
	t.rowsSince(t.T, time.Now())
	db, err := pgx.Connect(t.Context(), t.postgres.URL)
	check(t, err)
	defer db.Close(t.Context())
	for i, edit := range []string{"DELETE FROM runs", "UPDATE runs SET status = 'error'", "UPDATE runs SET status = 'running'"} {
		_, err = db.Exec(t.Context(), edit+" WHERE user_agent = $1", victims[i].id)
		check(t, err)
	}
}
