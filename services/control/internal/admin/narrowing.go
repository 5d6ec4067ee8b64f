package admin

import (
	"context"
	"slices"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/services/control/internal/fault"
)

// checkNarrowing refuses a toolset that does not exist, or of which the caller may not know.
func (a *Admin) checkNarrowing(ctx context.Context, by Actor, key string) error {
	if key == "" {
		return nil
	}
	snapshot, err := a.Snapshot(ctx)
	if err != nil {
		return err
	}
	callable := func(tool *pb.ToolsetTool) bool {
		instance := snapshot.Instances[tool.InstanceId]
		return access.Decide(snapshot, snapshot.Users.Get(by.ID), instance, snapshot.Connectors[instance.GetConnector()], tool.Operation).Allowed
	}
	if toolset := snapshot.Toolsets[key]; toolset != nil && (by.Admin || slices.ContainsFunc(toolset.Tools, callable)) {
		return nil
	}
	return fault.Problems(adminapi.Problem{Path: "toolset", Message: "there is no toolset with this key that you can use"})
}
