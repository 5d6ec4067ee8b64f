package admin

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/approval"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// mayApprove says whose word counts on a kind of approval.
func mayApprove(by Actor, kind adminapi.ApprovalKind) bool {
	return by.Active() && (by.Admin || kind == adminapi.ApprovalKindCall && by.May().Has(access.Approver))
}

// A pending approval has a ticket if it is a call's.
type pending struct {
	adminapi.Approval
	ticket *approval.Ticket
}

// askedBy goes by the email too: some providers give one person another subject in each application.
func (p *pending) askedBy(u *store.User) bool {
	return p.ticket != nil && (p.ticket.UserID == u.ID || p.ticket.Guest == u.Email)
}

func (p *pending) subject() string {
	if p.ticket == nil {
		return "tool " + p.Operation + " of " + p.Connector
	}
	return "call of conn:" + p.Instance + "/" + p.Operation + " by " + p.User + ", run " + p.RunID
}

// waiting lists all that waits for a person, oldest first.
func (a *Admin) waiting(ctx context.Context) (all []pending, err error) {
	snapshot, err := a.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	tickets, err := a.approvals.Waiting(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	for _, t := range tickets {
		all = append(all, pending{ticket: t, Approval: adminapi.Approval{
			ID: t.ID, Kind: adminapi.ApprovalKindCall, Connector: snapshot.Instances[t.Instance].Connector, Instance: t.Instance, Operation: t.Operation,
			User: cmp.Or(t.Guest, snapshot.Users.Get(t.UserID).GetEmail()), Arguments: t.Arguments, SessionOrigins: t.SessionOrigins, RunID: t.RunID,
			RequestedAt: t.RequestedAt, ExpiresAt: t.ExpiresAt, RanAt: t.RanAt,
		}})
	}
	tools, err := a.waitingTools(ctx)
	for _, tool := range tools {
		all = append(all, pending{Approval: tool})
	}
	slices.SortFunc(all, func(a, b pending) int {
		return cmp.Or(a.RequestedAt.Compare(b.RequestedAt), strings.Compare(a.Operation, b.Operation))
	})
	return all, err
}

// Approvals lists what waits for the actor's word, and their own calls that wait for another's.
func (a *Admin) Approvals(ctx context.Context, by Actor) (shown []adminapi.Approval, err error) {
	all, err := a.waiting(ctx)
	for _, p := range all {
		if p.Decidable = mayApprove(by, p.Kind) && !p.askedBy(by.User); p.Decidable || p.askedBy(by.User) {
			shown = append(shown, p.Approval)
		}
	}
	return shown, err
}

func notWaiting(id string) error {
	return fault.NotFound("nothing waits for approval as %q: it may be decided or expired, or what it was about has changed; list the approvals again", id)
}

// Decide approves or denies a call or a tool.
func (a *Admin) Decide(ctx context.Context, by Actor, id string, action adminapi.Action, reason string) (outcome adminapi.Outcome, err error) {
	if utf8.RuneCountInString(reason) > approval.MaxReason || printable(reason) != reason {
		return outcome, fault.Problems(adminapi.Problem{Path: "reason", Message: "give one line of at most 300 characters"})
	}
	all, err := a.waiting(ctx)
	if err != nil {
		return outcome, err
	}
	i := slices.IndexFunc(all, func(p pending) bool { return p.ID == id && mayApprove(by, p.Kind) })
	if i < 0 {
		return outcome, notWaiting(id)
	}
	p := &all[i]
	details := []string{p.subject()}
	if reason != "" {
		details = append(details, "reason: "+reason)
	}
	switch {
	case p.ticket == nil:
		return a.change(ctx, by, func(e *edit) error { return e.decideTool(&p.Approval, action, details) })
	case p.askedBy(by.User):
		return outcome, fault.Forbidden("this call is your own; another approver must decide on it")
	}
	// The history comes first, so that no call runs on a decision that is not in it.
	if outcome, err = a.change(ctx, by, func(e *edit) error { return e.recordDecision(id, action, details) }); err != nil {
		return outcome, err
	}
	err = a.approvals.Decide(context.WithoutCancel(ctx), p.ticket, approval.Status(action), by.Email, reason)
	if errors.Is(err, approval.ErrGone) {
		return outcome, notWaiting(id)
	}
	return outcome, err
}

// recordDecision lets the first of two racing approvers win. The same decision
// may be given again, which finishes one that never reached the gateways.
func (e *edit) recordDecision(id string, action adminapi.Action, details []string) error {
	earlier, err := store.Changes(e.ctx, e.tx, adminapi.ListChangesParams{Kind: new(adminapi.KindApproval), ID: &id}, 1)
	if err != nil {
		return err
	}
	if len(earlier.Items) > 0 && earlier.Items[0].Change.Action != action {
		return fault.Conflict("%s has already %s this call", earlier.Items[0].Actor, earlier.Items[0].Change.Action)
	}
	e.record(adminapi.KindApproval, id, action, details...)
	return nil
}
