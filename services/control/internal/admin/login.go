package admin

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"time"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/oauth"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

const (
	// LoginLife is how long an admin has to sign in, and then to save a draft with that account.
	LoginLife = 15 * time.Minute
	// LoginPath is where, under the public URL, the link of a login leads.
	LoginPath = "/upstream/login"
)

// A login connects an account. It lives in Postgres, so that any replica can take its next step.
type login struct {
	*store.Login `json:"-"`
	Authority    *authority
	// Saved says that the account is for the authority's instance, not for a draft.
	Saved bool
	Flow  *oauth.Flow
}

func loginBinding(id string) seal.Binding { return seal.Bind("login", id, "flow") }

func ticketOf(secret string) string { return hex.EncodeToString(hashToken(secret)) }

func openLogin(keys *seal.Keys, row *store.Login) (*login, error) {
	l := &login{Login: row}
	return l, openJSON(keys, row.Sealed, loginBinding(row.ID), l)
}

// put keeps the secrets only while a later step needs them.
func (l *login) put(ctx context.Context, db store.DB, keys *seal.Keys) error {
	if l.Sealed = ""; l.Stage != store.LoginFailed && (l.Stage != store.LoginDone || !l.Saved) {
		l.Sealed = keys.Seal(string(encode(l)), loginBinding(l.ID))
	}
	return store.Logins.Put(ctx, db, l.Login)
}

// StartLogin begins to connect an account for an instance, or for an MCP server that is not saved yet.
func (a *Admin) StartLogin(ctx context.Context, by Actor, req adminapi.NewLogin) (adminapi.Login, error) {
	if id, _ := catalog.SplitAccountID(req.Instance); id != req.Instance {
		return adminapi.Login{}, store.Instances.NotFound(req.Instance)
	}
	return a.startLogin(ctx, by, req)
}

// startLogin takes an account's id for the instance.
func (a *Admin) startLogin(ctx context.Context, by Actor, req adminapi.NewLogin) (adminapi.Login, error) {
	link := rand.Text()
	l := &login{Saved: req.Instance != "", Login: &store.Login{
		ID: rand.Text(), UserID: by.ID, Stage: store.LoginIssued, Ticket: ticketOf(link), ExpiresAt: time.Now().Add(LoginLife),
	}}
	var account *store.Account
	var earlier *oauth.Grant
	var keys *seal.Keys
	err := a.inspect(ctx, by, func(e *edit) (err error) {
		if l.Authority, err = e.loginAuthority(req); err != nil {
			return err
		}
		keys = e.keys
		if account, earlier, err = e.account(l.Authority.accountID()); err == nil && account.Purpose != l.Authority.Purpose {
			account, earlier = new(store.Account), new(oauth.Grant)
		}
		return err
	})
	if err != nil {
		return adminapi.Login{}, err
	}
	if l.Flow, err = a.beginFlow(ctx, l.Authority, earlier, account.State.Wanted); err != nil {
		return adminapi.Login{}, fault.Conflict("%s", printable(err.Error()))
	}
	if l.Authority.Upstream.ByClient() {
		if err := a.completeLogin(ctx, by, l); err != nil {
			return adminapi.Login{}, err
		}
	}
	started := describeLogin(l.Login)
	if started.Status == adminapi.LoginStatusPending {
		started.URL = a.PublicURL + LoginPath + "?ticket=" + link
	}
	return started, l.put(ctx, a.DB, keys)
}

func (e *edit) loginAuthority(req adminapi.NewLogin) (au *authority, err error) {
	switch drafted := req.Draft.Definition.MCP != nil; {
	case drafted == (req.Instance != ""):
		return nil, fault.Invalid("give either an instance, or the draft of an MCP server")
	case drafted:
		t, err := e.planTrial(&req.Draft.Definition, req.Draft.Instances, under("draft.definition"))
		if t == nil {
			return nil, cmp.Or(err, e.refusal())
		}
		if t.proof != nil {
			au = t.proof.authority
		}
	default:
		au, err = e.savedAuthority(req.Instance)
	}
	if err == nil && (au == nil || au.fields != nil) {
		err = fault.Conflict("this connector does not use OAuth, so it has no account to connect")
	}
	return au, err
}

// beginFlow returns, for client credentials, a flow whose grant has its token already.
func (a *Admin) beginFlow(ctx context.Context, au *authority, earlier *oauth.Grant, wanted []string) (*oauth.Flow, error) {
	if au.Upstream.ByClient() {
		grant, err := a.clientGrant(ctx, au, earlier, wanted)
		return &oauth.Flow{Grant: *cmp.Or(grant, earlier)}, err
	}
	ctx, cancel := context.WithTimeout(ctx, tokenTimeout)
	defer cancel()
	d, err := a.discover(ctx, au, earlier, wanted)
	if err != nil {
		return nil, err
	}
	return au.Upstream.Begin(ctx, d, a.PublicURL)
}

// completeLogin hands the account to its instance, if it has one yet, and syncs with it.
func (a *Admin) completeLogin(ctx context.Context, by Actor, l *login) error {
	if l.Stage = store.LoginDone; !l.Saved {
		return nil
	}
	var key string
	outcome, err := changeRow(ctx, a, by, store.Instances, l.Authority.Instance, func(e *edit, instance *store.Instance) error {
		key = instance.Connector
		return e.connectLogin(l, l.Authority.accountID())
	})
	if err == nil && l.Authority.User == "" {
		a.syncAfter(ctx, by, key, &outcome)
	}
	return err
}

var errOtherPurpose = fault.Conflict("the address or the OAuth settings have changed since the login began; sign in again")

func (e *edit) connectLogin(l *login, instance string) error {
	au, err := e.savedAuthority(instance)
	if err != nil {
		return err
	}
	if au == nil || au.Purpose != l.Authority.Purpose {
		return errOtherPurpose
	}
	return e.connect(au, &l.Flow.Grant)
}

// Login says how far one of the caller's logins has come.
func (a *Admin) Login(ctx context.Context, by Actor, id string) (adminapi.Login, error) {
	row, err := ownLogin(ctx, a.DB, by, id)
	if err != nil {
		return adminapi.Login{}, err
	}
	return describeLogin(row), nil
}

func ownLogin(ctx context.Context, db store.DB, by Actor, id string) (*store.Login, error) {
	found, err := store.Logins.Find(ctx, db, []string{id})
	if row := found[id]; err != nil || row != nil && row.UserID == by.ID && time.Now().Before(row.ExpiresAt) {
		return row, err
	}
	return nil, fault.NotFound("you have no such login: it was used, or is more than %.0f minutes old; sign in again", LoginLife.Minutes())
}

func describeLogin(row *store.Login) adminapi.Login {
	described := adminapi.Login{ID: row.ID, Status: adminapi.LoginStatusPending, Error: row.Error, ExpiresAt: row.ExpiresAt}
	if row.Stage == store.LoginDone || row.Stage == store.LoginFailed {
		described.Status = adminapi.LoginStatus(row.Stage)
	}
	return described
}

// draftLogin returns a finished login of the editor's that waits for its draft to be saved.
func (e *edit) draftLogin(id string) (*login, error) {
	row, err := ownLogin(e.ctx, e.tx, e.by, id)
	if err != nil {
		return nil, err
	}
	if row.Stage != store.LoginDone || row.Sealed == "" {
		return nil, fault.Conflict("this login has no account to give; finish it, or sign in again")
	}
	return openLogin(e.keys, row)
}

// loginGrant renews a token that expired while the admin was still at the form.
func (a *Admin) loginGrant(ctx context.Context, keys *seal.Keys, l *login) (*oauth.Grant, error) {
	grant := &l.Flow.Grant
	if renewAt := l.Authority.Upstream.RenewAt(grant); renewAt.IsZero() || time.Now().Before(renewAt) {
		return grant, nil
	}
	ctx = context.WithoutCancel(ctx)
	if err := a.refresh(ctx, l.Authority, grant); err != nil {
		return nil, err
	}
	if l.put(ctx, a.DB, keys) != nil {
		return nil, errors.New("the renewed token could not be stored; sign in again")
	}
	return grant, nil
}

// spendLogin gives a draft's account to the first instance of its connector, which it makes if there is none.
func (e *edit) spendLogin(id, key, instance string) error {
	if id == "" {
		return nil
	}
	l, err := e.draftLogin(id)
	if err != nil {
		return err
	}
	if instance == "" {
		instance = key
		if err := e.createInstances([]bundle.Instance{{ID: key, Connector: key}}, section("instances")); err != nil {
			return err
		}
	}
	return cmp.Or(e.connectLogin(l, instance), store.Logins.Delete(e.ctx, e.tx, id))
}
