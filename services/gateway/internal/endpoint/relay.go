package endpoint

import (
	"net/http"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/rawjson"
	"github.com/wickgate/wickgate/services/gateway/internal/calls"
	"github.com/wickgate/wickgate/services/gateway/internal/wire"
)

// relayedMethods names the server capability behind each method that is passed on.
var relayedMethods = map[mcp.MCPMethod]string{
	mcp.MethodPromptsList:            "prompts",
	mcp.MethodPromptsGet:             "prompts",
	mcp.MethodResourcesList:          "resources",
	mcp.MethodResourcesTemplatesList: "resources",
	mcp.MethodResourcesRead:          "resources",
	mcp.MethodCompletionComplete:     "completions",
}

var logLevels = strings.Fields("debug info notice warning error critical alert emergency")

// offers reports whether the server has a capability, or with a feature, that part of it.
func (d Description) offers(capability, feature string) bool {
	value := d.Capabilities.Get(capability)
	return value != nil && (feature == "" || string(rawjson.Members(value).Get(feature)) == "true")
}

// handleRelayed serves the methods that only an MCP server has. It returns nil for any other.
func (x *exchange) handleRelayed(r *request) wire.Reply {
	server, legacy := x.server.Describe(), !r.revision.Modern()
	switch method := mcp.MCPMethod(r.Method); {
	case relayedMethods[method] != "" && server.offers(relayedMethods[method], ""):
		return x.relay(r, nil)
	case legacy && method == mcp.MethodSetLogLevel && server.offers("logging", ""):
		return x.setLogLevel(r)
	case legacy && (method == mcp.MethodResourcesSubscribe || method == mcp.MethodResourcesUnsubscribe) && server.offers("resources", "subscribe"):
		return x.relay(r, func() error { return x.setSubscribed(r.params.URI, method == mcp.MethodResourcesSubscribe) })
	}
	return nil
}

// relay runs a request as a call of the instance: on its server, or else by local.
func (x *exchange) relay(r *request, local func() error) wire.Reply {
	params := rawjson.Members(r.Params)
	params.Delete("_meta", "inputResponses", "requestState")
	ctx, done := x.begin(r)
	defer done()
	outcome := x.runner.Run(ctx, &x.caller, &calls.Request{
		Tool: definition.ToolID{Instance: x.id, Operation: r.Method}, Method: true, Arguments: params.JSON(),
		Notify: x.progress(r), Client: client{x, r}, Local: local,
	})
	method := mcp.MCPMethod(r.Method)
	switch {
	case outcome.Hidden:
		return x.unserved()
	case outcome.Kind == pb.BodyKind_BODY_KIND_MCP_ERROR:
		return wire.RelayedError(outcome.Body, method, r.revision)
	case outcome.Failed():
		return &wire.Error{Code: mcp.INTERNAL_ERROR, Message: outcome.Error}
	}
	return wire.Relayed{Result: outcome.Body, Cacheable: method != mcp.MethodPromptsGet && method != mcp.MethodCompletionComplete}
}

func (x *exchange) setLogLevel(r *request) wire.Reply {
	if !slices.Contains(logLevels, r.params.Level) {
		return wire.InvalidParams("level must be one of %v", logLevels)
	}
	if x.caller.Session == "" {
		return refuse(http.StatusBadRequest, errNoSession.Error())
	}
	if err := x.sessions.setLogLevel(x.request.Context(), x.sessionKey(), r.params.Level); err != nil {
		return unavailable(err)
	}
	_ = x.tellStream() // the stream tries again by itself
	return wire.Object{}
}

func unavailable(err error) *wire.Error {
	return &wire.Error{Code: mcp.INTERNAL_ERROR, Message: err.Error(), Status: http.StatusServiceUnavailable}
}
