package stack

import (
	"context"
	"encoding/hex"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	otlp "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// WithMetrics is the setting that gives each service a metrics port, for [Process.Metrics].
const WithMetrics = "WICKGATE_METRICS_LISTEN=127.0.0.1:0"

// Metrics is the text of a scrape.
type Metrics string

var metricsAddress = regexp.MustCompile(`serving metrics\W+listen\W+([\d.:]+)`)

// Metrics scrapes the process.
func (p *Process) Metrics(t T) Metrics {
	t.Helper()
	var found [][]string
	Await(t, p.Name+" to serve metrics", func() bool {
		found = metricsAddress.FindAllStringSubmatch(p.Log(), -1)
		return found != nil
	})
	response, err := http.Get("http://" + found[len(found)-1][1] + "/metrics")
	check(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(t, err)
	if response.StatusCode != http.StatusOK {
		t.Fatalf("the metrics of %s: %s: %s", p.Name, response.Status, text)
	}
	return Metrics(text)
}

// Series lists the values of a metric's series that have all the labels, each written as name="value".
func (m Metrics) Series(name string, labels ...string) (values []float64) {
	for line := range strings.Lines(string(m)) {
		if !strings.HasPrefix(line, name+"{") && !strings.HasPrefix(line, name+" ") {
			continue
		}
		if !slices.ContainsFunc(labels, func(label string) bool { return !strings.Contains(line, label) }) {
			value, _ := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64)
			values = append(values, value)
		}
	}
	return values
}

// Sum adds up what Series lists. It is -1 if there are none.
func (m Metrics) Sum(name string, labels ...string) (sum float64) {
	values := m.Series(name, labels...)
	if values == nil {
		return -1
	}
	for _, value := range values {
		sum += value
	}
	return sum
}

// A Collector takes spans by OTLP, over HTTP and gRPC.
type Collector struct {
	otlp.UnimplementedTraceServiceServer
	// HTTP and GRPC are the settings that send a service's spans here.
	HTTP, GRPC []string

	mu    sync.Mutex
	raw   []byte
	spans []Span
}

// A Span has its ids in hex, and those of its attributes that are text.
type Span struct {
	Trace, ID, Parent, Service, Name string
	Failed                           bool
	Attributes                       map[string]string
}

// NewCollector listens until the test ends. Start it before the services, which send as they stop.
func NewCollector(t T) *Collector {
	t.Helper()
	c := &Collector{}
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request otlp.ExportTraceServiceRequest
		if body, _ := io.ReadAll(r.Body); r.URL.Path != "/v1/traces" || proto.Unmarshal(body, &request) != nil {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		_, _ = c.Export(r.Context(), &request)
	}))
	t.Cleanup(web.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	server := grpc.NewServer()
	otlp.RegisterTraceServiceServer(server, c)
	go server.Serve(listener) //nolint:errcheck // it ends with Stop
	t.Cleanup(server.Stop)
	const promptly = "OTEL_BSP_SCHEDULE_DELAY=20"
	c.HTTP = []string{promptly, "OTEL_EXPORTER_OTLP_ENDPOINT=" + web.URL}
	c.GRPC = []string{promptly, "OTEL_EXPORTER_OTLP_ENDPOINT=http://" + listener.Addr().String(), "OTEL_EXPORTER_OTLP_PROTOCOL=grpc"}
	return c
}

// Export keeps a request's spans.
func (c *Collector) Export(_ context.Context, request *otlp.ExportTraceServiceRequest) (*otlp.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raw, _ = proto.MarshalOptions{}.MarshalAppend(c.raw, request)
	for _, resource := range request.ResourceSpans {
		var service string
		for _, attribute := range resource.Resource.Attributes {
			if attribute.Key == "service.name" {
				service = attribute.Value.GetStringValue()
			}
		}
		for _, scope := range resource.ScopeSpans {
			for _, span := range scope.Spans {
				c.spans = append(c.spans, spanOf(service, span))
			}
		}
	}
	return &otlp.ExportTraceServiceResponse{}, nil
}

func spanOf(service string, s *tracepb.Span) Span {
	span := Span{
		Trace: hex.EncodeToString(s.TraceId), ID: hex.EncodeToString(s.SpanId), Parent: hex.EncodeToString(s.ParentSpanId),
		Service: service, Name: s.Name, Failed: s.Status.GetCode() == tracepb.Status_STATUS_CODE_ERROR, Attributes: map[string]string{},
	}
	for _, attribute := range s.Attributes {
		span.Attributes[attribute.Key] = attribute.Value.GetStringValue()
	}
	return span
}

// Spans returns those that have arrived.
func (c *Collector) Spans() []Span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.spans)
}

// Bytes is all that has arrived.
func (c *Collector) Bytes() []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.raw)
}
