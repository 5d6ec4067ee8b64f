package endpoint

import (
	"context"
	"net/http"
	"strconv"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	"github.com/wickgate/wickgate/internal/metrics"
	"github.com/wickgate/wickgate/internal/rawjson"
	"github.com/wickgate/wickgate/internal/tracing"
	"github.com/wickgate/wickgate/services/gateway/internal/wire"
)

var rejections = metrics.Gateway.Counter("rejected_requests_total", "HTTP requests turned away before any message was served, by HTTP status.", "code")

// OpenStreams counts the streams on which clients listen.
func (e *Endpoint) OpenStreams() int64 { return e.capacity.streams.Load() }

// A counter that is born with its first event shows no increase for it.
func init() {
	for _, status := range []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusServiceUnavailable} {
		rejections.WithLabelValues(strconv.Itoa(status))
	}
}

func countRejection(failure *wire.Error) {
	rejections.WithLabelValues(strconv.Itoa(failure.Status)).Inc()
}

// begin returns the context in which a request of a known method runs.
func (x *exchange) begin(r *request) (context.Context, context.CancelFunc) {
	ctx, done := x.cancellable(r)
	if !tracing.On() {
		return ctx, done
	}
	return x.traced(ctx, done, r)
}

// traced continues the client's trace. The parent in _meta comes before the
// header's: it belongs to this message, and the header to whatever carried it.
func (x *exchange) traced(ctx context.Context, done context.CancelFunc, r *request) (context.Context, context.CancelFunc) {
	ctx = tracing.Continue(ctx, x.request.Header.Get(tracing.Header))
	ctx = tracing.Continue(ctx, rawjson.Members(r.params.Meta.Rest).Text(tracing.Header))
	ctx, span := tracing.Start(ctx, r.Method, trace.SpanKindServer,
		attribute.String("mcp.method.name", r.Method), attribute.String("mcp.protocol.version", string(r.revision)))
	return ctx, func() {
		span.End()
		done()
	}
}
