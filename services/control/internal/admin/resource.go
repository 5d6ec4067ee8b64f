package admin

import (
	"cmp"
	"context"
	"fmt"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// A resource is a kind of entry that the API also changes one at a time, through the code that applies a bundle's.
type resource[Row, Spec any] struct {
	table    store.Table[Row]
	key      func(Spec) string
	revision func(*Row) int64
	put      func(*edit, []Spec, list) error
}

func (r resource[Row, Spec]) create(ctx context.Context, a *Admin, by Actor, spec Spec) (adminapi.Outcome, error) {
	return a.change(ctx, by, func(e *edit) error {
		if err := r.table.Absent(ctx, e.tx, r.key(spec)); err != nil {
			return err
		}
		return r.put(e, []Spec{spec}, body)
	})
}

// update replaces an entry that is still at the revision seen.
func (r resource[Row, Spec]) update(ctx context.Context, a *Admin, by Actor, key string, seen int64, spec Spec) (adminapi.Outcome, error) {
	return changeRow(ctx, a, by, r.table, key, func(e *edit, old *Row) error {
		if err := cmp.Or(sameName(r.table.Key(), key, r.key(spec)), unchanged(r.table.Noun(), key, seen, r.revision(old))); err != nil {
			return err
		}
		return r.put(e, []Spec{spec}, body)
	})
}

// changeRow makes a change that starts from a stored row, which must exist.
func changeRow[Row any](ctx context.Context, a *Admin, by Actor, table store.Table[Row], key string, do func(*edit, *Row) error) (adminapi.Outcome, error) {
	return a.change(ctx, by, func(e *edit) error {
		row, err := table.Get(ctx, e.tx, key)
		if err != nil {
			return err
		}
		return do(e, row)
	})
}

func sameName(field, stored, given string) error {
	if stored == given {
		return nil
	}
	return fault.Problems(adminapi.Problem{Path: field, Message: fmt.Sprintf("the %s is fixed for life; keep it %q", field, stored)})
}

func unchanged(noun, name string, seen, stored int64) error {
	if seen == stored {
		return nil
	}
	return fault.Conflict("%s %q has changed since you read it (revision %d, not %d); read it again and redo your change", noun, name, stored, seen)
}
