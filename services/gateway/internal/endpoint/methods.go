package endpoint

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/mark3labs/mcp-go/mcp"
	"golang.org/x/sync/errgroup"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/services/gateway/internal/calls"
	"github.com/wickgate/wickgate/services/gateway/internal/wire"
)

const batchConcurrency = 5

func (x *exchange) post() *wire.Error {
	body, failure := x.readBody()
	if failure != nil {
		return failure
	}
	messages, batch, failure := wire.Read(body)
	switch {
	case x.server == nil:
		x.recordUnserved(messages)
		return x.unserved()
	case failure != nil:
		return failure
	case batch:
		return x.serveBatch(messages)
	}
	r := request{Message: &messages[0]}
	failure = r.read(x.request.Header)
	if r.revision.Modern() {
		x.caller.Session = ""
	}
	if failure != nil {
		x.out.reply(r.ID, failure, r.revision)
	} else if reply := x.handle(&r); reply != nil {
		x.out.reply(r.ID, reply, r.revision)
	} else {
		x.out.accept()
	}
	return nil
}

func (x *exchange) serveBatch(messages []wire.Message) *wire.Error {
	if wire.Revision(x.request.Header.Get(mcp.HeaderProtocolVersion)) > wire.March2025 {
		return wire.BadRequest(mcp.INVALID_REQUEST, "only MCP %s has batches; send one message at a time", wire.March2025)
	}
	responses := make([][]byte, len(messages))
	var kept calls.Batch
	var group errgroup.Group
	group.SetLimit(batchConcurrency)
	for i := range messages {
		group.Go(func() error {
			r := request{Message: &messages[i]}
			var reply wire.Reply
			if failure := r.read(x.request.Header); failure != nil {
				reply = failure
			} else {
				reply = x.handle(&r)
			}
			if !r.IsRequest() {
				return nil
			}
			responses[i] = wire.AppendResponse(nil, r.ID, reply, r.revision)
			if err := kept.Keep(x.request.Context(), &x.caller, len(responses[i])); err != nil {
				responses[i] = wire.AppendResponse(nil, r.ID, &wire.Error{Code: mcp.INTERNAL_ERROR, Message: err.Error()}, r.revision)
			}
			return nil
		})
	}
	_ = group.Wait()
	x.out.replyAll(slices.DeleteFunc(responses, func(response []byte) bool { return response == nil }))
	return nil
}

// recordUnserved leaves a row for each call of a known caller who has no server here.
func (x *exchange) recordUnserved(messages []wire.Message) {
	for _, message := range messages {
		var call struct {
			Name      string `json:"name"`
			Arguments struct {
				ToolID string `json:"tool_id"`
			} `json:"arguments"`
		}
		if method := mcp.MCPMethod(message.Method); method == mcp.MethodToolsCall {
			_ = json.Unmarshal(message.Params, &call) // the row says as much as could be read
		} else if call.Name = message.Method; relayedMethods[method] == "" {
			continue
		}
		tool, ok := definition.ParseToolID(call.Arguments.ToolID)
		if !ok || x.id != "" {
			tool = definition.ToolID{Instance: x.id, Operation: call.Name}
		}
		reason := x.caller.Verdict(x.caller.Saved(x.id)).Reason.Explain()
		x.runner.Refuse(&x.caller, tool, pb.RunStatus_RUN_STATUS_DENIED, reason)
	}
}

// handle returns nil for a message that needs no reply.
func (x *exchange) handle(r *request) wire.Reply {
	method, modern := mcp.MCPMethod(r.Method), r.revision.Modern()
	switch {
	case r.Method == "":
		return x.answer(r)
	case !r.IsRequest():
		if method == mcp.MethodNotificationCancelled && !modern {
			x.running.cancel(&x.caller, r.params.RequestID)
		}
		return nil
	case method == mcp.MethodToolsCall:
		return x.callTool(r)
	case method == mcp.MethodToolsList:
		return x.listTools(r)
	case method == mcp.MethodServerDiscover && modern:
		return x.describe(wire.Object{"supportedVersions": supportedVersions}).Cacheable(r.revision)
	case method == mcp.MethodSubscriptionsListen && modern:
		return x.subscribe(r)
	case method == mcp.MethodInitialize && !modern:
		x.out.setHeader(mcp.HeaderSessionID, newSessionID(r.params.Capabilities))
		return x.describe(wire.Object{"protocolVersion": r.revision, "serverInfo": wire.ServerInfo})
	case method == mcp.MethodPing && !modern:
		return wire.Object{}
	}
	if reply := x.handleRelayed(r); reply != nil {
		return reply
	}
	unknown := &wire.Error{Code: mcp.METHOD_NOT_FOUND, Message: fmt.Sprintf("this server has no method %.80q in MCP %s", r.Method, r.revision)}
	if modern {
		unknown.Status = http.StatusNotFound
	}
	return unknown
}

func (x *exchange) listTools(r *request) wire.Reply {
	if r.params.Cursor != "" {
		return wire.InvalidParams("unknown cursor; all tools come in one page")
	}
	// The client may have been told of a change by a gateway that was ahead of this one.
	server := x.server
	if server.Describe().ListChanges {
		x.runner.Catalog.AwaitPublished(x.request.Context())
		if server = x.reopen(); server == nil {
			return x.unserved()
		}
	}
	tools, size := server.Tools(r.revision), 0
	for _, tool := range tools {
		size += len(tool)
	}
	if err := x.out.room.Add(x.request.Context(), size, requestWait); err != nil {
		return x.shed(err.Error())
	}
	return wire.Object{"tools": tools}.Cacheable(r.revision)
}

// reopen finds the caller's server in the latest catalog. It leaves the exchange alone, which a batch's messages share.
func (x *exchange) reopen() Server {
	caller := x.caller
	caller.Snapshot = x.runner.Catalog.Latest()
	if caller.Credential = caller.In(caller.Snapshot); !caller.User.GetActive() {
		return nil
	}
	return x.open(&caller, x.id)
}

func (x *exchange) describe(result wire.Object) wire.Object {
	description := x.server.Describe()
	capabilities := wire.Object{"tools": wire.Object{"listChanged": description.ListChanges}}
	for _, capability := range description.Capabilities {
		capabilities[capability.Name] = capability.Value
	}
	result["capabilities"] = capabilities
	if description.Instructions != "" {
		result["instructions"] = description.Instructions
	}
	return result
}

func (x *exchange) callTool(r *request) wire.Reply {
	ctx, done := x.begin(r)
	defer done()
	call := &ToolCall{
		Name: r.params.Name, Arguments: r.params.Arguments, Revision: r.revision,
		Notify: x.progress(r), Client: client{x, r}, Header: x.request.Header, Params: r.Params,
	}
	if call.Arguments.Kind() == 'n' {
		call.Arguments = nil
	}
	return x.server.Call(ctx, call)
}

// cancellable returns a context that ends when the client cancels r.
func (x *exchange) cancellable(r *request) (context.Context, context.CancelFunc) {
	if r.revision.Modern() {
		return x.request.Context(), func() {}
	}
	// A legacy client cancels with a notification. Hanging up is not cancelling.
	return x.running.track(context.WithoutCancel(x.request.Context()), &x.caller, r.ID)
}

// progress returns what passes progress on, or nil if the client wants none.
func (x *exchange) progress(r *request) func(*pb.Event) {
	token := r.params.Meta.ProgressToken
	if token.Kind() != '"' && token.Kind() != '0' || !acceptsStream(x.request) {
		return nil
	}
	return func(event *pb.Event) {
		if progress := event.GetProgress(); progress != nil {
			x.out.notify(progressNotification(token, progress))
		}
	}
}

func progressNotification(token any, progress *pb.Progress) []byte {
	return wire.Notification(string(mcp.MethodNotificationProgress), struct {
		Token    any     `json:"progressToken"`
		Progress float64 `json:"progress"`
		Total    float64 `json:"total,omitzero"`
		Message  string  `json:"message,omitempty"`
	}{token, progress.Progress, progress.Total, progress.Message})
}
