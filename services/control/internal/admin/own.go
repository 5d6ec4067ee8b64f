package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/spell"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/oauth"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// perUserInstances returns the ids of those that a user may use.
func (a *Admin) perUserInstances(ctx context.Context, by Actor) (ids []string, err error) {
	snapshot, err := a.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	for id, instance := range snapshot.Instances {
		if instance.PerUser && access.ToInstance(snapshot.Users.Get(by.ID), instance, snapshot.Connectors[instance.Connector]).Allowed {
			ids = append(ids, id)
		}
	}
	return set(ids), nil
}

func noCredential(id string) error {
	return fault.NotFound("you have no instance %q that takes a key or an account of your own", id)
}

// ownAccountID answers alike for an instance that is hidden from the user and one that does not exist.
func (a *Admin) ownAccountID(ctx context.Context, by Actor, id string) (string, error) {
	ids, err := a.perUserInstances(ctx, by)
	if err == nil && !inSet(ids, id) {
		err = noCredential(id)
	}
	return catalog.AccountID(id, by.ID), err
}

// Credentials lists what the user may connect, and how far they have.
func (a *Admin) Credentials(ctx context.Context, by Actor) (list []adminapi.Credential, err error) {
	ids, err := a.perUserInstances(ctx, by)
	if err != nil {
		return nil, err
	}
	err = a.inspect(ctx, by, func(e *edit) error {
		accountIDs := pluck(ids, func(id string) string { return catalog.AccountID(id, by.ID) })
		accounts, err := store.Accounts.Find(ctx, e.tx, accountIDs)
		if err != nil {
			return err
		}
		for _, id := range accountIDs {
			au, err := e.savedAuthority(id)
			if err != nil {
				return err
			}
			if au != nil {
				list = append(list, adminapi.Credential{
					Instance: au.Instance, Label: au.label, Fields: au.fields, Origins: au.Origins, Terms: au.Purpose,
					Account: describeAccount(accounts[id]), URL: a.PublicURL + catalog.CredentialsPath + au.Instance,
				})
			}
		}
		return nil
	})
	return list, err
}

// PutCredential stores the user's own keys for an instance, if its terms are still those that they saw.
func (a *Admin) PutCredential(ctx context.Context, by Actor, id string, req adminapi.OwnKeys) (adminapi.Outcome, error) {
	accountID, err := a.ownAccountID(ctx, by, id)
	if err != nil {
		return adminapi.Outcome{}, err
	}
	return a.change(ctx, by, func(e *edit) error {
		au, err := e.savedAuthority(accountID)
		switch {
		case au == nil:
			return cmp.Or(err, noCredential(id))
		case au.fields == nil:
			return fault.Conflict("%s takes no key; sign in at %s", id, a.PublicURL+catalog.CredentialsPath+id)
		case au.Purpose != req.Terms:
			return fault.Conflict("where %s sends your key has changed since you looked; look again, and enter it again", id)
		}
		// Kept as a token that never expires, the keys are published, resealed and dropped like any account.
		return e.connect(au, &oauth.Grant{AccessToken: string(encode(e.ownValues(au.fields, req.Values)))})
	})
}

func (e *edit) ownValues(fields []definition.Field, given map[string]string) map[string]string {
	known, values := pluck(fields, func(f definition.Field) string { return f.Key }), map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, key) {
			e.refuse("values."+key, "%s", spell.Unknown("key", key, known))
		}
	}
	for _, field := range fields {
		path := "values." + field.Key
		switch text := e.redeem(strings.TrimSpace(given[field.Key]), path); {
		case len(text) > maxValueBytes:
			e.refuse(path, "the value has %d bytes; the limit is %d", len(text), maxValueBytes)
		case isMask(text), text == "" && (field.Required || len(fields) == 1):
			e.refuse(path, "enter your own %s", cmp.Or(field.Label, field.Key))
		case text != "":
			values[field.Key] = text
		}
	}
	if len(values) == 0 && len(e.problems) == 0 {
		e.refuse("values", "enter at least one of %s", strings.Join(known, ", "))
	}
	return values
}

// StartOwnLogin begins to connect the user's own OAuth account.
func (a *Admin) StartOwnLogin(ctx context.Context, by Actor, id string) (adminapi.Login, error) {
	accountID, err := a.ownAccountID(ctx, by, id)
	if err != nil {
		return adminapi.Login{}, err
	}
	return a.startLogin(ctx, by, adminapi.NewLogin{Instance: accountID})
}

// DeleteCredential forgets the user's own keys or tokens, even for an instance that they may no longer use.
func (a *Admin) DeleteCredential(ctx context.Context, by Actor, id string) (adminapi.Outcome, error) {
	var ended revocation
	outcome, err := a.change(ctx, by, func(e *edit) error {
		found, err := store.Accounts.Find(ctx, e.tx, []string{catalog.AccountID(id, by.ID)})
		if err != nil || len(found) == 0 {
			return cmp.Or(err, fault.NotFound("you have no key or account of your own on %q", id))
		}
		e.record(adminapi.KindInstance, id, adminapi.ActionUpdated, "own account disconnected")
		ended = e.revocationOf(catalog.AccountID(id, by.ID))
		return e.dropAccounts(slices.Collect(maps.Values(found)))
	})
	if err == nil {
		a.revoke(ctx, ended, &outcome)
	}
	return outcome, err
}
