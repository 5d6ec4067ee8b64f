package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
)

// tombstoneRevisions is for how many revisions the outbox remembers a removal.
// A reader that is further behind starts over.
const tombstoneRevisions = 1000

// A Head is the catalog's newest revision, and its keyring, which is empty before the first.
type Head struct {
	Revision int64
	Keyring  *pb.Keyring
}

// ReadHead returns the head.
func ReadHead(ctx context.Context, db DB) (Head, error) {
	return scanHead(db.QueryRow(ctx, `SELECT revision, keyring FROM catalog`))
}

// LockHead returns the head, and keeps every other change waiting until tx ends.
func LockHead(ctx context.Context, tx pgx.Tx) (Head, error) {
	return scanHead(tx.QueryRow(ctx, `SELECT revision, keyring FROM catalog FOR UPDATE`))
}

func scanHead(row pgx.Row) (Head, error) {
	head := Head{Keyring: new(pb.Keyring)}
	var keyring []byte
	if err := row.Scan(&head.Revision, &keyring); err != nil {
		return head, err
	}
	return head, proto.Unmarshal(keyring, head.Keyring)
}

// Advance sets the head, and writes the entries of its revision to the outbox by name.
func Advance(ctx context.Context, tx pgx.Tx, head Head, entries map[string]*pb.Entry) error {
	keyring, err := proto.Marshal(head.Keyring)
	if err != nil {
		return err
	}
	var batch pgx.Batch
	batch.Queue(`UPDATE catalog SET revision = $1, keyring = $2`, head.Revision, keyring)
	batch.Queue(`DELETE FROM outbox WHERE revision = $1 AND removed`, head.Revision-tombstoneRevisions)
	for name, entry := range entries {
		encoded, err := proto.Marshal(entry)
		if err != nil {
			return err
		}
		batch.Queue(`
			INSERT INTO outbox (name, revision, removed, entry) VALUES ($1, $2, $3, $4)
			ON CONFLICT (name) DO UPDATE SET revision = $2, removed = $3, entry = $4`, name, head.Revision, entry.Removed, encoded)
	}
	return send(ctx, tx, &batch)
}

// View runs reads that must agree with each other.
func View(ctx context.Context, pool *pgxpool.Pool, read func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, read)
}

// EntriesAfter returns the newest revision and what changed after the given one.
// After zero, it leaves out the tombstones. It fails with catalog.ErrTooOld if some may be forgotten.
func EntriesAfter(ctx context.Context, db DB, after uint64) (revision uint64, entries []*pb.Entry, err error) {
	// One statement, so that the revision and the entries are of one moment.
	rows, _ := db.Query(ctx, `
		SELECT revision, NULL FROM catalog
		UNION ALL SELECT (SELECT revision FROM catalog), entry FROM outbox WHERE revision > $1 AND ($1 > 0 OR NOT removed)`, after)
	var encoded []byte
	_, err = pgx.ForEachRow(rows, []any{&revision, &encoded}, func() error {
		if encoded == nil {
			return nil
		}
		entry := new(pb.Entry)
		entries = append(entries, entry)
		return proto.Unmarshal(encoded, entry)
	})
	if err == nil && after > 0 && revision > after+tombstoneRevisions {
		return revision, nil, catalog.ErrTooOld
	}
	return revision, entries, err
}
