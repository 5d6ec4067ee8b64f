package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/rawjson"
	"github.com/wickgate/wickgate/internal/tracing"
)

// asideTimeout bounds a message that no caller waits for.
const asideTimeout = 5 * time.Second

var (
	clientInfo    = jsontext.Value(`{"name":"wickgate","version":"1"}`)
	modernVersion = rawjson.Quote(mcp.ProtocolVersion20260728)
)

// A session is a connection to a server: one user's with a legacy server, and
// everyone's with a modern one.
type session struct {
	pool    *Pool
	key     sessionKey
	target  *Target
	founder Caller
	// ctx ends when the session is closed.
	ctx context.Context
	end context.CancelFunc

	// These are set before ready is closed.
	ready     chan struct{}
	failure   error
	transport *transport.StreamableHTTP
	endpoint  *url.URL
	info      definition.MCPInfo

	// holds counts the pool and each request. At zero the session is closed.
	holds    atomic.Int64
	lastUsed atomic.Int64
	retired  sync.Once
	// gone is closed when the session is retired, and closed once it has ended.
	gone, closed chan struct{}
	lastID       atomic.Int64

	standby
}

// newSession returns a session held by the pool, its founder and its handshake.
func newSession(p *Pool, key sessionKey, target *Target, founder Caller) *session {
	s := &session{pool: p, key: key, target: target, founder: founder}
	s.ready, s.gone, s.closed = make(chan struct{}), make(chan struct{}), make(chan struct{})
	s.ctx, s.end = context.WithCancel(context.Background())
	s.credentials = founder.Credentials
	s.holds.Store(3)
	return s
}

// hold keeps the session open, unless it has closed already.
func (s *session) hold() bool {
	for {
		n := s.holds.Load()
		if n == 0 {
			return false
		}
		if s.holds.CompareAndSwap(n, n+1) {
			return true
		}
	}
}

func (s *session) idle() bool { return s.holds.Load() == 1 }

func (s *session) close() {
	defer close(s.closed)
	s.end()
	if s.transport != nil {
		s.transport.Close()
	}
}

// sessionRefusal is how servers word a 400 for a session or a revision that they don't know. A
// tool's own complaint about, say, a checkout session must not match: the request would go again.
var sessionRefusal = regexp.MustCompile(`(?i)mcp-session-id|protocol version|not initialized|` +
	`(^|[":] ?)((no valid|no|missing|invalid|unknown|expired|invalid or missing|invalid or expired|no transport found for) session( ?id)?( provided| header)?|` +
	`session( ?id)? (is |has |was )?(not found|required|missing|invalid|expired|terminated|unknown))(\s*$|[".:,;])`)

// lost reports whether err refused a request, unrun, because the server no
// longer knows the session or no longer speaks its revision.
func (s *session) lost(err error) bool {
	status, ok := errors.AsType[*StatusError](err)
	switch {
	case !ok:
		return false
	case status.Status == http.StatusNotFound:
		// These codes are about what was asked for, so the server has read the request.
		answered := []int{mcp.INVALID_PARAMS, mcp.METHOD_NOT_FOUND, mcp.INTERNAL_ERROR, mcp.RESOURCE_NOT_FOUND}
		return s.transport.GetSessionId() != "" && (status.RPC == nil || !slices.Contains(answered, status.RPC.Code))
	case status.Status != http.StatusBadRequest:
		return false
	case status.RPC == nil || status.RPC.Code == -32000 || status.RPC.Code == mcp.INVALID_REQUEST:
		return sessionRefusal.Match(status.Body)
	}
	return status.RPC.Code == mcp.UNSUPPORTED_PROTOCOL_VERSION || s.key.legacy && status.RPC.Code == mcp.HEADER_MISMATCH
}

// call is one exchange for a caller.
func (s *session) call(ctx context.Context, req *Request) (rawjson.Object, error) {
	x := s.newExchange(ctx, req)
	if !s.key.legacy {
		return s.exchange(x)
	}
	s.setLogLevel(ctx, req.Caller, req.LogLevel)
	if s.info.Sessions {
		defer s.join(x)()
	}
	result, err := s.exchange(x)
	if err != nil && ctx.Err() != nil && s.hold() {
		// To a legacy server, a closed connection is not a cancellation.
		go func() {
			defer s.pool.release(s)
			_ = s.post(req.Credentials, fmt.Appendf(nil, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, x.id))
		}()
	}
	return result, err
}

// request is an exchange of the session's own, which is safe to repeat.
func (s *session) request(ctx context.Context, caller Caller, method string, params ...rawjson.Member) (rawjson.Object, error) {
	return s.exchange(s.newExchange(ctx, &Request{Caller: caller, Method: method, Params: params}))
}

func (s *session) exchange(x *exchange) (rawjson.Object, error) {
	params := s.params(x)
	_, err := s.transport.SendRequest(x.context(), transport.JSONRPCRequest{
		JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(x.id), Method: x.req.Method,
		Params: json.RawMessage(params), Header: s.header(x.req, params),
	})
	result, accepted, failure := x.finish()
	switch {
	case result != nil:
		return result, nil
	case rpcErrorOf(failure) != nil:
		return nil, failure
	case x.ctx.Err() != nil:
		failure = context.Cause(x.ctx)
	case failure == nil:
		failure = badAnswer("ended its stream without an answer (%v)", err)
	}
	if bad, ok := errors.AsType[*badAnswerError](failure); ok && bad.oversized {
		return nil, failure
	}
	if x.req.Write && accepted && !errors.Is(failure, egress.ErrUnknownOutcome) {
		failure = fmt.Errorf("%w: %w", egress.ErrUnknownOutcome, failure)
	}
	return nil, failure
}

// params returns the request's params, with _meta made for this hop.
func (s *session) params(x *exchange) jsontext.Value {
	req := x.req
	meta := append(rawjson.Object(nil), req.Meta...)
	if parent := tracing.Parent(x.ctx); parent != "" {
		meta.Set(tracing.Header, rawjson.Quote(parent))
	}
	if req.Progress {
		meta.Set("progressToken", strconv.AppendInt(nil, x.id, 10))
	}
	if !s.key.legacy {
		meta.Set(mcp.MetaKeyProtocolVersion, modernVersion)
		meta.Set(mcp.MetaKeyClientInfo, clientInfo)
		meta.Set(mcp.MetaKeyClientCapabilities, req.declared())
		if req.LogLevel != "" {
			meta.Set(mcp.MetaKeyLogLevel, rawjson.Quote(req.LogLevel))
		}
	}
	if len(meta) == 0 {
		return req.Params.JSON()
	}
	return append(rawjson.Object{{Name: "_meta", Value: meta.JSON()}}, req.Params...).JSON()
}

func (c Caller) declared() jsontext.Value {
	if len(c.Capabilities) == 0 {
		return jsontext.Value("{}")
	}
	return c.Capabilities
}

// header returns the headers with which a modern request mirrors its body.
func (s *session) header(req *Request, params []byte) http.Header {
	if s.key.legacy {
		return nil
	}
	header := http.Header{mcp.HeaderMethod: {req.Method}}
	if mcp.MethodRequiresNameHeader(mcp.MCPMethod(req.Method)) {
		member := "name"
		if req.Method == string(mcp.MethodResourcesRead) {
			member = "uri"
		}
		name, _ := mcp.EncodeHeaderValue(req.Params.Text(member))
		header.Set(mcp.HeaderName, name)
	}
	if req.HeaderSchema != nil {
		for name, value := range mcp.GenerateParamHeaders(&mcp.Tool{RawInputSchema: []byte(req.HeaderSchema)}, params) {
			header.Set(name, value)
		}
	}
	return header
}
