package admin

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// load fills e.served for those keys that exist.
func (e *edit) load(keys ...string) error {
	served, err := servedVersions(e.ctx, e.tx, without(keys, func(key string) bool { return e.served[key] != nil }))
	for key, v := range served {
		e.served[key] = v
	}
	return err
}

// Validate returns what keeps an admin's definition from being saved.
func Validate(def *definition.Definition) []adminapi.Problem {
	if def.Source == definition.SourceGo {
		return []adminapi.Problem{{Path: "source", Message: "go is the source of connectors compiled into a worker; use manual"}}
	}
	var problems []adminapi.Problem
	if def.MCP != nil {
		// Its operations are not known yet.
		def = registrationOf(def)
		def.HealthOp, def.HealthExpect = "", ""
	}
	for _, p := range definition.Validate(def) {
		problems = append(problems, adminapi.Problem{Path: p.Path, Message: p.Message})
	}
	return problems
}

func (e *edit) valid(def *definition.Definition, at place) bool {
	before := len(e.problems)
	for _, p := range Validate(def) {
		e.refuse(at(p.Path), "%s", p.Message)
	}
	if len(e.problems) == before {
		e.chooseDefinition(def, at)
	}
	return len(e.problems) == before
}

// putConnectors saves and serves definitions. The caller then refits their instances.
func (e *edit) putConnectors(specs []bundle.Connector, at list) error {
	keys := namesOf(e, specs, at, "key", func(c *bundle.Connector) string { return c.Key })
	stored, err := store.Connectors.Find(e.ctx, e.tx, keys)
	if err != nil {
		return err
	}
	if err := cmp.Or(e.refusal(), e.load(keys...)); err != nil {
		return err
	}
	for i := range specs {
		if err := e.putConnector(&specs[i], stored[keys[i]], at(i)); err != nil {
			return err
		}
	}
	return e.refusal()
}

func (e *edit) putConnector(spec *bundle.Connector, c *store.Connector, at place) error {
	v := versionOf(&spec.Definition)
	switch {
	case c != nil && c.Builtin:
		e.refuse(at("key"), "%q is the key of a built-in connector; choose another", spec.Key)
		return nil
	case spec.MCP != nil:
		return e.putServer(spec, c, at)
	case c != nil && bytes.Equal(v.text, e.served[c.Key].text):
		return e.setDisabled(c, spec.Disabled)
	case !e.valid(v.Definition, at):
		return nil
	case c == nil:
		c = &store.Connector{Key: spec.Key, Disabled: spec.Disabled}
	}
	waiting := c.Version
	if err := e.save(c, v); err != nil {
		return err
	}
	if waiting != c.ServedVersion && waiting != c.Version {
		e.warn(at(""), "this replaces version %d of %q, which was saved and never reloaded", waiting, c.Key)
	}
	if err := e.serve(c, v, func(string, string) string { return at("") }); err != nil {
		return err
	}
	return e.setDisabled(c, spec.Disabled)
}

// keptSystemVersions bounds what an MCP server whose tools keep changing can pile up.
const keptSystemVersions = 100

// save makes v the newest version, unless it is that already.
func (e *edit) save(c *store.Connector, v *version) error {
	action, details := adminapi.ActionCreated, []string(nil)
	if c.Version != 0 {
		newest, err := store.Definition(e.ctx, e.tx, c.Key, c.Version)
		if err != nil || bytes.Equal(newest, v.text) {
			return err
		}
		action, details = adminapi.ActionUpdated, changedPaths("", newest, v.text)
	}
	var err error
	if c.Version, err = store.NextVersion(e.ctx, e.tx, c.Key); err != nil {
		return err
	}
	e.record(adminapi.KindConnector, c.Key, action, slices.Insert(details, 0, fmt.Sprintf("version %d", c.Version))...)
	if err := e.writeConnector(c); err != nil {
		return err
	}
	if e.by.ID == system.ID {
		if err := store.ForgetVersions(e.ctx, e.tx, c, system.Email, keptSystemVersions-1); err != nil {
			return err
		}
	}
	return store.AddVersion(e.ctx, e.tx, &store.Version{
		Connector: c.Key, Version: c.Version, Digest: catalog.Digest(v.text), Definition: v.text, CreatedBy: e.by.Email,
		Summary: adminapi.ConnectorSummary{
			Key: c.Key, Name: v.Name, Description: v.Description, Icon: v.Icon, Category: v.Category,
			Source: cmp.Or(v.Source, definition.SourceManual), Single: v.Single, Operations: len(v.Ops),
		},
	})
}

// A swap is the version that a connector served before the edit.
type swap struct {
	before *version
	// blame gives the path for a problem with a field of one of its instances.
	blame func(instance, field string) string
}

// serve makes v, which must be the newest version, the served one.
func (e *edit) serve(c *store.Connector, v *version, blame func(instance, field string) string) error {
	if c.ServedVersion == c.Version {
		return nil
	}
	if c.ServedVersion != 0 {
		if err := e.load(c.Key); err != nil {
			return err
		}
		if v.MCP == nil && e.served[c.Key].MCP != nil {
			c.Secrets = nil
			if err := store.ForgetServer(e.ctx, e.tx, c.Key); err != nil {
				return err
			}
		}
		before, err := e.carryRenames(e.served[c.Key], v)
		if err != nil {
			return err
		}
		e.swaps[c.Key] = swap{before, blame}
		e.record(adminapi.KindConnector, c.Key, adminapi.ActionReloaded, fmt.Sprintf("version %d → %d", c.ServedVersion, c.Version))
	}
	c.ServedVersion, e.served[c.Key] = c.Version, v
	e.stageConnector(c)
	if err := e.ensureTags(append(linkedTags(v.Definition), definition.Tag(c.Key))); err != nil {
		return err
	}
	return e.writeConnector(c)
}

func (e *edit) setDisabled(c *store.Connector, disabled bool) error {
	if c.Disabled == disabled {
		return nil
	}
	if err := e.load(c.Key); err != nil {
		return err
	}
	action := adminapi.ActionEnabled
	if disabled {
		action = adminapi.ActionDisabled
	}
	c.Disabled = disabled
	e.record(adminapi.KindConnector, c.Key, action)
	e.stageConnector(c)
	return e.writeConnector(c)
}

func (e *edit) writeConnector(c *store.Connector) error {
	c.UpdatedAt = e.now
	return store.Connectors.Put(e.ctx, e.tx, c)
}

func (e *edit) stageConnector(c *store.Connector) {
	e.stage(&pb.Entry{Value: &pb.Entry_Definition{Definition: &pb.Definition{
		Key: c.Key, Version: c.ServedVersion, Disabled: c.Disabled, Json: e.served[c.Key].text, Secrets: c.Secrets, Reach: e.reachOf(c.Key),
	}}})
}

func (e *edit) deleteConnectors(keys []string) error {
	instances, err := store.InstancesOf(e.ctx, e.tx, keys...)
	if err != nil {
		return err
	}
	if err := e.deleteInstances(instances); err != nil {
		return err
	}
	for _, key := range keys {
		e.record(adminapi.KindConnector, key, adminapi.ActionDeleted)
		e.stage(&pb.Entry{Removed: true, Value: &pb.Entry_Definition{Definition: &pb.Definition{Key: key}}})
	}
	return store.Connectors.Delete(e.ctx, e.tx, keys...)
}
