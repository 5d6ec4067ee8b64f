// Package upstream is the client for remote MCP servers of every revision.
// Messages stay raw JSON, and nothing that it returns is masked yet.
package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/rawjson"
)

// maxRounds bounds how often one request may come back asking for input.
const maxRounds = 16

// A Target is one MCP server as one instance reaches it.
type Target struct {
	// ID changes with anything that should end the target's sessions.
	ID string
	// Instance is empty if the server is reached without one.
	Connector, Instance string
	URL                 string
	Client              *http.Client
	// Changed is told when the server announces that a list has changed, on any stream.
	Changed func(method string)
	// Owner is the user whose own credentials the target is for, if anyone.
	Owner string
}

// Credentials prove a caller to a server.
type Credentials interface {
	// Authorize adds them to one request. It may replace the request's URL, which is shared, but not change it.
	Authorize(req *http.Request) error
	// Challenged is told of a 401 or 403, and reports whether the request, which the
	// server has not run, should go again. It goes again once; retried says that it has.
	Challenged(ctx context.Context, resp *http.Response, retried bool) (again bool, err error)
}

// A Peer is the client on whose behalf a request is made.
type Peer interface {
	Notify(method string, params jsontext.Value)
	// Ask returns the client's result. Its refusal is an *RPCError.
	Ask(ctx context.Context, method string, params jsontext.Value) (jsontext.Value, error)
}

// A Caller is who a request is made for. Callers that differ in User or
// Capabilities never share a session.
type Caller struct {
	User string
	// Capabilities is a JSON object, or empty for none.
	Capabilities jsontext.Value
	Credentials  Credentials
}

// A Request is one JSON-RPC request.
type Request struct {
	Caller
	Method string
	Params rawjson.Object
	// Meta holds the client's own members of _meta.
	Meta rawjson.Object
	// Write marks a request that must not be sent twice.
	Write bool
	// HeaderSchema is a tool's input schema, if it has x-mcp-header marks.
	HeaderSchema jsontext.Value
	Progress     bool
	LogLevel     string
	// Rounds returns an input_required result, where otherwise Peer is asked.
	Rounds bool
	// Peer and Room may be nil.
	Peer Peer
	Room *budget.Hold
}

// Do sends req and returns its result. A server's refusal is an *RPCError or a
// *StatusError. The error of a write that may have run wraps egress.ErrUnknownOutcome.
func (p *Pool) Do(ctx context.Context, target *Target, req *Request) (rawjson.Object, error) {
	for range maxRounds {
		var result rawjson.Object
		err := p.withSession(ctx, target, req.Caller, func(s *session) (err error) {
			result, err = s.call(ctx, req)
			return err
		})
		if err != nil || req.Rounds || !NeedsInput(result) {
			return result, err
		}
		if req, err = withAnswers(ctx, req, result); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("the MCP server still asked for input after %d rounds", maxRounds)
}

// NeedsInput reports whether result asks for a retry with the client's answers.
func NeedsInput(result rawjson.Object) bool {
	return string(result.Get("resultType")) == `"input_required"`
}

// withSession runs use, and runs it again in a new session if the server has lost the first.
func (p *Pool) withSession(ctx context.Context, target *Target, caller Caller, use func(*session) error) error {
	for retried := false; ; retried = true {
		s, err := p.acquire(ctx, target, caller)
		if err != nil {
			return err
		}
		err = use(s)
		lost := s.lost(err)
		if lost {
			p.retire(s)
		}
		p.release(s)
		if !lost || retried {
			return err
		}
	}
}

// withAnswers puts the questions of result to the peer, and returns the retry.
func withAnswers(ctx context.Context, req *Request, result rawjson.Object) (*Request, error) {
	var answers rawjson.Object
	for _, input := range rawjson.Members(result.Get("inputRequests")) {
		question := rawjson.Members(input.Value)
		answer, err := req.ask(ctx, question.Text("method"), question.Get("params"))
		if refusal, ok := errors.AsType[*RPCError](err); ok {
			return nil, fmt.Errorf("the MCP server needs the client to answer %s, which failed: %s", question.Text("method"), refusal.Message)
		} else if err != nil {
			return nil, err
		}
		answers.Set(input.Name, answer)
	}
	retry := *req
	retry.Params = append(rawjson.Object(nil), req.Params...)
	retry.Params.Set("requestState", result.Get("requestState"))
	retry.Params.Delete("inputResponses")
	if answers != nil {
		retry.Params.Set("inputResponses", answers.JSON())
	}
	return &retry, nil
}

// capabilityFor names what a client must declare to be asked each question.
var capabilityFor = map[string]string{
	"elicitation/create":     "elicitation",
	"sampling/createMessage": "sampling",
	"roots/list":             "roots",
}

func (r *Request) ask(ctx context.Context, method string, params jsontext.Value) (jsontext.Value, error) {
	capability, known := capabilityFor[method]
	if !known || r.Peer == nil || rawjson.Members(r.Capabilities).Get(capability) == nil {
		return nil, NewRPCError(mcp.METHOD_NOT_FOUND, "the client does not support "+method)
	}
	return r.Peer.Ask(ctx, method, params)
}
