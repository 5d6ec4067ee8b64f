package admin

import (
	"cmp"
	"context"
	"strings"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// CreateConnector saves and serves a definition, with its first instances.
func (a *Admin) CreateConnector(ctx context.Context, by Actor, req adminapi.NewConnector) (adminapi.Outcome, error) {
	if err := by.Reach(req.Definition.Key); err != nil {
		return adminapi.Outcome{}, err
	}
	a.awaitBuiltins(ctx, nil)
	if req.Definition.MCP != nil {
		return a.saveServer(ctx, by, adminapi.ServerDraft{Definition: req.Definition, Instances: req.Instances, Login: req.Login}, under("definition"), func(e *edit) error {
			return store.Connectors.Absent(ctx, e.tx, req.Definition.Key)
		})
	}
	return a.change(ctx, by, func(e *edit) error {
		if err := store.Connectors.Absent(ctx, e.tx, req.Definition.Key); err != nil {
			return err
		}
		err := e.putConnectors([]bundle.Connector{{Definition: req.Definition}}, func(int) place { return under("definition") })
		if err != nil {
			return err
		}
		if err := e.rememberImport(req.Definition.Key, req.Imported); err != nil {
			return err
		}
		return e.createInstances(req.Instances, section("instances"))
	})
}

// UpdateConnector saves a new version, which waits for a reload.
func (a *Admin) UpdateConnector(ctx context.Context, by Actor, key string, seen int64, def definition.Definition) (adminapi.Outcome, error) {
	return a.changeVersion(ctx, by, key, seen, func(e *edit, c *store.Connector) error {
		if err := cmp.Or(sameName("key", key, def.Key), e.load(key)); err != nil || !e.valid(&def, under("")) {
			return err
		}
		if e.served[key].MCP != nil {
			return fault.Conflict("%q is an MCP server; keep its mcp section, or make another connector", key)
		}
		return e.save(c, versionOf(&def))
	})
}

// Reload serves the newest version.
func (a *Admin) Reload(ctx context.Context, by Actor, key string, req adminapi.Reload) (adminapi.Outcome, error) {
	return a.Rollback(ctx, by, key, adminapi.Rollback{Version: req.Version, To: req.Version, Secrets: req.Secrets})
}

// Rollback saves an earlier version as the newest, and serves it. Of an MCP
// server it brings back the registration, and the tools are those listed now.
func (a *Admin) Rollback(ctx context.Context, by Actor, key string, req adminapi.Rollback) (adminapi.Outcome, error) {
	by.relaying = true
	if v, err := loadVersion(ctx, a.DB, key, req.To); err == nil && v.MCP != nil {
		return a.UpdateServer(ctx, by, key, req.Version, adminapi.ServerDraft{Definition: *v.Definition})
	}
	return a.changeVersion(ctx, by, key, req.Version, func(e *edit, c *store.Connector) error {
		v, err := loadVersion(ctx, e.tx, key, req.To)
		if err != nil {
			return err
		}
		if err := e.load(key); err != nil {
			return err
		}
		e.chooseDefinition(v.Definition, under(""))
		if err := e.save(c, v); err != nil {
			return err
		}
		blame := func(instance, field string) string {
			return under("secrets." + instance)(strings.TrimPrefix(field, "config."))
		}
		if err := e.serve(c, v, blame); err != nil {
			return err
		}
		return inOrder(func() error { return e.refit(req.Secrets) }, e.keepSingles)
	})
}

// SetDisabled stops or resumes serving a connector.
func (a *Admin) SetDisabled(ctx context.Context, by Actor, key string, disabled bool) (adminapi.Outcome, error) {
	outcome, err := changeRow(ctx, a, by, store.Connectors, key, func(e *edit, c *store.Connector) error { return e.setDisabled(c, disabled) })
	if err == nil && !disabled {
		a.syncAfter(ctx, by, key, &outcome)
	}
	return outcome, err
}

// DeleteConnector deletes a connector and its instances. Its tag and its runs stay.
func (a *Admin) DeleteConnector(ctx context.Context, by Actor, key string) (adminapi.Outcome, error) {
	return changeRow(ctx, a, by, store.Connectors, key, func(e *edit, c *store.Connector) error {
		if c.Builtin && a.announced(key) {
			return fault.Conflict("%q is compiled into a running worker; disable it instead", key)
		}
		return e.deleteConnectors([]string{key})
	})
}

// changeVersion changes a connector that admins may edit, if seen is still its newest version.
func (a *Admin) changeVersion(ctx context.Context, by Actor, key string, seen int64, do func(*edit, *store.Connector) error) (adminapi.Outcome, error) {
	return changeRow(ctx, a, by, store.Connectors, key, func(e *edit, c *store.Connector) error {
		if err := editable(c, seen); err != nil {
			return err
		}
		return do(e, c)
	})
}

func editable(c *store.Connector, seen int64) error {
	if c.Builtin {
		return fault.Conflict("%q is compiled into the workers; change its Go code instead", c.Key)
	}
	if seen != c.Version {
		return fault.Conflict("the newest version of %q is %d, not %d; read it again and redo your change", c.Key, c.Version, seen)
	}
	return nil
}

// Definition returns one version of a connector.
func (a *Admin) Definition(ctx context.Context, key string, number int64) (*definition.Definition, error) {
	v, err := loadVersion(ctx, a.DB, key, number)
	if err != nil {
		return nil, err
	}
	return v.Definition, nil
}

// Diff compares two versions. Zero means the served one for from, and the newest for to.
func (a *Admin) Diff(ctx context.Context, key string, from, to int64) (adminapi.Diff, error) {
	c, err := store.Connectors.Get(ctx, a.DB, key)
	if err != nil {
		return adminapi.Diff{}, err
	}
	diff := adminapi.Diff{From: cmp.Or(from, c.ServedVersion), To: cmp.Or(to, c.Version)}
	before, err := store.Definition(ctx, a.DB, key, diff.From)
	if err != nil {
		return diff, err
	}
	after, err := store.Definition(ctx, a.DB, key, diff.To)
	diff.Differences = differences("", before, after, diffDepth)
	return diff, err
}
