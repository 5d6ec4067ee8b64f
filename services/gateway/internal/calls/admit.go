package calls

import (
	"context"
	"errors"
	"fmt"
	"strings"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/arguments"
	"github.com/wickgate/wickgate/internal/catalog"
)

// A refusal is why a call never left the gateway.
type refusal struct {
	status pb.RunStatus
	cause  cause
	reason string
	// hidden keeps the reason for the audit trail, and from the caller.
	hidden bool
	// link is where the caller can connect what they lack.
	link string
}

func failed(err error) *refusal {
	return &refusal{status: pb.RunStatus_RUN_STATUS_ERROR, cause: causeUnavailable, reason: err.Error()}
}

func denied(reason string) *refusal {
	return &refusal{status: pb.RunStatus_RUN_STATUS_DENIED, cause: causeAccess, reason: reason, hidden: true}
}

// admit decides, on the newest catalog, whether the call may run, and checks its
// arguments. Nothing may reach a worker unless it returns nil.
func (r *Runner) admit(ctx context.Context, c *call) *refusal {
	snapshot, err := r.Catalog.Current(ctx, 0)
	if err != nil {
		return failed(err)
	}
	// The later calls of a batch may start long after their request was authenticated.
	c.caller.Snapshot = snapshot
	credential := c.caller.In(snapshot)
	if credential.User == nil {
		return denied("the token was revoked")
	}
	c.caller.Credential = credential

	if c.target, err = r.resolve(ctx, c); err != nil {
		return failed(err)
	}
	if c.op = c.target.Connector.Operation(c.Tool.Operation); c.Method {
		c.op = methodOperation(c.target.Connector, c.Tool.Operation)
	}
	if err := c.describe(); err != nil {
		return failed(err)
	}
	if refused := c.authorize(); refused != nil {
		return refused
	}
	if refused := r.checkOwnAccount(c); refused != nil {
		return refused
	}
	if c.Method {
		c.arguments = c.Arguments
		return nil
	}
	checker, err := catalog.Derive(&c.op.Memo, func() (*arguments.Checker, error) {
		return arguments.NewChecker(c.target.Connector.Definition, c.op.Operation)
	})
	if err == nil {
		c.arguments, err = checker.Check(c.Arguments)
	}
	if err != nil {
		return failed(err).because(causeInvalid)
	}
	if !c.Verbatim {
		c.arguments = checker.WithSchemaDefaults(c.arguments)
	}
	return nil
}

func (r *Runner) resolve(ctx context.Context, c *call) (Target, error) {
	if c.Draft == nil {
		return r.Find(ctx, &c.caller, c.Tool.Instance, c.SessionID)
	}
	connector, err := catalog.NewConnector(&pb.Definition{Json: c.Draft.Definition})
	return Target{Instance: c.Draft.Instance, Connector: connector}, err
}

func (c *call) authorize() *refusal {
	user := c.caller.User
	if c.Draft != nil {
		switch {
		case !access.RightsOf(user).Owns(c.target.Connector.Key):
			return denied("only an admin or the connector's owner may test unsaved values")
		case c.op == nil:
			return failed(errors.New(access.NoSuchOperation.Explain())).because(causeInvalid)
		case c.evadesApproval():
			return turnedAway(causeApproval, "this instance has operations that need approval, so this can't be tested unsaved on it; save it and call it, or test on another instance")
		}
		return nil
	}
	verdict := access.Decide(c.caller.Snapshot, user, c.target.Instance, c.target.Connector, c.Tool.Operation)
	if c.Method && c.op != nil {
		verdict = c.caller.Verdict(c.target).ToMethods(user)
	}
	if verdict.Allowed {
		return nil
	}
	refused := denied(verdict.Reason.Explain())
	switch {
	case verdict.Reason == access.NeedsSetup:
		// The caller has the grant, so they may know what is in the way.
		fix := "an admin must set it"
		if c.target.Clone != nil {
			fix = "set it with wick_session_workspace"
		}
		refused.hidden, refused.cause = false, causeSetup
		refused.reason = fmt.Sprintf("%s (%s); %s", refused.reason, strings.Join(c.target.Missing(), ", "), fix)
	case verdict.Reason == access.NoAccount:
		refused.hidden, refused.cause = false, causeSetup
		refused.reason += fmt.Sprintf(`; an admin can connect it in the console, or with "wickgate connect %s"`, c.Tool.Instance)
	case user.Active && user.Admin && c.Source != "":
		refused.hidden = false
	}
	return refused
}
