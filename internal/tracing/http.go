package tracing

import (
	"net/http"
	"strconv"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
)

// RoundTrip sends a request of a traced call in a span that ends with the answer's
// headers. With announce, the request names that span, unless it has a parent of its own.
func RoundTrip(req *http.Request, announce bool, send func(*http.Request) (*http.Response, error)) (*http.Response, error) {
	if !trace.SpanContextFromContext(req.Context()).IsValid() {
		return send(req)
	}
	method := knownMethod(req.Method)
	ctx, span := Start(req.Context(), method, trace.SpanKindClient, attribute.String("http.request.method", method))
	defer span.End()
	if announce && req.Header.Get(Header) == "" {
		req = req.Clone(req.Context())
		req.Header.Set(Header, Parent(ctx))
	}
	resp, err := send(req)
	if err != nil {
		Fail(span, "no_answer")
		return nil, err
	}
	span.SetAttributes(attribute.Int("http.response.status_code", resp.StatusCode))
	if resp.StatusCode >= http.StatusBadRequest {
		Fail(span, strconv.Itoa(resp.StatusCode))
	}
	return resp, nil
}

// knownMethod keeps out a method that an argument chose.
func knownMethod(method string) string {
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete, http.MethodOptions:
		return method
	}
	return "_OTHER"
}
