package calllog

import (
	"cmp"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/tracing"
)

// End ends a call's span, which says what its line says.
func (c Call) End(span trace.Span, verb string) {
	status := StatusName(c.Status)
	span.SetAttributes(
		attribute.String("wickgate.run.id", RunID(c.RunID)), attribute.String("wickgate.run.status", status), attribute.String("user.id", c.UserID),
	)
	if c.Operation != "" {
		span.SetName(verb + " " + c.Instance + "/" + c.Operation)
		span.SetAttributes(attribute.String("wickgate.instance", c.Instance), attribute.String("wickgate.operation", c.Operation))
	}
	if c.Status != pb.RunStatus_RUN_STATUS_SUCCESS {
		tracing.Fail(span, cmp.Or(c.Reason, status))
	}
	span.End()
}
