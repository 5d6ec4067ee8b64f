package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/datadir"
	"github.com/wickgate/wickgate/internal/version"
)

// answerTimeout outlasts the longest call that a gateway allows.
const answerTimeout = 6 * time.Minute

// A remote carries requests to one server. It adds the token, follows no
// redirect, and turns whatever is not a success into a *failure.
type remote struct {
	url, token string
	transport  *http.Transport
}

// connect finds the server and the token. It sends nothing.
func (c *client) connect() error {
	folder := datadir.Dir(c.dataDir)
	local, notRunning := folder.Address()
	if c.url == "" && notRunning != nil {
		return fmt.Errorf("%w; start one, name its folder with --data-dir, or set WICKGATE_URL and WICKGATE_TOKEN", notRunning)
	}
	address, err := baseURL(cmp.Or(c.url, local))
	if err != nil {
		return err
	}
	token := strings.TrimSpace(c.token)
	if token == "" && notRunning == nil && address == local { // the admin's token goes to its own server alone
		stored, _ := folder.AdminToken()
		token = strings.TrimSpace(cmp.Or(os.Getenv(variableOf("admin-token")), stored))
	}
	if token == "" {
		return fmt.Errorf(`no token for %s; set WICKGATE_TOKEN (an admin makes one with "wickgate token create --user EMAIL")`, address)
	}
	if strings.ContainsFunc(token, unicode.IsControl) {
		return errors.New("the token has a line break or control character in it; set WICKGATE_TOKEN to the token alone")
	}
	c.server = &remote{url: address, token: token, transport: http.DefaultTransport.(*http.Transport).Clone()}
	c.server.transport.ResponseHeaderTimeout = answerTimeout
	c.api, err = adminapi.NewClientWithResponses(address+adminapi.BasePath, adminapi.WithHTTPClient(&http.Client{Transport: c.server}))
	return err
}

// baseURL accepts the MCP URL too, since that is the one that people have at hand.
func baseURL(address string) (string, error) {
	address = strings.TrimRight(strings.TrimSpace(address), "/")
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.User != nil || strings.ContainsAny(address, "?#") || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return "", errors.New("WICKGATE_URL (--url) must be an address such as https://wickgate.example.com or http://127.0.0.1:8700")
	}
	parsed.Path = strings.TrimSuffix(strings.TrimSuffix(parsed.Path, "/mcp"), adminapi.BasePath)
	return parsed.String(), nil
}

// A failure is a request that did not succeed, in words for the user.
type failure adminapi.Error

// Error lists the problems if there are any, since the message only sums them up.
func (f *failure) Error() string {
	var lines []string
	for _, problem := range f.Problems {
		lines = append(lines, describe(problem))
	}
	return cmp.Or(strings.Join(lines, "\n"), f.Message)
}

func describe(problem adminapi.Problem) string {
	return strings.TrimPrefix(problem.Path+": "+problem.Message, ": ")
}

func failf(format string, args ...any) *failure {
	return &failure{Message: fmt.Sprintf(format, args...)}
}

// codeOf is empty unless the admin API gave the error.
func codeOf(err error) adminapi.ErrorCode {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.Code
	}
	return ""
}

func isNotFound(err error) bool { return codeOf(err) == adminapi.ErrorCodeNotFound }

// explain strips what HTTP clients wrap around a failure, and makes the text safe to show.
func explain(err error) error {
	if err == nil {
		return nil
	}
	if f, ok := errors.AsType[*failure](err); ok {
		err = f
	}
	return errors.New(escapeControls(err.Error(), "\n"))
}

func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+r.token)
	request.Header.Set("User-Agent", "wickgate/"+version.String())
	response, err := r.transport.RoundTrip(request)
	if err != nil {
		return nil, r.unanswered(request, err)
	}
	if response.StatusCode < http.StatusMultipleChoices && !strings.HasPrefix(response.Header.Get("Content-Type"), "text/html") {
		return response, nil
	}
	defer response.Body.Close()
	return nil, r.refused(response)
}

func (r *remote) unanswered(request *http.Request, err error) *failure {
	if op, ok := errors.AsType[*net.OpError](err); ok && (op.Op == "dial" || op.Op == "proxyconnect") {
		return failf("can't reach %s: %v; start the server, or correct WICKGATE_URL", r.url, op.Err)
	}
	switch cause := err.Error(); {
	case strings.Contains(cause, "x509:"):
		return failf("%s is not trusted: %v; name its CA's file in SSL_CERT_FILE", r.url, err)
	case strings.Contains(cause, "tls:"):
		return failf("no TLS connection to %s: %v; check http:// or https:// in WICKGATE_URL", r.url, err)
	case errors.Is(request.Context().Err(), context.Canceled):
		err = errors.New("interrupted")
	}
	if request.Method == http.MethodGet {
		return failf("no answer from %s: %v", r.url, err)
	}
	return failf(`no answer from %s: %v; the request may have taken effect, so look at "wickgate runs list" or "wickgate changes" before repeating it`, r.url, err)
}

func (r *remote) refused(response *http.Response) *failure {
	var body struct {
		failure
		RPC struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	_ = json.UnmarshalRead(io.LimitReader(response.Body, 8<<20), &body) // another program's answer has neither shape
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		return failf(`%s refused the token: it is wrong, expired or revoked, or its user is disabled; set WICKGATE_TOKEN to one from "wickgate token create"`, r.url)
	case body.Code != "" && !strings.HasPrefix(body.Message, "there is no route"):
		return &body.failure
	case body.RPC.Message != "":
		return failf("%s", body.RPC.Message)
	case response.Header.Get("Location") != "":
		return failf("%s redirects to %s; set WICKGATE_URL to the server's own address", r.url, response.Header.Get("Location"))
	case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status == http.StatusRequestEntityTooLarge:
		return failf("%s answered %s; see the log of the server, or of the proxy in front of it", r.url, response.Status)
	}
	return failf("%s does not answer like Wickgate (%s at %s); correct WICKGATE_URL", r.url, response.Status, response.Request.URL.Path)
}

// answer returns the body of a generated call's success.
func answer[T any](response interface{ GetJSON200() *T }, err error) (body T, _ error) {
	if err == nil && response.GetJSON200() != nil {
		return *response.GetJSON200(), nil
	}
	return body, cmp.Or(err, errors.New("the server does not answer like Wickgate; correct WICKGATE_URL"))
}

// maxPage is the largest page that the API gives.
const maxPage = 1000

// collect gathers pages until it has limit entries, or all of them if limit is 0.
func collect[T any](c *client, limit uint, page func(cursor *string, size *int) ([]T, string, error)) ([]T, error) {
	var all []T
	for cursor := ""; ; {
		size := maxPage
		if limit > 0 {
			size = int(min(limit-uint(len(all)), maxPage))
		}
		items, next, err := page(optional(cursor), &size)
		if all, cursor = append(all, items...), next; err != nil || cursor == "" {
			return all, err
		}
		if limit > 0 && uint(len(all)) >= limit {
			if c.output == "text" {
				c.note("There are more than these %d; --limit 0 lists all.", limit)
			}
			return all, nil
		}
	}
}
