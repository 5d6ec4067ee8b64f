package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/metrics"
)

func (o *observed) scrapeAll(t *testing.T) (all stack.Metrics) {
	for _, service := range o.Services() {
		all += service.Metrics(t)
	}
	return all
}

func countSeries(m stack.Metrics) int { return strings.Count(string(m), "\nwickgate_") }

func (o *observed) madeUpNames(t *testing.T) {
	const calls, madeUp = 2400, "madeup"
	gateway := o.Gateways[0]
	tokens := []string{o.Token, madeUp, o.NewUser(t).Token, o.NewUser(t).Token}
	before, lines := o.scrapeAll(t), strings.Count(gateway.Log(), "\n")
	o.calls(calls, func(i int) {
		tool := []string{"api/" + madeUp + "%d", madeUp + "%d/get", madeUp + "%d"}[i%3]
		o.call(t, tokens[i%len(tokens)], fmt.Sprintf(tool, i), "200", "", nil)
	})
	after := o.scrapeAll(t)
	if countSeries(after) != countSeries(before) {
		t.Errorf("the series went from %d to %d", countSeries(before), countSeries(after))
	}
	if refused, rejected := after.Sum("wickgate_refusals_total"), after.Sum("wickgate_rejected_requests_total", `code="401"`); refused != calls*3/4 || rejected != calls/4 {
		t.Errorf("%v calls were counted as refused and %v as rejected, of %d", refused, rejected, calls)
	}
	if lines = strings.Count(gateway.Log(), "\n") - lines; lines < 100 || lines > calls/4 {
		t.Errorf("%d calls left %d lines", calls, lines)
	}
	if strings.Contains(gateway.Log(), madeUp) || bytes.Contains(o.collector.Bytes(), []byte(madeUp)) {
		t.Error("a caller's own words are in the log or a span")
	}
}

func (o *observed) manyConnectors(t *testing.T) {
	const n = metrics.MaxValues + 20
	var connectors, instances []string
	for i := range n {
		connectors = append(connectors, o.connector(fmt.Sprint("c", i)))
		instances = append(instances, fmt.Sprintf("{id: c%d, connector: c%[1]d}", i))
	}
	o.Apply(t, fmt.Sprintf("connectors: [%s]\ninstances: [%s]", strings.Join(connectors, ","), strings.Join(instances, ",")))
	const name = "wickgate_upstream_duration_seconds_count"
	before := o.Workers[0].Metrics(t).Sum(name)
	o.calls(n, func(i int) { o.call(t, o.Token, fmt.Sprintf("c%d/get", i), "200", "", nil) })
	after := o.Workers[0].Metrics(t)
	if len(after.Series(name)) != metrics.MaxValues+1 || after.Sum(name)-before != n {
		t.Errorf("%d series count %v more calls, want %d and %d", len(after.Series(name)), after.Sum(name)-before, metrics.MaxValues+1, n)
	}
}

var (
	selector = regexp.MustCompile(`\b((?:wickgate|process|go)_[a-z_]+)(?:\{([^}]*)\})?`)
	matcher  = regexp.MustCompile(`(\w+)(?:=~|!=|=)\\?"([\w|]+)`)
	family   = regexp.MustCompile(`# TYPE (wickgate_\w+)`)
)

func (o *observed) namesAreExported(t *testing.T) {
	exported := o.scrapeAll(t)
	read := func(path string) string {
		text, err := os.ReadFile(filepath.Join(stack.Root(t), path))
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	for _, path := range []string{"deploy/helm/wickgate/files/dashboard.json", "deploy/helm/wickgate/files/alerts.yaml", "docs/monitoring.md"} {
		selectors := selector.FindAllStringSubmatch(read(path), -1)
		if len(selectors) < 20 {
			t.Errorf("only %d metrics were found in %s", len(selectors), path)
		}
		for _, found := range selectors {
			if exported.Series(found[1]) == nil && exported.Series(found[1]+"_count") == nil {
				t.Errorf("%s names %s, which is not exported", path, found[1])
			}
			for _, match := range matcher.FindAllStringSubmatch(found[2], -1) {
				for value := range strings.SplitSeq(match[2], "|") {
					if label := fmt.Sprintf("%s=%q", match[1], value); exported.Series(found[1], label) == nil {
						t.Errorf("%s selects %s, but no series has %s", path, found[0], label)
					}
				}
			}
		}
	}
	manual := read("docs/monitoring.md")
	for _, found := range family.FindAllStringSubmatch(string(exported), -1) {
		if !strings.Contains(manual, "`"+found[1]+"`") {
			t.Errorf("docs/monitoring.md lacks %s", found[1])
		}
	}
}

func (o *observed) backlog(t *testing.T) {
	const calls, backlog, written = 200, "wickgate_audit_backlog_records", "wickgate_audit_records_total"
	gateway := o.Gateways[0]
	drained := func() bool { return gateway.Metrics(t).Sum(backlog) == 0 }
	stack.Await(t, "an empty backlog", drained)
	o.Control.Stop(t)
	before := gateway.Metrics(t)
	o.calls(calls, func(int) { o.call(t, o.Token, "api/get", "200", "", nil) })
	var now stack.Metrics
	stack.Await(t, "the backlog to be what was written", func() bool {
		now = gateway.Metrics(t)
		return now.Sum(backlog) >= calls && now.Sum(backlog) == now.Sum(written)+before.Sum(backlog)-before.Sum(written)
	})
	const syncs = "wickgate_audit_sync_duration_seconds_count"
	if now.Sum(syncs)-before.Sum(syncs) >= now.Sum(backlog) {
		t.Error("no message held two records, so the count proves little")
	}
	for _, name := range []string{"wickgate_audit_backlog_age_seconds", "wickgate_audit_backlog_bytes", "wickgate_audit_stream_fullness"} {
		if now.Sum(name) <= 0 {
			t.Errorf("%s = %v", name, now.Sum(name))
		}
	}
	o.Control.Start(t).AwaitReady(t)
	stack.Await(t, "the backlog to drain", drained)
}

func (o *observed) overload(t *testing.T) {
	gateway, worker := o.Gateways[0], o.Workers[0]
	for _, service := range []*stack.Process{worker, gateway} {
		service.Stop(t)
		service.Env = append(service.Env, "WICKGATE_MAX_CALLS=1", "WICKGATE_MAX_GATEWAY_CALLS=1")
		service.Start(t).AwaitReady(t)
	}
	var held sync.WaitGroup
	defer held.Wait()
	defer close(o.release)
	held.Go(func() { o.call(t, o.Token, "api/get", "hold", "", nil) })
	stack.Await(t, "the worker to look busy", func() bool {
		m := worker.Metrics(t)
		return m.Sum("wickgate_worker_calls_in_flight") == 1 && m.Sum("wickgate_worker_utilization") >= 0.1
	})
	wantText(t, o.call(t, o.Token, "api/get", "200", "", nil), "overloaded")
	m := gateway.Metrics(t)
	if got := fmt.Sprint(m.Sum("wickgate_calls_in_flight"), m.Sum("wickgate_shed_calls_total", `lack="gateways"`), m.Sum("wickgate_refusals_total", `reason="overload"`)); got != "1 1 1" {
		t.Errorf("in flight, shed and refused: %s", got)
	}
}

func TestUpShowsTheMetricsOfAllThreeRolesOnlyOnTheirOwnPort(t *testing.T) {
	s := stack.SharedUp(t)
	s.Up.AwaitPath(t, "/healthz")
	if ready := s.Up.Metrics(t).Series("wickgate_ready"); fmt.Sprint(ready) != "[1 1 1]" {
		t.Errorf("wickgate_ready = %v", ready)
	}
	if _, answer := s.Request(t, s.Token, "GET", "/metrics", ""); bytes.Contains(answer, []byte("wickgate_ready")) {
		t.Error("the public port serves metrics")
	}
}
