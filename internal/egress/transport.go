package egress

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/wickgate/wickgate/internal/tracing"
)

// A Policy is what an admin saved for one instance or setting. The zero value
// reaches only public and allow-listed addresses.
type Policy struct {
	// Trusted lists URLs whose origins may be private. Text that is not an
	// http or https URL is ignored.
	Trusted []string
	// Delegated says that not only admins chose those. Then only the ones whose
	// Fingerprint is in Vouched may be private.
	Delegated bool
	Vouched   []string
	// CAPEM adds certificate authorities to the system's.
	CAPEM string
	// CertPEM and KeyPEM are a client certificate, shown only to Trusted origins.
	CertPEM, KeyPEM string
}

// A Transport is an http.RoundTripper under one Policy.
type Transport struct {
	guard            *Guard
	trusted, vouched []*url.URL
	// Requests that may show the client certificate use identified.
	anonymous, identified *pools
}

// Transport returns a Transport for p. Without TLS settings it is cheap and
// shares the Guard's connections; with them it has its own, so keep it.
func (g *Guard) Transport(p Policy) (*Transport, error) {
	t := &Transport{guard: g, anonymous: g.shared, identified: g.shared}
	for _, text := range p.Trusted {
		if u, err := url.Parse(text); err == nil && isHTTP(u) {
			t.trusted = append(t.trusted, u)
			if p.vouchesFor(text) {
				t.vouched = append(t.vouched, u)
			}
		}
	}
	var roots *x509.CertPool
	if p.CAPEM != "" {
		var err error
		if roots, err = x509.SystemCertPool(); err != nil {
			return nil, fmt.Errorf("read the system's certificate authorities: %w", err)
		}
		if !roots.AppendCertsFromPEM([]byte(p.CAPEM)) {
			return nil, errors.New("the private CA holds no certificate; paste it as PEM, from its BEGIN CERTIFICATE line on")
		}
		t.anonymous = g.newPools(&tls.Config{RootCAs: roots})
		t.identified = t.anonymous
	}
	if p.CertPEM != "" || p.KeyPEM != "" {
		cert, err := tls.X509KeyPair([]byte(p.CertPEM), []byte(p.KeyPEM))
		if err != nil {
			return nil, fmt.Errorf("the client certificate and key must be a matching PEM pair: %w", err)
		}
		t.identified = g.newPools(&tls.Config{RootCAs: roots, Certificates: []tls.Certificate{cert}})
	}
	return t, nil
}

// WithoutCertificate returns a Transport like t that never shows the client certificate.
func (t *Transport) WithoutCertificate() *Transport {
	bare := *t
	bare.identified = t.anonymous
	return &bare
}

// Client returns a client that sends through t. It has no timeout of its own.
func (t *Transport) Client() *http.Client {
	return &http.Client{Transport: t, CheckRedirect: CheckRedirect}
}

// RoundTrip sends one request if the policy allows it.
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if tracing.On() {
		return tracing.RoundTrip(req, !LeftOrigin(req), t.send)
	}
	return t.send(req)
}

func (t *Transport) send(req *http.Request) (*http.Response, error) {
	pool, out, err := t.admit(req)
	if err != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, err
	}
	if isWrite(out) {
		return sendOnce(pool, out)
	}
	return pool.RoundTrip(out)
}

// admit returns the request as it may leave, and the pool that it may use.
func (t *Transport) admit(req *http.Request) (*http.Transport, *http.Request, error) {
	if !isHTTP(req.URL) {
		return nil, nil, refuse("only http:// and https:// URLs with a host can be called")
	}
	if err := checkResend(req); err != nil {
		return nil, nil, err
	}
	isTarget := func(u *url.URL) bool { return SameOrigin(u, req.URL) }
	vouched := slices.ContainsFunc(t.vouched, isTarget)
	set, limit := t.anonymous, public
	if LeftOrigin(req) {
		var err error
		if req, err = withoutCredentials(req); err != nil {
			return nil, nil, err
		}
	} else if vouched || slices.ContainsFunc(t.trusted, isTarget) {
		set = t.identified
	}
	if vouched || t.guard.allow.hasHost(req.URL) {
		limit = private
	}
	proxy, err := t.guard.cfg.Proxy(req.URL)
	if err != nil {
		return nil, nil, fmt.Errorf("choose a proxy: %w", err)
	}
	if proxy != nil {
		return set.proxied, req, t.guard.checkProxied(req.Context(), req.URL.Hostname(), limit)
	}
	return set.direct[limit], req, nil
}

func isHTTP(u *url.URL) bool {
	return (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

// pools keeps connections apart by the check that they passed, so that a
// request can't ride on one that it would not have been allowed to open.
type pools struct {
	direct  [private + 1]*http.Transport
	proxied *http.Transport
}

func (g *Guard) newPools(config *tls.Config) *pools {
	direct := func(*url.URL) (*url.URL, error) { return nil, nil }
	return &pools{
		direct:  [...]*http.Transport{public: g.newPool(config, public, direct), private: g.newPool(config, private, direct)},
		proxied: g.newPool(config, private, g.cfg.Proxy), // dials only the operator's proxy
	}
}

// streamWindow is how much of an HTTP/2 answer arrives before it is read. The
// default of 4 MB would bring in every answer that waits for memory.
const streamWindow = 256 << 10

func (g *Guard) newPool(config *tls.Config, limit reach, proxy func(*url.URL) (*url.URL, error)) *http.Transport {
	return &http.Transport{
		// net/http asks for the proxy before every attempt, its own replays included.
		Proxy: func(req *http.Request) (*url.URL, error) {
			if alreadySent(req.Context()) {
				return nil, errReplay
			}
			return proxy(req.URL)
		},
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return g.dial(ctx, address, limit)
		},
		TLSClientConfig:        config.Clone(),
		TLSHandshakeTimeout:    dialTimeout,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: 30 * time.Second, MaxReceiveBufferPerStream: streamWindow},
		MaxIdleConns:           4096,
		MaxIdleConnsPerHost:    1024,
		IdleConnTimeout:        50 * time.Second, // under the 60 s of common load balancers
		MaxResponseHeaderBytes: 1 << 20,
	}
}

func (p *pools) closeIdle() {
	for _, pool := range p.direct {
		pool.CloseIdleConnections()
	}
	p.proxied.CloseIdleConnections()
}
