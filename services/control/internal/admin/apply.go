package admin

import (
	"context"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// ApplyOptions say how a bundle is applied.
type ApplyOptions struct {
	DryRun bool
	// Prune deletes what the sections present leave out.
	Prune bool
}

// Apply makes the server match a bundle, all or nothing.
func (a *Admin) Apply(ctx context.Context, by Actor, b *bundle.Bundle, opts ApplyOptions) (adminapi.Outcome, error) {
	if err := confineBundle(by, b); err != nil {
		return adminapi.Outcome{}, err
	}
	own := set(connectorKeys(b))
	a.awaitBuiltins(ctx, without(pluck(b.Instances, specConnector), func(key string) bool { return inSet(own, key) }))
	listings, err := a.probeBundle(ctx, by, b)
	if err != nil {
		return adminapi.Outcome{}, err
	}
	apply := func(e *edit) error {
		e.listings = listings
		return (&application{e, b, opts.Prune}).run()
	}
	if opts.DryRun {
		return a.commit(ctx, by, true, apply)
	}
	return a.change(ctx, by, apply)
}

func connectorKeys(b *bundle.Bundle) []string {
	return pluck(b.Connectors, func(c bundle.Connector) string { return c.Key })
}

type application struct {
	*edit
	*bundle.Bundle
	prune bool
}

func (a *application) run() error {
	return inOrder(
		a.refuseRepeats,
		func() error { return a.putTags(a.Tags, section("tags")) },
		func() error { return a.putConnectors(a.Connectors, section("connectors")) },
		func() error { return a.putInstances(a.Instances, section("instances")) },
		a.pruning(a.Instances != nil, a.pruneInstances),
		a.pruning(a.Connectors != nil, a.pruneConnectors),
		func() error { return a.refit(nil) },
		a.keepSingles,
		func() error { return a.putToolsets(a.Toolsets, section("toolsets")) },
		a.pruning(a.Toolsets != nil, a.pruneToolsets),
		func() error { return a.putGroups(a.Groups, section("groups")) },
		a.addNamedGroups,
		a.applyUsers,
		func() error { return a.putProviders(a.Providers, section("providers")) },
		a.pruning(a.Providers != nil, a.pruneProviders),
		func() error { return a.putWebhooks(a.Webhooks, section("webhooks")) },
		a.pruning(a.Webhooks != nil, a.pruneWebhooks),
		a.pruning(a.Users != nil, a.pruneUsers),
		a.pruning(a.Groups != nil, a.pruneGroups),
		a.pruning(a.Tags != nil, a.pruneTags),
	)
}

// refuseRepeats looks at every section at once, since the steps stop at the first that has a problem.
func (a *application) refuseRepeats() error {
	namesOf(a.edit, a.Connectors, section("connectors"), "key", func(c *bundle.Connector) string { return c.Key })
	namesOf(a.edit, a.Instances, section("instances"), "id", specID)
	namesOf(a.edit, a.Toolsets, section("toolsets"), "key", toolsetKey)
	namesOf(a.edit, a.Users, section("users"), "email", func(u *bundle.User) string { return normalEmail(u.Email) })
	namesOf(a.edit, a.Groups, section("groups"), "name", func(g *bundle.Group) string { return g.Name })
	namesOf(a.edit, a.Tags, section("tags"), "name", func(t *bundle.Tag) string { return t.Name })
	namesOf(a.edit, a.Providers, section("providers"), "key", func(p *bundle.Provider) string { return p.Key })
	namesOf(a.edit, a.Webhooks, section("webhooks"), "key", func(w *bundle.Webhook) string { return w.Key })
	return a.refusal()
}

// applyUsers lets a disabled user back in only if the bundle says so. It may be older than the reason for disabling them.
func (a *application) applyUsers() error {
	stored, err := store.Users.Find(a.ctx, a.tx, pluck(a.Users, func(u bundle.User) string { return normalEmail(u.Email) }))
	if err != nil {
		return err
	}
	specs := make([]adminapi.UserSpec, len(a.Users))
	for i, u := range a.Users {
		specs[i] = adminapi.UserSpec{Email: u.Email, Name: u.Name, Admin: u.Admin, Groups: u.Groups, Tags: u.Tags, RateLimitRPM: u.RateLimitRPM, Roles: u.Roles, Service: u.Service}
		if old := stored[normalEmail(u.Email)]; u.Disabled == nil && old != nil && old.Status == adminapi.UserStatusDisabled {
			u.Disabled = new(true)
			a.warn(section("users")(i)("disabled"), "%s stays disabled; to let them in again, give disabled: false", old.Email)
		}
		if u.Disabled != nil && *u.Disabled {
			specs[i].Status = adminapi.UserStatusDisabled
		}
	}
	return a.putUsers(specs, section("users"))
}

func (a *application) groupNames() []string {
	return set(pluck(a.Groups, func(g bundle.Group) string { return g.Name }))
}

// addNamedGroups makes, without tags, the groups that only users name. When
// groups are pruned, the bundle must list them.
func (a *application) addNamedGroups() error {
	var named []string
	for _, user := range a.Users {
		named = append(named, user.Groups...)
	}
	stored, err := store.Groups.Find(a.ctx, a.tx, set(named))
	if err != nil {
		return err
	}
	listed := a.groupNames()
	var made []bundle.Group
	var madeAt []string
	for i, user := range a.Users {
		for _, name := range user.Groups {
			path := section("users")(i)("groups")
			if a.prune && a.Groups != nil && !inSet(listed, name) {
				a.refuse(path, "group %q is not among the bundle's groups, which are pruned; add it there%s", name, suggest(name, listed))
			} else if stored[name] == nil {
				a.warn(path, "there was no group %q, so it is made without tags%s", name, suggest(name, listed))
				stored[name] = new(store.Group)
				made, madeAt = append(made, bundle.Group{Name: name}), append(madeAt, path)
			}
		}
	}
	return a.putGroups(made, func(i int) place { return func(string) string { return madeAt[i] } })
}
