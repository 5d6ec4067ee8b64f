// Package wicktools is the server at /mcp: a fixed handful of tools that find
// and run all the others, so that the catalog's size costs a model no context.
package wicktools

import (
	"context"
	_ "embed" // for the tool list
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/services/gateway/internal/calls"
	"github.com/wickgate/wickgate/services/gateway/internal/endpoint"
	"github.com/wickgate/wickgate/services/gateway/internal/search"
	"github.com/wickgate/wickgate/services/gateway/internal/wire"
)

//go:embed tools.json
var toolsJSON []byte

var tools = func() (list []jsontext.Value) {
	if err := json.Unmarshal(toolsJSON, &list); err != nil {
		panic(err)
	}
	return list
}()

var strict = json.RejectUnknownMembers(true)

type server struct {
	runner    *calls.Runner
	bus       *bus.Conn
	indexer   *search.Indexer
	publicURL string
	caller    *calls.Caller
}

// Open opens the wick tools for any caller.
func Open(runner *calls.Runner, conn *bus.Conn, indexer *search.Indexer, publicURL string) endpoint.Opener {
	return func(caller *calls.Caller, _ string) endpoint.Server {
		return &server{runner, conn, indexer, publicURL, caller}
	}
}

func (s *server) Describe() endpoint.Description {
	return endpoint.Description{
		Instructions: "Find a tool with wick_search, then run it with wick_execute.",
		Capabilities: endpoint.OnlyLogging,
	}
}

func (s *server) Tools(wire.Revision) []jsontext.Value { return tools }

func (s *server) Call(ctx context.Context, call *endpoint.ToolCall) wire.Reply {
	switch call.Name {
	case "wick_execute":
		return s.execute(ctx, call)
	case "wick_search":
		return answer(ctx, call, s.search)
	case "wick_list":
		return answer(ctx, call, s.list)
	case "wick_get":
		return answer(ctx, call, s.get)
	case "wick_session_workspace":
		return answer(ctx, call, func(ctx context.Context, args *workspaceArgs) (any, error) {
			return s.workspace(ctx, args, call.Notify)
		})
	case "wick_encrypt":
		return s.page("/tools/encfields", "Ask the user to open this page, or to run `wickgate encrypt`, and to give you the wick_enc_ token. Don't ask for the secret itself.")
	case "wick_decrypt":
		return s.page("/tools/encfields/decrypt", "Ask the user to open this page, or to run `wickgate decrypt`, with the token. Only they can read it.")
	}
	return wire.InvalidParams("unknown tool %.128q; find operations with wick_search and run them with wick_execute", call.Name)
}

func (s *server) page(path, message string) wire.Reply {
	return wire.JSONResult(wire.Object{"url": s.publicURL + path, "message": message})
}

// answer runs a tool whose result is JSON of the gateway's own making.
func answer[A any](ctx context.Context, call *endpoint.ToolCall, tool func(context.Context, *A) (any, error)) wire.Reply {
	var args A
	var result any
	err := readArguments(call, &args)
	if err == nil {
		result, err = tool(ctx, &args)
	}
	if err != nil {
		return wire.ToolError(err.Error(), "")
	}
	return wire.JSONResult(result)
}

func readArguments(call *endpoint.ToolCall, args any) error {
	if call.Arguments == nil {
		return nil
	}
	if err := json.Unmarshal(call.Arguments, args, strict); err != nil {
		return fmt.Errorf("invalid arguments for %s: %s; see its input schema", call.Name, wire.Explain(err))
	}
	return nil
}
