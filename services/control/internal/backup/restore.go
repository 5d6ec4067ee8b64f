package backup

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/control/internal/store"
	"github.com/wickgate/wickgate/services/control/internal/trail"
)

// ErrNotEmpty means that control has started on the database, or that a backup was restored to it.
var ErrNotEmpty = errors.New("the database already holds a Wickgate deployment, and a restore overwrites nothing")

// Check reads a backup to its end, and needs no site. It counts no runs.
func (r *Reader) Check() (Summary, error) {
	var summary Summary
	_, err := r.begin(&summary, func([]byte, time.Time) error { return nil })
	if err == nil {
		err = r.finish()
	}
	return summary, r.blame(err)
}

func (r *Reader) begin(summary *Summary, audit func([]byte, time.Time) error) (manifest, error) {
	m, err := r.manifest(func(message []byte, stored time.Time) error {
		summary.Waiting++
		return audit(message, stored)
	})
	summary.TakenAt, summary.Version, summary.Schema, summary.AdminToken = m.TakenAt, r.header.Version, m.Schema, m.AdminToken
	if m.Schema > store.LatestSchema() {
		return m, r.tooNew()
	}
	return m, err
}

// Restore fills an empty database in one transaction, so that any failure leaves it empty.
// The secrets end up under the site's own master key.
func (r *Reader) Restore(ctx context.Context, site Site) (Summary, error) {
	db, err := site.open(ctx)
	if err != nil {
		return Summary{}, err
	}
	defer db.Close()
	job := &restore{Reader: r, site: site}
	err = store.Alone(ctx, db, func(tx pgx.Tx) error {
		if schema, err := store.StartHistory(ctx, db); err != nil {
			return err
		} else if schema > 0 {
			return ErrNotEmpty
		}
		job.tx = tx
		return job.run(ctx)
	})
	return job.summary, r.blame(err)
}

type restore struct {
	*Reader
	site    Site
	tx      pgx.Tx
	summary Summary
}

func (r *restore) run(ctx context.Context) error {
	// The audit messages come first, and can be stored only last.
	if _, err := r.tx.Exec(ctx, exactText+`; SET LOCAL synchronous_commit = on;
		CREATE TEMPORARY TABLE waiting_audit (n integer PRIMARY KEY, stored timestamptz, message bytea) ON COMMIT DROP`); err != nil {
		return err
	}
	m, err := r.begin(&r.summary, func(message []byte, stored time.Time) error {
		_, err := r.tx.Exec(ctx, `INSERT INTO waiting_audit VALUES ($1, $2, $3)`, r.summary.Waiting, stored, message)
		return err
	})
	if err != nil {
		return err
	}
	if err := r.load(ctx, m); err != nil {
		return err
	}
	if err := r.finish(); err != nil {
		return err
	}
	if err := store.MigrateIn(ctx, r.tx, m.Schema, math.MaxInt64); err != nil {
		return err
	}
	keys, err := r.adoptKeyring(ctx, m)
	if err != nil {
		return err
	}
	return r.storeWaiting(ctx, keys)
}

// load makes the tables as they were at the backup's schema, and fills them.
func (r *restore) load(ctx context.Context, m manifest) error {
	if err := store.MigrateIn(ctx, r.tx, 0, m.Schema); err != nil {
		return err
	}
	// Tables of this transaction's making, as opposed to a neighbour's in the same schema.
	rows, _ := r.tx.Query(ctx, `SELECT relname::text FROM pg_class WHERE xmin = pg_current_xact_id()::xid AND relpersistence <> 't'`)
	made, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil {
		return err
	}
	for _, s := range m.Sequences {
		if slices.Contains(made, s.Name) {
			if _, err := r.tx.Exec(ctx, `SELECT setval($1::text::regclass, $2)`, quote(s.Name), s.Last); err != nil {
				return err
			}
		}
	}
	return withoutForeignKeys(ctx, r.tx, made, func() error {
		for _, t := range m.Tables {
			if err := r.loadTable(ctx, t, slices.Contains(made, t.Name)); err != nil {
				return fmt.Errorf("restore the table %s: %w", t.Name, err)
			}
		}
		return nil
	})
}

func (r *restore) loadTable(ctx context.Context, t table, known bool) error {
	part, err := r.next(tablePart)
	if err != nil || !known {
		r.summary.Skipped = append(r.summary.Skipped, t.Name)
		return err
	}
	rows, err := t.copyFrom(ctx, r.tx, part)
	if err != nil || rows == 0 {
		return err
	}
	if t.Name == runsTable {
		r.summary.Runs = rows
	}
	_, err = r.tx.Exec(ctx, `ANALYZE `+quote(t.Name))
	return err
}

// adoptKeyring wraps the data keys with the site's master key, in a revision of its own.
func (r *restore) adoptKeyring(ctx context.Context, m manifest) (*seal.Keys, error) {
	head, err := store.ReadHead(ctx, r.tx)
	if err != nil {
		return nil, err
	}
	original, err := seal.MastersFromValue(m.MasterKey)
	if err != nil {
		return nil, err
	}
	keys, err := seal.Unlock(original, head.Keyring)
	if err != nil {
		return nil, err
	}
	if head.Keyring, err = keys.Wrap(r.site.Masters); err != nil {
		return nil, err
	}
	// Replicas and approvals in a NATS that outlived the database know later revisions. None may be used twice.
	if r.site.Bus != nil {
		published, err := catalog.Published(ctx, r.site.Bus)
		if err != nil {
			return nil, fmt.Errorf("read the catalog in NATS: %w", err)
		}
		head.Revision = max(head.Revision, int64(published))
	}
	head.Revision++
	entry := &pb.Entry{Value: &pb.Entry_Keyring{Keyring: head.Keyring}}
	if err := store.Advance(ctx, r.tx, head, map[string]*pb.Entry{catalog.EntryKey(entry): entry}); err != nil {
		return nil, err
	}
	return keys, store.RecordChanges(ctx, r.tx, keys.TrailKey(), head.Revision, "system", "", []adminapi.Change{{
		Kind: adminapi.KindKeyring, ID: head.Keyring.MasterId, Action: adminapi.ActionUpdated,
		Details: []string{"restored from the backup of " + m.TakenAt.UTC().Format(time.RFC3339)},
	}})
}

func (r *restore) storeWaiting(ctx context.Context, keys *seal.Keys) error {
	history := trail.New(trail.Config{Key: keys.TrailKey()})
	for n := 1; n <= r.summary.Waiting; n++ {
		var message []byte
		var stored time.Time
		if err := r.tx.QueryRow(ctx, `SELECT message, stored FROM waiting_audit WHERE n = $1`, n).Scan(&message, &stored); err != nil {
			return err
		}
		if err := history.Adopt(ctx, r.tx, message, stored); err != nil {
			return fmt.Errorf("store the audit records that waited in NATS: %w", err)
		}
	}
	return nil
}
