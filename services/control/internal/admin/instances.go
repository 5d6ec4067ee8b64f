package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

func specID(i *bundle.Instance) string { return i.ID }

func specConnector(i bundle.Instance) string { return i.Connector }

func instanceIDOf(i *store.Instance) string { return i.ID }

func connectorOf(i *store.Instance) string { return i.Connector }

func (e *edit) putInstances(specs []bundle.Instance, at list) error {
	stored, err := store.Instances.Find(e.ctx, e.tx, namesOf(e, specs, at, "id", specID))
	if err != nil {
		return err
	}
	keys := slices.Concat(pluck(specs, specConnector), pluck(slices.Collect(maps.Values(stored)), connectorOf))
	if err := e.load(keys...); err != nil {
		return err
	}
	var changed []*store.Instance
	var tags []string
	for i, spec := range specs {
		v := e.served[spec.Connector]
		if v == nil {
			e.refuse(at(i)("connector"), "there is no connector %q%s", spec.Connector, suggest(spec.Connector, slices.Sorted(maps.Keys(e.served))))
			continue
		}
		old := stored[spec.ID]
		e.checkInstance(spec, v, at(i))
		instance, err := e.settle(spec, old, v, at(i))
		if err != nil {
			return err
		}
		e.settled[spec.ID] = true
		if missing := missingKeys(instance, v); len(missing) > 0 {
			e.warn(at(i)("config"), "instance %q needs setup: it has no %s", spec.ID, strings.Join(missing, ", "))
		}
		if old == nil {
			e.record(adminapi.KindInstance, spec.ID, adminapi.ActionCreated, instanceDetails(blankInstance(), instance)...)
		} else if !e.recordUpdate(adminapi.KindInstance, spec.ID, instanceDetails(old, instance)) {
			continue
		}
		changed = append(changed, instance)
		tags = append(tags, instance.Tags...)
	}
	return inOrder(
		e.refusal,
		func() error { return e.ensureTags(tags) },
		func() error { return store.Instances.Put(e.ctx, e.tx, changed...) },
		func() error { return e.stageInstances(changed) },
	)
}

// instanceDetails names the configs and certificates that differ, and shows the rest.
func instanceDetails(before, after *store.Instance) []string {
	shown := func(i *store.Instance) any {
		settings := i.Settings
		settings.CA, settings.Cert, settings.ConfigRevision = "", "", 0
		return struct {
			store.Settings
			Connector string                     `json:"connector"`
			Tags      []string                   `json:"tags"`
			Ops       map[string]bundle.OpSwitch `json:"ops"`
		}{settings, i.Connector, i.Tags, i.Ops}
	}
	named := func(i *store.Instance) []byte {
		return encode(map[string]any{
			"config": i.Config, "secret": i.Secrets, "tls": map[string]string{"ca": i.Settings.CA, "cert": i.Settings.Cert},
		})
	}
	return append(describe(shown(before), shown(after)), changedPaths("", named(before), named(after))...)
}

// keepSingles refuses a second instance of a connector that allows one.
func (e *edit) keepSingles() error {
	var singles []string
	for key, v := range e.served {
		if v.Single {
			singles = append(singles, key)
		}
	}
	if err := e.refusal(); err != nil || singles == nil {
		return err
	}
	instances, err := store.InstancesOf(e.ctx, e.tx, singles...)
	first := map[string]string{}
	for _, instance := range instances {
		if other, taken := first[instance.Connector]; taken {
			return fault.Conflict("connector %q allows a single instance, and would have %q and %q; keep one, or turn single off",
				instance.Connector, other, instance.ID)
		}
		first[instance.Connector] = instance.ID
	}
	return err
}

func (e *edit) stageInstances(instances []*store.Instance) error {
	var names []string
	for _, instance := range instances {
		names = append(names, instance.Tags...)
	}
	tags, err := store.Tags.Find(e.ctx, e.tx, set(names))
	if err != nil {
		return err
	}
	for _, instance := range instances {
		entry := instanceEntry(instance)
		entry.FilterTags = without(entry.FilterTags, func(name string) bool { return tags[name].Kind != adminapi.TagKindFilter })
		if len(entry.FilterTags) == 0 && len(instance.Tags) > 0 {
			e.warn("", "instance %q is open to every approved user, since none of its tags is a filter tag", instance.ID)
		}
		e.stage(&pb.Entry{Value: &pb.Entry_Instance{Instance: entry}})
	}
	return nil
}

func (e *edit) deleteInstances(instances []*store.Instance) error {
	for _, instance := range instances {
		e.record(adminapi.KindInstance, instance.ID, adminapi.ActionDeleted)
		e.stage(&pb.Entry{Removed: true, Value: &pb.Entry_Instance{Instance: &pb.Instance{Id: instance.ID}}})
	}
	ids := pluck(instances, instanceIDOf)
	if err := e.dropAccountsOf(ids...); err != nil {
		return err
	}
	return store.Instances.Delete(e.ctx, e.tx, ids...)
}

func (e *edit) createInstances(specs []bundle.Instance, at list) error {
	for _, spec := range specs {
		if err := store.Instances.Absent(e.ctx, e.tx, spec.ID); err != nil {
			return err
		}
	}
	return inOrder(func() error { return e.putInstances(specs, at) }, e.keepSingles)
}

// CreateInstance makes an instance.
func (a *Admin) CreateInstance(ctx context.Context, by Actor, spec bundle.Instance) (adminapi.Outcome, error) {
	a.awaitBuiltins(ctx, []string{spec.Connector})
	return a.change(ctx, by, func(e *edit) error { return e.createInstances([]bundle.Instance{spec}, body) })
}

// UpdateInstance replaces an instance that is still at the revision seen.
func (a *Admin) UpdateInstance(ctx context.Context, by Actor, id string, seen int64, spec bundle.Instance) (adminapi.Outcome, error) {
	return changeRow(ctx, a, by, store.Instances, id, func(e *edit, old *store.Instance) error {
		err := cmp.Or(sameName("id", id, spec.ID), sameName("connector", old.Connector, spec.Connector), unchanged("instance", id, seen, old.Revision))
		if err != nil {
			return err
		}
		return e.putInstances([]bundle.Instance{spec}, body)
	})
}

// DuplicateInstance copies an instance with its tags and switches, and none of its secrets.
func (a *Admin) DuplicateInstance(ctx context.Context, by Actor, id string, req adminapi.Duplicate) (adminapi.Outcome, error) {
	by.relaying = true
	return changeRow(ctx, a, by, store.Instances, id, func(e *edit, old *store.Instance) error {
		if err := e.load(old.Connector); err != nil {
			return err
		}
		spec := instanceSpec(old, e.served[old.Connector])
		if by.AsOwner {
			spec.Tags, spec.OmitContent = nil, false
		}
		spec.ID, spec.Label = req.ID, cmp.Or(req.Label, cmp.Or(spec.Label, id)+" (copy)")
		return e.createInstances([]bundle.Instance{spec}, body)
	})
}

// DeleteInstance deletes an instance. Its runs stay.
func (a *Admin) DeleteInstance(ctx context.Context, by Actor, id string) (adminapi.Outcome, error) {
	return changeRow(ctx, a, by, store.Instances, id, func(e *edit, old *store.Instance) error { return e.deleteInstances([]*store.Instance{old}) })
}
