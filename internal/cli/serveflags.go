package cli

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/wickgate/wickgate/connector"
	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/mtls"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/control"
	"github.com/wickgate/wickgate/services/gateway"
	"github.com/wickgate/wickgate/services/worker"
)

// serverSettings are what the flags of a server command say. Each command defines the
// groups of flags that it needs, and the rest stay zero.
type serverSettings struct {
	flags *pflag.FlagSet

	listen, logLevel, logFormat string
	metricsListen               string
	publicURL, masterKey        string
	proxies, egressAllow        []string
	allowedOrigins              []string
	retentionDays               uint16
	maxCalls, maxGatewayCalls   uint
	maxStreams, bufferMB        uint
	drainDelay                  time.Duration
	tls                         mtls.Files

	control control.Config
	bus     bus.Config
	network fleet.Network

	// signalled is closed at SIGTERM, drainDelay before the service is told to stop.
	signalled <-chan struct{}

	// Set by resolve.
	log            *slog.Logger
	masters        *seal.Masters
	trustedProxies []netip.Prefix
}

func (s *serverSettings) commonFlags(listen string) {
	s.flags.StringVar(&s.listen, "listen", listen, "the `address` of the HTTP port")
	s.flags.StringVar(&s.metricsListen, "metrics-listen", "", "the `address` of a port for Prometheus to read /metrics from")
	s.flags.StringVar(&s.logLevel, "log-level", "info", "the lowest `level` to log: debug, info, warn or error")
	s.flags.StringVar(&s.logFormat, "log-format", "text", "the log's `format`: text or json")
}

// addressFlags are for the services that users reach.
func (s *serverSettings) addressFlags() {
	s.flags.StringVar(&s.publicURL, "public-url", "", "the one `URL` that users see")
	s.flags.StringSliceVar(&s.proxies, "trusted-proxies", nil, "IP `addresses` or ranges of the proxies whose forwarded headers are believed")
}

func (s *serverSettings) controlFlags() {
	secretFlag(s.flags, &s.control.DatabaseURL, "database-url", "the `URL` of a database on Postgres 15 or later")
	secretFlag(s.flags, &s.control.AdminToken, "admin-token", "the first admin's `token`, of 32 or more characters")
	s.flags.StringVar(&s.control.AdminEmail, "admin-email", control.DefaultAdminEmail, "the first admin's `email`")
	s.flags.Uint16Var(&s.retentionDays, "retention-days", 30, "how many `days` runs are kept")
	s.flags.StringVar(&s.control.AI.Provider, "ai-provider", "", "the `API` of the model that reads pastes: anthropic, or openai for any compatible endpoint")
	s.flags.StringVar(&s.control.AI.Name, "ai-model", "", "that model's `name`")
	s.flags.StringVar(&s.control.AI.URL, "ai-url", "", "the API's base `URL`, if not the provider's own")
	secretFlag(s.flags, &s.control.AI.APIKey, "ai-api-key", "the API's `key`")
	secretFlag(s.flags, &s.control.SIEM.OTLPURL, "siem-otlp-url", "stream the trail as OTLP logs to this `URL`, such as http://collector:4318/v1/logs")
	secretFlag(s.flags, &s.control.SIEM.JSONLinesURL, "siem-jsonl-url", "stream the trail as JSON Lines to this `URL`")
	secretFlag(s.flags, &s.control.SIEM.Headers, "siem-headers", "`headers` for the SIEM, a \"Name: value\" on each line")
}

func (s *serverSettings) masterKeyFlags() {
	secretFlag(s.flags, &s.masterKey, "master-key", "the `key`, of 64 hex digits, that seals secrets; while rotating, the new one and then the old")
}

func (s *serverSettings) gatewayFlags() {
	s.flags.StringSliceVar(&s.allowedOrigins, "allowed-origins", nil, "the `origins` of other web pages that may call /mcp from a browser")
	s.flags.UintVar(&s.maxGatewayCalls, "max-gateway-calls", gateway.DefaultMaxCalls, "how many `calls` a gateway has under way at once")
	s.flags.UintVar(&s.maxStreams, "max-streams", gateway.DefaultMaxStreams, "how many `streams` of notifications a gateway keeps open")
}

func (s *serverSettings) bufferFlags() {
	s.flags.UintVar(&s.bufferMB, "buffer-mb", budget.DefaultSize>>20, "how many `megabytes` of large answers a gateway or worker holds at once")
}

func (s *serverSettings) egressFlags() {
	s.flags.StringSliceVar(&s.egressAllow, "egress-allow", nil, "private `hosts` or ranges that a session, a redirect or an upstream's OAuth metadata may name")
}

func (s *serverSettings) workerFlags() {
	s.flags.UintVar(&s.maxCalls, "max-calls", worker.DefaultMaxCalls, "how many `calls` a worker runs at once")
}

// resolve checks the settings before anything is started.
func (s *serverSettings) resolve(logTo io.Writer) error {
	return errors.Join(s.resolveLog(logTo), s.resolvePublicURL(), s.resolveProxies(), s.resolveMasters(), s.checkRetention())
}

func (s *serverSettings) require(names ...string) error {
	for _, name := range names {
		if s.flags.Lookup(name).Value.String() == "" {
			return fmt.Errorf("set --%s or %s", name, variableOf(name))
		}
	}
	return nil
}

func (s *serverSettings) resolveLog(to io.Writer) error {
	var level slog.Level
	if level.UnmarshalText([]byte(s.logLevel)) != nil {
		return fmt.Errorf("--log-level is %q; choose debug, info, warn or error", s.logLevel)
	}
	switch options := (&slog.HandlerOptions{Level: level}); s.logFormat {
	case "text":
		s.log = slog.New(slog.NewTextHandler(to, options))
	case "json":
		s.log = slog.New(slog.NewJSONHandler(to, options))
	default:
		return fmt.Errorf("--log-format is %q; choose text or json", s.logFormat)
	}
	slog.SetDefault(s.log)
	return nil
}

func (s *serverSettings) resolvePublicURL() error {
	if s.publicURL == "" {
		return nil
	}
	parsed, err := baseURL(s.publicURL)
	if err != nil {
		return errors.New("--public-url must be an address such as https://wickgate.example.com")
	}
	s.publicURL = parsed
	return nil
}

func (s *serverSettings) resolveProxies() error {
	for _, proxy := range s.proxies {
		cidr := strings.TrimSpace(proxy)
		if ip, err := netip.ParseAddr(cidr); err == nil {
			cidr += "/" + strconv.Itoa(ip.BitLen())
		}
		network, err := netip.ParsePrefix(cidr)
		if err != nil {
			return fmt.Errorf("--trusted-proxies: %q is not an IP address, or a range such as 10.0.0.0/8", proxy)
		}
		s.trustedProxies = append(s.trustedProxies, network.Masked())
	}
	return nil
}

func (s *serverSettings) resolveMasters() (err error) {
	if s.masterKey == "" {
		return nil
	}
	// A file is read again at each use, so that a rotation needs no restart.
	if path := s.flags.Lookup("master-key" + fileSuffix).Value.String(); path != "" {
		s.masters, err = seal.MastersFromFile(path)
	} else {
		s.masters, err = seal.MastersFromValue(s.masterKey)
	}
	return err
}

// checkRetention refuses 0, which some would take to mean for ever.
func (s *serverSettings) checkRetention() error {
	if s.flags.Changed("retention-days") && s.retentionDays == 0 {
		return errors.New("--retention-days must be 1 or more")
	}
	return nil
}

func (s *serverSettings) controlConfig() control.Config {
	cfg := s.control
	cfg.PublicURL, cfg.TrustedProxies, cfg.Masters, cfg.Log = s.publicURL, s.trustedProxies, s.masters, s.log.With("service", bus.Control)
	cfg.EgressAllow = s.egressAllow
	cfg.Retention = time.Duration(s.retentionDays) * 24 * time.Hour
	return cfg
}

func (s *serverSettings) gatewayConfig() gateway.Config {
	return gateway.Config{
		PublicURL: s.publicURL, AllowedOrigins: s.allowedOrigins, EgressAllow: s.egressAllow, TrustedProxies: s.trustedProxies, Log: s.log.With("service", bus.Gateway),
		MaxCalls: int(s.maxGatewayCalls), MaxStreams: int(s.maxStreams), BufferBytes: int64(s.bufferMB) << 20,
	}
}

func (s *serverSettings) workerConfig(connectors []connector.Module) worker.Config {
	return worker.Config{
		Connectors: connectors, EgressAllow: s.egressAllow, Masters: s.masters, Log: s.log.With("service", bus.Worker),
		MaxCalls: int(s.maxCalls), BufferBytes: int64(s.bufferMB) << 20,
	}
}
