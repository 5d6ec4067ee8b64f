package endpoint

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/rawjson"
	"github.com/wickgate/wickgate/services/gateway/internal/calls"
	"github.com/wickgate/wickgate/services/gateway/internal/wire"
)

// A Server is a set of tools, as one caller sees it at one moment.
type Server interface {
	Describe() Description
	// Tools lists MCP tool objects, in a stable order.
	Tools(revision wire.Revision) []jsontext.Value
	Call(ctx context.Context, call *ToolCall) wire.Reply
}

// An Opener finds the server at a path. It returns nil alike for one that does
// not exist and for one that the caller may not use.
type Opener func(caller *calls.Caller, id string) Server

// A Description is what a client is told before it lists the tools.
type Description struct {
	Instructions string
	// ListChanges says that the tools can change, and that clients can listen for it.
	ListChanges bool
	// Capabilities are those beside tools. All but logging need the path's id
	// to be an instance of an MCP server, whose connector is Connector.
	Capabilities rawjson.Object
	Connector    string
	// Sessions says that the MCP server may have something to say to a session between requests.
	Sessions bool
}

// OnlyLogging is the capabilities of a server that has no MCP server of its own, and relays the logs of any.
var OnlyLogging = rawjson.Object{{Name: "logging", Value: []byte("{}")}}

// A ToolCall is the params of tools/call.
type ToolCall struct {
	Name      string
	Arguments jsontext.Value
	Revision  wire.Revision
	// Notify passes progress on to the client. It is nil if the client wants none.
	Notify func(*pb.Event)
	// These are unset for a call that control makes.
	Client calls.Client
	Header http.Header
	Params jsontext.Value
}
