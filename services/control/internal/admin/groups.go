package admin

import (
	"cmp"
	"context"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

func groupSpec(g *store.Group) bundle.Group {
	return bundle.Group{Name: g.Name, Tags: g.Tags, Roles: g.Roles}
}

func groupName(g *store.Group) string { return g.Name }

func (e *edit) putGroups(specs []bundle.Group, at list) error {
	stored, err := store.Groups.Find(e.ctx, e.tx, namesOf(e, specs, at, "name", func(g *bundle.Group) string { return g.Name }))
	if err != nil {
		return err
	}
	var changed []*store.Group
	var tags []string
	for i, spec := range specs {
		e.checkName(at(i)("name"), spec.Name)
		group := &store.Group{Name: spec.Name, Tags: e.nameSet(at(i)("tags"), spec.Tags), Roles: e.roleSet(at(i)("roles"), spec.Roles), Revision: e.revision}
		if old := stored[spec.Name]; old == nil {
			e.record(adminapi.KindGroup, spec.Name, adminapi.ActionCreated, describe(bundle.Group{Name: spec.Name}, groupSpec(group))...)
		} else if !e.recordUpdate(adminapi.KindGroup, spec.Name, describe(groupSpec(old), groupSpec(group))) {
			continue
		}
		changed = append(changed, group)
		tags = append(tags, group.Tags...)
	}
	if err := e.refusal(); err != nil || changed == nil {
		return err
	}
	if err := e.ensureGranted(tags); err != nil {
		return err
	}
	if err := cmp.Or(store.Groups.Put(e.ctx, e.tx, changed...), e.stageProviders()); err != nil {
		return err
	}
	members, err := store.MembersOf(e.ctx, e.tx, pluck(changed, groupName)...)
	if err != nil {
		return err
	}
	return e.stageUsers(members)
}

func (e *edit) deleteGroups(names []string) error {
	names = set(names)
	members, err := store.MembersOf(e.ctx, e.tx, names...)
	if err != nil {
		return err
	}
	err = e.editUsers(members, func(spec *adminapi.UserSpec) {
		spec.Groups = without(spec.Groups, func(group string) bool { return inSet(names, group) })
	})
	if err != nil {
		return err
	}
	for _, name := range names {
		e.record(adminapi.KindGroup, name, adminapi.ActionDeleted)
	}
	if err := cmp.Or(store.Groups.Delete(e.ctx, e.tx, names...), e.stageProviders()); err != nil {
		return err
	}
	// Those who are left were put there by an identity provider.
	if members, err = store.MembersOf(e.ctx, e.tx, names...); err != nil {
		return err
	}
	return e.stageUsers(members)
}

var groupResource = resource[store.Group, bundle.Group]{
	table: store.Groups, put: (*edit).putGroups,
	key:      func(g bundle.Group) string { return g.Name },
	revision: func(g *store.Group) int64 { return g.Revision },
}

// CreateGroup makes a group.
func (a *Admin) CreateGroup(ctx context.Context, by Actor, spec bundle.Group) (adminapi.Outcome, error) {
	return groupResource.create(ctx, a, by, spec)
}

// UpdateGroup replaces a group that is still at the revision seen.
func (a *Admin) UpdateGroup(ctx context.Context, by Actor, name string, seen int64, spec bundle.Group) (adminapi.Outcome, error) {
	return groupResource.update(ctx, a, by, name, seen, spec)
}

// DeleteGroup deletes a group. Its members lose its tags.
func (a *Admin) DeleteGroup(ctx context.Context, by Actor, name string) (adminapi.Outcome, error) {
	return changeRow(ctx, a, by, store.Groups, name, func(e *edit, _ *store.Group) error { return e.deleteGroups([]string{name}) })
}
