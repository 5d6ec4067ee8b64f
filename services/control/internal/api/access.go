package api

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

func (s *Server) ListMyTools(c echo.Context, p adminapi.ListMyToolsParams) error {
	return s.listTools(c, caller(c).ID, given(p.Instance))
}

func (s *Server) ListUserTools(c echo.Context, name string, p adminapi.ListUserToolsParams) error {
	return s.listTools(c, name, given(p.Instance))
}

// viewOf returns the catalog, and a user as it has them.
func (s *Server) viewOf(ctx context.Context, name string) (*catalog.Snapshot, *pb.User, error) {
	user, err := store.UserNamed(ctx, s.DB, name)
	if err != nil {
		return nil, nil, err
	}
	snapshot, err := s.Admin.Snapshot(ctx)
	if err != nil {
		return nil, nil, err
	}
	return snapshot, snapshot.Users.Get(user.ID), nil
}

func (s *Server) listTools(c echo.Context, name, only string) error {
	snapshot, user, err := s.viewOf(c.Request().Context(), name)
	if err != nil {
		return err
	}
	ids := []string{only}
	if only == "" {
		ids = slices.Sorted(maps.Keys(snapshot.Instances))
	}
	var listed []adminapi.InstanceTools
	for _, id := range ids {
		instance := snapshot.Instances[id]
		connector := snapshot.Connectors[instance.GetConnector()]
		if tools := toolsOf(snapshot, user, instance, connector, only != ""); len(tools) > 0 {
			listed = append(listed, adminapi.InstanceTools{
				ID: id, Connector: connector.Key, Label: cmp.Or(instance.Label, connector.Name), Description: connector.Description, Tools: tools,
			})
		}
	}
	return reply(c, listed)
}

func toolsOf(snapshot *catalog.Snapshot, user *pb.User, instance *pb.Instance, connector *catalog.Connector, withSchemas bool) (tools []adminapi.Tool) {
	if !access.ToInstance(user, instance, connector).Allowed {
		return nil
	}
	for _, op := range connector.Operations {
		if !access.Decide(snapshot, user, instance, connector, op.Key).Allowed {
			continue
		}
		tool := adminapi.Tool{
			ToolID: definition.ToolID{Instance: instance.Id, Operation: op.Key}.String(), Operation: op.Key, Name: op.Name, Description: op.Description, Destructive: op.Destructive,
		}
		if withSchemas {
			tool.InputSchema = connector.InputSchema(op.Operation)
		}
		tools = append(tools, tool)
	}
	return tools
}

func (s *Server) ExplainAccess(c echo.Context, name string, p adminapi.ExplainAccessParams) error {
	snapshot, user, err := s.viewOf(c.Request().Context(), name)
	if err != nil {
		return err
	}
	instance := snapshot.Instances[p.Instance]
	connector := snapshot.Connectors[instance.GetConnector()]
	verdict := access.Decide(snapshot, user, instance, connector, p.Operation)
	explanation := verdict.Reason.Explain()
	var which []string
	switch verdict.Reason {
	case access.NoSharedTag:
		which = instance.FilterTags
	case access.SharedTag:
		which = slices.DeleteFunc(slices.Clone(instance.FilterTags), func(tag string) bool { return !slices.Contains(user.Tags, tag) })
	case access.NeedsSetup:
		which = access.MissingConfig(instance, connector.Definition)
	}
	if which != nil {
		explanation += ": " + strings.Join(which, ", ")
	}
	return reply(c, adminapi.Verdict{Allowed: verdict.Allowed, Reason: string(verdict.Reason), Explanation: explanation})
}
