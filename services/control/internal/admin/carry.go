package admin

import (
	"maps"
	"regexp"
	"slices"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// carryRenames copies each instance's values and switches to the keys that
// after gives to configs and operations, and returns before with those keys.
// The old keys keep theirs, for the calls that finish on the old version.
func (e *edit) carryRenames(before, after *version) (*version, error) {
	configs, ops := renamedConfigs(before, after), renames(before.Ops, after.Ops, opKey, requestShape)
	if len(configs)+len(ops) == 0 {
		return before, nil
	}
	renamed := newVersion(cloneDefinition(before.Definition), nil)
	for from, to := range configs {
		if err := renamed.RenameConfig(from, to); err != nil {
			return nil, err
		}
	}
	for from, to := range ops {
		renamed.operation(from).Key = to
	}
	instances, err := store.InstancesOf(e.ctx, e.tx, after.Key)
	if err != nil {
		return nil, err
	}
	var changed []*store.Instance
	for _, old := range instances {
		next, err := e.withRenames(old, configs, ops)
		if err != nil {
			return nil, err
		}
		if e.recordUpdate(adminapi.KindInstance, old.ID, instanceDetails(old, next)) {
			changed = append(changed, next)
		}
	}
	return versionOf(renamed.Definition), inOrder(
		func() error { return store.Instances.Put(e.ctx, e.tx, changed...) },
		func() error { return e.stageInstances(changed) },
	)
}

func (e *edit) withRenames(old *store.Instance, configs, ops map[string]string) (*store.Instance, error) {
	opened, err := e.open(old)
	if err != nil {
		return nil, err
	}
	next := *old
	next.Revision, next.UpdatedAt = e.revision, e.now
	next.Config, next.Secrets, next.Ops = copied(old.Config, configs), copied(old.Secrets, configs), copied(old.Ops, ops)
	for from, to := range configs {
		if opened[from].secret {
			next.Secrets[to] = e.keys.Seal(opened[from].text, binding(old.ID, to))
		}
	}
	return &next, nil
}

// copied returns a map in which each new key has what its old one has, even if that is nothing.
func copied[T any](entries map[string]T, renames map[string]string) map[string]T {
	all := maps.Clone(entries)
	for from, to := range renames {
		delete(all, to)
		if entry, ok := entries[from]; ok {
			all[to] = entry
		}
	}
	return all
}

// renamedConfigs pairs a config that has gone with the one new config of its type that took its place in a template.
func renamedConfigs(before, after *version) map[string]string {
	gone, added := placesOfOwnConfigs(before, after), placesOfOwnConfigs(after, before)
	heirs, forebears := map[string][]string{}, map[string][]string{}
	for at, olds := range gone {
		for _, from := range olds {
			for _, to := range added[at] {
				heirs[from], forebears[to] = set(append(heirs[from], to)), set(append(forebears[to], from))
			}
		}
	}
	pairs := map[string]string{}
	for from, tos := range heirs {
		if to := tos[0]; len(tos) == 1 && len(forebears[to]) == 1 && before.Type(before.config(from)) == after.Type(after.config(to)) {
			pairs[from] = to
		}
	}
	return pairs
}

// A templatePlace is the nth reference in a template, whatever the fields are called.
type templatePlace struct {
	slot, template string
	n              int
}

var fieldReference = regexp.MustCompile(`\.(?:cfg\.(\w+)|in\.\w+)`)

func withoutKeys(template string) string { return fieldReference.ReplaceAllString(template, ".") }

// placesOfOwnConfigs finds where v uses the configs that other lacks.
func placesOfOwnConfigs(v, other *version) map[templatePlace][]string {
	own := set(without(pluck(v.Configs, fieldKey), func(key string) bool { return other.config(key) != nil }))
	if len(own) == 0 {
		return nil
	}
	places := map[templatePlace][]string{}
	for _, op := range v.Ops {
		for slot, template := range templatesOf(op) {
			bare := withoutKeys(template)
			for n, m := range fieldReference.FindAllStringSubmatch(template, -1) {
				if at := (templatePlace{slot, bare, n}); inSet(own, m[1]) && !slices.Contains(places[at], m[1]) {
					places[at] = append(places[at], m[1])
				}
			}
		}
	}
	return places
}

func templatesOf(op definition.Operation) map[string]string {
	if op.Request == nil {
		return nil
	}
	templates := map[string]string{"url": op.Request.URLTemplate, "body": op.Request.BodyTemplate}
	for name, template := range op.Request.Headers {
		templates["header "+name] = template
	}
	for _, part := range op.Request.Parts {
		templates["part "+part.Name] = part.Value
	}
	return templates
}

func requestShape(op definition.Operation) string {
	if op.Request == nil {
		return op.Key
	}
	return withoutKeys(string(encode(op.Request)))
}
