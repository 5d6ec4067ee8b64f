package calls

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel/trace"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/calllog"
	"github.com/wickgate/wickgate/internal/metrics"
	"github.com/wickgate/wickgate/internal/tracing"
	"github.com/wickgate/wickgate/services/gateway/internal/dispatch"
)

// A cause is why the gateway itself ended a call, in a word fit for a label.
type cause string

const (
	causeAccess      cause = "access"
	causeSetup       cause = "setup"
	causeInvalid     cause = "invalid"
	causeApproval    cause = "approval"
	causeRate        cause = "rate_limit"
	causeConcurrency cause = "concurrency_limit"
	causeAudit       cause = "audit_down"
	causeNoWorker    cause = "no_worker"
	causeOverload    cause = "overload"
	causeUnavailable cause = "unavailable"
)

type statusSeries struct {
	calls   prometheus.Counter
	seconds prometheus.Observer
}

var (
	byStatus = newStatusSeries()
	byCause  = newCauseSeries()

	shed           = metrics.Gateway.Counter("shed_calls_total", "Calls and streams turned away for overload, by what there were too few of.", "lack")
	shedForWorkers = shed.WithLabelValues("workers")
	// ShedHere counts what the gateway itself had no room for.
	ShedHere = shed.WithLabelValues("gateways")
)

func newStatusSeries() (series [pb.RunStatus_RUN_STATUS_UNKNOWN + 1]statusSeries) {
	calls := metrics.Gateway.Counter("calls_total", "Calls, by how they ended for the caller.", "status")
	seconds := metrics.Gateway.Latency("call_duration_seconds", "The time from a call's start to its answer, the audit included.", "status")
	for status := pb.RunStatus_RUN_STATUS_SUCCESS; int(status) < len(series); status++ {
		name := calllog.StatusName(status)
		series[status] = statusSeries{calls.WithLabelValues(name), seconds.WithLabelValues(name)}
	}
	return series
}

func newCauseSeries() map[cause]prometheus.Counter {
	refusals := metrics.Gateway.Counter("refusals_total", "Calls that the gateway ended itself, by the reason.", "reason")
	series := map[cause]prometheus.Counter{}
	for _, c := range []cause{
		causeAccess, causeSetup, causeInvalid, causeApproval, causeRate, causeConcurrency, causeAudit, causeNoWorker, causeOverload, causeUnavailable,
	} {
		series[c] = refusals.WithLabelValues(string(c))
	}
	return series
}

func (r *refusal) because(c cause) *refusal {
	r.cause = c
	return r
}

// causeOfUnsent takes an error of the pool of workers.
func causeOfUnsent(err error) cause {
	if errors.Is(err, dispatch.ErrOverloaded) {
		shedForWorkers.Inc()
		return causeOverload
	}
	return causeNoWorker
}

// InFlight counts the calls that have begun and are not yet answered.
func (r *Runner) InFlight() int64 { return r.running.Load() }

// Run returns once the call's audit record is on disk. Ending ctx cancels the call.
func (r *Runner) Run(ctx context.Context, caller *Caller, request *Request) Outcome {
	c := r.begin(caller, request)
	if tracing.On() {
		ctx, c.span = tracing.Start(ctx, "call", trace.SpanKindClient)
		c.traceparent = tracing.Parent(ctx)
	}
	return r.report(ctx, c, r.run(ctx, c))
}

// report gives an ended call to the metrics, the log and the trace.
func (r *Runner) report(ctx context.Context, c *call, outcome Outcome) Outcome {
	line := calllog.Call{
		RunID: c.run.Id, Status: outcome.Status, Reason: string(c.cause), UserID: c.run.UserId, HTTPStatus: outcome.HttpStatus, Took: time.Since(c.started),
	}
	if c.op != nil && c.Draft == nil {
		line.Instance, line.Operation = c.savedID(), c.op.Key
	}
	if status := line.Status; status >= pb.RunStatus_RUN_STATUS_SUCCESS && int(status) < len(byStatus) {
		byStatus[status].calls.Inc()
		byStatus[status].seconds.Observe(line.Took.Seconds())
	}
	if c.cause != "" {
		byCause[c.cause].Inc()
	}
	r.Log.Write(ctx, line)
	if c.span != nil {
		line.End(c.span, "call")
	}
	return outcome
}
