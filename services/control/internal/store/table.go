package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/wickgate/wickgate/services/control/internal/fault"
)

// A DB is a pool or a transaction.
type DB interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	SendBatch(ctx context.Context, b *pgx.Batch) pgx.BatchResults
}

// A Table reads and writes rows of type T by their key, many at a time.
type Table[T any] struct {
	noun string
	name string
	// columns are separated by ", ", and the first is the key.
	columns string
	// fields points at a row's value for each column.
	fields func(*T) []any
}

// Noun is what a message calls a row.
func (t Table[T]) Noun() string { return t.noun }

// Key names the column that identifies a row.
func (t Table[T]) Key() string {
	key, _, _ := strings.Cut(t.columns, ", ")
	return key
}

func (t Table[T]) selectRows(ctx context.Context, db DB, clauses string, args ...any) ([]*T, error) {
	rows, _ := db.Query(ctx, "SELECT "+t.columns+" FROM "+t.name+" "+clauses, args...)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (*T, error) {
		value := new(T)
		return value, row.Scan(t.fields(value)...)
	})
}

func (t Table[T]) where(ctx context.Context, db DB, condition string, args ...any) ([]*T, error) {
	return t.selectRows(ctx, db, "WHERE "+condition+" ORDER BY 1", args...)
}

// All returns every row, in the order of the key.
func (t Table[T]) All(ctx context.Context, db DB) ([]*T, error) { return t.where(ctx, db, "true") }

// Except returns the rows whose key is not among keys.
func (t Table[T]) Except(ctx context.Context, db DB, keys []string) ([]*T, error) {
	return t.where(ctx, db, "NOT EXISTS (SELECT FROM unnest($1::text[]) AS named(k) WHERE named.k = "+t.Key()+")", keys)
}

// Find returns those of the keys' rows that exist, by key.
func (t Table[T]) Find(ctx context.Context, db DB, keys []string) (map[string]*T, error) {
	found := make(map[string]*T, len(keys))
	if len(keys) == 0 {
		return found, nil
	}
	rows, err := t.where(ctx, db, t.Key()+" = ANY($1)", keys)
	for _, row := range rows {
		found[*t.fields(row)[0].(*string)] = row
	}
	return found, err
}

// Get returns one row, or a not-found fault.
func (t Table[T]) Get(ctx context.Context, db DB, key string) (*T, error) {
	return t.getWhere(ctx, db, t.Key()+" = $1", key)
}

// GetEach returns the row of each key, or a not-found fault.
func (t Table[T]) GetEach(ctx context.Context, db DB, keys []string) ([]*T, error) {
	found, err := t.Find(ctx, db, keys)
	if err != nil {
		return nil, err
	}
	rows := make([]*T, len(keys))
	for i, key := range keys {
		if rows[i] = found[key]; rows[i] == nil {
			return nil, t.NotFound(key)
		}
	}
	return rows, nil
}

func (t Table[T]) getWhere(ctx context.Context, db DB, condition, name string) (*T, error) {
	rows, err := t.where(ctx, db, condition, name)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, t.NotFound(name)
	}
	return rows[0], nil
}

// NotFound returns the fault for a row that does not exist.
func (t Table[T]) NotFound(name string) error {
	return fault.NotFound("there is no %s %q", t.noun, name)
}

// Absent returns a conflict if a row has the key.
func (t Table[T]) Absent(ctx context.Context, db DB, key string) error {
	found, err := t.Find(ctx, db, []string{key})
	if len(found) > 0 {
		return fault.Conflict("%s %q already exists; edit it, or choose another %s", t.noun, key, t.Key())
	}
	return err
}

// Put inserts or replaces rows.
func (t Table[T]) Put(ctx context.Context, db DB, rows ...*T) error {
	var values, updates []string
	for i, column := range strings.Split(t.columns, ", ") {
		values = append(values, fmt.Sprintf("$%d", i+1))
		updates = append(updates, column+" = excluded."+column)
	}
	upsert := fmt.Sprintf("INSERT INTO %s (%s) VALUES (%s) ON CONFLICT (%s) DO UPDATE SET %s",
		t.name, t.columns, strings.Join(values, ", "), t.Key(), strings.Join(updates[1:], ", "))
	var batch pgx.Batch
	for _, row := range rows {
		batch.Queue(upsert, t.fields(row)...)
	}
	return send(ctx, db, &batch)
}

// Delete removes the keys' rows.
func (t Table[T]) Delete(ctx context.Context, db DB, keys ...string) error {
	_, err := db.Exec(ctx, "DELETE FROM "+t.name+" WHERE "+t.Key()+" = ANY($1)", keys)
	return err
}

func send(ctx context.Context, db DB, batch *pgx.Batch) error {
	if batch.Len() == 0 {
		return nil
	}
	return db.SendBatch(ctx, batch).Close()
}
