package admin

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/spell"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// Import merges a draft into a connector, or creates one, and serves the result.
func (a *Admin) Import(ctx context.Context, by Actor, key string, req adminapi.Import) (adminapi.ImportOutcome, error) {
	if err := sameName("definition.key", key, req.Definition.Key); err != nil {
		return adminapi.ImportOutcome{}, err
	}
	if req.Definition.MCP != nil {
		return adminapi.ImportOutcome{}, fault.Invalid("an MCP server is registered, not imported")
	}
	a.awaitBuiltins(ctx, nil)
	job := &importing{Import: req, key: key}
	outcome, err := a.commit(ctx, by, req.DryRun, func(e *edit) error {
		job.edit = e
		return job.run()
	})
	if err == nil && !req.DryRun {
		a.rollOut(ctx, &outcome)
	}
	job.result.Outcome = outcome
	return job.result, err
}

type importing struct {
	*edit
	adminapi.Import
	key    string
	result adminapi.ImportOutcome
}

func (j *importing) run() error {
	stored, err := store.Connectors.Find(j.ctx, j.tx, []string{j.key})
	if err != nil {
		return err
	}
	last, err := store.LastImport(j.ctx, j.tx, j.key)
	if err != nil {
		return err
	}
	spec, source := bundle.Connector{Definition: j.Definition}, &j.Definition
	if c := stored[j.key]; c != nil {
		spec.Disabled, j.result.Version = c.Disabled, c.Version
		if spec.Definition, source, err = j.update(c, last); err != nil {
			return err
		}
	}
	if j.Version != 0 && j.Version != j.result.Version {
		return fault.Conflict("the newest version of %q is %d, not %d; look at the differences again", j.key, j.result.Version, j.Version)
	}
	return inOrder(
		func() error {
			return j.putConnectors([]bundle.Connector{spec}, func(int) place { return under("definition") })
		},
		j.fillInstance,
		func() error { return j.refit(j.Secrets) },
		j.keepSingles,
		func() error {
			text := encode(source)
			if bytes.Equal(text, last) {
				return nil
			}
			if len(j.changes) == 0 {
				j.record(adminapi.KindConnector, j.key, adminapi.ActionUpdated, "the record of its source")
			}
			return store.SetLastImport(j.ctx, j.tx, j.key, text)
		},
	)
}

// update returns what an existing connector becomes, and all that its source is now known to give.
func (j *importing) update(c *store.Connector, last []byte) (result definition.Definition, source *definition.Definition, err error) {
	newest, err := loadVersion(j.ctx, j.tx, j.key, c.Version)
	if err != nil {
		return result, nil, err
	}
	if c.Builtin || newest.MCP != nil {
		return result, nil, fault.Conflict("%q is a built-in connector or an MCP server; choose another key", j.key)
	}
	result, source = j.Definition, &j.Definition
	if !j.Replace {
		if !j.valid(source, under("definition")) {
			return result, nil, j.refusal()
		}
		base, err := j.base(newest, last)
		if err != nil {
			return result, nil, err
		}
		source = withStableKeys(source, base, j.Partial || len(j.Skipped) > 0)
		if j.Partial {
			source = completed(source, base.Definition)
		} else if len(j.Skipped) > 0 {
			source = j.withSkipped(source, base)
		}
		result, j.result.Conflicts = mergeImport(base.Definition, newest.Definition, source)
	}
	j.result.Differences = differences("", newest.text, encode(&result), diffDepth)
	return result, source, nil
}

// withSkipped adds to a source the last import's operations that it still has and can no longer read.
// If a skipped one has no known key, any that the source lacks may be it.
func (j *importing) withSkipped(source *definition.Definition, last *version) *definition.Definition {
	keys := set(pluck(j.Skipped, func(s adminapi.SkippedOperation) string { return s.Key }))
	names := set(pluck(j.Skipped, func(s adminapi.SkippedOperation) string { return s.Operation }))
	unknown, read := inSet(keys, ""), newVersion(source, nil)
	var kept []string
	whole := completed(source, last.Definition)
	whole.Ops = slices.DeleteFunc(whole.Ops, func(op definition.Operation) bool {
		lacked := read.operation(op.Key) == nil
		if lacked && (unknown || inSet(keys, op.Key) || inSet(names, op.Name)) {
			kept, lacked = append(kept, op.Key), false
		}
		return lacked
	})
	if kept != nil && unknown {
		j.warn("", "these operations were not found, and are not removed, since they may be among the skipped: %s", spell.List(kept))
	} else if kept != nil {
		j.warn("", "these operations were skipped, and stay as they are: %s", spell.List(kept))
	}
	return whole
}

// base returns the last import. It refuses a draft that seems to be of another API.
func (j *importing) base(newest *version, last []byte) (*version, error) {
	if last == nil {
		j.warn("", "%q was not saved by an import, so its edits can't be told from the source's changes, and whatever differs is kept; replace (--replace) takes the source's", j.key)
		last = []byte("{}")
	}
	base, err := decodeVersion(last)
	if err != nil {
		return nil, err
	}
	known := func(op definition.Operation) bool {
		return base.operation(op.Key) != nil || newest.operation(op.Key) != nil
	}
	sameAPI := slices.ContainsFunc(j.Definition.Ops, known) || j.Partial && (j.Definition.Name == base.Name || j.Definition.Name == newest.Name)
	if !sameAPI {
		return nil, fault.Conflict("%q already exists and has none of these operations; choose another key, or replace it (--replace)", j.key)
	}
	return base, nil
}

// fillInstance gives config values to the instance whose id is the key.
func (j *importing) fillInstance() error {
	found, err := store.Instances.Find(j.ctx, j.tx, []string{j.key})
	if err != nil {
		return err
	}
	siblings, err := store.InstancesOf(j.ctx, j.tx, j.key)
	if err != nil {
		return err
	}
	v, old := j.served[j.key], found[j.key]
	spec, stored := bundle.Instance{ID: j.key, Connector: j.key}, values{}
	switch {
	case old == nil && len(siblings) > 0 && len(j.Config) == 0:
		return nil
	case old != nil && old.Connector != j.key:
		return fault.Conflict("the instance %q belongs to the connector %q; choose another key", j.key, old.Connector)
	case old != nil:
		spec = refitted(old, j.servedBefore(j.key), v, nil)
		if stored, err = j.open(old); err != nil {
			return err
		}
	}
	config := map[string]string{}
	maps.Copy(config, spec.Config)
	var kept []string
	for key, text := range j.Values {
		switch _, given := j.Config[key]; {
		case v.config(key) == nil || given:
		case j.Replace || stored[key].text == "":
			config[key] = text
		case stored[key].text != text:
			kept = append(kept, key)
		}
	}
	if kept != nil {
		j.warn("values", "instance %q keeps its %s, where the source has another value; set it (--set) or replace (--replace) to change that", j.key, strings.Join(set(kept), ", "))
	}
	maps.Copy(config, j.Secrets[j.key])
	maps.Copy(config, j.Config)
	spec.Config = config
	delete(j.Secrets, j.key)
	return j.putInstances([]bundle.Instance{spec}, body)
}

// rememberImport records the draft that a new connector was made from, if there was one.
func (e *edit) rememberImport(key string, imported definition.Definition) error {
	if len(imported.Ops) == 0 {
		return nil
	}
	imported.Key = key
	return store.SetLastImport(e.ctx, e.tx, key, encode(&imported))
}
