package api

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/labstack/echo/v4"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/control/internal/fault"
)

var statuses = map[adminapi.ErrorCode]int{
	adminapi.ErrorCodeInvalid:         http.StatusBadRequest,
	adminapi.ErrorCodeUnauthenticated: http.StatusUnauthorized,
	adminapi.ErrorCodeForbidden:       http.StatusForbidden,
	adminapi.ErrorCodeNotFound:        http.StatusNotFound,
	adminapi.ErrorCodeConflict:        http.StatusConflict,
	adminapi.ErrorCodeTooLarge:        http.StatusRequestEntityTooLarge,
	adminapi.ErrorCodeThrottled:       http.StatusTooManyRequests,
	adminapi.ErrorCodeUnavailable:     http.StatusServiceUnavailable,
	adminapi.ErrorCodeInternal:        http.StatusInternalServerError,
}

// writeError is the one place where an error becomes an answer.
func (s *Server) writeError(err error, c echo.Context) {
	known, ok := errors.AsType[*fault.Error](explain(err, c))
	if !ok {
		known = &fault.Error{Code: adminapi.ErrorCodeInternal, Message: "something went wrong in control; its log has the cause"}
	}
	status := statuses[known.Code]
	if status >= http.StatusInternalServerError && c.Request().Context().Err() == nil {
		s.Log.Error("a request failed", "method", c.Request().Method, "route", c.Path(), "error", err)
	}
	if c.Response().Committed {
		return
	}
	if known.RetryAfter > 0 {
		c.Response().Header().Set(echo.HeaderRetryAfter, fmt.Sprint(int(known.RetryAfter.Seconds())+1))
	}
	if status == http.StatusUnauthorized {
		c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
	}
	_ = writeJSON(c, status, adminapi.Error{Code: known.Code, Message: known.Message, Problems: known.Problems}) // the caller has left
}

// explain turns those errors of our libraries that a caller can act on into faults.
func explain(err error, c echo.Context) error {
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok {
		if routing.Code == http.StatusBadRequest {
			return fault.Invalid("%s", fmt.Sprint(routing.Message))
		}
		method, path := c.Request().Method, c.Request().URL.Path
		if !strings.HasPrefix(path, "/api/") {
			return fault.NotFound("there is no route %s %s; MCP clients connect to /mcp, on a gateway", method, path)
		}
		return fault.NotFound("there is no route %s %s", method, path)
	}
	var state string
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		state = refusal.Code
	}
	_, unreachable := errors.AsType[*pgconn.ConnectError](err)
	_, lost := errors.AsType[*net.OpError](err)
	const notInRepertoire, untranslatable, badLogin, shuttingDown = "22021", "22P05", "28", "57P"
	switch {
	case state == notInRepertoire || state == untranslatable:
		return fault.Invalid("some text holds a NUL character or is not UTF-8; remove it")
	case strings.HasPrefix(state, badLogin):
		return fault.Unavailable("Postgres refuses control's login; calls go on, and this will work once control is restarted with the right WICKGATE_DATABASE_URL")
	case unreachable && state != "" && !strings.HasPrefix(state, shuttingDown):
		return fault.Unavailable("Postgres refuses control's connections with the code %s; calls go on, and control's log has the reason", state)
	case unreachable || lost || strings.HasPrefix(state, shuttingDown):
		return fault.Unavailable("control can't reach Postgres; calls go on, and this will work once it is back")
	case errors.Is(err, seal.ErrWrongMaster):
		return fault.Unavailable("this control replica lacks the master key that the keyring was rotated to; give it that key")
	case errors.Is(err, seal.ErrNoMaster):
		return fault.Unavailable("this control replica can't read its master key; put the key's file back")
	}
	return err
}
