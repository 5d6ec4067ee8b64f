package approval

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/state"
)

var errUnchanged = errors.New("nothing to write")

// A Store holds a ledger for each user.
type Store struct{ docs *state.Store }

// NewStore returns a store on the connection of control or a gateway.
func NewStore(conn *bus.Conn) *Store {
	return &Store{state.On(conn, bus.ApprovalStream, bus.ApprovalPrefix)}
}

func (s *Store) update(ctx context.Context, userID string, change func(*ledger) error) error {
	_, err := state.Update(ctx, s.docs, state.NewKey("user", userID), bus.ApprovalLifetime, change)
	return err
}

// Ask returns the ticket of a call, which is new if the call had none.
func (s *Store) Ask(ctx context.Context, snapshot *catalog.Snapshot, call *Call, resume string) (ticket *Ticket, err error) {
	err = s.update(ctx, call.UserID, func(l *ledger) (err error) {
		now := time.Now()
		l.prune(now, notPast(snapshot))
		var ranAt time.Time
		if ticket, ranAt = l.find(call, resume); ticket != nil {
			return errUnchanged
		}
		ticket, err = l.add(call, now, ranAt)
		return err
	})
	if errors.Is(err, errUnchanged) {
		return ticket, nil
	}
	return ticket, err
}

// move changes the stored form of a ticket, or returns ErrGone if it has expired or change declines.
func (s *Store) move(ctx context.Context, ticket *Ticket, change func(stored *Ticket, now time.Time) bool) error {
	return s.update(ctx, ticket.UserID, func(l *ledger) error {
		if stored, now := l.byID(ticket.ID), time.Now(); stored == nil || !now.Before(stored.ExpiresAt) || !change(stored, now) {
			return ErrGone
		}
		return nil
	})
}

// Decide approves or denies a waiting ticket.
func (s *Store) Decide(ctx context.Context, ticket *Ticket, status Status, by, reason string) error {
	return s.move(ctx, ticket, func(t *Ticket, now time.Time) bool {
		waiting := t.Status == Waiting
		t.Status, t.DecidedBy, t.Reason, t.ExpiresAt, t.Arguments, t.SessionOrigins = status, by, reason, now.Add(t.lifetime()), nil, nil
		return waiting
	})
}

// Spend succeeds for one of the calls that race for a ticket. The others get ErrGone.
func (s *Store) Spend(ctx context.Context, ticket *Ticket, resume string) error {
	return s.move(ctx, ticket, func(t *Ticket, now time.Time) bool {
		covered := t.Covers(resume)
		t.Status, t.RanAt, t.Resume = Spent, now, ""
		return covered
	})
}

// Restore undoes Spend, for a call that is known not to have left.
func (s *Store) Restore(ctx context.Context, ticket *Ticket) error {
	return s.move(ctx, ticket, func(t *Ticket, _ time.Time) bool {
		t.Status, t.RanAt, t.Resume = ticket.Status, ticket.RanAt, ticket.Resume
		return true
	})
}

// Pause lets the call that spent a ticket go on once more, under resume.
func (s *Store) Pause(ctx context.Context, ticket *Ticket, resume string) error {
	return s.move(ctx, ticket, func(t *Ticket, _ time.Time) bool {
		t.Resume = resume
		return true
	})
}

// Waiting lists the tickets that a decision would still matter to.
func (s *Store) Waiting(ctx context.Context, snapshot *catalog.Snapshot) ([]*Ticket, error) {
	ledgers, err := state.All[ledger](ctx, s.docs)
	var tickets []*Ticket
	for _, l := range ledgers {
		l.prune(time.Now(), func(scope Scope) bool { return scope == ScopeOf(snapshot, scope.Instance) })
		tickets = append(tickets, l.Tickets...)
	}
	return slices.DeleteFunc(tickets, func(t *Ticket) bool {
		active := t.Guest != "" || snapshot.Users.Get(t.UserID).GetActive()
		return t.Status != Waiting || !active || !snapshot.Instances[t.Instance].GetOps()[t.Operation].GetApproval()
	}), err
}
