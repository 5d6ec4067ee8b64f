package trail

import (
	"context"
	"errors"
	"iter"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/wickgate/wickgate/services/control/internal/fault"
)

// exportPage is how many runs an export holds in memory.
const exportPage = 1000

var selectRuns = "SELECT " + strings.Join(columns, ", ") + " FROM runs"

// A Page is some runs, newest first.
type Page struct {
	Runs []*Run
	// Next is the cursor of the following page, or empty on the last.
	Next string
}

// List returns up to limit runs, from the newest or from a Page's Next. Like
// every read, it sees what has been stored: call CatchUp first.
func (t *Trail) List(ctx context.Context, f Filter, cursor string, limit int) (Page, error) {
	q := f.query()
	if cursor != "" {
		last, err := uuid.Parse(cursor)
		if err != nil {
			return Page{}, fault.Invalid("%q is not a cursor: pass the next_cursor of the page before, or none for the first page", cursor)
		}
		q.and("id < %s", last)
	}
	runs, more, err := t.newest(ctx, q, limit)
	if !more {
		return Page{Runs: runs}, err
	}
	return Page{Runs: runs, Next: runs[limit-1].ID.String()}, nil
}

// newest returns the first limit runs of q, and whether there are more.
func (t *Trail) newest(ctx context.Context, q *query, limit int) (runs []*Run, more bool, err error) {
	var batch pgx.Batch
	// Filters that go together, such as an instance and its connector, look far rarer to
	// Postgres than they are, and it would read and sort all their runs.
	batch.Queue(`SELECT set_config('enable_sort', $1, true)`, strconv.FormatBool(q.few))
	batch.Queue(q.page(limit+1), q.args...).Query(func(rows pgx.Rows) (err error) {
		runs, err = pgx.CollectRows(rows, q.scan)
		return err
	})
	err = t.db.SendBatch(ctx, &batch).Close()
	return runs[:min(len(runs), limit)], len(runs) > limit, err
}

func (q *query) scan(row pgx.CollectableRow) (*Run, error) {
	run := &Run{}
	err := row.Scan(run.fields()...)
	if q.restricted && run.Status == Denied {
		run = run.asCallerKnowsIt()
	}
	return run, err
}

// asCallerKnowsIt leaves of a refused run only what its caller sent. The rest,
// even which arguments were masked, would tell a hidden tool from a missing one.
func (r *Run) asCallerKnowsIt() *Run {
	return &Run{
		ID: r.ID, ParentID: r.ParentID, Status: r.Status, StartedAt: r.StartedAt, InstanceID: r.InstanceID, Operation: r.Operation,
		UserID: r.UserID, UserEmail: r.UserEmail, TokenID: r.TokenID, SessionID: r.SessionID,
		Source: r.Source, IPAddress: r.IPAddress, UserAgent: r.UserAgent,
		Error: "the call was refused: an admin can see why",
	}
}

// all yields every matching run, newest first, and stops after an error. It
// reads a page at a time, so a slow consumer holds no connection or lock.
func (t *Trail) all(ctx context.Context, f Filter) iter.Seq2[*Run, error] {
	return func(yield func(*Run, error) bool) {
		for cursor := ""; ; {
			page, err := t.List(ctx, f, cursor, exportPage)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, run := range page.Runs {
				if !yield(run, nil) {
					return
				}
			}
			if cursor = page.Next; cursor == "" {
				return
			}
		}
	}
}

// Count returns the exact number of matching runs.
func (t *Trail) Count(ctx context.Context, f Filter) (n int64, err error) {
	if f == (Filter{Status: Success}) { // which has no index, unlike these two
		err = t.db.QueryRow(ctx, `SELECT (SELECT count(*) FROM runs) - (SELECT count(*) FROM runs WHERE status <> 'success')`).Scan(&n)
		return n, err
	}
	q := f.query()
	err = t.db.QueryRow(ctx, "SELECT count(*) FROM runs"+q.where(), q.args...).Scan(&n)
	return n, err
}

// Get returns one run. A run that f leaves out looks the same as one that does not exist.
func (t *Trail) Get(ctx context.Context, f Filter, id string) (*Run, error) {
	parsed, err := uuid.Parse(id)
	if err != nil {
		return nil, fault.Invalid("%q is not a run id: copy the whole id from `wickgate runs list`", id)
	}
	q := f.query()
	q.and("id = %s", parsed)
	rows, _ := t.db.Query(ctx, selectRuns+q.where(), q.args...)
	run, err := pgx.CollectOneRow(rows, q.scan)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, fault.NotFound("there is no run %s: check the id; runs are removed after %g days", parsed, t.retention.Hours()/24)
	}
	return run, err
}
