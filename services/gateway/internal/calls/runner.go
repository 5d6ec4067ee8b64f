// Package calls is the one way to run an operation. Whatever asks, be it MCP, a
// Test or a retry, gets the same verdict and leaves the same audit record.
package calls

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"go.opentelemetry.io/otel/trace"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/approval"
	"github.com/wickgate/wickgate/internal/calllog"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/services/gateway/internal/audit"
	"github.com/wickgate/wickgate/services/gateway/internal/dispatch"
	"github.com/wickgate/wickgate/services/gateway/internal/limit"
	"github.com/wickgate/wickgate/services/gateway/internal/workspace"
)

// DefaultTimeout bounds a call that names no time of its own.
const DefaultTimeout = 3 * time.Minute

// What a caller is told when the audit is down.
const (
	notRun   = "the call was not run, because the audit trail can't be written; try again, or ask an admin to check NATS"
	withheld = "the result is withheld, because the audit trail can't be written; try again, or ask an admin to check NATS"
)

// A Runner runs calls. All its exported fields must be set.
type Runner struct {
	GatewayID  string
	PublicURL  string
	Catalog    *catalog.Follower
	Workers    *dispatch.Pool
	Recorder   *audit.Recorder
	Tally      *audit.Tally
	Limiter    *limit.Limiter
	Slots      *limit.Slots
	Approvals  *approval.Store
	Workspaces *workspace.Store
	Log        *calllog.Log
	// MaxCalls is how many calls may be under way at once.
	MaxCalls int64

	running atomic.Int64
}

// A Request is one call of an operation.
type Request struct {
	Tool      definition.ToolID
	Arguments jsontext.Value
	// SessionID is the workspace in which a session's instance is looked up.
	SessionID string
	Select    string
	// Timeout is DefaultTimeout if zero.
	Timeout time.Duration
	// Notify, if set, gets progress on the calling goroutine.
	Notify func(*pb.Event)
	// Verbatim leaves an MCP server to apply its own defaults, as for a client of its own.
	Verbatim bool
	// Client is nil unless the call comes straight from an MCP client.
	Client Client
	// Method says that the operation is an MCP server's method, such as prompts/get,
	// and that Arguments are its params. Local, if set, serves it in place of a worker.
	Method bool
	Local  func() error

	// Source is mcp if empty.
	Source      string
	ParentRunID []byte
	Draft       *pb.Draft
	Trace       bool
}

// An Outcome is what the caller may be told.
type Outcome struct {
	*pb.Result
	// RunID is nil if the call has no row.
	RunID   []byte
	Latency time.Duration
	// Hidden means that the tool does not exist, as far as this caller may know.
	Hidden bool
}

// Failed reports whether the call ended in anything but success.
func (o Outcome) Failed() bool { return o.Status != pb.RunStatus_RUN_STATUS_SUCCESS }

// A call is a request on its way.
type call struct {
	*Request
	caller  Caller
	started time.Time
	run     *pb.Run
	// Set by admit.
	target    Target
	op        *catalog.Operation
	arguments jsontext.Value
	// nested holds the secrets inside arguments that are objects or lists.
	nested []string
	// ticket is set for a call that needs approval.
	ticket *approval.Ticket
	// left says that a worker may have run the call.
	left bool
	// cause is set if the gateway ended the call itself.
	cause cause
	// These are set while tracing is on.
	span        trace.Span
	traceparent string
}

func (r *Runner) run(ctx context.Context, c *call) Outcome {
	if r.running.Add(1) > r.MaxCalls {
		r.running.Add(-1)
		return r.refuse(c, r.overloaded())
	}
	defer r.running.Add(-1)
	if refused := r.admit(ctx, c); refused != nil {
		return r.refuse(c, refused)
	}
	if r.Recorder.Down() {
		return r.unrecorded(c, notRun)
	}
	release, refused := r.passControls(ctx, c)
	if refused != nil {
		return r.refuse(c, refused)
	}
	defer release()
	outcome := r.perform(ctx, c)
	if c.ticket != nil {
		r.settleApproval(ctx, c, outcome.Result)
	}
	return outcome
}

// Refuse records a call that was turned away before it could be looked at.
func (r *Runner) Refuse(caller *Caller, tool definition.ToolID, status pb.RunStatus, reason string) Outcome {
	c, refused := r.begin(caller, &Request{Tool: tool}), &refusal{status: status, cause: causeInvalid, reason: reason}
	if status == pb.RunStatus_RUN_STATUS_DENIED {
		refused.cause = causeAccess
	}
	return r.report(context.Background(), c, r.refuse(c, refused))
}

func (r *Runner) refuse(c *call, refused *refusal) Outcome {
	c.cause = refused.cause
	outcome := c.finish(&pb.Result{Status: refused.status, Error: refused.reason})
	r.Tally.RecordRefusal(c.caller.User, c.run)
	if refused.link != "" {
		c.elicit(outcome.Result, refused.link)
	}
	if refused.hidden {
		outcome.Hidden, outcome.Error = true, "tool_id not found or not accessible"
	}
	return outcome
}

func (r *Runner) unrecorded(c *call, message string) Outcome {
	c.cause = causeAudit
	r.Tally.Count(c.caller.User, 1)
	return Outcome{Result: &pb.Result{Status: pb.RunStatus_RUN_STATUS_ERROR, Error: message}, Latency: time.Since(c.started)}
}

func (r *Runner) send(ctx context.Context, c *call) *pb.Result {
	if c.Local != nil {
		return runLocal(c.Local)
	}
	for {
		result, err := r.Workers.Do(ctx, c.job())
		switch {
		case err == nil:
			c.left = true
			return result
		case ctx.Err() != nil:
			return &pb.Result{Status: pb.RunStatus_RUN_STATUS_CANCELLED, Error: "the call was cancelled"}
		case !errors.Is(err, dispatch.ErrDeclined) || !r.readmit(ctx, c):
			c.cause = causeOfUnsent(err)
			return &pb.Result{Status: pb.RunStatus_RUN_STATUS_ERROR, Error: err.Error()}
		}
	}
}

// readmit moves a declined call to a newer catalog, if there is one: a worker
// that has just started does not know the version that was replaced.
func (r *Runner) readmit(ctx context.Context, c *call) bool {
	if r.Catalog.Latest().Revision <= c.caller.Snapshot.Revision || r.admit(ctx, c) != nil {
		return false
	}
	approved := c.ticket != nil && c.ticket.Scope == approval.ScopeOf(c.caller.Snapshot, c.savedID())
	return (c.run.Write || c.op.IsRead()) && (approved || !c.needsApproval())
}

func (c *call) job() *dispatch.Job {
	connector := c.target.Connector
	job := &dispatch.Job{Write: c.run.Write, Notify: c.Notify, Room: c.caller.Room, Call: &pb.Call{
		RunId:        c.run.Id,
		Revision:     c.caller.Snapshot.Revision,
		Version:      connector.Entry.Version,
		InstanceId:   c.Tool.Instance,
		Operation:    c.op.Key,
		Arguments:    c.arguments,
		UserId:       c.caller.User.Id,
		TimeoutMs:    uint32(cmp.Or(c.Timeout, DefaultTimeout).Milliseconds()),
		WantProgress: c.Notify != nil,
		WantTrace:    c.Trace,
		Draft:        c.Draft,
		Select:       c.Select,
		Traceparent:  c.traceparent,
	}}
	if clone := c.target.Clone; clone != nil {
		job.Call.InstanceId = clone.BaseID
		job.Call.Clone = &pb.Clone{Id: clone.ID, Config: c.target.Instance.Config, Secrets: c.target.Instance.Secrets}
	}
	if connector.Source == definition.SourceGo {
		job.Builtin, job.Digest = connector.Key, connector.Digest
	}
	if connector.MCP != nil {
		c.addRelay(job)
	}
	return job
}
