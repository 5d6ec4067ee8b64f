package admin

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/oauth"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

const (
	renewLease = 2 * tokenTimeout
	// renewRest spares an authorization server that is failing.
	renewRest = 2 * time.Second
	leasePoll = 50 * time.Millisecond
	maxWanted = 200
)

// answerWorkers acts on what workers report of accounts. When ctx ends it lets
// the renewals under way finish, since each may have spent a refresh token.
func (a *Admin) answerWorkers(ctx context.Context) {
	var running sync.RWMutex
	stop := a.serveSubject(bus.AccountSubject, func(msg *nats.Msg) {
		if running.TryRLock() {
			go func() {
				defer running.RUnlock()
				reply, _ := proto.Marshal(a.answerWorker(ctx, msg.Data))
				_ = msg.Respond(reply) // The worker gives up by itself.
			}()
		}
	})
	<-ctx.Done()
	stop()
	running.Lock()
}

func (a *Admin) answerWorker(ctx context.Context, data []byte) *pb.AccountReply {
	report := new(pb.AccountReport)
	err := proto.Unmarshal(data, report)
	if err == nil && report.Event == pb.AccountReport_EVENT_UNSPECIFIED {
		err = a.renew(ctx, report)
	} else if err == nil {
		err = a.flag(ctx, report)
	}
	var head store.Head
	if err == nil {
		head, err = store.ReadHead(ctx, a.DB)
	}
	if err == nil {
		err = a.publisher.Publish(ctx)
	}
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return &pb.AccountReply{Error: known.Message}
	} else if err != nil {
		a.Log.Warn("can't renew an OAuth token", "account", report.Id, "error", err)
		return &pb.AccountReply{Error: "control failed; its log has the cause"}
	}
	return &pb.AccountReply{Revision: uint64(head.Revision)}
}

// A renewal is an account as it was when its lease was taken.
type renewal struct {
	*authority
	account *store.Account
	grant   *oauth.Grant
}

// renew returns once the account has a later token than the report's, or is marked as ended.
// However many ask, on however many replicas, one of them goes to the authorization server.
func (a *Admin) renew(ctx context.Context, report *pb.AccountReport) error {
	for deadline := time.Now().Add(tokenTimeout); time.Now().Before(deadline); time.Sleep(leasePoll) {
		var r renewal
		err := a.inspect(ctx, system, func(e *edit) (err error) {
			if r.authority, err = e.savedAuthority(report.Id); err == nil {
				r.account, r.grant, err = e.account(report.Id)
			}
			return err
		})
		switch {
		case err != nil:
			return err
		case r.authority == nil || r.account.Generation == 0 && !r.Upstream.ByClient():
			return fault.Conflict("%v", errNoAccount)
		case r.account.Generation > report.Generation || r.account.State.Ended:
			return nil
		}
		r.account.Purpose = r.Purpose
		leased, failure, err := store.LeaseAccount(ctx, a.DB, r.account, renewLease)
		switch {
		case err != nil:
			return err
		case failure != "":
			return fault.Unavailable("%s", failure)
		case leased:
			return a.renewLeased(ctx, r)
		}
	}
	return fault.Unavailable("another renewal is still under way; call again")
}

func (a *Admin) renewLeased(ctx context.Context, r renewal) error {
	firm := context.WithoutCancel(ctx)
	grant, failure := a.nextGrant(firm, r)
	_, ended := errors.AsType[oauth.EndedError](failure)
	countRefresh(failure, ended)
	if failure != nil && !ended {
		reason := printable(failure.Error())
		a.Log.Warn("an authorization server did not renew a token", "account", r.account.ID)
		if err := store.ReleaseAccount(firm, a.DB, r.account, reason, renewRest); err != nil {
			return err
		}
		return fault.Unavailable("%s", reason)
	}
	// The old refresh token may be spent, so the new one waits for Postgres as long as this replica runs.
	for ; ; time.Sleep(pollEvery) {
		attempt, cancel := context.WithTimeout(firm, renewLease)
		_, err := a.commit(attempt, system, false, func(e *edit) error { return e.settleRenewal(r, grant, failure) })
		cancel()
		if err == nil || ctx.Err() != nil {
			return err
		}
		a.Log.Warn("can't store a renewed OAuth token; trying again", "account", r.account.ID, "error", err)
	}
}

func (a *Admin) nextGrant(ctx context.Context, r renewal) (*oauth.Grant, error) {
	if r.account.Generation == 0 {
		return a.clientGrant(ctx, r.authority, r.grant, nil)
	}
	return r.grant, a.refresh(ctx, r.authority, r.grant)
}

func (a *Admin) refresh(ctx context.Context, au *authority, grant *oauth.Grant) error {
	ctx, cancel := context.WithTimeout(ctx, tokenTimeout)
	defer cancel()
	upstream, err := a.reach(au)
	if err != nil {
		return err
	}
	return upstream.Renew(ctx, grant)
}

// settleRenewal stores a new grant or the end of the old one, unless an admin has replaced the account meanwhile.
func (e *edit) settleRenewal(r renewal, grant *oauth.Grant, ended error) error {
	account, _, err := e.account(r.account.ID)
	if err != nil || account.Generation != r.account.Generation || account.Purpose != r.Purpose {
		return err
	}
	if ended == nil {
		return e.putTokens(account, r.authority, grant)
	}
	account.State.Ended, account.State.RenewAt, grant.RefreshToken = true, time.Time{}, ""
	return e.putProblem(account, grant, printable(ended.Error()))
}

func (e *edit) putProblem(account *store.Account, grant *oauth.Grant, problem string) error {
	account.State.Problem = problem
	if account.ID == account.Instance { // a user hears of their own from their next call
		e.record(adminapi.KindInstance, account.Instance, adminapi.ActionUpdated, "account needs authorizing again: "+problem)
	}
	return e.putAccount(account, grant)
}

// flag notes, for the admin, that the upstream is not content with a token.
func (a *Admin) flag(ctx context.Context, report *pb.AccountReport) error {
	_, err := a.commit(ctx, system, false, func(e *edit) error {
		account, grant, err := e.account(report.Id)
		if err != nil || account.Generation == 0 || account.Generation != report.Generation {
			return err
		}
		s := &account.State
		if report.Event == pb.AccountReport_EVENT_REFUSED {
			if s.Problem != "" {
				return nil
			}
			return e.putProblem(account, grant, "the upstream refused a token that had just been renewed")
		}
		wanted := oauth.Union(s.Wanted, oauth.ParseChallenge(report.Challenges).Scopes)
		if slices.Equal(wanted, s.Wanted) || len(wanted) > maxWanted {
			return nil
		}
		s.Wanted, e.unrecorded = wanted, true
		return store.Accounts.Put(ctx, e.tx, account)
	})
	return err
}
