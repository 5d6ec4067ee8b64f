package identity

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
	"weak"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/recipe"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/worker/internal/call"
)

// An account sends the access token that the newest catalog has. Only control
// renews one, so no worker ever holds a refresh token.
type account struct {
	source *Source
	id     string
	// own says that the account is the caller's.
	own bool
	// byClient says that control can get a first token without a person.
	byClient bool
	// given is a test's token, which takes the place of the catalog's.
	given *pb.Account
	hider
}

func (s *Source) newAccount(c *call.Call) *account {
	settings, _ := c.Connector.OAuth()
	a := &account{
		source: s, id: c.AccountID(), own: c.Owner != "", byClient: settings.Grant == definition.GrantClient, given: c.Request.Draft.GetAccount(),
		hider: hider{call: weak.Make(c), name: "access_token"},
	}
	// A call may only collect the answer to an earlier request. Authorize reports a token that won't open.
	_, _, _ = a.current()
	return a
}

// current returns the account, or nil, with its token, which the call masks from then on.
func (a *account) current() (entry *pb.Account, token string, err error) {
	snapshot := a.source.Catalog.Latest()
	if entry = a.given; entry == nil {
		entry = snapshot.Accounts.Get(a.id)
	}
	if entry.GetSealedToken() == "" {
		return entry, "", nil
	}
	keys, err := a.source.Keys(snapshot)
	if err == nil {
		token, err = keys.Open(entry.SealedToken, seal.AccountBinding(entry.Id))
	}
	if err != nil {
		return nil, "", a.needsPerson("needs authorizing again, since its token can't be opened")
	}
	a.hide(token)
	return entry, token, nil
}

func (a *account) needsPerson(what string) error {
	if a.own {
		return fmt.Errorf("your account %s; connect it under Your credentials in the console", what)
	}
	return fmt.Errorf(`the instance's account %s; an admin can connect it in the console, or with "wickgate connect %s"`, what, a.id)
}

func (a *account) needsAuthorizing(reason string) error {
	return a.needsPerson("needs authorizing again (" + reason + ")")
}

func passed(millis int64) bool { return millis != 0 && time.Now().UnixMilli() >= millis }

func (a *account) Authorize(ctx context.Context, target *url.URL, header http.Header) error {
	entry, token, err := a.usable(ctx)
	switch {
	case err != nil || token == "":
		return err
	case !slices.Contains(entry.Origins, recipe.OriginOf(target)):
		return a.needsAuthorizing("it was connected for another address")
	}
	header.Set("Authorization", "Bearer "+token)
	return nil
}

// usable waits for control only if there is no token that is still good.
func (a *account) usable(ctx context.Context) (*pb.Account, string, error) {
	entry, token, err := a.current()
	if err != nil {
		return nil, "", err
	}
	renewal := &pb.AccountReport{Id: a.id, Generation: entry.GetGeneration()}
	if entry == nil && a.byClient || passed(entry.GetExpiresAt()) && entry.RenewAt != 0 {
		if err := a.source.await(ctx, renewal); err != nil {
			return nil, "", notRenewed(err)
		}
		if entry, token, err = a.current(); err != nil {
			return nil, "", err
		}
	} else if passed(entry.GetRenewAt()) {
		a.source.send(renewal)
	}
	switch {
	case entry == nil:
		return nil, "", a.needsPerson("is not connected")
	case !passed(entry.ExpiresAt) || entry.RenewAt != 0:
		return entry, token, nil
	case entry.Problem != "":
		return nil, "", a.needsAuthorizing(entry.Problem)
	}
	return nil, "", a.needsAuthorizing("its token has expired")
}

func notRenewed(err error) error {
	// It must not wrap: the call itself was not sent, whatever became of the renewal.
	return errors.New("no OAuth token could be had for the instance: " + err.Error())
}

func (a *account) Challenged(ctx context.Context, resp *http.Response, retried bool) (again bool, _ error) {
	entry, token, err := a.current()
	if entry == nil || a.given != nil {
		return false, err
	}
	report := &pb.AccountReport{Id: a.id, Generation: entry.Generation, Challenges: resp.Header.Values("WWW-Authenticate")}
	switch {
	case slices.ContainsFunc(report.Challenges, func(c string) bool { return strings.Contains(c, "insufficient_scope") }):
		report.Event = pb.AccountReport_EVENT_LACKS_SCOPE
		_ = a.source.await(ctx, report) // The caller's error is the same whether or not control hears.
		return false, a.needsAuthorizing("this call needs more scopes")
	case resp.StatusCode != http.StatusUnauthorized:
		return false, nil
	case resp.Request.Header.Get("Authorization") != "Bearer "+token: // another call has renewed it
		return true, nil
	case entry.Problem != "":
		return false, a.needsAuthorizing(entry.Problem)
	case retried:
		report.Event = pb.AccountReport_EVENT_REFUSED
		_ = a.source.await(ctx, report) // As above.
		return false, a.needsAuthorizing("the upstream refused a token that had just been renewed")
	}
	if err := a.source.await(ctx, &pb.AccountReport{Id: a.id, Generation: entry.Generation}); err != nil {
		return false, notRenewed(err)
	}
	if entry, _, err = a.current(); entry.GetProblem() != "" {
		return false, a.needsAuthorizing(entry.Problem)
	}
	return err == nil, err
}

func (a *account) Epoch() int64 { return a.source.Catalog.Latest().Accounts.Get(a.id).GetConnectedAt() }
