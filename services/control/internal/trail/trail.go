// Package trail keeps the history of calls. It copies the gateways' audit
// records from JetStream to Postgres, exactly once by run id, and answers
// questions about them.
//
// Every replica of control runs a Trail. They share one consumer and take turns
// to write, under a lock that lasts for a transaction. Nothing is kept in a
// database session, so a transaction-mode pooler may stand in between.
package trail

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wickgate/wickgate/services/control/internal/chain"
)

// DefaultRetention is how long a run is kept unless Config says otherwise.
const DefaultRetention = 30 * day

const day = 24 * time.Hour

// Config is what a Trail works with.
type Config struct {
	// DB must use unnamed statements, as store.Connect's does: Postgres has to see
	// a query's values to skip partitions and to use a partial index.
	DB       *pgxpool.Pool
	JS       jetstream.JetStream
	Gateways Gateways
	// Retention is the least time that a run is kept. Zero means DefaultRetention.
	Retention time.Duration
	// Key signs the chain of runs.
	Key   chain.Key
	Sinks []*Sink
	Log   *slog.Logger
}

// Gateways are those that are alive, draining or not.
type Gateways interface {
	IDs() []string
	// Flush has them put the outcomes of the calls that they answered in the audit stream.
	Flush(context.Context)
}

// A Trail is the history of calls. It is safe for concurrent use.
type Trail struct {
	db        *pgxpool.Pool
	js        jetstream.JetStream
	gateways  Gateways
	retention time.Duration
	key       chain.Key
	sinks     []*Sink
	log       *slog.Logger
	// wanted ends the intake's pause.
	wanted chan struct{}
}

// New returns a Trail on a migrated database.
func New(cfg Config) *Trail {
	return &Trail{
		db:        cfg.DB,
		js:        cfg.JS,
		gateways:  cfg.Gateways,
		retention: cmp.Or(cfg.Retention, DefaultRetention),
		key:       cfg.Key,
		sinks:     cfg.Sinks,
		log:       cfg.Log,
		wanted:    make(chan struct{}),
	}
}

// Run takes in audit records and looks after the tables until ctx is done. It
// outlasts any outage of Postgres or NATS.
func (t *Trail) Run(ctx context.Context) error {
	if t.retention < 0 {
		return fmt.Errorf("the retention of runs is %s: it must be positive", t.retention)
	}
	partition := func(ctx context.Context) error { return t.addPartitions(ctx, time.Now()) }
	expire := func(ctx context.Context) error { return t.expire(ctx, time.Now()) }

	var jobs sync.WaitGroup
	jobs.Go(func() { t.repeat(ctx, "take in runs", 0, t.intake) })
	jobs.Go(func() { t.repeat(ctx, "close lost runs", sweepEvery, (&sweeper{Trail: t}).sweep) })
	jobs.Go(func() { t.repeat(ctx, "roll up runs", 10*time.Second, t.rollUp) })
	jobs.Go(func() { t.repeat(ctx, "add partitions for runs", time.Hour, partition) })
	jobs.Go(func() { t.repeat(ctx, "expire runs", 5*time.Minute, expire) })
	for _, sink := range t.sinks {
		stream := func(ctx context.Context) error { return t.stream(ctx, sink) }
		jobs.Go(func() { t.repeat(ctx, "stream the trail to "+sink.url.Host, streamEvery, stream) })
	}
	jobs.Wait()
	return nil
}

// repeat does a job again and again, with a pause after each success.
func (t *Trail) repeat(ctx context.Context, name string, pause time.Duration, job func(context.Context) error) {
	for t.persist(ctx, name, job) {
		if !sleep(ctx, pause) {
			return
		}
	}
}

// persist tries a job until it succeeds, and reports whether it did before ctx
// was done. An outage is logged once.
func (t *Trail) persist(ctx context.Context, name string, job func(context.Context) error) bool {
	const firstWait, longestWait = 50 * time.Millisecond, time.Second
	for wait := firstWait; ; wait = min(2*wait, longestWait) {
		err := job(ctx)
		if err == nil {
			return true
		}
		if wait == firstWait && ctx.Err() == nil {
			t.log.Warn("can't "+name+"; will keep trying", "error", err)
		}
		if !sleep(ctx, wait) {
			return false
		}
	}
}

// sleep reports whether d passed before ctx was done.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// An advisory lock, which a transaction holds until it ends.
type lock int64

const (
	// runsLock guards runs and its partitions, and puts run_arrivals in commit order.
	runsLock lock = 0x7769636b_72756e00 + iota
	// rollupLock guards run_counts and run_latencies.
	rollupLock
)

// locked runs fn in a transaction that holds l. The commit is on disk when it
// returns, whatever the server's default, and a replica that freezes or is cut
// off loses the lock.
func (t *Trail) locked(ctx context.Context, l lock, fn func(pgx.Tx) error) error {
	begin := fmt.Sprintf(`BEGIN ISOLATION LEVEL READ COMMITTED;
		SET LOCAL synchronous_commit = on;
		SET LOCAL idle_in_transaction_session_timeout = '10s';
		SET LOCAL statement_timeout = '1min';
		SELECT pg_advisory_xact_lock(%d)`, l)
	return pgx.BeginTxFunc(ctx, t.db, pgx.TxOptions{BeginQuery: begin}, fn)
}
