// Package admin holds the rules of every change to what Wickgate serves. A
// bundle and a request for one resource take the same path: one transaction
// takes the next revision, changes the tables, and writes the outbox and the
// admin history. The change is then published, and returns once it is served.
package admin

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/approval"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

const (
	pollEvery      = time.Second
	publishTimeout = 30 * time.Second
)

// Config is what an Admin works with.
type Config struct {
	DB      *pgxpool.Pool
	Bus     *bus.Conn
	Roster  *fleet.Roster
	Masters *seal.Masters
	Guard   *egress.Guard
	// PublicURL has no slash at its end.
	PublicURL string
	Log       *slog.Logger
}

// An Admin makes changes. Each control replica has one.
type Admin struct {
	Config
	publisher *catalog.Publisher
	approvals *approval.Store
	searches  chan *pb.Search
	rotating  sync.Mutex

	builtins struct {
		sync.Mutex
		// adopted describes the workers whose connectors are all stored.
		adopted string
	}
	view struct {
		sync.Mutex
		snapshot *catalog.Snapshot
	}
}

// An Actor is who makes a change.
type Actor struct {
	*store.User
	IP string
	// InBrowser is set for a session, as opposed to a token.
	InBrowser bool
	// Narrowed is set for a token that is only for some MCP calls.
	Narrowed bool
	// Until is when their token expires, if it does.
	Until *time.Time
	// AsOwner confines one who is no admin to the connectors that they own.
	AsOwner bool

	groupRoles []string
	// relaying marks a change that repeats what someone else may have written.
	relaying bool
}

var system = Actor{User: &store.User{Email: "system"}}

// New returns an Admin. Call Bootstrap before anything else.
func New(cfg Config) *Admin {
	a := &Admin{Config: cfg, searches: make(chan *pb.Search, waitingSearches)}
	a.view.snapshot = new(catalog.Snapshot)
	a.approvals = approval.NewStore(cfg.Bus)
	a.publisher = catalog.NewPublisher(cfg.Bus, func(ctx context.Context, after uint64) (uint64, []*pb.Entry, error) {
		return store.EntriesAfter(ctx, cfg.DB, after)
	})
	return a
}

// Run repairs a lost stream or a change that was committed and never published,
// stores the connectors that workers announce, syncs MCP servers and renews
// OAuth tokens, until ctx ends.
func (a *Admin) Run(ctx context.Context) {
	var tasks sync.WaitGroup
	tasks.Go(func() { a.Every(ctx, pollEvery, "publish the catalog", a.repair) })
	tasks.Go(func() { a.repeat(ctx, pollEvery, "store the workers' connectors", a.Roster.Changed, a.adoptBuiltins) })
	tasks.Go(func() { a.keepSynced(ctx) })
	tasks.Go(func() { a.Every(ctx, pollEvery, "announce approvals", a.announce) })
	tasks.Go(func() { a.answerWorkers(ctx) })
	tasks.Go(func() {
		a.Every(ctx, time.Minute, "delete old logins", func(ctx context.Context) error { return store.SweepLogins(ctx, a.DB) })
	})
	tasks.Go(func() { a.keepSearches(ctx) })
	tasks.Wait()
}

// Every does a chore until ctx ends, and logs a failure once for as long as it lasts.
func (a *Admin) Every(ctx context.Context, period time.Duration, what string, do func(context.Context) error) {
	a.repeat(ctx, period, what, func() <-chan struct{} { return nil }, do)
}

func (a *Admin) repeat(ctx context.Context, period time.Duration, what string, changed func() <-chan struct{}, do func(context.Context) error) {
	var complaint string
	for ctx.Err() == nil {
		prompt := changed()
		if err := do(ctx); err == nil {
			complaint = ""
		} else if err.Error() != complaint && ctx.Err() == nil {
			complaint = err.Error()
			a.Log.Warn("can't "+what, "error", err)
		}
		select {
		case <-ctx.Done():
		case <-prompt:
		case <-time.After(period):
		}
	}
}

func (a *Admin) repair(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, publishTimeout)
	defer cancel()
	if err := a.Bus.EnsureStreams(ctx); err != nil {
		return err
	}
	return a.publisher.Publish(ctx)
}

// change commits an edit and waits for the replicas to serve it.
func (a *Admin) change(ctx context.Context, by Actor, do func(*edit) error) (adminapi.Outcome, error) {
	outcome, err := a.commit(ctx, by, false, do)
	if err == nil {
		a.rollOut(ctx, &outcome)
	}
	return outcome, err
}

// rollOut does not fail, since the change is saved and Run will publish it.
func (a *Admin) rollOut(ctx context.Context, outcome *adminapi.Outcome) {
	publishing, cancel := context.WithTimeout(context.WithoutCancel(ctx), publishTimeout)
	defer cancel()
	if err := a.publisher.Publish(publishing); err != nil {
		a.Log.Warn("can't publish a change", "revision", outcome.Revision, "error", err)
		outcome.Warnings = append(outcome.Warnings, adminapi.Problem{
			Message: "the change is saved but not yet served, because it could not be sent through NATS; it is sent again every second",
		})
	}
	outcome.Lagging = pluck(a.Roster.Await(ctx, uint64(outcome.Revision)), func(p fleet.Peer) string { return p.Id })
}

// Keys unlocks the newest keyring.
func (a *Admin) Keys(ctx context.Context) (*seal.Keys, error) {
	head, err := store.ReadHead(ctx, a.DB)
	if err != nil {
		return nil, err
	}
	return seal.Unlock(a.Masters, head.Keyring)
}

// Snapshot returns the catalog as gateways will have it at the newest revision.
func (a *Admin) Snapshot(ctx context.Context) (*catalog.Snapshot, error) {
	a.view.Lock()
	defer a.view.Unlock()
	for base := a.view.snapshot.Revision; ; base = 0 {
		revision, entries, err := store.EntriesAfter(ctx, a.DB, base)
		if errors.Is(err, catalog.ErrTooOld) {
			continue
		} else if err != nil {
			return nil, err
		}
		if revision < base { // the database was restored
			continue
		}
		next, err := a.view.snapshot.Apply(&pb.Change{Revision: revision, Snapshot: base == 0, Entries: entries})
		if err == nil {
			a.view.snapshot = next
		}
		return next, err
	}
}
