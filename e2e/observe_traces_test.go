package e2e

import (
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/wickgate/wickgate/e2e/stack"
)

const clientSpan = "00f067aa0ba902b7"

func newTrace() (id, traceparent string) {
	random := make([]byte, 16)
	_, _ = rand.Read(random)
	id = hex.EncodeToString(random)
	return id, "00-" + id + "-" + clientSpan + "-01"
}

// ancestry returns the spans from the client's down to the one that a traceparent names.
func (o *observed) ancestry(t *testing.T, trace, traceparent string) (line []stack.Span) {
	t.Helper()
	parts := strings.Split(traceparent, "-")
	if len(parts) != 4 || parts[1] != trace {
		t.Fatalf("the upstream got the traceparent %q, want one of the trace %s", traceparent, trace)
	}
	stack.Await(t, "the whole trace", func() bool {
		spans := o.collector.Spans()
		line = nil
		for id := parts[2]; id != clientSpan; id = line[0].Parent {
			i := slices.IndexFunc(spans, func(s stack.Span) bool { return s.Trace == trace && s.ID == id })
			if i < 0 {
				return false
			}
			line = slices.Insert(line, 0, spans[i])
		}
		return true
	})
	return line
}

func (o *observed) oneTrace(t *testing.T) {
	for _, instance := range []string{"api", "native", "proxied"} {
		for _, carrier := range []string{"header", "_meta", "_meta beside a header", "header beside a malformed _meta"} {
			trace, parent := newTrace()
			header, meta := http.Header{"Traceparent": {parent}, "Tracestate": {"a=b"}, "Baggage": {"role=admin"}}, `"tracestate":"a=b","baggage":"role=admin"`
			switch carrier {
			case "_meta":
				header.Del("Traceparent")
			case "_meta beside a header":
				_, other := newTrace()
				header.Set("Traceparent", other)
			case "header beside a malformed _meta":
				parent = "00-\r\nX-Role: admin"
			}
			if carrier != "header" {
				meta += fmt.Sprintf(`,"traceparent":%q`, parent)
			}
			if answer := o.call(t, o.Token, instance+"/get", "200", meta, header); strings.Contains(answer, `"isError":true`) {
				t.Fatal(answer)
			}

			sent, run := *o.header.Load(), o.Runs(t, instance)[0].ID
			if got := sent.Get("Tracestate") + sent.Get("Baggage") + sent.Get("X-Role"); got != "" {
				t.Errorf("%s by %s: the caller put %q in a header", instance, carrier, got)
			}
			var got []string
			for _, span := range o.ancestry(t, trace, sent.Get("Traceparent")) {
				got = append(got, strings.TrimSpace(span.Service+": "+span.Name+" "+span.Attributes["wickgate.run.id"]))
			}
			method := http.MethodGet
			if instance == "proxied" {
				method = http.MethodPost
				if line := o.ancestry(t, trace, *o.meta.Load()); len(line) != 3 {
					t.Errorf("by %s: _meta names %v, want the worker's span", carrier, line)
				}
			}
			if diff := cmp.Diff([]string{
				"wickgate-gateway: tools/call", "wickgate-gateway: call " + instance + "/get " + run,
				"wickgate-worker: execute " + instance + "/get " + run, "wickgate-worker: " + method,
			}, got); diff != "" {
				t.Errorf("%s by %s (-want +got):\n%s", instance, carrier, diff)
			}
		}
	}
}

func (o *observed) redirectedTrace(t *testing.T) {
	o.header.Store(nil)
	answer := o.call(t, o.Token, "api/get", "away", "", nil)
	if sent := o.header.Load(); sent == nil || sent.Get("Traceparent") != "" {
		t.Errorf("the other origin got %v, and the caller %s", sent, answer)
	}
}

func (o *observed) failedCall(t *testing.T) {
	trace, parent := newTrace()
	o.call(t, o.Token, "api/get", "500", "", http.Header{"Traceparent": {parent}})
	runs := o.Runs(t, "api")
	for _, span := range o.ancestry(t, trace, o.header.Load().Get("Traceparent"))[1:] {
		if !span.Failed {
			t.Errorf("the span %q is not marked as failed", span.Name)
		}
	}
	gateway, worker := o.Gateways[0], o.Workers[0]
	for _, service := range []*stack.Process{gateway, worker} {
		wantText(t, service.Log(), fmt.Sprintf("run_id=%s trace_id=%s status=error", runs[0].ID, trace), "instance=api operation=get")
		if strings.Contains(service.Log(), runs[1].ID) {
			t.Errorf("%s logs a call that succeeded", service.Name)
		}
	}
	atGateway, atWorker := gateway.Metrics(t), worker.Metrics(t)
	succeeded := float64(len(runs) - 1 + len(o.Runs(t, "native")) + len(o.Runs(t, "proxied")))
	if diff := cmp.Diff([]float64{succeeded, 1, 1, 0, 1, float64(len(runs)), -1}, []float64{
		atGateway.Sum("wickgate_calls_total", `status="success"`),
		atGateway.Sum("wickgate_call_duration_seconds_count", `status="error"`),
		atGateway.Sum("wickgate_workers_usable"),
		atGateway.Sum("wickgate_calls_in_flight"),
		atWorker.Sum("wickgate_upstream_calls_total", `connector="api"`, `outcome="http_5xx"`),
		atWorker.Sum("wickgate_upstream_duration_seconds_count", `connector="api"`),
		atWorker.Sum("wickgate_calls_total"),
	}); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
