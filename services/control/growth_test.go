package control_test

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

func TestARemovalIsForgottenAndReadersThatMissedItStartOver(t *testing.T) {
	s, api, worker := withShop(t)
	db := must(pgx.Connect(t.Context(), s.cfg.DatabaseURL))(t)
	defer db.Close(t.Context())
	tombstones := func() (n int) {
		equal(t, "count", db.QueryRow(t.Context(), `SELECT count(*) FROM outbox WHERE removed`).Scan(&n), nil)
		return n
	}
	equal(t, "tools", len(get[[]adminapi.InstanceTools](api, "/users/ana@example.com/tools")) > 0, true)
	removal := api.write("DELETE /instances/shop", nil).Revision
	equal(t, "tombstones", tombstones(), 1)

	must(db.Exec(t.Context(), `UPDATE catalog SET revision = revision + 999`))(t)
	api.issue(adminapi.NewToken{})
	equal(t, "tombstones a thousand revisions on", tombstones(), 0)
	_, _, err := store.EntriesAfter(t.Context(), db, uint64(removal-1))
	equal(t, "a reader from before is too old", errors.Is(err, catalog.ErrTooOld), true)
	equal(t, "tools", get[[]adminapi.InstanceTools](api, "/users/ana@example.com/tools"), nil)

	must(db.Exec(t.Context(), `UPDATE catalog SET revision = revision + 2000`))(t)
	served := api.issue(adminapi.NewToken{}).Outcome.Revision
	equal(t, "the worker's revision", int64(worker.Latest().Revision), served)
}

func TestOnlyVersionsThatNobodySavedAreForgotten(t *testing.T) {
	s, api, _ := withShop(t)
	db := must(pgx.Connect(t.Context(), s.cfg.DatabaseURL))(t)
	defer db.Close(t.Context())
	must(db.Exec(t.Context(), `
		INSERT INTO versions SELECT connector, n, digest, summary, definition, created_at, 'system' FROM versions, generate_series(2, 6) n`))(t)
	equal(t, "forget", store.ForgetVersions(t.Context(), db, &store.Connector{Key: "shop", ServedVersion: 3}, "system", 2), nil)
	var kept []int64
	for _, v := range get[[]adminapi.Version](api, "/connectors/shop/versions") {
		kept = append(kept, v.Version)
	}
	equal(t, "versions", kept, []int64{6, 5, 3, 1})
}
