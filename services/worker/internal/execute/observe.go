package execute

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/calllog"
	"github.com/wickgate/wickgate/internal/metrics"
	"github.com/wickgate/wickgate/internal/tracing"
	"github.com/wickgate/wickgate/services/worker/internal/call"
)

// An outcome is how a call ended, in a word fit for a label.
type outcome int

const (
	succeeded outcome = iota
	clientError
	serverError
	timedOut
	cancelled
	unknown
	otherError
)

var outcomeNames = [...]string{"success", "http_4xx", "http_5xx", "timeout", "cancelled", "unknown", "error"}

func outcomeOf(result *pb.Result, err error) outcome {
	switch {
	case result.Status == pb.RunStatus_RUN_STATUS_SUCCESS:
		return succeeded
	case result.Status == pb.RunStatus_RUN_STATUS_UNKNOWN:
		return unknown
	case result.Status == pb.RunStatus_RUN_STATUS_CANCELLED:
		return cancelled
	case errors.Is(err, context.DeadlineExceeded):
		return timedOut
	case result.HttpStatus >= http.StatusInternalServerError:
		return serverError
	case result.HttpStatus >= http.StatusBadRequest:
		return clientError
	}
	return otherError
}

type upstreamSeries struct {
	calls   [len(outcomeNames)]prometheus.Counter
	seconds prometheus.Observer
}

var (
	upstreamCalls   = metrics.Worker.Counter("upstream_calls_total", "Calls that this worker ran, by connector and outcome.", "connector", "outcome")
	upstreamSeconds = metrics.Worker.Latency("upstream_duration_seconds", "The time that a call took in the worker, retries and pages included.", "connector")

	byConnector = metrics.NewCapped(func(connector string) *upstreamSeries {
		series := &upstreamSeries{seconds: upstreamSeconds.WithLabelValues(connector)}
		for i, name := range outcomeNames {
			series.calls[i] = upstreamCalls.WithLabelValues(connector, name)
		}
		return series
	})
)

// An observation is a call on its way to the metrics, the log and the trace.
type observation struct {
	started time.Time
	span    trace.Span
}

// listens is true of a subscription, which is open for as long as its client likes and is not a run.
func listens(request *pb.Call) bool {
	return request.Relay.GetMethod() == string(mcp.MethodSubscriptionsListen)
}

func observe(ctx context.Context, request *pb.Call) (context.Context, observation) {
	o := observation{started: time.Now()}
	if tracing.On() && !listens(request) {
		ctx, o.span = tracing.Start(tracing.Continue(ctx, request.Traceparent), "execute", trace.SpanKindServer)
	}
	return ctx, o
}

func (o observation) end(ctx context.Context, log *calllog.Log, c *call.Call, result *pb.Result, err error) {
	request := c.Request
	if listens(request) {
		return
	}
	line := calllog.Call{RunID: request.RunId, Status: result.Status, UserID: request.UserId, HTTPStatus: result.HttpStatus, Took: time.Since(o.started)}
	saved := request.Draft == nil && c.Connector != nil
	if saved {
		line.Instance, line.Operation = request.InstanceId, request.Operation
	}
	if result.Declined {
		line.Reason = "declined"
	} else {
		var series *upstreamSeries
		if saved {
			series = byConnector.For(c.Connector.Key)
		} else {
			series = byConnector.Other()
		}
		ended := outcomeOf(result, err)
		series.calls[ended].Inc()
		series.seconds.Observe(line.Took.Seconds())
		if ended != succeeded {
			line.Reason = outcomeNames[ended]
		}
		log.Write(ctx, line)
	}
	if o.span != nil {
		line.End(o.span, "execute")
	}
}
