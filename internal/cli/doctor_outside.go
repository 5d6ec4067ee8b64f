package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/wickgate/wickgate/internal/checkup"
	"github.com/wickgate/wickgate/internal/httpd"
)

const (
	resourceMetadata = "/.well-known/oauth-protected-resource"
	serverMetadata   = "/.well-known/oauth-authorization-server"
	routeToGateway   = "have the edge send /mcp, " + resourceMetadata + " and what lies under both to the gateways"
	setPublicURL     = "set WICKGATE_PUBLIC_URL, on control and the gateways, to the one address that users see"
	initialize       = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"wickgate doctor","version":"1"}}}`
)

// An outsider sees a deployment as a new MCP client does.
type outsider struct {
	ctx     context.Context
	address *url.URL
	client  *http.Client
	// The public URLs that the services gave, if they answered.
	gatewayURL, controlURL string
}

func newOutsider(ctx context.Context, address string) *outsider {
	parsed, _ := url.Parse(address) // baseURL made it
	return &outsider{ctx: ctx, address: parsed, client: &http.Client{
		Timeout:       checkPatience,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// A sighting is one answer, or the lack of one.
type sighting struct {
	err    error
	code   int
	status string
	header http.Header
	tls    *tls.ConnectionState
	// Of the metadata that the body may be.
	Resource string `json:"resource"`
	Issuer   string `json:"issuer"`
}

// ask sends a GET, or with a body a POST.
func (o *outsider) ask(address, body, token string) (s sighting) {
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, _ := http.NewRequestWithContext(o.ctx, method, address, strings.NewReader(body)) // the address has been parsed
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := o.client.Do(request)
	if err != nil {
		return sighting{err: errors.Unwrap(err), status: "nothing"}
	}
	defer response.Body.Close()
	_ = json.UnmarshalRead(io.LimitReader(response.Body, 1<<20), &s) // other answers leave the fields empty
	s.code, s.status, s.header, s.tls = response.StatusCode, response.Status, response.Header, response.TLS
	return s
}

// wellKnown is where a client looks for metadata: before the address's own path.
func (o *outsider) wellKnown(name, path string) string {
	return o.address.Scheme + "://" + o.address.Host + name + o.address.EscapedPath() + path
}

func (o *outsider) checkAddress(p checkup.Part) {
	seen := o.ask(o.address.String()+"/healthz", "", "")
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](seen.err); ok {
		p.Fail("give the edge a current certificate for this name, or name its CA's file in SSL_CERT_FILE", "%s is not trusted: %v", o.address, untrusted.Err)
		return
	}
	switch {
	case seen.err != nil:
		p.Fail("start the server or the edge, or correct WICKGATE_URL", "%s does not answer: %v", o.address, seen.err)
	case seen.header.Get("Location") != "":
		p.Fail("set WICKGATE_URL to the server's own address, and have the edge ask for no login of its own", "%s redirects to %s", o.address, seen.header.Get("Location"))
	case seen.tls != nil:
		certificate := seen.tls.PeerCertificates[0]
		p.Expiry(o.address.Hostname(), certificate.NotBefore, certificate.NotAfter)
	}
	p.Pass("%s answers", o.address)
}

func (o *outsider) checkRoutes(p checkup.Part) {
	misrouted := func(path string, seen sighting, service, fix string) {
		if seen.err != nil || seen.code >= http.StatusInternalServerError {
			fix = "start " + service + ", and see its /readyz and the edge's log"
		}
		p.Fail(fix, "%s does not reach %s: it answers %s", path, service, seen.status)
	}
	for _, path := range []string{"/mcp", "/mcp/instances/doctor"} {
		if seen := o.ask(o.address.String()+path, initialize, ""); !strings.Contains(seen.header.Get("WWW-Authenticate"), "resource_metadata=") {
			misrouted(path, seen, "a gateway", routeToGateway)
			break
		}
	}
	seen := o.ask(o.wellKnown(resourceMetadata, "/mcp"), "", "")
	if o.gatewayURL = strings.TrimSuffix(seen.Resource, "/mcp"); o.gatewayURL == "" {
		misrouted(resourceMetadata, seen, "a gateway", routeToGateway)
	}
	seen = o.ask(o.wellKnown(serverMetadata, ""), "", "")
	if o.controlURL = seen.Issuer; o.controlURL == "" {
		misrouted(serverMetadata, seen, "control", "have the edge send all but the gateways' paths to control")
	}
	p.Pass("/mcp and its metadata reach a gateway, and the rest reaches control")
}

func (o *outsider) checkPublicURL(p checkup.Part) {
	if o.gatewayURL == "" || o.controlURL == "" {
		return
	}
	public, err := url.Parse(o.controlURL)
	switch {
	case o.gatewayURL != o.controlURL:
		p.Fail(setPublicURL, "control has %s, but a gateway has %s", o.controlURL, o.gatewayURL)
	case err != nil || !httpd.Confidential(public):
		p.Fail("put a proxy with TLS in front, and "+setPublicURL, "%s is not HTTPS, so tokens cross the network in the clear", o.controlURL)
	case o.controlURL == o.address.String():
	case httpd.IsLoopback(o.address.Hostname()):
		p.Warn("to check the way that users come, run: wickgate doctor --url "+o.controlURL, "it is %s, and this check went to %s", o.controlURL, o.address)
	default:
		p.Fail(setPublicURL, "it is %s, so a client that comes by %s can't sign in", o.controlURL, o.address)
	}
	p.Pass("%s", o.controlURL)
}

// checkToken is for a token that control has accepted.
func (o *outsider) checkToken(p checkup.Part, token string) {
	if o.gatewayURL == "" {
		return
	}
	switch seen := o.ask(o.address.String()+"/mcp", initialize, token); seen.code {
	case http.StatusOK:
	case http.StatusUnauthorized:
		p.Fail("have the edge pass the Authorization header on, and give control and the gateways the same NATS", "control takes it, but a gateway does not")
	default:
		p.Fail("see the other checks, and the gateway's /readyz", "control takes it, but /mcp answers %s", seen.status)
	}
}
