package admin

import (
	"cmp"
	"context"
	"fmt"
	"regexp"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

const (
	maxToolsetTools = 2000
	// clientToolLimit is the most tools that VS Code sends with a request.
	clientToolLimit = 128
)

var toolName = regexp.MustCompile(fmt.Sprintf(`^[a-z][a-z0-9_]{0,%d}$`, definition.MaxToolName-1))

func toolsetKey(t *bundle.Toolset) string { return t.Key }

// toolsOf names a toolset's tools. The ids must be well formed.
func toolsOf(spec *bundle.Toolset) (tools []*pb.ToolsetTool) {
	for _, text := range spec.Tools {
		id, _ := definition.ParseToolID(text)
		tools = append(tools, &pb.ToolsetTool{Name: cmp.Or(spec.Names[text], id.ToolName()), InstanceId: id.Instance, Operation: id.Operation})
	}
	return tools
}

func (e *edit) putToolsets(specs []bundle.Toolset, at list) error {
	stored, err := store.Toolsets.Find(e.ctx, e.tx, namesOf(e, specs, at, "key", toolsetKey))
	if err != nil {
		return err
	}
	var changed []*store.Toolset
	for i, spec := range specs {
		if !e.checkToolset(&spec, at(i)) {
			continue
		}
		if old := stored[spec.Key]; old == nil {
			e.record(adminapi.KindToolset, spec.Key, adminapi.ActionCreated, describe(bundle.Toolset{Key: spec.Key}, spec)...)
		} else if !e.recordUpdate(adminapi.KindToolset, spec.Key, describe(old.Spec, spec)) {
			continue
		}
		tools := toolsOf(&spec)
		if err := e.warnOfAbsent(tools, at(i)); err != nil {
			return err
		}
		e.stage(&pb.Entry{Value: &pb.Entry_Toolset{Toolset: &pb.Toolset{Key: spec.Key, Description: spec.Description, Tools: tools}}})
		changed = append(changed, &store.Toolset{Key: spec.Key, Spec: spec, Revision: e.revision})
	}
	return inOrder(e.refusal, func() error { return store.Toolsets.Put(e.ctx, e.tx, changed...) })
}

// checkToolset reports whether a toolset is sound, and puts its tools in order.
func (e *edit) checkToolset(spec *bundle.Toolset, at place) bool {
	before := len(e.problems)
	if !instanceID.MatchString(spec.Key) {
		e.refuse(at("key"), "the key must be 1 to 64 lower-case letters, digits, hyphens and underscores")
	}
	e.checkLength(at("description"), spec.Description, maxText)
	if len(spec.Tools) == 0 || len(spec.Tools) > maxToolsetTools {
		e.refuse(at("tools"), "a toolset needs from 1 to %d tools", maxToolsetTools)
		return false
	}
	for i, text := range spec.Tools {
		if id, ok := definition.ParseToolID(text); !ok || !instanceID.MatchString(id.Instance) || !definition.IsOperationKey(id.Operation) {
			e.refuse(at(fmt.Sprintf("tools[%d]", i)), "%q is not a tool id; write conn:INSTANCE/OPERATION", text)
		}
	}
	spec.Tools = set(spec.Tools)
	for id, name := range spec.Names {
		if !inSet(spec.Tools, id) {
			e.refuse(at("names"), "%q is not among the tools%s", id, suggest(id, spec.Tools))
		} else if !toolName.MatchString(name) {
			e.refuse(at("names"), "%q must be at most %d lower-case letters, digits and underscores, a letter first", name, definition.MaxToolName)
		}
	}
	if len(e.problems) > before {
		return false
	}
	owners := map[string]string{}
	for i, tool := range toolsOf(spec) {
		if other, taken := owners[tool.Name]; taken {
			e.refuse(at("tools"), "%s and %s would both be called %s; give one another name under names", other, spec.Tools[i], tool.Name)
		}
		owners[tool.Name] = spec.Tools[i]
	}
	return len(e.problems) == before
}

// warnOfAbsent does not refuse, since an MCP server that is down has no operations yet.
func (e *edit) warnOfAbsent(tools []*pb.ToolsetTool, at place) error {
	if len(tools) > clientToolLimit {
		e.warn(at("tools"), "some clients take at most %d tools; /mcp has no such limit", clientToolLimit)
	}
	instances, err := store.Instances.Find(e.ctx, e.tx, set(pluck(tools, (*pb.ToolsetTool).GetInstanceId)))
	if err != nil {
		return err
	}
	for _, tool := range tools {
		instance := instances[tool.InstanceId]
		if instance != nil {
			if err := e.load(instance.Connector); err != nil {
				return err
			}
		}
		if instance == nil || e.served[instance.Connector].operation(tool.Operation) == nil {
			e.warn(at("tools"), "there is no tool %s; it is left out until there is", definition.ToolID{Instance: tool.InstanceId, Operation: tool.Operation})
		}
	}
	return nil
}

func (e *edit) deleteToolsets(keys ...string) error {
	for _, key := range keys {
		e.record(adminapi.KindToolset, key, adminapi.ActionDeleted)
		e.stage(&pb.Entry{Removed: true, Value: &pb.Entry_Toolset{Toolset: &pb.Toolset{Key: key}}})
	}
	return store.Toolsets.Delete(e.ctx, e.tx, keys...)
}

func exportedToolset(t *store.Toolset) (bundle.Toolset, bool) { return t.Spec, true }

var toolsetResource = resource[store.Toolset, bundle.Toolset]{
	table: store.Toolsets, put: (*edit).putToolsets,
	key:      func(t bundle.Toolset) string { return t.Key },
	revision: func(t *store.Toolset) int64 { return t.Revision },
}

// CreateToolset makes a toolset.
func (a *Admin) CreateToolset(ctx context.Context, by Actor, spec bundle.Toolset) (adminapi.Outcome, error) {
	return toolsetResource.create(ctx, a, by, spec)
}

// UpdateToolset replaces a toolset that is still at the revision seen.
func (a *Admin) UpdateToolset(ctx context.Context, by Actor, key string, seen int64, spec bundle.Toolset) (adminapi.Outcome, error) {
	return toolsetResource.update(ctx, a, by, key, seen, spec)
}

// DeleteToolset deletes a toolset. Its operations stay as they are.
func (a *Admin) DeleteToolset(ctx context.Context, by Actor, key string) (adminapi.Outcome, error) {
	return changeRow(ctx, a, by, store.Toolsets, key, func(e *edit, _ *store.Toolset) error { return e.deleteToolsets(key) })
}

// Toolsets describes the toolsets by key, or only the one named.
func (a *Admin) Toolsets(ctx context.Context, keys ...string) (views []adminapi.Toolset, err error) {
	var stored []*store.Toolset
	if len(keys) == 0 {
		stored, err = store.Toolsets.All(ctx, a.DB)
	} else {
		stored, err = store.Toolsets.GetEach(ctx, a.DB, keys)
	}
	if err != nil {
		return nil, err
	}
	snapshot, err := a.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	for _, t := range stored {
		view := adminapi.Toolset{Spec: t.Spec, Revision: t.Revision}
		for i, tool := range toolsOf(&t.Spec) {
			op := snapshot.Connectors[snapshot.Instances[tool.InstanceId].GetConnector()].Operation(tool.Operation)
			view.Tools = append(view.Tools, adminapi.ToolsetTool{ToolID: t.Spec.Tools[i], Name: tool.Name, Exists: op != nil})
		}
		views = append(views, view)
	}
	return views, nil
}
