// Package rawmcp is an MCP client of any revision for tests that look at exact JSON.
package rawmcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/wickgate/wickgate/internal/rawjson"
)

// A Client makes requests of one endpoint. Call Open first.
type Client struct {
	URL, Token, Revision string
	// UserAgent may be empty.
	UserAgent string
	// Capabilities is a JSON object, or empty for none.
	Capabilities string
	// Answer returns the result for a server's question.
	Answer func(method string, params rawjson.Object) string
	// Heard, if set, gets notifications.
	Heard func(method string, params rawjson.Object)

	session string
	lastID  atomic.Int64
}

// An Error is the JSON of a JSON-RPC error, or the body of a refusal.
type Error struct {
	Status int
	JSON   string
}

func (e *Error) Error() string { return fmt.Sprintf("HTTP %d: %s", e.Status, e.JSON) }

func (c *Client) modern() bool { return mcp.IsModernProtocol(c.Revision) }

// Open returns the result of initialize or server/discover.
func (c *Client) Open(ctx context.Context) (rawjson.Object, error) {
	if c.Capabilities == "" {
		c.Capabilities = "{}"
	}
	if c.modern() {
		return c.Send(ctx, "server/discover", "{}")
	}
	return c.Send(ctx, "initialize", fmt.Sprintf(`{"protocolVersion":%q,"capabilities":%s,"clientInfo":{"name":"e2e","version":"1"}}`, c.Revision, c.Capabilities))
}

// Do sends a request, and again with answers for as long as it needs input.
func (c *Client) Do(ctx context.Context, method, params string) (rawjson.Object, error) {
	for {
		result, err := c.Send(ctx, method, params)
		if result.Text("resultType") != "input_required" {
			return result, err
		}
		params = c.Retry(params, result)
	}
}

// Retry returns params with the answers to an input_required result.
func (c *Client) Retry(params string, result rawjson.Object) string {
	var answers rawjson.Object
	for _, input := range rawjson.Members(result.Get("inputRequests")) {
		question := rawjson.Members(input.Value)
		answers.Set(input.Name, []byte(c.Answer(question.Text("method"), rawjson.Members(question.Get("params")))))
	}
	retry := rawjson.Members([]byte(params))
	retry.Set("inputResponses", answers.JSON())
	retry.Set("requestState", result.Get("requestState"))
	return string(retry.JSON())
}

// Send sends one request.
func (c *Client) Send(ctx context.Context, method, params string) (rawjson.Object, error) {
	members, header := rawjson.Members([]byte(params)), http.Header{}
	if c.modern() {
		meta := rawjson.Members(members.Get("_meta"))
		meta.Set(mcp.MetaKeyProtocolVersion, rawjson.Quote(c.Revision))
		meta.Set(mcp.MetaKeyClientCapabilities, []byte(c.Capabilities))
		members.Set("_meta", meta.JSON())
		for name, value := range mcp.StandardHeaders(c.Revision, mcp.MCPMethod(method), []byte(params)) {
			header.Set(name, value)
		}
	}
	return c.exchange(ctx, http.MethodPost, header, fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, c.lastID.Add(1), method, members.JSON()))
}

// Post sends a notification or a response.
func (c *Client) Post(ctx context.Context, message string) error {
	_, err := c.exchange(ctx, http.MethodPost, http.Header{}, message)
	return err
}

// Cancel cancels the latest request of a legacy client.
func (c *Client) Cancel(ctx context.Context) error {
	return c.Post(ctx, fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, c.lastID.Load()))
}

// Opened is heard when a stream of notifications is open, in either era.
const Opened = "notifications/subscriptions/acknowledged"

// Listen hears changes to every list, and updates of one resource, until ctx ends.
func (c *Client) Listen(ctx context.Context, uri string) error {
	if c.modern() {
		_, err := c.Send(ctx, "subscriptions/listen", fmt.Sprintf(
			`{"notifications":{"toolsListChanged":true,"promptsListChanged":true,"resourcesListChanged":true,"resourceSubscriptions":[%q]}}`, uri))
		return err
	}
	if _, err := c.Send(ctx, "resources/subscribe", fmt.Sprintf(`{"uri":%q}`, uri)); err != nil {
		return err
	}
	_, err := c.exchange(ctx, http.MethodGet, http.Header{}, "")
	return err
}

func (c *Client) exchange(ctx context.Context, verb string, header http.Header, body string) (rawjson.Object, error) {
	req, err := http.NewRequestWithContext(ctx, verb, c.URL, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = header
	header.Set("Authorization", "Bearer "+c.Token)
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, text/event-stream")
	header.Set(mcp.HeaderProtocolVersion, c.Revision)
	if c.UserAgent != "" {
		header.Set("User-Agent", c.UserAgent)
	}
	if c.session != "" {
		header.Set("Mcp-Session-Id", c.session)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if id := resp.Header.Get("Mcp-Session-Id"); id != "" && c.session == "" {
		c.session = id
	}
	if resp.Header.Get("Content-Type") == "text/event-stream" {
		if verb == http.MethodGet {
			c.Heard(Opened, nil)
		}
		return c.readStream(ctx, resp.Body)
	}
	answer, err := io.ReadAll(resp.Body)
	if err != nil || resp.StatusCode == http.StatusAccepted {
		return nil, err
	}
	return outcome(resp.StatusCode, answer)
}

func outcome(status int, response []byte) (rawjson.Object, error) {
	message := rawjson.Members(response)
	if result := message.Get("result"); result != nil {
		return rawjson.Parse(result)
	} else if failure := message.Get("error"); failure != nil {
		response = failure
	}
	return nil, &Error{status, string(response)}
}

func (c *Client) readStream(ctx context.Context, body io.Reader) (rawjson.Object, error) {
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		data, ok := bytes.CutPrefix(bytes.Clone(lines.Bytes()), []byte("data:"))
		message := rawjson.Members(data)
		method, params := message.Text("method"), rawjson.Members(message.Get("params"))
		switch id := message.Get("id"); {
		case !ok:
		case method == "":
			return outcome(http.StatusOK, data)
		case id != nil:
			if err := c.Post(ctx, fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, id, c.Answer(method, params))); err != nil {
				return nil, err
			}
		case c.Heard != nil:
			c.Heard(method, params)
		}
	}
	return nil, errors.Join(errors.New("the stream ended"), lines.Err())
}
