package admin

import (
	"slices"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

func (a *application) pruning(present bool, prune func() error) func() error {
	if a.prune && present {
		return prune
	}
	return func() error { return nil }
}

func (a *application) pruneInstances() error {
	others, err := store.Instances.Except(a.ctx, a.tx, pluck(a.Instances, func(i bundle.Instance) string { return i.ID }))
	if err != nil {
		return err
	}
	return a.deleteInstances(slices.DeleteFunc(others, func(i *store.Instance) bool { return !a.by.Reaches(i.Connector) }))
}

func (a *application) pruneConnectors() error {
	others, err := store.Connectors.Except(a.ctx, a.tx, connectorKeys(a.Bundle))
	if err != nil {
		return err
	}
	others = slices.DeleteFunc(others, func(c *store.Connector) bool { return c.Builtin || !a.by.Reaches(c.Key) })
	keys := set(pluck(others, func(c *store.Connector) string { return c.Key }))
	for i, spec := range a.Instances {
		if inSet(keys, spec.Connector) {
			a.refuse(section("instances")(i)("connector"), "connector %q is not among the bundle's connectors, which are pruned; add it there", spec.Connector)
		}
	}
	return inOrder(a.refusal, func() error { return a.deleteConnectors(keys) })
}

// pruneUsers spares those who wait for approval, whom no bundle can name, those from an identity
// provider, and the two admins without whom the next apply might find nobody able to sign in.
func (a *application) pruneUsers() error {
	others, err := store.Users.Except(a.ctx, a.tx, pluck(a.Users, func(u bundle.User) string { return normalEmail(u.Email) }))
	if err != nil {
		return err
	}
	configured, err := store.ConfiguredToken(a.ctx, a.tx)
	if err != nil {
		return err
	}
	providers, err := store.Providers.All(a.ctx, a.tx)
	if err != nil {
		return err
	}
	takesJWTs := slices.ContainsFunc(providers, func(p *store.Provider) bool { return p.Spec.JWTAudience != "" })
	return a.deleteUsers(slices.DeleteFunc(others, func(u *store.User) bool {
		switch {
		case u.ID == a.by.ID:
			a.warn("users", "%s is not pruned, since that is you", u.Email)
		case configured != nil && u.ID == configured.UserID:
			a.warn("users", "%s is not pruned, since the server's admin token is theirs", u.Email)
		case takesJWTs && u.Identity == nil && u.Status == adminapi.UserStatusDisabled:
			a.warn("users", "%s is not pruned, since being disabled is what shuts out their JWTs", u.Email)
		default:
			return u.Status == adminapi.UserStatusPending || u.Identity != nil
		}
		return true
	}))
}

func (a *application) pruneGroups() error {
	others, err := store.Groups.Except(a.ctx, a.tx, a.groupNames())
	if err != nil {
		return err
	}
	return a.deleteGroups(pluck(others, groupName))
}

func (a *application) pruneTags() error {
	others, err := store.Tags.Except(a.ctx, a.tx, pluck(a.Tags, func(t bundle.Tag) string { return t.Name }))
	if err != nil {
		return err
	}
	_, err = a.deleteTags(pluck(others, func(t *store.Tag) string { return t.Name }))
	return err
}

func (a *application) pruneToolsets() error {
	others, err := store.Toolsets.Except(a.ctx, a.tx, pluck(a.Toolsets, func(t bundle.Toolset) string { return t.Key }))
	if err != nil {
		return err
	}
	return a.deleteToolsets(pluck(others, func(t *store.Toolset) string { return t.Key })...)
}

func (a *application) pruneProviders() error {
	others, err := store.Providers.Except(a.ctx, a.tx, pluck(a.Providers, func(p bundle.Provider) string { return p.Key }))
	if err != nil {
		return err
	}
	return a.deleteProviders(others...)
}

func (a *application) pruneWebhooks() error {
	others, err := store.Webhooks.Except(a.ctx, a.tx, pluck(a.Webhooks, func(w bundle.Webhook) string { return w.Key }))
	if err != nil {
		return err
	}
	return a.deleteWebhooks(others...)
}
