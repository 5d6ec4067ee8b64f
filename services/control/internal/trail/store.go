package trail

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const uniqueViolation = "23505"

// store writes records in one transaction, so that each run has one row however
// often and in whatever order its records come.
//
// Looking a run up first costs a good part of inserting it, so unless the records
// are known to be repeated only an outcome that comes without its start is looked up.
// The primary key catches the rest.
func (t *Trail) store(ctx context.Context, records []*Run, repeated bool) error {
	err := t.locked(ctx, runsLock, func(tx pgx.Tx) error { return t.write(ctx, tx, records, repeated) })
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == uniqueViolation && !repeated {
		return t.store(ctx, records, true)
	}
	return err
}

func (t *Trail) write(ctx context.Context, tx pgx.Tx, records []*Run, repeated bool) error {
	fresh := make(map[uuid.UUID]*Run, len(records))
	var suspects [][16]byte
	for _, record := range records {
		earlier, seen := fresh[record.ID]
		if !seen || earlier.Status == Running {
			fresh[record.ID] = record
		}
		if !seen && (repeated || record.twoRecords && record.Status != Running) {
			suspects = append(suspects, record.ID)
		}
	}
	counts := tally{}
	if err := reconcile(ctx, tx, suspects, fresh, counts); err != nil || len(fresh) == 0 {
		return err
	}

	// In order of id, every index grows at its right edge.
	runs := slices.SortedFunc(maps.Values(fresh), func(a, b *Run) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	ids := make([][16]byte, len(runs))
	for i, run := range runs {
		ids[i] = run.ID
		counts.add(run, 1)
	}
	if err := copyRuns(ctx, tx, runs); err != nil {
		return err
	}
	if err := t.sign(ctx, tx, runs); err != nil {
		return err
	}
	return announce(ctx, tx, ids, counts)
}

// reconcile settles the records whose run already has a row. An outcome stays in
// fresh if the row still lacks one, and the row is deleted to make way for it.
// Any other record is a repeat, and leaves fresh.
func reconcile(ctx context.Context, tx pgx.Tx, suspects [][16]byte, fresh map[uuid.UUID]*Run, counts tally) error {
	if len(suspects) == 0 {
		return nil
	}
	var (
		id       [16]byte
		open     bool
		replaced [][16]byte
	)
	rows, _ := tx.Query(ctx, `SELECT id, status = 'running' OR lost FROM runs WHERE id = ANY($1)`, suspects)
	_, err := pgx.ForEachRow(rows, []any{&id, &open}, func() error {
		if open && fresh[id].Status != Running {
			replaced = append(replaced, id)
		} else {
			delete(fresh, id)
		}
		return nil
	})
	if err != nil || len(replaced) == 0 {
		return err
	}
	rows, _ = tx.Query(ctx, `DELETE FROM runs WHERE id = ANY($1) RETURNING `+tallyColumns, replaced)
	_, err = counts.addRows(rows, -1)
	return err
}

// announce passes the runs that tx wrote on to the live tail and the statistics.
func announce(ctx context.Context, tx pgx.Tx, ids [][16]byte, counts tally) error {
	var batch pgx.Batch
	batch.Queue(`INSERT INTO run_arrivals (ids) VALUES ($1)`, ids)
	counts.queue(&batch)
	return tx.SendBatch(ctx, &batch).Close()
}
