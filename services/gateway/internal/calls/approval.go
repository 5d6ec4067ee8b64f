package calls

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/approval"
	"github.com/wickgate/wickgate/internal/rawjson"
)

// stretching makes it slow to test guesses of a secret input against a
// fingerprint. A keyed hash would be better, but gateways share no key.
const stretching = 200_000

// savedID is the saved instance whose rules the call falls under.
func (c *call) savedID() string {
	if c.target.Clone != nil {
		return c.target.Clone.BaseID
	}
	return c.Tool.Instance
}

func (c *call) needsApproval() bool {
	return c.Draft == nil && c.target.Instance.Ops[c.op.Key].GetApproval()
}

// evadesApproval is true of unsaved values that could do, with the instance's
// stored secrets, what one of its operations needs approval for.
func (c *call) evadesApproval() bool {
	saved := c.caller.Saved(c.Tool.Instance)
	for key, switches := range saved.Instance.GetOps() {
		if switches.Approval && (key == c.op.Key || saved.Connector == nil || saved.Connector.Digest != c.target.Connector.Digest) {
			return true
		}
	}
	return false
}

// askApproval refuses the call unless an approval covers it, and spends nothing.
func (r *Runner) askApproval(ctx context.Context, c *call) *refusal {
	asked, err := c.question()
	if err == nil {
		c.ticket, err = r.Approvals.Ask(ctx, c.caller.Snapshot, asked, c.resume())
	}
	switch {
	case err != nil:
		return failed(err)
	case c.ticket.Covers(c.resume()):
		return nil
	}
	return turnedAway(causeApproval, r.explain(c.ticket))
}

func (r *Runner) spendApproval(ctx context.Context, c *call) *refusal {
	for {
		// A caller who leaves must not leave it open whether the approval was spent.
		switch err := r.Approvals.Spend(context.WithoutCancel(ctx), c.ticket, c.resume()); {
		case err == nil:
			return nil
		case !errors.Is(err, approval.ErrGone):
			return failed(err)
		}
		if refused := r.askApproval(ctx, c); refused != nil {
			return refused
		}
	}
}

// settleApproval gives back the approval of a call that never left, and keeps it
// open for one whose server asks the client something. If that fails, it stays spent.
func (r *Runner) settleApproval(ctx context.Context, c *call, result *pb.Result) {
	ctx = context.WithoutCancel(ctx)
	if !c.left {
		_ = r.Approvals.Restore(ctx, c.ticket)
	} else if result.Kind == pb.BodyKind_BODY_KIND_MCP_INPUT {
		_ = r.Approvals.Pause(ctx, c.ticket, digest(rawjson.Members(result.Body).Text("requestState")))
	}
}

// resume identifies the question of an MCP server that this call answers, if any.
func (c *call) resume() string {
	if c.Client == nil || c.target.Connector.MCP == nil {
		return ""
	}
	return digest(c.Client.Relay().RequestState)
}

func digest(text string) string {
	if text == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func (c *call) question() (*approval.Call, error) {
	asked := &approval.Call{
		UserID: c.caller.User.Id, Scope: approval.ScopeOf(c.caller.Snapshot, c.savedID()), Operation: c.op.Key,
		RunID: uuid.UUID(c.run.Id).String(), TTLSeconds: c.target.Instance.ApprovalTtlSeconds,
	}
	if c.caller.Snapshot.Users.Get(asked.UserID) == nil {
		asked.Guest = c.caller.User.Email
	}
	// Numbers keep their digits: two ids that round to one float are two calls.
	arguments := c.arguments.Clone()
	if err := arguments.Format(jsontext.ReorderRawObjects(true)); err != nil {
		return nil, err
	}
	asked.Arguments = arguments
	rounds := 1
	if c.hasSecretInputs() {
		asked.Arguments, _ = splitSecrets(c.op.Inputs, arguments)
		rounds = stretching
	}
	salt := []any{asked.UserID, asked.Scope, c.Tool}
	if c.target.Clone != nil {
		asked.SessionOrigins = c.target.Connector.Origins(c.target.Instance.Config)
		salt = append(salt, c.target.Instance.Config, c.target.Instance.Secrets)
	}
	salted, err := json.Marshal(salt, json.Deterministic(true))
	if err == nil {
		asked.Fingerprint, err = pbkdf2.Key(sha256.New, string(arguments), salted, rounds, sha256.Size)
	}
	return asked, err
}

func (r *Runner) explain(t *approval.Ticket) string {
	until := t.ExpiresAt.UTC().Format(time.RFC3339)
	if t.Status == approval.Denied {
		text := fmt.Sprintf("approval %s was denied by %s, so this call was not run; don't repeat it", t.ID, t.DecidedBy)
		if t.Reason != "" {
			text += ". The reason: " + t.Reason
		}
		return text
	}
	text := fmt.Sprintf("this call was not run: it is waiting for approval %s at %s/approvals?id=%[1]s until %[3]s. "+
		"Once a person has approved it, repeat it with the same arguments", t.ID, r.PublicURL, until)
	if !t.RanAt.IsZero() {
		text += fmt.Sprintf(". The same call was sent at %s under an earlier approval, so check that it is wanted twice", t.RanAt.UTC().Format(time.RFC3339))
	}
	return text
}
