package calls

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/services/gateway/internal/bearer"
	"github.com/wickgate/wickgate/services/gateway/internal/workspace"
)

// A Caller is who makes a request, and the catalog as it stood then.
type Caller struct {
	Snapshot *catalog.Snapshot
	bearer.Credential
	// Session is the MCP session, if the client has one.
	Session       string
	IP, UserAgent string
	// Room, if set, counts the request's answers until they have been sent.
	Room *budget.Hold
}

// A Target is an instance, saved or a session's, with its connector. Either may be nil.
type Target struct {
	Instance  *pb.Instance
	Connector *catalog.Connector
	// Clone is set for a session's instance.
	Clone *workspace.Clone
}

// Workspace names the given session of the caller, or else their MCP session.
func (c *Caller) Workspace(sessionID string) workspace.Session {
	return workspace.Session{UserID: c.User.GetId(), ID: cmp.Or(sessionID, c.Session)}
}

// Saved looks up a saved instance, whether or not the caller may use it.
func (c *Caller) Saved(id string) Target {
	instance := c.Snapshot.Instances[id]
	return Target{Instance: instance, Connector: c.Snapshot.Connectors[instance.GetConnector()]}
}

// Cloned is the target of a session's instance.
func (c *Caller) Cloned(clone *workspace.Clone) Target {
	return Target{clone.Instance(c.Snapshot), c.Snapshot.Connectors[clone.BaseKey], clone}
}

// Verdict decides whether the caller may use a target at all.
func (c *Caller) Verdict(t Target) access.Verdict {
	return access.ToInstance(c.User, t.Instance, t.Connector)
}

// Allows returns the test of which of a target's operations the caller may run.
func (c *Caller) Allows(t Target) func(*catalog.Operation) bool {
	verdict := c.Verdict(t)
	return func(op *catalog.Operation) bool { return verdict.ToOperation(c.User, t.Instance, op).Allowed }
}

// Denied lists the positions of the operations that Allows refuses.
func (c *Caller) Denied(t Target) []int { return c.Verdict(t).Denied(c.User, t.Instance, t.Connector) }

// Operations lists the operations of a target that the caller may run.
func (c *Caller) Operations(t Target) []*catalog.Operation {
	if !c.Lists(t) {
		return nil
	}
	allows := c.Allows(t)
	return slices.DeleteFunc(slices.Clone(t.Connector.Operations), func(op *catalog.Operation) bool { return !allows(op) })
}

// Lists reports whether the caller may see a target. A saved instance that needs
// set-up is hidden; a session's own is not, since the caller can set it up.
func (c *Caller) Lists(t Target) bool {
	return c.Verdict(t).Allowed && (t.Clone != nil || c.isSetUp(t))
}

func (c *Caller) isSetUp(t Target) bool {
	return access.Lack(t.Instance, t.Connector.Definition, c.Snapshot.Accounts.Get(t.Instance.Id) != nil) == ""
}

// Missing lists the required configs that the target lacks.
func (t Target) Missing() []string { return access.MissingConfig(t.Instance, t.Connector.Definition) }

type savedTarget struct {
	Target
	// ready is set unless it needs set-up.
	ready bool
}

// allSaved lists every saved instance, by id.
func (c *Caller) allSaved() []savedTarget {
	targets, _ := catalog.Derive(c.Snapshot.Tools, func() ([]savedTarget, error) {
		targets := make([]savedTarget, 0, len(c.Snapshot.Instances))
		for _, id := range slices.Sorted(maps.Keys(c.Snapshot.Instances)) {
			t := c.Saved(id)
			targets = append(targets, savedTarget{t, t.Connector != nil && c.isSetUp(t)})
		}
		return targets, nil
	})
	return targets
}

// Find looks up an instance, saved or a session's, whether or not the caller may use it.
func (r *Runner) Find(ctx context.Context, caller *Caller, id, sessionID string) (Target, error) {
	if workspace.IsCloneID(id) {
		clone, err := r.Workspaces.Find(ctx, caller.Workspace(sessionID), id)
		if err == nil {
			return caller.Cloned(clone), nil
		} else if !errors.Is(err, workspace.ErrNoClone) {
			return Target{}, err
		}
	}
	return caller.Saved(id), nil
}

// Visible lists the targets that the caller may see: the session's own, then the saved ones.
func (r *Runner) Visible(ctx context.Context, caller *Caller, sessionID string) ([]Target, error) {
	clones, err := r.Workspaces.Clones(ctx, caller.Workspace(sessionID))
	return caller.Visible(clones), err
}

// Visible lists those of the clones, and then of the saved instances, that the caller may see.
func (c *Caller) Visible(clones []*workspace.Clone) []Target {
	saved := c.allSaved()
	targets := make([]Target, 0, len(clones)+len(saved))
	for _, clone := range clones {
		if t := c.Cloned(clone); c.Lists(t) {
			targets = append(targets, t)
		}
	}
	for _, t := range saved {
		if t.ready && c.Verdict(t.Target).Allowed {
			targets = append(targets, t.Target)
		}
	}
	return targets
}
