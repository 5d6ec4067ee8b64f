// Package endpoint is MCP's Streamable HTTP transport, for every revision. It
// keeps nothing about a session, so any gateway can take any request.
package endpoint

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/httpd"
	"github.com/wickgate/wickgate/services/gateway/internal/bearer"
	"github.com/wickgate/wickgate/services/gateway/internal/calls"
	"github.com/wickgate/wickgate/services/gateway/internal/wire"
)

// MaxBody is the size of the largest request.
const MaxBody = 4 << 20

// An Endpoint serves MCP servers over HTTP.
type Endpoint struct {
	runner   *calls.Runner
	tokens   *bearer.Authenticator
	origins  []string
	loopback bool
	running  *inFlight
	sessions *sessions
	capacity *capacity
	// stopping ends the streams that would otherwise never let the gateway drain.
	stopping <-chan struct{}
}

// New returns an endpoint that browsers may use from the public URL's origin and
// the given ones. Its listening streams end with ctx.
func New(ctx context.Context, runner *calls.Runner, tokens *bearer.Authenticator, conn *bus.Conn, public *url.URL, origins []string, limits Limits) (*Endpoint, error) {
	running, err := newInFlight(conn)
	if err != nil {
		return nil, err
	}
	sessions, err := newSessions(conn)
	return &Endpoint{
		runner:   runner,
		tokens:   tokens,
		origins:  append(slices.Clone(origins), public.Scheme+"://"+public.Host),
		loopback: httpd.IsLoopback(public.Hostname()),
		running:  running,
		sessions: sessions,
		capacity: newCapacity(limits),
		stopping: ctx.Done(),
	}, err
}

// Mount serves a Server at a path, whose :id parameter is passed to open.
func (e *Endpoint) Mount(router *echo.Echo, path string, open Opener) {
	cors := middleware.CORSWithConfig(middleware.CORSConfig{
		Skipper:         func(c echo.Context) bool { return c.Request().Header.Get(echo.HeaderOrigin) == "" },
		AllowOriginFunc: func(origin string) (bool, error) { return e.allowsOrigin(origin), nil },
		ExposeHeaders:   []string{mcp.HeaderSessionID, echo.HeaderWWWAuthenticate},
	})
	handler := cors(func(c echo.Context) error {
		x := &exchange{Endpoint: e, open: open, id: c.Param("id"), request: c.Request(), out: responder{w: c.Response()}}
		defer x.releaseHolds()
		defer x.out.end()
		if failure := x.serve(c.RealIP()); failure != nil {
			countRejection(failure)
			x.out.reply(nil, failure, wire.June2025)
		}
		return nil
	})
	router.Any(path, handler)
	router.Any(path+"/", handler)
}

// An exchange is one HTTP request and its response.
type exchange struct {
	*Endpoint
	open    Opener
	id      string
	request *http.Request
	out     responder
	caller  calls.Caller
	upload  budget.Hold
	// server is nil if the caller may not know what is at this path.
	server Server
}

func refuse(status int, message string) *wire.Error {
	return &wire.Error{Code: mcp.INVALID_REQUEST, Message: message, Status: status}
}

func (x *exchange) serve(ip string) *wire.Error {
	if origin := x.request.Header.Get(echo.HeaderOrigin); origin != "" && !x.allowsOrigin(origin) {
		return refuse(http.StatusForbidden, "this Origin may not use the gateway; an admin can add it to WICKGATE_ALLOWED_ORIGINS")
	}
	x.caller = calls.Caller{Session: x.request.Header.Get(mcp.HeaderSessionID), IP: ip, UserAgent: x.request.UserAgent()}
	if failure := x.authenticate(); failure != nil {
		return failure
	}
	if x.request.Method == http.MethodPost {
		x.openHolds()
		return x.post()
	}
	if x.server == nil {
		return x.unserved()
	}
	if legacy := !wire.Revision(x.request.Header.Get(mcp.HeaderProtocolVersion)).Modern(); legacy {
		switch {
		case x.request.Method == http.MethodDelete:
			return x.endSession()
		case x.request.Method == http.MethodGet && x.server.Describe().ListChanges:
			return x.listenLegacy()
		}
	}
	x.out.w.Header().Set(echo.HeaderAllow, http.MethodPost)
	return refuse(http.StatusMethodNotAllowed, "send MCP messages here with POST")
}

// authenticate finds the caller, and their server, in the newest catalog.
func (x *exchange) authenticate() *wire.Error {
	scheme, token, _ := strings.Cut(x.request.Header.Get(echo.HeaderAuthorization), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		x.out.w.Header().Set(echo.HeaderWWWAuthenticate, x.tokens.Challenge(x.request.URL.Path))
		return refuse(http.StatusUnauthorized, "sign in with OAuth, or send a token in the header Authorization: Bearer TOKEN; make one with: wickgate token create")
	}
	snapshot, err := x.runner.Catalog.Current(x.request.Context(), 0)
	if err != nil {
		x.countTurnedAway(strings.TrimSpace(token))
		x.out.w.Header().Set(echo.HeaderRetryAfter, "1")
		return &wire.Error{Code: mcp.INTERNAL_ERROR, Message: err.Error() + "; try again, or ask an admin to check NATS", Status: http.StatusServiceUnavailable}
	}
	x.caller.Snapshot, x.server = snapshot, nil
	x.caller.Credential, err = x.tokens.Authenticate(x.request.Context(), snapshot, strings.TrimSpace(token), x.request.URL.Path)
	if errors.Is(err, bearer.ErrNoKeys) {
		return &wire.Error{Code: mcp.INTERNAL_ERROR, Message: err.Error(), Status: http.StatusServiceUnavailable}
	} else if err != nil {
		return x.invalidToken(err.Error())
	}
	if x.caller.User.Active {
		x.server = x.open(&x.caller, x.id)
	}
	return nil
}

// countTurnedAway trusts a stale catalog only to say whose request was refused.
func (x *exchange) countTurnedAway(token string) {
	if x.request.Method != http.MethodPost {
		return
	}
	if known, err := x.tokens.Authenticate(x.request.Context(), x.runner.Catalog.Latest(), token, x.request.URL.Path); err == nil {
		x.runner.Tally.Count(known.User, 1)
	}
}

func (x *exchange) invalidToken(message string) *wire.Error {
	x.out.w.Header().Set(echo.HeaderWWWAuthenticate, x.tokens.Challenge(x.request.URL.Path)+`, error="invalid_token"`)
	return refuse(http.StatusUnauthorized, message)
}

// unserved is the answer to a known caller who has no server here.
func (x *exchange) unserved() *wire.Error {
	if !x.caller.User.Active {
		return x.invalidToken("this token's user is disabled or waits for approval; ask an admin")
	}
	return refuse(http.StatusNotFound, "no MCP server at this address, or it is not accessible")
}

func (x *exchange) endSession() *wire.Error {
	if x.caller.Session == "" {
		return refuse(http.StatusBadRequest, "name the session to end in the header "+mcp.HeaderSessionID)
	}
	if err := x.runner.Workspaces.End(x.request.Context(), x.caller.Workspace("")); err != nil {
		return unavailable(err)
	}
	x.out.w.WriteHeader(http.StatusNoContent)
	return nil
}

// allowsOrigin lets local tools, on any port, use a gateway that is itself local.
func (e *Endpoint) allowsOrigin(origin string) bool {
	parsed, err := url.Parse(origin)
	return slices.Contains(e.origins, origin) || e.loopback && err == nil && httpd.IsLoopback(parsed.Hostname())
}
