package upstream

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/adminapi"
)

// The canary is no secret, so every place that is searched must show it.
const canary = "canary-in-plain-sight-here"

// A hunt is a cluster of its own, the secrets planted in it, and all that has come out of it.
type hunt struct {
	*site
	secrets search
	// carried names the secrets that some upstream must have been sent.
	carried                         []string
	answers, upstreams, siem, model tape
	// user has the canary in their email.
	user   stack.User
	traces *stack.Collector
}

// plant makes a secret. Its end needs escaping, and is not looked for.
func (h *hunt) plant(name string) string {
	secret := rand.Text()
	h.secrets.add(name, secret)
	return secret + "/+="
}

// carry makes a secret that is meant for an upstream.
func (h *hunt) carry(name string) string {
	h.carried = append(h.carried, name)
	return h.plant(name)
}

func TestNoSecretOfAnyKindIsStoredOrShownInTheClear(t *testing.T) {
	h := startHunt(t)
	oauth := h.configure()
	h.signIn()
	h.paste()
	h.importAll()
	calls := h.calls(oauth)
	calls()
	h.useWorkspace()
	h.approve()
	h.testAndRetry()
	h.say("key", "rotate")

	// Audit records stay in JetStream only while control is away.
	h.Control.Stop(t)
	calls()
	store := h.NATS.Args[slices.Index(h.NATS.Args, "-sd")+1]
	waiting := h.files(store, "jetstream/*/streams/AUDIT")
	h.Control.Start(t).AwaitReady(t)
	for _, secret := range oauth.secrets() {
		h.secrets.add("upstream OAuth secret or token", secret)
	}
	h.readEverything()

	catalog := h.files(store, "jetstream/*/streams/CATALOG")
	for place, data := range map[string][]byte{
		"the database":         h.tables(),
		"the database's log":   h.files(h.Dir, "postgres/*/pg_wal"),
		"JetStream":            h.files(store, "jetstream"),
		"the waiting audit":    waiting,
		"the unpacked catalog": unpacked(catalog),
		"the logs":             h.logs(),
		"the traces":           h.spans(),
		"the metrics":          h.metrics(),
		"the exports":          []byte(h.say("export") + h.get("/runs/export?format=csv") + h.get("/runs/export?format=jsonl")),
		"the SIEM's stream":    h.streamed(),
		"the model's prompt":   h.model.bytes(),
		"the answers":          h.answers.bytes(),
	} {
		h.equal("what is in "+place, h.secrets.in(append(data, unpacked(data)...)), []string{"the canary"})
	}
	sent := h.secrets.in(h.upstreams.bytes())
	for _, name := range h.carried {
		if !slices.Contains(sent, name) {
			t.Errorf("no upstream got the %s, so the test says nothing of it", name)
		}
	}
}

func startHunt(t *testing.T) *hunt {
	h := &hunt{secrets: search{}, traces: stack.NewCollector(t)}
	h.secrets.add("the canary", canary)
	siem := serve(t, h.siem.before(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})))
	// The model's error quotes its key.
	model := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := r.Header.Get("Authorization")
		r.Header.Del("Authorization")
		h.model.before(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, echoed(key), http.StatusBadRequest) })).ServeHTTP(w, r)
	}))
	h.site = &site{T: t, Stack: stack.Cluster(t, stack.Options{Env: slices.Concat(h.traces.HTTP, []string{
		stack.WithMetrics, "OTEL_RESOURCE_ATTRIBUTES=note=" + canary, "OTEL_EXPORTER_OTLP_HEADERS=x-key=" + h.plant("collector's key"),
		"WICKGATE_LOG_LEVEL=debug", "WICKGATE_SIEM_JSONL_URL=" + siem, "WICKGATE_SIEM_OTLP_URL=" + siem,
		"WICKGATE_AI_PROVIDER=openai", "WICKGATE_AI_MODEL=mock", "WICKGATE_AI_URL=" + model, "WICKGATE_AI_API_KEY=" + h.plant("model's key"),
	})})}
	h.secrets.add("admin token", h.Token)
	for _, setting := range h.Control.Env {
		switch name, value, _ := strings.Cut(setting, "="); name {
		case "WICKGATE_MASTER_KEY":
			raw, err := hex.DecodeString(value)
			h.check(err)
			h.secrets.add("master key", string(raw))
		case "WICKGATE_NATS_PASSWORD":
			h.secrets.add("NATS password", value)
		}
	}
	return h
}

func (h *hunt) check(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

// say runs a command that must succeed, and records what it printed.
func (h *hunt) say(args ...string) string {
	h.Helper()
	return h.answers.add(h.run(true, "", args...))
}

// ask records the status and the answer of a request by the admin.
func (h *hunt) ask(method, path string, body any) string {
	h.Helper()
	return h.answers.add(h.request(method, path, body))
}

func (h *hunt) get(path string) string {
	h.Helper()
	answer := h.ask("GET", path, nil)
	if !strings.HasPrefix(answer, "200") {
		h.Errorf("GET %s: %s", path, answer)
	}
	return answer
}

var plainGet = regexp.MustCompile(`(?m)^  (/[^{\n]*):\n    get:`)

// readEverything gets each route that has no parameter in its path, and each thing's own page.
func (h *hunt) readEverything() {
	api, err := os.ReadFile(filepath.Join(stack.Root(h), "api/openapi.yaml"))
	h.check(err)
	routes := plainGet.FindAllSubmatch(api, -1)
	h.equal("routes were found", len(routes) > 20, true)
	for _, route := range routes {
		h.ask("GET", string(route[1]), nil)
	}
	for _, key := range []string{"api", "bearer", "header", "oauth"} {
		for _, path := range []string{"/instances/" + key, "/connectors/" + key, "/connectors/" + key + "/versions/1"} {
			h.get(path)
		}
	}
	h.get("/tokens?all=true")
	h.want(h.say("runs", "verify"), "Intact")
	h.want(h.apply(h.say("export")), "no changes")
}

// streamed returns what the SIEM has, once that includes a last call in both formats.
func (h *hunt) streamed() []byte {
	last := stack.API[adminapi.CallResult](h, h.Stack, "POST", "/calls", adminapi.Call{Instance: "bearer", Operation: "echo"}).RunID
	stack.Await(h, "the SIEM to catch up", func() bool {
		requests := bytes.Split(h.siem.bytes(), []byte("POST / HTTP"))
		has := func(format string) bool {
			return slices.ContainsFunc(requests, func(r []byte) bool { return bytes.Contains(r, []byte(format)) && bytes.Contains(r, []byte(last)) })
		}
		return has("x-ndjson") && has("resourceLogs")
	})
	return h.siem.bytes()
}

// spans returns what the collector has, once that includes both services' spans of a last call.
func (h *hunt) spans() []byte {
	last := stack.API[adminapi.CallResult](h, h.Stack, "POST", "/calls", adminapi.Call{Instance: "bearer", Operation: "echo"}).RunID
	stack.Await(h, "the spans to arrive", func() bool { return bytes.Count(h.traces.Bytes(), []byte(last)) == 2 })
	return h.traces.Bytes()
}

// metrics first calls a connector named after the canary: a key is the only text that a label takes.
func (h *hunt) metrics() (all []byte) {
	h.apply(fmt.Sprintf(`{connectors: [{key: %s, name: Canary, ops: [{key: get, name: Get, description: Get., request: {method: GET, url_template: %q}}]}],
  instances: [{id: canary, connector: %[1]s}]}`, canary, serve(h.T, echo)))
	h.say("call", "conn:canary/get")
	for _, process := range h.Services() {
		all = append(all, process.Metrics(h)...)
	}
	return all
}

func (h *hunt) logs() (all []byte) {
	for _, process := range append(h.Services(), h.NATS) {
		all = append(all, process.Log()...)
	}
	return all
}

// files returns the content of the folders that match a pattern in dir.
func (h *hunt) files(dir, pattern string) (all []byte) {
	folders, err := filepath.Glob(filepath.Join(dir, pattern))
	h.check(err)
	for _, folder := range folders {
		h.check(filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
			content, _ := os.ReadFile(path) // it may be a folder, or just removed
			all = append(all, bytes.TrimRight(content, "\x00")...)
			return nil
		}))
	}
	return all
}

// tables returns every value of every table, which the files may hold compressed.
func (h *hunt) tables() (all []byte) {
	db, err := pgx.Connect(h.Context(), h.Postgres.URL)
	h.check(err)
	defer db.Close(h.Context())
	rows, _ := db.Query(h.Context(), `SELECT format('%I.%I', schemaname, relname) FROM pg_stat_user_tables`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	h.check(err)
	for _, table := range tables {
		for rows, _ = db.Query(h.Context(), "SELECT * FROM "+table); rows.Next(); {
			all = append(all, bytes.Join(rows.RawValues(), nil)...)
		}
		h.check(rows.Err())
	}
	return all
}
