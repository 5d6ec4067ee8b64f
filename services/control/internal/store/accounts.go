package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"
)

// An Account holds the OAuth tokens that an instance calls with.
type Account struct {
	// ID is a catalog.AccountID.
	ID       string
	Instance string
	Purpose  string
	// Generation is the revision that stored the tokens, and zero before the first.
	Generation  int64
	SealedGrant string
	State       AccountState
	// Failure is why the last renewal failed, if it did.
	Failure string
}

// AccountState is what may be known of an account without opening its grant.
type AccountState struct {
	Origins []string `json:"origins"`
	Scopes  []string `json:"scopes"`
	// Wanted are scopes that calls have lacked.
	Wanted    []string  `json:"wanted"`
	RenewAt   time.Time `json:"renew_at"`
	ExpiresAt time.Time `json:"expires_at"`
	// Problem is why it needs authorizing again. Ended says that no renewal can help.
	Problem     string    `json:"problem"`
	Ended       bool      `json:"ended"`
	ConnectedBy string    `json:"connected_by"`
	ConnectedAt time.Time `json:"connected_at"`
}

// Accounts is keyed by id.
var Accounts = Table[Account]{
	noun: "account", name: "accounts",
	columns: "id, instance, purpose, generation, sealed_grant, state, failure",
	fields: func(a *Account) []any {
		return []any{&a.ID, &a.Instance, &a.Purpose, &a.Generation, &a.SealedGrant, &a.State, &a.Failure}
	},
}

// AccountsOf returns the accounts of the instances, and of all instances of the connectors.
func AccountsOf(ctx context.Context, db DB, instances, connectors []string) ([]*Account, error) {
	return Accounts.where(ctx, db, "instance = ANY($1::text[] || ARRAY(SELECT id FROM instances WHERE connector = ANY($2)))", instances, connectors)
}

// OwnAccountsOf returns the users' own accounts.
func OwnAccountsOf(ctx context.Context, db DB, userIDs []string) ([]*Account, error) {
	return Accounts.where(ctx, db, "split_part(id, '/', 2) = ANY($1)", userIDs)
}

// LeaseAccount makes the caller the only one to renew this generation of an account,
// which it adds if it is new. Refused, it gives the failure of a renewal that just ended, if any.
func LeaseAccount(ctx context.Context, db DB, a *Account, lease time.Duration) (leased bool, failure string, err error) {
	tag, err := db.Exec(ctx, `
		INSERT INTO accounts AS a (id, instance, purpose, generation, sealed_grant, state, leased_until)
		SELECT $1, $2, $3, 0, '', '{}', now() + $5::interval WHERE $4::bigint = 0 OR EXISTS (SELECT FROM accounts WHERE id = $1)
		ON CONFLICT (id) DO UPDATE SET leased_until = excluded.leased_until, failure = ''
		WHERE a.generation = $4 AND a.leased_until <= now()`, a.ID, a.Instance, a.Purpose, a.Generation, lease)
	if err != nil || tag.RowsAffected() == 1 {
		return err == nil, "", err
	}
	err = db.QueryRow(ctx, `SELECT failure FROM accounts WHERE id = $1 AND generation = $2`, a.ID, a.Generation).Scan(&failure)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return false, failure, err
}

// ReleaseAccount ends the lease of one generation after a rest.
func ReleaseAccount(ctx context.Context, db DB, a *Account, failure string, rest time.Duration) error {
	_, err := db.Exec(ctx, `UPDATE accounts SET leased_until = now() + $4::interval, failure = $3 WHERE id = $1 AND generation = $2`,
		a.ID, a.Generation, failure, rest)
	return err
}
