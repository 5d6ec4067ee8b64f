package trail

import (
	"context"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/services/control/internal/chain"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// A chained table is one whose rows a chain lists.
type chained struct {
	chain   chain.Name
	subject string
	// ids selects the id of every row, as a batch has it.
	ids     string
	name    func(id [16]byte) string
	total   func(*adminapi.TrailReport) *int64
	digests func(ctx context.Context, db store.DB, ids [][16]byte, each func([16]byte, chain.Digest)) error
	events  func(ctx context.Context, db store.DB, batches []*chain.Batch) ([]event, error)
}

var chainedRuns = chained{
	chain: chain.Runs, subject: "run", ids: `SELECT id FROM runs`,
	name:  func(id [16]byte) string { return uuid.UUID(id).String() },
	total: func(r *adminapi.TrailReport) *int64 { return &r.Runs },
	digests: func(ctx context.Context, db store.DB, ids [][16]byte, each func([16]byte, chain.Digest)) error {
		runs, err := runsListed(ctx, db, ids)
		var scratch copyBuffer
		for _, run := range runs {
			each(run.ID, run.digest(&scratch))
		}
		return err
	},
	events: func(ctx context.Context, db store.DB, batches []*chain.Batch) (events []event, _ error) {
		runs, err := runsListed(ctx, db, listedIn(batches))
		ended := endedIn(batches)
		// A read's start is no news, and a SIEM charges by the event.
		for _, run := range slices.DeleteFunc(runs, func(r *Run) bool { return !r.Write && !ended[r.ID] }) {
			events = append(events, event{Type: "run", ID: run.ID.String(), Time: run.StartedAt.UTC(), Run: new(run.Wire())})
		}
		return events, err
	},
}

var chainedChanges = chained{
	chain: chain.Changes, subject: "change", ids: `SELECT lpad(to_hex(seq), 32, '0')::uuid FROM admin_changes`,
	name:  func(id [16]byte) string { return strconv.FormatInt(chain.Number(id), 10) },
	total: func(r *adminapi.TrailReport) *int64 { return &r.Changes },
	digests: func(ctx context.Context, db store.DB, ids [][16]byte, each func([16]byte, chain.Digest)) error {
		changes, err := store.ChangesListed(ctx, db, ids)
		for _, change := range changes {
			each(chain.NumberID(change.Seq), change.Digest())
		}
		return err
	},
	events: func(ctx context.Context, db store.DB, batches []*chain.Batch) (events []event, _ error) {
		changes, err := store.ChangesListed(ctx, db, listedIn(batches))
		for _, change := range changes {
			events = append(events, event{Type: "change", ID: strconv.FormatInt(change.Seq, 10), Time: change.At.UTC(), Change: &change.ChangeRecord})
		}
		return events, err
	},
}

func runsListed(ctx context.Context, db store.DB, ids [][16]byte) ([]*Run, error) {
	rows, _ := db.Query(ctx, selectRuns+` WHERE id = ANY($1) ORDER BY id`, ids)
	return pgx.CollectRows(rows, new(query).scan)
}

func listedIn(batches []*chain.Batch) (ids [][16]byte) {
	for _, b := range batches {
		if b.Kind != chain.Expired {
			ids = append(ids, b.IDs...)
		}
	}
	return ids
}

// endedIn returns the runs that batches list as anything but running.
func endedIn(batches []*chain.Batch) map[[16]byte]bool {
	ended := map[[16]byte]bool{}
	for _, b := range batches {
		digested := len(b.Digests) == len(b.IDs)*len(chain.Digest{})
		for i, id := range b.IDs {
			ended[id] = ended[id] || !digested || !b.Digest(i).Replaceable()
		}
	}
	return ended
}
