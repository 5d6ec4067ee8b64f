package trail

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/services/control/internal/chain"
)

const (
	streamEvery = time.Second
	// streamLease is how long a replica that died while sending holds up the others.
	streamLease = time.Minute
)

// stream sends a sink what it lacks of both chains. It reads what is committed
// and holds no lock or connection while it sends, so a slow sink only falls behind.
func (t *Trail) stream(ctx context.Context, sink *Sink) error {
	for more := true; more; {
		more = false
		for _, table := range []chained{chainedChanges, chainedRuns} {
			sent, err := t.streamNext(ctx, sink, table)
			if err != nil {
				return err
			}
			more = more || sent
		}
	}
	return nil
}

func (t *Trail) streamNext(ctx context.Context, sink *Sink, table chained) (sent bool, err error) {
	var seq int64
	err = t.db.QueryRow(ctx, `
		WITH head AS (SELECT max(seq) AS seq FROM trail_batches WHERE chain = $2)
		INSERT INTO trail_sinks AS s (format, chain, leased_until)
		SELECT $1, $2, now() + $3::interval FROM head
		WHERE head.seq <> coalesce((SELECT seq FROM trail_sinks WHERE format = $1 AND chain = $2), 0)
		ON CONFLICT (format, chain) DO UPDATE SET leased_until = excluded.leased_until, seq = least(s.seq, (SELECT seq FROM head))
		WHERE s.leased_until <= now()
		RETURNING seq`, sink.format, table.chain, streamLease).Scan(&seq)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	reached, failure := t.sendAfter(ctx, sink, table, seq)
	reason := ""
	if failure != nil {
		reached, reason = seq, failure.Error()
		siemFailures.Inc()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), streamEvery)
	defer cancel()
	_, err = t.db.Exec(ctx, `UPDATE trail_sinks SET seq = greatest(seq, $3), failure = $4, leased_until = now() WHERE format = $1 AND chain = $2`,
		sink.format, table.chain, reached, reason)
	return reached > seq, errors.Join(failure, err)
}

func (t *Trail) sendAfter(ctx context.Context, sink *Sink, table chained, seq int64) (reached int64, err error) {
	batches, err := chain.After(ctx, t.db, table.chain, seq)
	if err != nil || len(batches) == 0 {
		return seq, err
	}
	events, err := table.events(ctx, t.db, batches)
	if err != nil {
		return seq, err
	}
	last := batches[len(batches)-1]
	return last.Seq, sink.send(ctx, events, chain.Checkpoint{table.chain: last.Mark()}.String())
}

// Head returns the checkpoint of the present, and how far behind it each sink is.
func (t *Trail) Head(ctx context.Context) (head adminapi.TrailHead, err error) {
	heads, err := chain.Heads(ctx, t.db)
	if err != nil {
		return head, err
	}
	head.Checkpoint = heads.String()
	for _, sink := range t.sinks {
		state := adminapi.TrailSink{Format: sink.format, Host: sink.url.Host}
		err := t.db.QueryRow(ctx, `SELECT greatest($2::bigint - coalesce(sum(seq), 0), 0)::bigint, coalesce(max(failure), '') FROM trail_sinks WHERE format = $1`,
			sink.format, heads[chain.Runs].Seq+heads[chain.Changes].Seq).Scan(&state.Behind, &state.Error)
		if err != nil {
			return head, err
		}
		head.Sinks = append(head.Sinks, state)
	}
	return head, nil
}
