package calls

import (
	"cmp"
	"context"
	"errors"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/services/gateway/internal/limit"
)

// turnedAway is a refusal whose reason the caller is told.
func turnedAway(c cause, reason string) *refusal {
	return &refusal{status: pb.RunStatus_RUN_STATUS_DENIED, cause: c, reason: reason}
}

// passControls takes what an admitted call uses up: a slot, its place in each
// rate limit, and its approval. A refused call keeps none. Otherwise release frees the slot.
func (r *Runner) passControls(ctx context.Context, c *call) (release func(), refused *refusal) {
	if c.needsApproval() {
		if refused := r.askApproval(ctx, c); refused != nil {
			return nil, refused
		}
	}
	admission, err := r.Limiter.Admit(ctx, c.limits())
	if err != nil {
		return nil, limited(err)
	}
	if release, err = r.Slots.Take(ctx, c.savedID(), int(c.limiting().MaxConcurrency)); err != nil {
		admission.Refund(ctx)
		return nil, limited(err)
	}
	if c.ticket != nil {
		if refused := r.spendApproval(ctx, c); refused != nil {
			release()
			admission.Refund(ctx)
			return nil, refused
		}
	}
	return release, nil
}

// limiting is the saved instance, if there is one: a test of unsaved values can't lift its limits.
func (c *call) limiting() *pb.Instance {
	return cmp.Or(c.caller.Snapshot.Instances[c.savedID()], c.target.Instance)
}

// limits lists the user's own first, so that their flood never touches a limit that others share.
func (c *call) limits() (limits []limit.Limit) {
	add := func(perMinute uint32, of, user, instance, operation string) {
		if perMinute > 0 {
			limits = append(limits, limit.Limit{PerMinute: int(perMinute), Of: of, User: user, Instance: instance, Operation: operation})
		}
	}
	user, instance, id := c.caller.User, c.limiting(), c.savedID()
	add(instance.UserRateLimitRpm, "each user of this instance", user.Id, id, "")
	add(user.RateLimitRpm, "this user", user.Id, "", "")
	add(instance.Ops[c.op.Key].GetRateLimitRpm(), "this operation", "", id, c.op.Key)
	add(instance.RateLimitRpm, "this instance", "", id, "")
	return limits
}

func limited(err error) *refusal {
	_, exceeded := errors.AsType[*limit.Exceeded](err)
	switch {
	case exceeded:
		return turnedAway(causeRate, err.Error())
	case errors.Is(err, limit.ErrBusy):
		return turnedAway(causeConcurrency, err.Error())
	case errors.Is(err, context.Canceled):
		return &refusal{status: pb.RunStatus_RUN_STATUS_CANCELLED, reason: "the call was cancelled"}
	}
	return failed(err)
}
