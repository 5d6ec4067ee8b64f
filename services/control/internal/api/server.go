// Package api serves the admin API of api/openapi.yaml, one file a resource.
package api

import (
	"compress/gzip"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/httpd"
	"github.com/wickgate/wickgate/services/control/internal/admin"
	"github.com/wickgate/wickgate/services/control/internal/api/routes"
	"github.com/wickgate/wickgate/services/control/internal/authserver"
	"github.com/wickgate/wickgate/services/control/internal/doctor"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/model"
	"github.com/wickgate/wickgate/services/control/internal/signin"
	"github.com/wickgate/wickgate/services/control/internal/trail"
	"github.com/wickgate/wickgate/web"
)

const readyTimeout = 2 * time.Second

// A Server holds what the handlers need.
type Server struct {
	Admin          *admin.Admin
	OAuth          *authserver.Server
	SignIn         *signin.Service
	Trail          *trail.Trail
	Doctor         *doctor.Doctor
	DB             *pgxpool.Pool
	Roster         *fleet.Roster
	Egress         *egress.Guard
	Model          *model.Model // nil if none reads pastes
	PublicURL      string
	TrustedProxies []netip.Prefix
	Log            *slog.Logger
}

// Handler returns all that control serves over HTTP.
func (s *Server) Handler() http.Handler {
	e := echo.New()
	e.IPExtractor = httpd.ClientIP(s.TrustedProxies)
	e.HTTPErrorHandler = s.writeError
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{
		DisableStackAll: true,
		LogErrorFunc: func(_ echo.Context, err error, stack []byte) error {
			s.Log.Error("a handler panicked", "error", err, "stack", string(stack))
			return err
		},
	}))
	e.GET("/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.GET("/readyz", s.ready)
	s.mountProviderSignIn(e)
	s.OAuth.Mount(e)
	s.serveUpstreams(e)
	routes.RegisterHandlers(e.Group(adminapi.BasePath, privateAnswers, compressCatalog(), s.authorize), s)
	e.Match([]string{http.MethodGet, http.MethodHead}, "/*", echo.WrapHandler(web.Handler()))
	return e
}

// ready answers 200 while changes can be made and published.
func (s *Server) ready(c echo.Context) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), readyTimeout)
	defer cancel()
	if _, err := s.Admin.Keys(ctx); err != nil {
		cause := "the keyring can't be read from Postgres"
		if known, ok := errors.AsType[*fault.Error](explain(err, c)); ok {
			cause = known.Message
		}
		return c.String(http.StatusServiceUnavailable, cause+"\n")
	}
	if !s.Admin.Bus.IsConnected() {
		return c.String(http.StatusServiceUnavailable, "NATS can't be reached\n")
	}
	if !s.Roster.Complete() {
		return c.String(http.StatusServiceUnavailable, "the replicas are still answering the roll call\n")
	}
	return c.String(http.StatusOK, "ok\n")
}

func privateAnswers(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set(echo.HeaderCacheControl, "no-store")
		c.Response().Header().Set(echo.HeaderXContentTypeOptions, "nosniff")
		return next(c)
	}
}

// compressCatalog compresses the answers that grow with the catalog. Others may hold a
// credential, which the length of a compressed answer can give away.
func compressCatalog() echo.MiddlewareFunc {
	large := []string{"/connectors", "/connectors/:key", "/instances", "/tags", "/me/tools", "/users/:user/tools"}
	return middleware.GzipWithConfig(middleware.GzipConfig{Level: gzip.BestSpeed, Skipper: func(c echo.Context) bool {
		return c.Request().Method != http.MethodGet || !slices.Contains(large, strings.TrimPrefix(c.Path(), adminapi.BasePath))
	}})
}
