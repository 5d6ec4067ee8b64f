package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/wickgate/wickgate/e2e/rawmcp"
	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
)

const groupSize = 50

// A size is what a site holds to begin with.
type size struct {
	connectors, operations int
	// The first users have a token each.
	users, tokens int
}

// A site is a Wickgate with invented connectors and users.
type site struct {
	*bench
	size
	stack *stack.Stack
	mock  *mock
	words babbler
	// gateway is where MCP is served, and token that of the first user, who is no admin.
	gateway, token string
	// large has features use their large inputs.
	large bool
}

func email(user int) string { return fmt.Sprintf("user%d@example.com", user) }

func (b *bench) newSite(start func(stack.T, stack.Options) *stack.Stack, options stack.Options, z size) *site {
	// The mock starts first so that it stops last: it would wait for the workers' streams.
	s := &site{bench: b, size: z, mock: b.startMock(), words: newBabbler()}
	s.stack = start(b, options)
	if s.gateway = s.stack.URL; s.stack.Up == nil {
		s.gateway = s.stack.Gateways[0].URL
	}
	all := s.words.catalog("api", s.mock.url, z.connectors, z.operations)
	all.Users = listOf(z.users, func(i int) bundle.User {
		return bundle.User{Email: email(i), Groups: []string{fmt.Sprint("group", i/groupSize)}}
	})
	all.Groups = listOf(z.users/groupSize, func(i int) bundle.Group {
		return bundle.Group{Name: fmt.Sprint("group", i), Tags: []string{everything, fmt.Sprint("team", i)}}
	})
	all.Providers = []bundle.Provider{{Key: "corp", Issuer: s.mock.url, JWTAudience: mockAudience}}
	s.apply(all)
	s.token = s.issue(adminapi.NewToken{User: email(0)}).Secret
	for user := 1; user < z.tokens; user++ {
		s.issue(adminapi.NewToken{User: email(user)})
	}
	return s
}

// pick chooses the small input or the large one.
func (s *site) pick(small, large int) int {
	if s.large {
		return large
	}
	return small
}

func (s *site) encode(value any) string {
	text, err := json.Marshal(value)
	s.check(err)
	return string(text)
}

func (s *site) apply(b bundle.Bundle) { s.stack.Change(s, http.MethodPost, "/apply", b) }

func (s *site) issue(token adminapi.NewToken) adminapi.IssuedToken {
	return stack.API[adminapi.IssuedToken](s, s.stack, http.MethodPost, "/tokens", token)
}

// api makes a request of the admin API that must succeed.
func (s *site) api(method, path, body string) string {
	status, answer := s.stack.Request(s, s.stack.Token, method, adminapi.BasePath+path, body)
	if status != http.StatusOK {
		s.Fatalf("%s %s: %d %.600s", method, path, status, answer)
	}
	return string(answer)
}

func (s *site) get(path string, parts ...string) step {
	return s.expect(func() string { return s.api(http.MethodGet, path, "") }, parts...)
}

func (s *site) command(stdin, line string, parts ...string) step {
	return s.expect(func() string { return s.stack.Pipe(s, stdin, strings.Fields(line)...) }, parts...)
}

// A client is an open MCP connection.
type client struct {
	*site
	raw *rawmcp.Client
}

func (s *site) connectAs(token, path, revision string) client {
	c := client{s, &rawmcp.Client{URL: s.gateway + path, Token: token, Revision: revision}}
	_, err := c.raw.Open(context.Background())
	s.check(err)
	return c
}

func (s *site) connect(path string) client {
	return s.connectAs(s.token, path, mcp.LATEST_PROTOCOL_VERSION)
}

func (c client) send(method, params string) string {
	result, err := c.raw.Send(context.Background(), method, params)
	c.check(err)
	return string(result.JSON())
}

func (c client) call(tool, arguments string) string {
	return c.send("tools/call", `{"name":"`+tool+`","arguments":`+arguments+`}`)
}

func (c client) calling(tool, arguments string, parts ...string) step {
	return c.expect(func() string { return c.call(tool, arguments) }, parts...)
}

func (c client) executing(toolID, params string, parts ...string) step {
	return c.calling("wick_execute", execution(toolID, params), parts...)
}

func execution(toolID, params string) string {
	return fmt.Sprintf(`{"tool_id":"conn:%s","params":%s}`, toolID, params)
}

func batch(calls int, toolID string) string {
	return `{"calls":[` + joined(calls, func(int) string { return execution(toolID, `{"kb":"1"}`) }) + `]}`
}
