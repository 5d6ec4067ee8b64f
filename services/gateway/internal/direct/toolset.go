package direct

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/rawjson"
	"github.com/wickgate/wickgate/services/gateway/internal/calls"
	"github.com/wickgate/wickgate/services/gateway/internal/endpoint"
	"github.com/wickgate/wickgate/services/gateway/internal/wire"
)

type toolsetServer struct {
	runner  *calls.Runner
	caller  *calls.Caller
	toolset *pb.Toolset
}

// Toolsets opens each toolset as a server, for a caller who may run any of its tools.
func Toolsets(runner *calls.Runner) endpoint.Opener {
	return func(caller *calls.Caller, key string) endpoint.Server {
		s := &toolsetServer{runner, caller, caller.Snapshot.Toolsets[key]}
		if !slices.ContainsFunc(s.toolset.GetTools(), s.allows) {
			return nil
		}
		return s
	}
}

func (s *toolsetServer) allows(tool *pb.ToolsetTool) bool {
	target := s.caller.Saved(tool.InstanceId)
	return s.caller.Lists(target) && s.caller.Allows(target)(target.Connector.Operation(tool.Operation))
}

func (s *toolsetServer) Describe() endpoint.Description {
	return endpoint.Description{
		Instructions: s.toolset.Description,
		ListChanges:  true,
		Capabilities: endpoint.OnlyLogging,
	}
}

func (s *toolsetServer) Tools(revision wire.Revision) (tools []jsontext.Value) {
	for _, tool := range s.toolset.Tools {
		if s.allows(tool) {
			members := rawjson.Members(listed(s.caller.Saved(tool.InstanceId).Connector.Operation(tool.Operation), revision))
			members.Set("name", rawjson.Quote(tool.Name))
			tools = append(tools, members.JSON())
		}
	}
	return tools
}

func (s *toolsetServer) Call(ctx context.Context, call *endpoint.ToolCall) wire.Reply {
	i := slices.IndexFunc(s.toolset.Tools, func(tool *pb.ToolsetTool) bool { return tool.Name == call.Name })
	if i < 0 {
		s.runner.Refuse(s.caller, definition.ToolID{Operation: call.Name}, pb.RunStatus_RUN_STATUS_DENIED, "the toolset "+s.toolset.Key+" has no such tool")
		return unknownTool(call)
	}
	tool := s.toolset.Tools[i]
	return (&instanceServer{s.runner, s.caller, s.caller.Saved(tool.InstanceId)}).run(ctx, definition.ToolID{Instance: tool.InstanceId, Operation: tool.Operation}, call)
}
