// Package relay runs calls on remote MCP servers, and carries what those
// servers say and ask in between to the client that made the call.
package relay

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/rawjson"
	"github.com/wickgate/wickgate/services/worker/internal/answer"
	"github.com/wickgate/wickgate/services/worker/internal/call"
	"github.com/wickgate/wickgate/services/worker/internal/execute"
	"github.com/wickgate/wickgate/services/worker/internal/upstream"
)

const defaultTimeout = 3 * time.Minute

// A Relay is the call.Executor of MCP servers.
type Relay struct {
	workerID string
	runner   *execute.Runner
	bus      *bus.Conn
	pool     *upstream.Pool

	questions  sync.Map // id to *question
	suspended  sync.Map // ticket to suspension
	announcing sync.Map // of change
}

// New returns a Relay to Run.
func New(workerID string, runner *execute.Runner, conn *bus.Conn) *Relay {
	return &Relay{workerID: workerID, runner: runner, bus: conn, pool: upstream.NewPool(upstream.Config{MaxMessage: answer.MaxSize})}
}

// Execute sends one request to the call's server.
func (r *Relay) Execute(ctx context.Context, c *call.Call) (*pb.Result, error) {
	target, caller, err := r.connect(c)
	if err != nil {
		return nil, err
	}
	options := c.Request.Relay
	if options.GetMethod() == string(mcp.MethodSubscriptionsListen) {
		return nil, r.listen(ctx, c, target, caller)
	}
	ctx, cancel := c.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	req := newRequest(c, caller)
	if options.GetRounds() {
		return r.round(ctx, c, target, req)
	}
	req.Peer = &streamPeer{r, c}
	result, err := r.pool.Do(ctx, target, req)
	return r.outcome(c, result, err)
}

// headerSchema is a tool's input schema if it mirrors arguments in headers.
type headerSchema jsontext.Value

func newRequest(c *call.Call, caller upstream.Caller) *upstream.Request {
	options := c.Request.Relay
	req := &upstream.Request{
		Caller: caller, Method: options.GetMethod(), Meta: rawjson.Members(options.GetMeta()),
		Progress: c.Request.WantProgress, LogLevel: options.GetLogLevel(), Rounds: options.GetRounds(), Room: c.Room,
	}
	if req.Method != "" {
		req.Params = rawjson.Members(c.Arguments)
		return req
	}
	tool := c.Operation.MCPSource
	schema, _ := catalog.Derive(&c.Operation.Memo, func() (headerSchema, error) {
		if len(tool.HeaderBindings()) == 0 {
			return nil, nil
		}
		return headerSchema(tool.InputSchema()), nil
	})
	req.Method, req.Write, req.HeaderSchema = string(mcp.MethodToolsCall), !c.Operation.IsRead(), jsontext.Value(schema)
	req.Params = rawjson.Object{{Name: "name", Value: rawjson.Quote(tool.ToolName)}, {Name: "arguments", Value: c.Arguments}}
	return req
}

// outcome turns what the server said into a result, less what belongs to this hop.
func (r *Relay) outcome(c *call.Call, result rawjson.Object, err error) (*pb.Result, error) {
	if visits := urlQuestions(err); visits != nil && c.Request.Relay.GetRounds() && bytes.Contains(c.Request.Relay.Capabilities, []byte(`"url"`)) {
		result = rawjson.Object{{Name: "resultType", Value: rawjson.Quote("input_required")}, {Name: "inputRequests", Value: visits.JSON()}}
	} else if err != nil {
		return refused(err)
	}
	out := &pb.Result{Kind: pb.BodyKind_BODY_KIND_MCP, HttpStatus: http.StatusOK}
	if upstream.NeedsInput(result) {
		out.Kind = pb.BodyKind_BODY_KIND_MCP_INPUT
		result.Set("requestState", r.wrapState(c, result.Get("requestState")))
	} else {
		result.Delete("resultType", "ttlMs", "cacheScope")
	}
	if meta := rawjson.Members(result.Get("_meta")); meta.Get(mcp.MetaKeyServerInfo) != nil {
		meta.Delete(mcp.MetaKeyServerInfo)
		if result.Delete("_meta"); len(meta) > 0 {
			result.Set("_meta", meta.JSON())
		}
	}
	if string(result.Get("isError")) == "true" {
		out.Status, out.Error = pb.RunStatus_RUN_STATUS_ERROR, "the tool reported an error"
	}
	out.Body = result.JSON()
	if binaryHoldsSecret(c, out.Body) {
		return nil, call.ErrSecretInBinary
	}
	return out, nil
}

// refused passes on a server's own JSON-RPC error, unless it is about this hop.
func refused(err error) (*pb.Result, error) {
	refusal, _ := errors.AsType[*upstream.RPCError](err)
	code := 0
	if status, ok := errors.AsType[*upstream.StatusError](err); ok {
		if code = status.Status; code == http.StatusBadRequest || code == http.StatusNotFound {
			refusal = status.RPC
		}
	}
	if refusal == nil || refusal.Code == mcp.HEADER_MISMATCH || refusal.Code == mcp.UNSUPPORTED_PROTOCOL_VERSION {
		return nil, &call.Failure{Err: err, HTTPStatus: code}
	}
	return &pb.Result{
		Status: pb.RunStatus_RUN_STATUS_ERROR, Kind: pb.BodyKind_BODY_KIND_MCP_ERROR,
		Body: refusal.Raw, Error: refusal.Error(), HttpStatus: int32(cmp.Or(code, http.StatusOK)),
	}, nil
}

// binaryHoldsSecret reports whether masking would corrupt an image, a sound or a blob.
func binaryHoldsSecret(c *call.Call, body []byte) bool {
	if !bytes.Contains(body, []byte(`data"`)) && !bytes.Contains(body, []byte(`blob"`)) || !c.HoldsSecret(body) {
		return false
	}
	dec := jsontext.NewDecoder(bytes.NewBuffer(body), rawjson.Lenient)
	for {
		token, err := dec.ReadToken()
		if err != nil {
			return false
		}
		at := dec.StackPointer()
		inBlock := strings.HasPrefix(string(at), "/content") || strings.HasPrefix(string(at), "/messages/")
		if name := at.LastToken(); inBlock && token.Kind() == '"' && (name == "data" || name == "blob") && c.HoldsSecret([]byte(token.String())) {
			return true
		}
	}
}
