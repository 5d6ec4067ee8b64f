// Package tracing carries one OpenTelemetry trace through a call.
//
// Guard every use with [On], so that a call pays nothing while tracing is off.
// A span holds only what the catalog names, ids and codes: never a URL, a host,
// an argument or an error's text, any of which may hold a secret.
package tracing

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// Header is the name of the parent, in HTTP and in MCP's _meta. It is all that
// is passed on: tracestate and baggage are free text of the caller's choice.
const Header = "traceparent"

var tracer trace.Tracer

// Use turns tracing on. Call it before any service starts.
func Use(provider trace.TracerProvider) { tracer = provider.Tracer("github.com/wickgate/wickgate") }

// On reports whether spans are exported.
func On() bool { return tracer != nil }

// Start begins a child of the span in ctx, or a trace.
func Start(ctx context.Context, name string, kind trace.SpanKind, attributes ...attribute.KeyValue) (context.Context, trace.Span) {
	return tracer.Start(ctx, name, trace.WithSpanKind(kind), trace.WithAttributes(attributes...))
}

// Fail marks a span as failed, for a reason that is one of a fixed few words.
func Fail(span trace.Span, reason string) {
	span.SetAttributes(attribute.String("error.type", reason))
	span.SetStatus(codes.Error, reason)
}

// Continue makes a traceparent the parent of the next span. A malformed one is ignored.
func Continue(ctx context.Context, traceparent string) context.Context {
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{Header: traceparent})
}

// Parent returns the traceparent that names the span in ctx, or "". It needs no guard.
func Parent(ctx context.Context) string {
	if !On() {
		return ""
	}
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[Header]
}

// ID returns the id of the trace in ctx, or "". It needs no guard.
func ID(ctx context.Context) string {
	if span := trace.SpanContextFromContext(ctx); span.IsValid() {
		return span.TraceID().String()
	}
	return ""
}
