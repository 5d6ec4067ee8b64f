package store

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var embedded embed.FS

// These fail only for a malformed path or pattern.
var (
	migrations, _     = fs.Sub(embedded, "migrations")
	migrationFiles, _ = fs.Glob(migrations, "*.sql")
)

const (
	// migrationLock is "wickgate" in ASCII.
	migrationLock = 0x7769636b67617465
	lockRetry     = 50 * time.Millisecond
)

// LatestSchema is the version of this build's last migration.
func LatestSchema() int64 { return versionOf(migrationFiles[len(migrationFiles)-1]) }

func versionOf(file string) int64 {
	version, _ := goose.NumericComponent(file) // no test passes with a misnamed file
	return version
}

// SchemaVersion is that of the database's last migration, or 0 if it is empty.
func SchemaVersion(ctx context.Context, db DB) (version int64, err error) {
	var started bool
	if err = db.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, goose.DefaultTablename).Scan(&started); started {
		err = db.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM `+goose.DefaultTablename).Scan(&version)
	}
	return version, err
}

// Alone runs change while no other process migrates or restores. Its transaction
// holds the lock, which thus ends with the process. Those who wait hold no
// connection, so they can't starve a small pooler of the one that the migrations need.
func Alone(ctx context.Context, pool *pgxpool.Pool, change func(pgx.Tx) error) error {
	// A server's limit on idle transactions would free the lock in the middle of a migration.
	begin := pgx.TxOptions{BeginQuery: `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0`}
	for {
		var locked bool
		err := pgx.BeginTxFunc(ctx, pool, begin, func(tx pgx.Tx) error {
			err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1)`, migrationLock).Scan(&locked)
			if err != nil || !locked {
				return err
			}
			return change(tx)
		})
		if err != nil || locked {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(lockRetry):
		}
	}
}

func migrate(ctx context.Context, pool *pgxpool.Pool) error {
	return withGoose(pool, func(provider *goose.Provider) error {
		_, err := provider.Up(ctx)
		return err
	})
}

// StartHistory is SchemaVersion, but makes the table of applied migrations if there is none.
func StartHistory(ctx context.Context, pool *pgxpool.Pool) (version int64, _ error) {
	err := withGoose(pool, func(provider *goose.Provider) (err error) {
		version, err = provider.GetDBVersion(ctx)
		return err
	})
	return version, err
}

func withGoose(pool *pgxpool.Pool, use func(*goose.Provider) error) error {
	db := stdlib.OpenDBFromPool(pool)
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations)
	if err != nil {
		return err
	}
	return use(provider)
}

// MigrateIn applies the migrations after one version and up to another, after
// StartHistory. Unlike goose, it commits nothing.
func MigrateIn(ctx context.Context, tx pgx.Tx, after, through int64) error {
	for _, file := range migrationFiles {
		version := versionOf(file)
		if version <= after || version > through {
			continue
		}
		script, err := fs.ReadFile(migrations, file)
		if err != nil {
			return err
		}
		up, _, _ := strings.Cut(string(script), "-- +goose Down")
		if _, err := tx.Exec(ctx, up); err != nil {
			return fmt.Errorf("migration %s: %w", file, err)
		}
		if _, err := tx.Exec(ctx, `INSERT INTO `+goose.DefaultTablename+` (version_id, is_applied) VALUES ($1, true)`, version); err != nil {
			return err
		}
	}
	return nil
}
