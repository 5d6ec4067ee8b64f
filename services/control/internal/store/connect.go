// Package store is control's Postgres: the schema, and the rows and queries of
// everything but runs. It keeps no session state, so it works behind a
// transaction-mode pooler. The rules of a change are in package admin.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/time/rate"
)

const (
	// minPoolSize leaves room for reads while an export and the audit intake hold connections.
	minPoolSize = 8

	connectRetry = 250 * time.Millisecond
	// cannotConnectNow is the answer of a server that is starting, recovering or stopping.
	cannotConnectNow = "57P03"
)

// Connect waits for the database to come up, and brings its schema up to date.
func Connect(ctx context.Context, url string, log *slog.Logger) (*pgxpool.Pool, error) {
	pool, err := Open(ctx, url, log)
	if err != nil {
		return nil, err
	}
	if err := Alone(ctx, pool, func(pgx.Tx) error { return migrate(ctx, pool) }); err != nil {
		pool.Close()
		return nil, fmt.Errorf("prepare the database: %w", err)
	}
	return pool, nil
}

// Open waits for the database to come up, and changes nothing in it.
func Open(ctx context.Context, url string, log *slog.Logger) (*pgxpool.Pool, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's error quotes the URL, and can miss the password in a malformed one.
		return nil, errors.New("the database URL is malformed; write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	}
	// A named statement would be prepared on one of a pooler's connections and run on another.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	config.MaxConns = max(config.MaxConns, minPoolSize)
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	if err := await(ctx, pool, log); err != nil {
		pool.Close()
		return nil, fmt.Errorf("connect to Postgres: %w", err)
	}
	return pool, nil
}

// await waits for a server that is down or starting, but not for a wrong password to come right.
func await(ctx context.Context, pool *pgxpool.Pool, log *slog.Logger) error {
	warning := rate.Sometimes{Interval: 10 * time.Second}
	for {
		err := pool.Ping(ctx)
		if !isDown(err) || ctx.Err() != nil {
			return err
		}
		warning.Do(func() { log.Warn("waiting for Postgres; check that it runs at WICKGATE_DATABASE_URL", "error", err) })
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(connectRetry):
		}
	}
}

func isDown(err error) bool {
	if refusal, answered := errors.AsType[*pgconn.PgError](err); answered {
		return refusal.Code == cannotConnectNow
	}
	_, unreachable := errors.AsType[net.Error](err)
	return unreachable || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
