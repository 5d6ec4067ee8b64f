package admin

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// putServer saves and serves a registration with the tools that its probe found.
func (e *edit) putServer(spec *bundle.Connector, c *store.Connector, at place) error {
	r := e.register(&spec.Definition, c, at)
	if r == nil {
		return nil
	}
	if c == nil {
		c = &store.Connector{Key: spec.Key, Disabled: spec.Disabled}
	} else if changed := changedPaths("secret", encode(c.Secrets), encode(r.secrets)); e.recordUpdate(adminapi.KindConnector, c.Key, changed) {
		c.Secrets = r.secrets
		e.stageConnector(c)
		if err := e.writeConnector(c); err != nil {
			return err
		}
	}
	c.Secrets = r.secrets
	status, err := e.mirror(c, r.Definition, e.listings[c.Key], at)
	if err != nil {
		return err
	}
	if !status.Connected && !spec.Disabled {
		e.warn(at("mcp"), "%q is saved as Disconnected, and is tried again in the background: %s", c.Key, status.Reason)
	}
	return e.setDisabled(c, spec.Disabled)
}

// mirror serves a registration with the tools of a listing, or if that failed
// or is nil, with the last good ones. The caller then refits the instances.
func (e *edit) mirror(c *store.Connector, def *definition.Definition, found *listing, at place) (adminapi.ServerStatus, error) {
	status, err := store.ServerStatus(e.ctx, e.tx, c.Key)
	if err != nil {
		return status, err
	}
	// A server that was not asked, or has been asked since, is asked again.
	stale := found == nil || status.CheckedAt.After(found.began)
	if found != nil {
		status.Connected, status.Reason, status.CheckedAt = found.reason == "", found.reason, found.began
	} else if status.CheckedAt.IsZero() {
		status.Reason, status.CheckedAt = "the server has not been asked for its tools yet", e.now
	}
	if before := e.served[c.Key]; before != nil && before.MCP != nil {
		def.Ops, def.MCP.Synced = before.Ops, before.MCP.Synced
	}
	if found != nil && status.Connected {
		var ops []definition.Operation
		if ops, status.Skipped, err = e.toolsToServe(def, found, at); err != nil {
			return status, err
		}
		if !sameTools(ops, def.Ops) {
			def.Ops = ops
		}
		def.MCP.Synced = found.info
		e.warnOfTools(def, found, status.Skipped, at)
	} else {
		def.Ops = slices.DeleteFunc(slices.Clone(def.Ops), func(op definition.Operation) bool {
			return slices.Contains(def.MCP.Excluded, op.MCPSource.ToolName)
		})
	}
	v := versionOf(def)
	e.unrecorded = true
	return status, inOrder(
		func() error { return e.save(c, v) },
		func() error { return e.serve(c, v, func(string, string) string { return at("") }) },
		func() error { return store.SetServerStatus(e.ctx, e.tx, c.Key, status, stale) },
	)
}

// sameTools ignores the order, which some servers change with every list.
func sameTools(a, b []definition.Operation) bool {
	byKey := func(ops []definition.Operation) map[string][]byte {
		texts := make(map[string][]byte, len(ops))
		for i := range ops {
			texts[ops[i].Key] = encode(&ops[i])
		}
		return texts
	}
	return len(a) == len(b) && maps.EqualFunc(byKey(a), byKey(b), bytes.Equal)
}

func (e *edit) warnOfTools(def *definition.Definition, found *listing, skipped []definition.SkippedTool, at place) {
	for _, tool := range skipped[:min(len(skipped), maxDetails)] {
		e.warn(at("mcp"), "the tool %q of %q is skipped: %s", tool.Name, def.Key, tool.Reason)
	}
	if more := len(skipped) - maxDetails; more > 0 {
		e.warn(at("mcp"), "%d more tools of %q are skipped", more, def.Key)
	}
	listed := set(found.names())
	for i, name := range def.MCP.Excluded {
		if !inSet(listed, name) && i < maxDetails {
			e.warn(at(fmt.Sprintf("mcp.excluded[%d]", i)), "%q lists no tool %q to exclude%s", def.Key, name, suggest(name, listed))
		}
	}
}
