package api

import (
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/services/control/internal/admin"
	"github.com/wickgate/wickgate/services/control/internal/fault"
)

// A rule says whether a signed-in user may use a route.
type rule func(*admin.Actor) error

func signedIn(*admin.Actor) error { return nil }

func approved(u *admin.Actor) error {
	if !u.Active() {
		return fault.Forbidden("%s is %s; an admin can let you in", u.Email, u.Status)
	}
	return nil
}

func admins(u *admin.Actor) error {
	if err := approved(u); err != nil || u.Admin {
		return err
	}
	return fault.Forbidden("this is for admins, and %s is not one", u.Email)
}

// rules says who may use each route. One that is not here is closed to everyone.
// The handlers of tokens and runs keep a user who is no admin to their own.
var rules = map[string]rule{
	"GET /me":          signedIn,
	"GET /me/tools":    approved,
	"POST /me/encrypt": approved,
	"POST /me/decrypt": approved,
	"POST /calls":      approved,

	"GET /me/credentials":            approved,
	"PUT /me/credentials/:id":        approved,
	"DELETE /me/credentials/:id":     approved,
	"POST /me/credentials/:id/login": approved,

	"GET /me/workspace":  approved,
	"POST /me/workspace": approved,

	"GET /connections": approved,
	"GET /consent":     approved,
	"POST /consent":    approved,

	"GET /tokens":        approved,
	"POST /tokens":       approved,
	"DELETE /tokens/:id": approved,

	"GET /runs":            approved,
	"GET /runs/count":      approved,
	"GET /runs/export":     approved,
	"GET /runs/tail":       approved,
	"GET /runs/:id":        approved,
	"POST /runs/:id/retry": approved,
	"GET /runs/verify":     auditors,
	"GET /runs/head":       auditors,
	"GET /runs/stats":      auditors,

	"POST /apply": owners,
	"GET /export": readers,

	"GET /connectors":                        readers,
	"POST /connectors":                       owners,
	"GET /connectors/:key":                   readers,
	"PUT /connectors/:key":                   owners,
	"DELETE /connectors/:key":                owners,
	"POST /connectors/:key/reload":           owners,
	"POST /connectors/:key/rollback":         owners,
	"POST /connectors/:key/disable":          owners,
	"POST /connectors/:key/enable":           owners,
	"GET /connectors/:key/versions":          readers,
	"GET /connectors/:key/versions/:version": readers,
	"GET /connectors/:key/diff":              readers,
	"POST /connectors/:key/import":           owners,
	"POST /drafts/import":                    owners,
	"POST /drafts/validate":                  owners,
	"POST /drafts/edit":                      owners,
	"POST /drafts/preview":                   owners,
	"GET /drafts/extract":                    admins,
	"POST /drafts/extract":                   admins,
	"POST /drafts/test":                      owners,

	"POST /connectors/:key/sync":    owners,
	"POST /servers/test":            owners,
	"POST /logins":                  owners,
	"GET /logins/:id":               approved,
	"DELETE /instances/:id/account": owners,
	"POST /keys/signing/rotate":     admins,

	"GET /instances":                readers,
	"POST /instances":               owners,
	"GET /instances/:id":            readers,
	"PUT /instances/:id":            owners,
	"DELETE /instances/:id":         owners,
	"POST /instances/:id/duplicate": owners,
	"POST /instances/:id/check":     owners,

	"GET /users":                auditors,
	"POST /users":               admins,
	"GET /users/:user":          auditors,
	"PUT /users/:user":          admins,
	"DELETE /users/:user":       admins,
	"POST /users/:user/approve": admins,
	"GET /users/:user/tools":    auditors,
	"GET /users/:user/verdict":  auditors,

	"GET /toolsets":         auditors,
	"POST /toolsets":        admins,
	"GET /toolsets/:key":    auditors,
	"PUT /toolsets/:key":    admins,
	"DELETE /toolsets/:key": admins,

	"GET /searches":             auditors,
	"POST /searches/:id/phrase": admins,
	"DELETE /searches/:id":      admins,

	"GET /groups":          auditors,
	"POST /groups":         admins,
	"GET /groups/:name":    auditors,
	"PUT /groups/:name":    admins,
	"DELETE /groups/:name": admins,

	"GET /tags":               auditors,
	"POST /tags":              admins,
	"GET /tags/:name":         auditors,
	"PUT /tags/:name":         admins,
	"DELETE /tags/:name":      admins,
	"POST /tags/:name/grant":  admins,
	"POST /tags/:name/revoke": admins,

	"PUT /me/password":       signedIn,
	"POST /users/:user/link": admins,
	"GET /providers":         auditors,
	"POST /providers":        admins,
	"PUT /providers/:key":    admins,
	"DELETE /providers/:key": admins,

	"GET /approvals":              approved,
	"POST /approvals/:id/approve": approvers,
	"POST /approvals/:id/deny":    approvers,
	"GET /webhooks":               auditors,
	"POST /webhooks":              admins,
	"PUT /webhooks/:key":          admins,
	"DELETE /webhooks/:key":       admins,

	"GET /changes":      auditors,
	"GET /checks":       auditors,
	"GET /replicas":     auditors,
	"POST /keys/rotate": admins,
}

// public lists the routes that need no caller.
var public = []string{"GET /session", "POST /session", "DELETE /session", "POST /session/link", "POST /session/link/check"}

const callerKey = "caller"

func (s *Server) authorize(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		route := c.Request().Method + " " + strings.TrimPrefix(c.Path(), adminapi.BasePath)
		if err := s.sameOrigin(c); err != nil {
			return err
		}
		if slices.Contains(public, route) {
			return next(c)
		}
		allow := rules[route]
		if allow == nil {
			return echo.ErrNotFound
		}
		by, err := s.authenticate(c)
		if err != nil {
			return err
		}
		if by.Narrowed && route != "GET /me" {
			return fault.Forbidden("this token is narrowed, so it works only for MCP calls; use another")
		}
		if by, err = s.Admin.WithGroups(c.Request().Context(), by); err != nil {
			return err
		}
		if err := allow(&by); err != nil {
			return err
		}
		if err := s.confine(c, by); err != nil {
			return err
		}
		c.Set(callerKey, by)
		return next(c)
	}
}

// authenticate goes by the token if there is one, and else by the session.
func (s *Server) authenticate(c echo.Context) (by admin.Actor, err error) {
	scheme, token, _ := strings.Cut(c.Request().Header.Get(echo.HeaderAuthorization), " ")
	by.IP = c.RealIP()
	switch session := s.cookie(c, sessionCookie); {
	case strings.EqualFold(scheme, "Bearer"):
		by, err = s.Admin.Authenticate(c.Request().Context(), strings.TrimSpace(token), by.IP)
	case session != "":
		by.InBrowser = true
		by.User, err = s.SignIn.UserOf(c.Request().Context(), session)
	default:
		err = fault.Unauthenticated("no token was given; send the header Authorization: Bearer TOKEN")
	}
	return by, err
}

func caller(c echo.Context) admin.Actor { return c.Get(callerKey).(admin.Actor) }
