package trail

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/wickgate/wickgate/services/control/internal/fault"
)

// tailReach is about how many of the newest arrivals one poll looks at.
const tailReach = 20_000

// News is what was stored since a cursor.
type News struct {
	// Runs are new or have a new status, and come newest first.
	Runs   []*Run
	Cursor string
	// Skipped says that too much happened for Runs to be sure to hold all of it.
	Skipped bool
}

// Tail returns up to limit runs that were stored since the cursor of an earlier
// call. Without a cursor it returns only the cursor of the present.
//
// It follows the order of arrival, not of ids: a slow call is recorded after
// calls that started later.
func (t *Trail) Tail(ctx context.Context, f Filter, cursor string, limit int) (News, error) {
	var oldest, newest int64
	err := t.db.QueryRow(ctx, `SELECT coalesce(min(seq), 0), coalesce(max(seq), 0) FROM run_arrivals`).Scan(&oldest, &newest)
	news := News{Cursor: strconv.FormatInt(newest, 10)}
	if err != nil || cursor == "" || cursor == news.Cursor {
		return news, err
	}
	seen, err := strconv.ParseInt(cursor, 10, 64)
	if err != nil {
		return News{}, fault.Invalid("%q is not a cursor of the tail: pass the cursor of the answer before, or none to start", cursor)
	}
	ids, all, err := t.arrivals(ctx, seen, newest)
	if err != nil {
		return News{}, err
	}
	q := f.query()
	q.and("id = ANY(%s)", ids)
	q.order, q.few = "id DESC", true
	var more bool
	news.Runs, more, err = t.newest(ctx, q, limit)
	news.Skipped = more || !all || seen+1 < oldest || seen > newest
	return news, err
}

// arrivals returns the ids written after one transaction and up to another, and
// whether all were within reach.
func (t *Trail) arrivals(ctx context.Context, after, upTo int64) (ids [][16]byte, all bool, err error) {
	const transactions = 250
	var (
		batch [][16]byte
		taken int
	)
	rows, _ := t.db.Query(ctx, `
		SELECT ids FROM (
			SELECT ids, sum(cardinality(ids)) OVER (ORDER BY seq DESC) - cardinality(ids) AS newer
			FROM run_arrivals WHERE seq > $1 AND seq <= $2 ORDER BY seq DESC LIMIT $3
		) AS latest WHERE newer < $4`, after, upTo, transactions, tailReach)
	_, err = pgx.ForEachRow(rows, []any{&batch}, func() error {
		ids = append(ids, batch...)
		taken++
		return nil
	})
	return ids, taken < transactions && len(ids) < tailReach, err
}
