package admin

import (
	"cmp"
	"context"
	"fmt"
	"net/mail"
	"slices"
	"strings"

	"github.com/google/uuid"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

func normalEmail(email string) string { return strings.ToLower(strings.TrimSpace(email)) }

func userSpec(u *store.User) adminapi.UserSpec {
	return adminapi.UserSpec{Email: u.Email, Name: u.Name, Admin: u.Admin, Status: u.Status, Groups: u.Groups, Tags: u.Tags, RateLimitRPM: u.RateLimitRPM, Roles: u.Roles, Service: u.Service}
}

// DescribeUsers returns users as the API shows them.
func DescribeUsers(ctx context.Context, db store.DB, users ...*store.User) ([]adminapi.User, error) {
	var names []string
	for _, user := range users {
		names = append(names, user.AllGroups()...)
	}
	groups, err := store.Groups.Find(ctx, db, set(names))
	described := make([]adminapi.User, len(users))
	for i, u := range users {
		tags, roles := slices.Clone(u.Tags), slices.Clone(u.Roles)
		for _, name := range u.AllGroups() {
			if group := groups[name]; group != nil {
				tags, roles = append(tags, group.Tags...), append(roles, group.Roles...)
			}
		}
		described[i] = adminapi.User{
			ID: u.ID, Email: u.Email, Name: u.Name, Admin: u.Admin, Status: u.Status,
			Groups: u.Groups, Tags: u.Tags, RateLimitRPM: u.RateLimitRPM, EffectiveTags: set(tags), Revision: u.Revision, CreatedAt: u.CreatedAt, Service: u.Service,
			Roles: u.Roles, EffectiveRoles: set(roles),
		}
		if id := u.Identity; id != nil {
			described[i].Identity = &adminapi.Identity{Issuer: id.Issuer, Subject: id.Subject, Groups: id.Groups, ConfirmedAt: id.ConfirmedAt, LapsesAt: id.LapsesAt}
		}
	}
	return described, err
}

func (e *edit) stageUsers(users []*store.User) error {
	identities, err := e.identities(users)
	if err != nil {
		return err
	}
	described, err := DescribeUsers(e.ctx, e.tx, users...)
	for _, u := range described {
		e.stage(&pb.Entry{Value: &pb.Entry_User{User: &pb.User{
			Id: u.ID, Email: u.Email, Name: u.Name, Admin: u.Admin, Identity: identities[u.ID],
			Active: u.Status == adminapi.UserStatusApproved, Tags: u.EffectiveTags, RateLimitRpm: uint32(u.RateLimitRPM), Roles: u.EffectiveRoles,
		}}})
	}
	return err
}

func (e *edit) putUsers(specs []adminapi.UserSpec, at list) error {
	emails := namesOf(e, specs, at, "email", func(u *adminapi.UserSpec) string { return normalEmail(u.Email) })
	stored, err := store.Users.Find(e.ctx, e.tx, emails)
	if err != nil {
		return err
	}
	if err := e.checkMemberships(specs, at); err != nil {
		return err
	}
	var changed []*store.User
	var tags []string
	for i, spec := range specs {
		user := e.userOf(spec, at(i))
		e.keepOrigin(user, stored[user.Email], at(i))
		if old := stored[user.Email]; old == nil {
			user.ID, user.CreatedAt = uuid.NewString(), e.now
			plain := adminapi.UserSpec{Email: user.Email, Name: user.Name, Status: adminapi.UserStatusApproved}
			e.record(adminapi.KindUser, user.Email, adminapi.ActionCreated, describe(plain, userSpec(user))...)
		} else if e.recordUpdate(adminapi.KindUser, user.Email, describe(userSpec(old), userSpec(user))) {
			user.ID, user.CreatedAt = old.ID, old.CreatedAt
			e.adminsChanged = e.adminsChanged || old.Admin
		} else {
			continue
		}
		changed = append(changed, user)
		tags = append(tags, user.Tags...)
	}
	if err := e.refusal(); err != nil {
		return err
	}
	if err := e.ensureGranted(tags); err != nil {
		return err
	}
	if err := store.Users.Put(e.ctx, e.tx, changed...); err != nil {
		return err
	}
	return inOrder(func() error { return e.signOutDisabled(changed) }, func() error { return e.stageUsers(changed) })
}

func (e *edit) userOf(spec adminapi.UserSpec, at place) *store.User {
	email := normalEmail(spec.Email)
	if address, err := mail.ParseAddress(email); err != nil || address.Address != email {
		e.refuse(at("email"), "%q is not an email address such as ana@example.com", spec.Email)
	}
	e.checkLength(at("email"), email, maxName)
	e.checkLength(at("name"), spec.Name, maxName)
	e.checkRate(at("rate_limit_rpm"), spec.RateLimitRPM)
	status := cmp.Or(spec.Status, adminapi.UserStatusApproved)
	if !status.Valid() {
		e.refuse(at("status"), "%q is not a status; use pending, approved or disabled", status)
	}
	return &store.User{
		Email: email, Name: spec.Name, Admin: spec.Admin, Status: status, RateLimitRPM: spec.RateLimitRPM,
		Groups: set(spec.Groups), Tags: e.nameSet(at("tags"), spec.Tags), Revision: e.revision, Service: spec.Service,
		Roles: e.roleSet(at("roles"), spec.Roles),
	}
}

func (e *edit) checkMemberships(specs []adminapi.UserSpec, at list) error {
	var names []string
	for _, spec := range specs {
		names = append(names, spec.Groups...)
	}
	groups, err := store.Groups.Find(e.ctx, e.tx, set(names))
	if err != nil || len(groups) == len(set(names)) {
		return err
	}
	all, err := store.Groups.All(e.ctx, e.tx)
	for i, spec := range specs {
		for j, name := range spec.Groups {
			if groups[name] == nil {
				e.refuse(at(i)(fmt.Sprintf("groups[%d]", j)), "there is no group %q, so create it first%s", name, suggest(name, pluck(all, groupName)))
				all = nil // one suggestion is enough, and each reads every name
			}
		}
	}
	return err
}

// editUsers saves users with one alteration made to each.
func (e *edit) editUsers(users []*store.User, alter func(*adminapi.UserSpec)) error {
	specs := make([]adminapi.UserSpec, len(users))
	for i, user := range users {
		specs[i] = userSpec(user)
		alter(&specs[i])
	}
	return e.putUsers(specs, section("users"))
}

func (e *edit) deleteUsers(users []*store.User) error {
	tokens, err := store.TokensOf(e.ctx, e.tx, pluck(users, func(u *store.User) string { return u.ID })...)
	if err != nil {
		return err
	}
	for _, token := range tokens {
		e.unstageToken(token)
	}
	for _, user := range users {
		e.adminsChanged = e.adminsChanged || user.Admin
		e.record(adminapi.KindUser, user.Email, adminapi.ActionDeleted)
		e.stage(&pb.Entry{Removed: true, Value: &pb.Entry_User{User: &pb.User{Id: user.ID}}})
	}
	if err := e.dropOwnAccounts(pluck(users, func(u *store.User) string { return u.ID })); err != nil {
		return err
	}
	return store.Users.Delete(e.ctx, e.tx, pluck(users, func(u *store.User) string { return u.Email })...)
}

func (e *edit) keepAnAdmin() error {
	if !e.adminsChanged {
		return nil
	}
	has, err := store.HasAdmin(e.ctx, e.tx)
	if err == nil && !has {
		return fault.Conflict("this would leave no approved admin; first make another user an admin")
	}
	return err
}

// CreateUser makes a user.
func (a *Admin) CreateUser(ctx context.Context, by Actor, spec adminapi.UserSpec) (adminapi.Outcome, error) {
	return a.change(ctx, by, func(e *edit) error {
		if err := store.Users.Absent(ctx, e.tx, normalEmail(spec.Email)); err != nil {
			return err
		}
		return e.putUsers([]adminapi.UserSpec{spec}, body)
	})
}

// UpdateUser replaces a user who is still at the revision seen.
func (a *Admin) UpdateUser(ctx context.Context, by Actor, name string, seen int64, spec adminapi.UserSpec) (adminapi.Outcome, error) {
	return a.changeUser(ctx, by, name, func(e *edit, old *store.User) error {
		if err := cmp.Or(sameName("email", old.Email, normalEmail(spec.Email)), unchanged("user", old.Email, seen, old.Revision)); err != nil {
			return err
		}
		// An edit that says nothing of the status must not let anyone in.
		spec.Status = cmp.Or(spec.Status, old.Status)
		return e.putUsers([]adminapi.UserSpec{spec}, body)
	})
}

// ApproveUser lets in a user who is waiting.
func (a *Admin) ApproveUser(ctx context.Context, by Actor, name string) (adminapi.Outcome, error) {
	return a.changeUser(ctx, by, name, func(e *edit, user *store.User) error {
		if user.Status == adminapi.UserStatusDisabled {
			return fault.Conflict("%s is disabled, not waiting; edit the user to let them in again", user.Email)
		}
		return e.editUsers([]*store.User{user}, func(spec *adminapi.UserSpec) { spec.Status = adminapi.UserStatusApproved })
	})
}

// DeleteUser deletes a user and their tokens.
func (a *Admin) DeleteUser(ctx context.Context, by Actor, name string) (adminapi.Outcome, error) {
	return a.changeUser(ctx, by, name, func(e *edit, user *store.User) error { return e.deleteUsers([]*store.User{user}) })
}

func (a *Admin) changeUser(ctx context.Context, by Actor, name string, do func(*edit, *store.User) error) (adminapi.Outcome, error) {
	return a.change(ctx, by, func(e *edit) error {
		user, err := store.UserNamed(ctx, e.tx, name)
		if err != nil {
			return err
		}
		return do(e, user)
	})
}
