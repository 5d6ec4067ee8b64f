package admin

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// An edit is one change while its transaction is open. It holds the catalog's
// lock, so what it reads stays true. If it records no change, it is rolled back.
type edit struct {
	ctx      context.Context
	tx       store.DB
	by       Actor
	now      time.Time
	revision int64
	keyring  *pb.Keyring
	keys     *seal.Keys
	guard    *egress.Guard

	delegation delegation

	// served holds the versions that have been needed so far, as the edit leaves them.
	served map[string]*version
	swaps  map[string]swap
	// settled holds the ids of the instances that already fit the served versions.
	settled       map[string]bool
	adminsChanged bool
	// listings holds what the probes before the edit found, by connector.
	listings map[string]*listing
	// unrecorded keeps an edit that has nothing for the admin history from being rolled back.
	unrecorded bool
	// concealed is set once a config that was published in the clear has become a secret.
	concealed bool

	entries  map[string]*pb.Entry
	changes  []adminapi.Change
	warnings []adminapi.Problem
	problems []adminapi.Problem
}

func (a *Admin) newEdit(ctx context.Context, tx store.DB, by Actor, head store.Head) (e *edit, err error) {
	e = &edit{
		ctx: ctx, tx: tx, by: by, now: time.Now(), revision: head.Revision + 1, keyring: head.Keyring, guard: a.Guard,
		served: map[string]*version{}, swaps: map[string]swap{}, settled: map[string]bool{}, entries: map[string]*pb.Entry{},
	}
	if head.Revision == 0 {
		if e.keyring, err = seal.NewKeyring(a.Masters); err != nil {
			return nil, err
		}
		e.stageKeyring(adminapi.ActionCreated)
	}
	if e.keys, err = seal.Unlock(a.Masters, e.keyring); err != nil {
		return nil, err
	}
	return e, e.loadDelegation()
}

func (a *Admin) commit(ctx context.Context, by Actor, dryRun bool, do func(*edit) error) (adminapi.Outcome, error) {
	// Under a stricter default level, an edit that had waited for the lock would fail.
	tx, err := a.DB.BeginTx(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	if err != nil {
		return adminapi.Outcome{}, err
	}
	defer tx.Rollback(ctx) //nolint:errcheck // a failed rollback closes the connection, which has the same effect
	head, err := store.LockHead(ctx, tx)
	if err != nil {
		return adminapi.Outcome{}, err
	}
	e, err := a.newEdit(ctx, tx, by, head)
	if err != nil {
		return adminapi.Outcome{}, err
	}
	if err := cmp.Or(do(e), e.refusal(), e.keepAnAdmin()); err != nil {
		return adminapi.Outcome{}, err
	}
	if err := e.fitAccounts(); err != nil {
		return adminapi.Outcome{}, err
	}
	if err := inOrder(e.confineChanges, e.saveDelegation); err != nil {
		return adminapi.Outcome{}, err
	}
	outcome := adminapi.Outcome{Revision: head.Revision, Changes: e.changes, Warnings: e.warnings, DryRun: dryRun}
	if dryRun || len(e.changes) == 0 && !e.unrecorded {
		return outcome, nil
	}
	if len(e.changes) == 0 && len(e.entries) == 0 {
		return outcome, tx.Commit(ctx)
	}
	outcome.Revision = e.revision
	if err := store.Advance(ctx, tx, store.Head{Revision: e.revision, Keyring: e.keyring}, e.entries); err != nil {
		return outcome, err
	}
	if err := store.RecordChanges(ctx, tx, e.keys.TrailKey(), e.revision, by.Email, by.IP, e.changes); err != nil {
		return outcome, err
	}
	if e.concealed {
		// After the commit, or a snapshot of the revision before would count.
		defer a.publisher.ForgetHistory()
	}
	return outcome, tx.Commit(ctx)
}

// inspect runs the reads and checks of an edit, and saves nothing.
func (a *Admin) inspect(ctx context.Context, by Actor, do func(*edit) error) error {
	return store.View(ctx, a.DB, func(tx pgx.Tx) error {
		head, err := store.ReadHead(ctx, tx)
		if err != nil {
			return err
		}
		e, err := a.newEdit(ctx, tx, by, head)
		if err != nil {
			return err
		}
		return do(e)
	})
}

// stage sets the state in which an entry is published.
func (e *edit) stage(entry *pb.Entry) { e.entries[catalog.EntryKey(entry)] = entry }

// record notes a change for the caller and the admin history. Details must hold no config value.
func (e *edit) record(kind adminapi.Kind, id string, action adminapi.Action, details ...string) {
	e.changes = append(e.changes, adminapi.Change{Kind: kind, ID: id, Action: action, Details: details})
}

// recordUpdate records an update if anything differs, and reports whether it did.
func (e *edit) recordUpdate(kind adminapi.Kind, id string, details []string) bool {
	if len(details) > 0 {
		e.record(kind, id, adminapi.ActionUpdated, details...)
	}
	return len(details) > 0
}

func (e *edit) warn(path, format string, args ...any) {
	e.warnings = append(e.warnings, adminapi.Problem{Path: path, Message: fmt.Sprintf(format, args...)})
}

// refuse dooms the edit, which may go on to find further problems.
func (e *edit) refuse(path, format string, args ...any) {
	e.problems = append(e.problems, adminapi.Problem{Path: path, Message: fmt.Sprintf(format, args...)})
}

func (e *edit) refusal() error {
	if len(e.problems) == 0 {
		return nil
	}
	return fault.Problems(e.problems...)
}

// inOrder runs steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}
