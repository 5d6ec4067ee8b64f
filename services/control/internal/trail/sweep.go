package trail

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wickgate/wickgate/services/control/internal/chain"
)

const (
	sweepEvery = 2 * time.Second
	// longestRun is the longest that a call may take, and a margin.
	longestRun = 6 * time.Minute

	lostOutcome = "the outcome was lost: the gateway stopped before recording it. " +
		"The request may have reached the upstream, so check there before retrying"
)

// A sweeper closes the running rows whose outcome will not come.
type sweeper struct {
	*Trail
	// missed holds the gateways that were not in the roster at the last sweep. A
	// roster that has only just started listening lacks live gateways too.
	missed []string
}

func (s *sweeper) sweep(ctx context.Context) error {
	missedBefore := s.missed
	s.missed = nil

	var (
		gateway      string
		overdue, due bool
		missed, gone []string
	)
	alive, deadline := s.gateways.IDs(), time.Now().Add(-longestRun)
	rows, _ := s.db.Query(ctx, `SELECT gateway_id, min(recorded_at) < $1 FROM runs WHERE status = 'running' GROUP BY 1`, deadline)
	_, err := pgx.ForEachRow(rows, []any{&gateway, &overdue}, func() error {
		due = due || overdue
		if !slices.Contains(alive, gateway) {
			missed = append(missed, gateway)
			if slices.Contains(missedBefore, gateway) {
				gone = append(gone, gateway)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if !due && len(gone) == 0 {
		s.missed = missed
		return nil
	}
	// The outcomes may be waiting in the stream.
	if !s.CatchUp(ctx) {
		return nil
	}
	return s.giveUp(ctx, gone, deadline)
}

// giveUp marks as unknown the running rows of some gateways, and all from before the deadline.
func (t *Trail) giveUp(ctx context.Context, gateways []string, deadline time.Time) error {
	var ids [][16]byte
	err := t.locked(ctx, runsLock, func(tx pgx.Tx) (err error) {
		rows, _ := tx.Query(ctx, `
			UPDATE runs SET status = 'unknown', lost = true, error = $1
			WHERE status = 'running' AND (gateway_id = ANY($2) OR recorded_at < $3)
			RETURNING `+tallyColumns, lostOutcome, gateways, deadline)
		counts := tally{}
		if ids, err = counts.addRows(rows, 1); err != nil || len(ids) == 0 {
			return err
		}
		if err := t.key.Append(ctx, tx, &chain.Batch{Chain: chain.Runs, Kind: chain.Lost, IDs: ids}); err != nil {
			return err
		}
		return announce(ctx, tx, ids, counts)
	})
	if err == nil {
		t.reportLost(ids)
	}
	return err
}
