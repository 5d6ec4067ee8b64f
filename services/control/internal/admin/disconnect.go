package admin

import (
	"context"
	"time"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/services/control/internal/oauth"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

const revokeTimeout = 5 * time.Second

// DisconnectAccount ends the account of an instance. Its users' own stay.
func (a *Admin) DisconnectAccount(ctx context.Context, by Actor, id string) (adminapi.Outcome, error) {
	var ended revocation
	outcome, err := changeRow(ctx, a, by, store.Instances, id, func(e *edit, _ *store.Instance) error {
		found, err := store.Accounts.Find(ctx, e.tx, []string{id})
		if found[id] == nil {
			return err
		}
		e.record(adminapi.KindInstance, id, adminapi.ActionUpdated, "account disconnected")
		ended = e.revocationOf(id)
		return e.dropAccounts([]*store.Account{found[id]})
	})
	if err == nil {
		a.revoke(ctx, ended, &outcome)
	}
	return outcome, err
}

// A revocation is a grant to end at its authorization server. The zero value is none.
type revocation struct {
	*authority
	grant *oauth.Grant
}

// revocationOf never fails, so that an account that can't be read can still be forgotten.
func (e *edit) revocationOf(accountID string) revocation {
	_, grant, err := e.account(accountID)
	if err != nil || grant.RevocationURL == "" {
		return revocation{}
	}
	au, _ := e.savedAuthority(accountID)
	return revocation{au, grant}
}

// revoke follows the change that forgot the tokens, so that no transaction waits for another server.
func (a *Admin) revoke(ctx context.Context, r revocation, outcome *adminapi.Outcome) {
	if r.authority == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), revokeTimeout)
	defer cancel()
	upstream, err := a.reach(r.authority)
	if err == nil {
		err = upstream.Revoke(ctx, r.grant)
	}
	if err != nil {
		outcome.Warnings = append(outcome.Warnings, adminapi.Problem{
			Message: "the tokens are forgotten, but could not be revoked; revoke them at the authorization server: " + printable(err.Error()),
		})
	}
}
