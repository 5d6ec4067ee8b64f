package admin

import (
	"maps"
	"slices"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// refit brings the instances that the edit did not name in line with the
// versions that it serves, with the secrets that were entered again for them.
func (e *edit) refit(secrets adminapi.Secrets) error {
	instances, err := store.InstancesOf(e.ctx, e.tx, slices.Collect(maps.Keys(e.swaps))...)
	if err != nil {
		return err
	}
	for id := range secrets {
		if !slices.ContainsFunc(instances, func(i *store.Instance) bool { return i.ID == id }) {
			e.refuse("secrets."+id, "%q is not among the instances that are reloaded", id)
		}
	}
	instances = slices.DeleteFunc(instances, func(i *store.Instance) bool { return e.settled[i.ID] })
	specs := make([]bundle.Instance, len(instances))
	for i, old := range instances {
		specs[i] = refitted(old, e.swaps[old.Connector].before, e.served[old.Connector], secrets[old.ID])
	}
	return e.putInstances(specs, func(i int) place {
		return func(field string) string { return e.swaps[specs[i].Connector].blame(specs[i].ID, field) }
	})
}

// refitted is an instance's spec under a new version. An operation that has
// become destructive loses the switch that had it on, unless that was set
// before its MCP server was first listed.
func refitted(old *store.Instance, before, after *version, entered map[string]string) bundle.Instance {
	spec := instanceSpec(old, after)
	firstList := before.MCP != nil && before.MCP.Synced == nil
	for key, opSwitch := range spec.Ops {
		was := before.operation(key)
		if !firstList && after.operation(key).Destructive && (was == nil || !was.Destructive) && opSwitch.Enabled != nil && *opSwitch.Enabled {
			opSwitch.Enabled = nil
			spec.Ops[key] = opSwitch
		}
	}
	for key := range spec.Config {
		if after.config(key).IsSecret() {
			delete(spec.Config, key) // stored, not entered
		}
	}
	for key, value := range entered {
		if key == store.TLSKey && spec.TLS != nil {
			spec.TLS.Key = value
		} else {
			spec.Config[key] = value
		}
	}
	return spec
}
