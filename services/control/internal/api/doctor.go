package api

import (
	"net/netip"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/wickgate/wickgate/internal/checkup"
)

func (s *Server) ListChecks(c echo.Context) error {
	report := checkup.Report(s.Doctor.Examine(c.Request().Context()))
	peer, err := netip.ParseAddrPort(c.Request().RemoteAddr)
	if err != nil || c.Request().Header.Get(echo.HeaderXForwardedFor) == "" {
		return reply(c, report)
	}
	report.Examine("proxy", func(p checkup.Part) {
		proxy := peer.Addr().Unmap()
		if !slices.ContainsFunc(s.TrustedProxies, func(trusted netip.Prefix) bool { return trusted.Contains(proxy) }) {
			p.Warn("add its range to --trusted-proxies of control and the gateways", "the proxy at %s is not trusted, so the audit shows its address for every caller", proxy)
		}
		p.Pass("control takes this request to come from %s", c.RealIP())
	})
	return reply(c, report)
}
