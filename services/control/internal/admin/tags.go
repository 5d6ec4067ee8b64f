package admin

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

const (
	connectorGroupTag = "Connector"
	// categoryPrefix keeps a category from taking a name that an admin then
	// puts on an instance in the belief that it restricts.
	categoryPrefix = "category:"
)

// systemKind returns the fixed kind of a tag that connectors bring, and "" for any other.
func systemKind(name string) adminapi.TagKind {
	switch {
	case name == connectorGroupTag:
		return adminapi.TagKindGroup
	case strings.HasPrefix(name, categoryPrefix):
		return adminapi.TagKindCategory
	case strings.HasPrefix(name, definition.Tag("")):
		return adminapi.TagKindFilter
	}
	return ""
}

// linkedTags are those that every instance of def has, and that restrict nobody.
func linkedTags(def *definition.Definition) []string {
	if def.Category == "" {
		return []string{connectorGroupTag}
	}
	return []string{connectorGroupTag, categoryPrefix + def.Category}
}

// DescribeTag returns a tag as the API shows it.
func DescribeTag(t *store.Tag) adminapi.Tag {
	return adminapi.Tag{Name: t.Name, Description: t.Description, Kind: t.Kind, System: systemKind(t.Name) != "", Revision: t.Revision}
}

func tagSpec(t *store.Tag) bundle.Tag {
	spec := bundle.Tag{Name: t.Name, Description: t.Description}
	if t.Kind != adminapi.TagKindFilter {
		spec.Kind = string(t.Kind)
	}
	return spec
}

// ensureTags makes the tags that don't exist yet.
func (e *edit) ensureTags(names []string) error {
	names = set(names)
	known, err := store.Tags.Find(e.ctx, e.tx, names)
	if err != nil {
		return err
	}
	var made []*store.Tag
	for _, name := range names {
		if known[name] == nil {
			made = append(made, &store.Tag{Name: name, Kind: cmp.Or(systemKind(name), adminapi.TagKindFilter), Revision: e.revision})
		}
	}
	return store.Tags.Put(e.ctx, e.tx, made...)
}

// maxNewTagWarnings keeps the search for a near name from growing with a large bundle.
const maxNewTagWarnings = 5

// ensureGranted is ensureTags for users and groups, where a new tag is most often a misspelt one.
func (e *edit) ensureGranted(names []string) error {
	known, err := store.Tags.Find(e.ctx, e.tx, set(names))
	fresh := without(set(names), func(name string) bool { return known[name] != nil })
	if err != nil || len(fresh) == 0 {
		return err
	}
	all, err := store.Tags.All(e.ctx, e.tx)
	if err != nil {
		return err
	}
	existing := pluck(all, func(t *store.Tag) string { return t.Name })
	for _, name := range fresh[:min(len(fresh), maxNewTagWarnings)] {
		hint := cmp.Or(suggest(name, existing), suggest(definition.Tag(name), existing))
		e.warn("", "the tag %q is new, and opens nothing until an instance has it%s", name, hint)
	}
	return e.ensureTags(fresh)
}

func (e *edit) putTags(specs []bundle.Tag, at list) error {
	stored, err := store.Tags.Find(e.ctx, e.tx, namesOf(e, specs, at, "name", func(t *bundle.Tag) string { return t.Name }))
	if err != nil {
		return err
	}
	var changed []*store.Tag
	var rekinded []string
	for i, spec := range specs {
		tag, old := e.tagOf(spec, at(i)), stored[spec.Name]
		switch {
		case old == nil:
			e.record(adminapi.KindTag, tag.Name, adminapi.ActionCreated)
		case !e.recordUpdate(adminapi.KindTag, tag.Name, describe(tagSpec(old), tagSpec(tag))):
			continue
		case old.Kind != tag.Kind:
			rekinded = append(rekinded, tag.Name)
		}
		changed = append(changed, tag)
	}
	if err := e.refusal(); err != nil {
		return err
	}
	if err := store.Tags.Put(e.ctx, e.tx, changed...); err != nil {
		return err
	}
	instances, err := store.InstancesTagged(e.ctx, e.tx, rekinded...)
	if err != nil {
		return err
	}
	return e.stageInstances(instances)
}

func (e *edit) tagOf(spec bundle.Tag, at place) *store.Tag {
	e.checkName(at("name"), spec.Name)
	e.checkLength(at("description"), spec.Description, maxText)
	fixed := systemKind(spec.Name)
	kind := cmp.Or(adminapi.TagKind(spec.Kind), fixed, adminapi.TagKindFilter)
	if !kind.Valid() {
		e.refuse(at("kind"), "%q is not a kind of tag; use filter, group or category", kind)
	} else if fixed != "" && kind != fixed {
		e.refuse(at("kind"), "%q is always a %s tag; leave the kind out", spec.Name, fixed)
	}
	return &store.Tag{Name: spec.Name, Kind: kind, Description: spec.Description, Revision: e.revision}
}

// deleteTags spares, and returns, the tags that connectors bring or anything
// carries: to take a filter tag from an instance would open it to everyone.
func (e *edit) deleteTags(names []string) (spared []string, err error) {
	carried, err := store.CarriedTags(e.ctx, e.tx, names)
	if err != nil {
		return nil, err
	}
	slices.Sort(carried)
	var deleted []string
	for _, name := range names {
		if inSet(carried, name) || systemKind(name) != "" {
			spared = append(spared, name)
			continue
		}
		deleted = append(deleted, name)
		e.record(adminapi.KindTag, name, adminapi.ActionDeleted)
	}
	return spared, store.Tags.Delete(e.ctx, e.tx, deleted...)
}

var tagResource = resource[store.Tag, bundle.Tag]{
	table: store.Tags, put: (*edit).putTags,
	key:      func(t bundle.Tag) string { return t.Name },
	revision: func(t *store.Tag) int64 { return t.Revision },
}

// CreateTag makes a tag.
func (a *Admin) CreateTag(ctx context.Context, by Actor, spec bundle.Tag) (adminapi.Outcome, error) {
	return tagResource.create(ctx, a, by, spec)
}

// UpdateTag replaces a tag that is still at the revision seen.
func (a *Admin) UpdateTag(ctx context.Context, by Actor, name string, seen int64, spec bundle.Tag) (adminapi.Outcome, error) {
	return tagResource.update(ctx, a, by, name, seen, spec)
}

// DeleteTag deletes a tag that nothing carries.
func (a *Admin) DeleteTag(ctx context.Context, by Actor, name string) (adminapi.Outcome, error) {
	return changeRow(ctx, a, by, store.Tags, name, func(e *edit, _ *store.Tag) error {
		if systemKind(name) != "" {
			return fault.Conflict("tag %q belongs to connectors and can't be deleted; revoke it from its holders instead", name)
		}
		spared, err := e.deleteTags([]string{name})
		if len(spared) > 0 {
			return fault.Conflict("tag %q is in use; first take it off its instances, users and groups", name)
		}
		return err
	})
}

// GrantTag gives a tag to users and groups, or with grant false takes it from them.
func (a *Admin) GrantTag(ctx context.Context, by Actor, name string, to adminapi.Holders, grant bool) (adminapi.Outcome, error) {
	retag := func(tags []string) []string {
		if grant {
			return append(slices.Clone(tags), name)
		}
		return without(tags, func(tag string) bool { return tag == name })
	}
	return changeRow(ctx, a, by, store.Tags, name, func(e *edit, _ *store.Tag) error {
		groups, err := store.Groups.GetEach(ctx, e.tx, set(to.Groups))
		if err != nil {
			return err
		}
		users, err := store.Users.GetEach(ctx, e.tx, set(pluck(to.Users, normalEmail)))
		if err != nil {
			return err
		}
		groupSpecs := make([]bundle.Group, len(groups))
		for i, group := range groups {
			groupSpecs[i] = bundle.Group{Name: group.Name, Tags: retag(group.Tags), Roles: group.Roles}
		}
		if err := e.putGroups(groupSpecs, section("groups")); err != nil {
			return err
		}
		return e.editUsers(users, func(spec *adminapi.UserSpec) { spec.Tags = retag(spec.Tags) })
	})
}
