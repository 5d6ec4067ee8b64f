package upstream

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
)

const refreshes = "refresh_token"

func (s *site) connect() {
	s.Helper()
	if login := s.ConnectAccount(s.T, stack.NewBrowser(), adminapi.NewLogin{Instance: s.key}); login.Status != adminapi.LoginStatusDone {
		s.Fatalf("the login ended as %+v", login)
	}
}

// connected returns an MCP server whose instance has an account.
func connected(t *testing.T, settings providerSettings) (*site, *provider) {
	s := newSite(t)
	p := newProvider(s)
	p.set(settings)
	s.want(s.apply(s.bundle("url: %s/mcp, auth_scheme: oauth", p.url)), "Disconnected", "no account is connected")
	s.equal("the account", s.account().Status, adminapi.AccountStatusNotConnected)
	s.connect()
	return s, p
}

// api is an HTTP connector with one write. It takes the members of the oauth section.
func (s *site) api(baseURL, oauth string) string {
	return fmt.Sprintf(`
connectors:
  - key: %s
    name: API
    auth: {scheme: oauth, oauth: {%s}}
    configs: [{key: base_url, required: true}, {key: client_id, required: true}, {key: client_secret, secret: true, required: true}]
    ops: [{key: read, name: Post, description: Post., request: {method: POST, url_template: "{{.cfg.base_url}}/api", body_template: posted, content_type: text/plain}}]
instances: [{id: %[1]s, connector: %[1]s, config: {base_url: %[3]q, client_id: manual, client_secret: %s}}]`, s.key, oauth, baseURL, clientSecret)
}

// together makes ten calls at once, as users who are spread over the workers.
func (s *site) together() (call func()) {
	var clients []stack.Client
	for range 10 {
		clients = append(clients, stack.Connect(s.T, s.URL+"/mcp", s.NewUser(s.T, "custom:"+s.key).Token))
	}
	return func() {
		var calls sync.WaitGroup
		for _, c := range clients {
			calls.Go(func() {
				if result, err := c.Execute(s.tool("read"), nil); err != nil || result.IsError {
					s.Errorf("a call gave %+v, %v", result, err)
				}
			})
		}
		calls.Wait()
	}
}

func TestA4TenCallsOnTwoWorkersRefreshOnce(t *testing.T) {
	s, p := connected(t, providerSettings{})
	s.secondControl()
	s.secondControl()
	call := s.together()
	for round := 1; round <= 5; round++ {
		p.expire()
		call()
		s.equal("refreshes", p.count(refreshes), round)
	}
	s.want(s.call("echo"), "Bearer [masked:access_token]")
	s.wantNo(s.shown(), p.secrets()...)
}

func TestATokenIsRenewedWhenItsTimeIsUp(t *testing.T) {
	s, p := connected(t, providerSettings{expiresIn: 1})
	s.CLI(t, "key", "rotate")
	stack.Await(t, "a refresh", func() bool { s.call("read"); return p.count(refreshes) > 0 })
}

func TestA5A401IsRetriedOnceAndThenShownToTheAdmin(t *testing.T) {
	for name, spoil := range map[string]func(*provider){
		"the new token is refused too": func(p *provider) { p.set(providerSettings{refusesAll: true}) },
		"the refresh token is dead":    func(p *provider) { p.with(func() { clear(p.access); clear(p.refresh) }) },
	} {
		t.Run(name, func(t *testing.T) {
			s, p := connected(t, providerSettings{})
			s.call("read")
			spoil(p)
			for range 3 {
				s.want(s.fail("read"), "needs authorizing again", "wickgate connect "+s.key)
			}
			s.equal("refreshes", p.count(refreshes), 1)
			s.equal("the account", s.account().Status, adminapi.AccountStatusNeedsAuthorization)
			s.wantNo(s.shown(), p.secrets()...)

			p.set(providerSettings{})
			s.connect()
			s.call("read")
			s.equal("the account", s.account().Status, adminapi.AccountStatusConnected)
		})
	}
}

func TestAnOutageOfTheAuthorizationServerDoesNotEndTheAccount(t *testing.T) {
	s, p := connected(t, providerSettings{})
	p.set(providerSettings{down: true})
	p.expire()
	before := s.Control.Metrics(t)
	s.want(s.fail("read"), "HTTP 503")
	p.set(providerSettings{})
	s.awaitTool("read")
	for _, outcome := range []string{`outcome="failed"`, `outcome="success"`} {
		const name = "wickgate_token_refreshes_total"
		s.equal("a refresh is counted with "+outcome, s.Control.Metrics(t).Sum(name, outcome) > before.Sum(name, outcome), true)
	}
}

func TestA6TheResourceIsOmittedOrOverriddenInEveryRequest(t *testing.T) {
	for setting, resource := range map[string]string{"omit_resource: true": "-", "resource: 'api://notes'": "api://notes"} {
		t.Run(setting, func(t *testing.T) {
			s := newSite(t)
			p := newProvider(s)
			p.set(providerSettings{onlyResource: resource})
			s.apply(s.bundle("url: %s/mcp, auth_scheme: oauth", p.url))
			login := stack.API[adminapi.Login](t, s.Stack, "POST", "/logins", adminapi.NewLogin{Instance: s.key})
			_, page := stack.NewBrowser().Visit(t, login.URL)
			s.want(page, "invalid_target &lt;b&gt;no", "oauth.omit_resource")

			s.apply(s.bundle("url: %s/mcp, auth_scheme: oauth, oauth: {%s}", p.url, setting))
			s.connect()
			p.expire()
			s.call("read")
			p.with(func() { s.equal("resources", p.resources, []string{p.url + "/mcp", resource, resource, resource}) })
		})
	}
}

func TestStepUpAsksForTheOldScopesAndTheNew(t *testing.T) {
	s, p := connected(t, providerSettings{})
	p.set(providerSettings{needs: "write"})
	s.want(s.fail("read"), "more scopes")
	s.want(s.account().Reason, "write")
	s.connect()
	s.equal("scopes", s.account().Scopes, []string{"read", "write"})
	s.call("read")
}

func TestCallsGoOnWithAValidTokenWhileControlIsDown(t *testing.T) {
	s, p := connected(t, providerSettings{})
	call := s.together()
	s.Control.Kill()
	call()
	p.expire()
	s.want(s.fail("read"), "control")
	s.Control.Start(t).AwaitReady(t)
	s.awaitTool("read")
}

func TestTheLoginOfATestBecomesTheFirstInstance(t *testing.T) {
	s := newSite(t)
	p := newProvider(s)
	draft := adminapi.ServerDraft{Definition: definition.Definition{Key: s.key, Name: "Server", MCP: &definition.MCPServer{
		URL: p.url + "/mcp", AuthScheme: definition.AuthOAuth, OAuth: &definition.OAuth{ClientID: "manual", ClientSecret: clientSecret},
	}}}
	s.want(s.request("POST", "/servers/test", draft), `"needs_login":true`)
	s.want(s.request("POST", "/connectors", draft), "400", "nothing is saved")
	draft.Login = s.ConnectAccount(t, stack.NewBrowser(), adminapi.NewLogin{Draft: draft}).ID
	s.want(s.request("POST", "/servers/test", draft), `"connected":true`)

	draft.Definition.MCP.URL = serve(t, newServer())
	s.want(s.request("POST", "/servers/test", draft), "409", "sign in again")
	draft.Definition.MCP.URL = p.url + "/mcp"
	s.Change(t, "POST", "/connectors", draft)
	p.expire()
	s.call("read")
	s.want(s.request("POST", "/servers/test", draft), "404", "no such login")
	s.wantNo(s.shown(), p.secrets()...)

	s.Change(t, "POST", "/instances/"+s.key+"/duplicate", adminapi.Duplicate{ID: s.key + "b"})
	s.want(s.client().Fail(t, "conn:"+s.key+"b/read", nil), "not connected")
	s.CLI(t, "disconnect", s.key)
	s.want(s.fail("read"), "not connected")
}

func TestALoginBelongsToOneAdminAndOneBrowserOnAnyReplica(t *testing.T) {
	s, _ := connected(t, providerSettings{})
	second, browser := s.secondControl(), stack.NewBrowser()
	login := stack.API[adminapi.Login](t, s.Stack, "POST", "/logins", adminapi.NewLogin{Instance: s.key})
	var callback string
	browser.CheckRedirect = func(next *http.Request, _ []*http.Request) error {
		if next.URL.Path != "/upstream/callback" {
			return nil
		}
		callback = second.URL + next.URL.RequestURI()
		return http.ErrUseLastResponse
	}
	browser.Visit(t, login.URL)
	visit := func(b stack.Browser, address string) int { status, _ := b.Visit(t, address); return status }
	s.equal("the link, opened again", visit(stack.NewBrowser(), login.URL), http.StatusNotFound)
	s.equal("the callback in another browser", visit(stack.NewBrowser(), callback), http.StatusNotFound)
	s.equal("the callback on another replica", visit(browser, callback), http.StatusOK)
	s.equal("the callback, repeated", visit(browser, callback), http.StatusNotFound)
	s.want(s.request("GET", "/logins/"+login.ID, nil), `"done"`)

	email := s.key + "@example.com"
	s.Change(t, "POST", "/users", adminapi.UserSpec{Email: email, Admin: true})
	status, _ := s.Request(t, s.CLI(t, "token", "create", "--user", email), "GET", adminapi.BasePath+"/logins/"+login.ID, "")
	s.equal("the login, as another admin", status, http.StatusNotFound)
}

func TestConnectPrintsALinkAndWaits(t *testing.T) {
	s, _ := connected(t, providerSettings{})
	s.CLI(t, "disconnect", s.key)
	command := stack.Launch(t, &stack.Process{
		Name: "connect", Args: []string{stack.Binary(t), "connect", s.key}, Env: []string{"WICKGATE_URL=" + s.URL, "WICKGATE_TOKEN=" + s.Token},
	})
	stack.Await(t, "the link", func() bool { return strings.Contains(command.Log(), "ticket=") })
	words := strings.Fields(command.Log())
	stack.NewBrowser().Visit(t, words[slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, s.URL) })])
	stack.Await(t, "the command to end", func() bool { return strings.Contains(command.Log(), "is connected") })
	s.call("read")
}

func TestAnHTTPWriteIsSentAgainOnlyAfterA401(t *testing.T) {
	s := newSite(t)
	p := newProvider(s)
	const endpoints = "authorization_url: /authorize, token_url: /token, scopes: read"
	s.apply(s.api(p.url, endpoints))
	s.want(s.fail("read"), "not connected")
	s.connect()
	p.expire()
	s.equal("the answer", s.call("read"), "posted Bearer [masked:access_token]")
	s.equal("writes that ran", p.count("api"), 1)

	elsewhere := newProvider(s)
	draft := adminapi.DraftTest{Definition: s.connector().Definition, Operation: "read", Instance: bundle.Instance{
		ID: s.key, Config: map[string]string{"base_url": elsewhere.url, "client_id": "manual", "client_secret": "another"},
	}}
	s.want(s.request("POST", "/drafts/test", draft), "no account is connected")
	s.want(s.apply(s.api(elsewhere.url, endpoints)), "is disconnected")
	s.want(s.fail("read"), "not connected")
}

func TestClientCredentialsNeedNoLogin(t *testing.T) {
	s := newSite(t)
	p := newProvider(s)
	const grant = "grant: client_credentials, token_url: %s/token, scopes: read"
	bundle := s.api(p.url, fmt.Sprintf(grant, p.url))
	s.apply(strings.Replace(bundle, clientSecret, "a-mistyped-secret", 1))
	refusal := s.fail("read")
	s.want(refusal, "invalid_client")
	s.wantNo(refusal+s.shown(), "a-mistyped-secret")

	s.apply(bundle)
	s.awaitTool("read")
	call, before := s.together(), p.count("client_credentials")
	p.expire()
	call()
	s.equal("new tokens", p.count("client_credentials")-before, 1)

	s.apply(strings.Replace(bundle, clientSecret, "a-mistyped-secret", 1))
	s.want(s.fail("read"), "invalid_client")

	moved := strings.Replace(s.api(p.url, fmt.Sprintf(grant, newProvider(s).url)), ", client_secret: "+clientSecret, "", 1)
	s.want(s.run(false, moved, "apply", "-f", "-"), "client_secret", "enter it again")

	server := newSite(t)
	server.apply(server.bundle("url: %s/mcp, auth_scheme: oauth, oauth: {grant: client_credentials, client_id: manual, client_secret: %s}", p.url, clientSecret))
	server.call("read")
	before = p.count("client_credentials")
	server.CLI(t, "sync", server.key)
	s.equal("tokens for a sync", p.count("client_credentials")-before, 0)
}
