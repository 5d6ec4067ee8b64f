package upstream

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/fakemcp"
)

const bearer, headerKey = "bearer-7c1e5a90d2", "header-key-53b8e1f7"

// guarded lets in only requests with both secrets.
func guarded(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+bearer || r.Header.Get("X-Api-Key") != headerKey {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// A switchable server answers 503 while it is down.
type switchable struct {
	*fakemcp.Server
	down atomic.Bool
}

func (s *switchable) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.down.Load() {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	s.Server.ServeHTTP(w, r)
}

func TestSecretsAreKeptUntilTheOriginChanges(t *testing.T) {
	s := newSite(t)
	const section = "url: %q, auth_scheme: bearer, auth_secret: %q, headers: [{key: X-Api-Key, value: %q}]"
	first, second := serve(t, guarded(newServer("old"))), serve(t, guarded(newServer("new")))
	s.apply(s.bundle(section, first, bearer, headerKey))
	s.want(s.apply(s.bundle(section, first, bearer, headerKey)), "no changes")
	s.want(s.apply(s.CLI(t, "export", s.key)), "no changes")
	s.CLI(t, "key", "rotate")
	s.call("old")

	read := s.connector()
	s.equal("the secret as it is read", read.Definition.MCP.AuthSecret, adminapi.Mask)
	read.Definition.Name = "Renamed"
	s.Change(t, "PUT", fmt.Sprintf("/connectors/%s?version=%d", s.key, read.Summary.Version), read.Definition)
	s.call("old")

	s.want(s.run(false, s.bundle(section, second, "", ""), "apply", "-f", "-"), "mcp.auth_secret", "mcp.headers[0].value", "enter it again")
	read.Definition.MCP.URL = second
	s.want(s.request("POST", "/servers/test", adminapi.ServerDraft{Definition: read.Definition}), "400", "enter it again")
	s.apply(s.bundle(section, second, bearer, headerKey))
	s.call("new")
	s.wantNo(s.shown(), bearer, headerKey)

	s.want(s.apply(s.bundle(section, second, "wrong-token", "")), "secret.auth_secret", "Disconnected", "401")
	s.fail("new")
}

func TestAKeyInTheURLIsASecret(t *testing.T) {
	const key, spelt = "url-key+7c1d90", "url-key%2B7c1d90"
	s, server := newSite(t), newServer()
	server.Tool("echo", func(*fakemcp.Call) fakemcp.Reply { return fakemcp.Text("%s or %s", key, spelt) })
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.RawQuery != "team=a%20b&exaApiKey="+spelt {
			http.Error(w, r.URL.RawQuery, http.StatusUnauthorized)
			return
		}
		server.ServeHTTP(w, r)
	})
	const section = `url: "%s/mcp?team=a%%20b&exaApiKey=%s"`
	first := serve(t, handler)
	s.apply(s.bundle(section, first, spelt))
	s.want(s.apply(s.bundle(section, first, spelt)), "no changes")
	exported := s.CLI(t, "export", s.key)
	s.want(exported, "?team=a%20b&exaApiKey=********")
	s.want(s.apply(exported), "no changes")
	s.run(true, "", "sync", s.key)
	s.equal("the echo", s.call("echo"), "[masked:exaApiKey] or [masked:exaApiKey]")

	s.want(s.run(false, s.bundle(section, serve(t, handler), "********"), "apply", "-f", "-"), "mcp.url", "enter it again")
	said := s.apply(s.bundle(section, first, "wrong-key-7c1d90"))
	s.want(said, "Disconnected", "exaApiKey=[masked:exaApiKey]")
	s.wantNo(said+s.shown(), "7c1d90")
}

func TestKeysInTheURLsPathAreSecrets(t *testing.T) {
	const first, second = "eDdLcTJtUHo5THdS4%3D", "3f2b8c1e-5a4d-4e6f-9b7a-0c1d2e3f4a5b"
	const path = "/s/" + first + "/team-2024/" + second + "/mcp"
	s, server := newSite(t), newServer()
	server.Tool("echo", func(*fakemcp.Call) fakemcp.Reply { return fakemcp.Text("%s", path) })
	origin := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.RequestURI != path {
			http.NotFound(w, r)
			return
		}
		server.ServeHTTP(w, r)
	}))
	said := s.apply(s.bundle(`url: "%s%s"`, origin, path))
	exported := s.CLI(t, "export", s.key)
	s.want(exported, "/s/********/team-2024/********/mcp")
	s.want(s.apply(exported), "no changes")
	s.equal("the echo", s.call("echo"), "/s/[masked:path_key]/team-2024/[masked:path_key_2]/mcp")
	s.wantNo(said+s.shown(), "eDdLcTJt", second)
}

func TestTheAPISavesOnlyAServerThatPassesItsTest(t *testing.T) {
	s, server := newSite(t), &switchable{Server: newServer("read", "dump", "delete_all")}
	server.ToolJSON(`{"name":"odd\u0000","inputSchema":{"type":"string"}}`, nil)
	def := definition.Definition{Key: s.key, Name: "Server", MCP: &definition.MCPServer{URL: serve(t, server), Excluded: []string{"dump"}}}
	server.down.Store(true)
	s.want(s.request("POST", "/connectors", adminapi.NewConnector{Definition: def}), "400", "nothing is saved", "503")
	s.want(s.request("GET", "/connectors/"+s.key, nil), "404")

	server.down.Store(false)
	test := stack.API[adminapi.ServerTest](t, s.Stack, "POST", "/servers/test", adminapi.ServerDraft{Definition: def})
	s.equal("the tested tools", test.Tools, []adminapi.ServerTool{
		{Name: "read", Description: "Runs read."},
		{Name: "dump", Description: "Runs dump.", Excluded: true},
		{Name: "delete_all", Description: "Runs delete_all.", Destructive: true},
	})
	s.want(s.run(true, s.bundle("url: %q, excluded: [dump, raed]", def.MCP.URL), "probe", "-f", "-", "--save"), "is skipped", `did you mean "read"`)
	s.equal("the skipped tools", len(s.connector().Summary.Server.Skipped), 1)
	s.call("read")
	s.fail("dump")
	s.fail("delete_all")

	server.down.Store(true)
	def.MCP.Excluded = nil
	s.want(s.request("PUT", fmt.Sprintf("/connectors/%s?version=%d", s.key, s.connector().Summary.Version), def), "400", "nothing is saved")
	s.equal("the served tools", s.connector().Summary.Operations, 2)
}

func TestAServerIsRegisteredByItsURLAlone(t *testing.T) {
	s, server := newSite(t), newServer("read")
	url := serve(t, guarded(server))
	s.want(s.run(false, "", "probe", url), "401")
	s.want(s.run(false, "", "probe", "--url", url), "Wickgate's own address")
	s.want(s.run(false, "", "probe", url, "--save"), "--key")

	url = serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("X-Api-Key", headerKey)
		guarded(server).ServeHTTP(w, r)
	}))
	s.want(s.run(true, "", "probe", url, "--bearer", bearer), "Runs read.")
	s.run(true, "", "probe", url, "--bearer", bearer, "--key", s.key, "--save")
	s.call("read")
}

func TestAServersSecretIsReplacedOnlyByOneThatItAccepts(t *testing.T) {
	s, server := newSite(t), newServer("read")
	var accepted atomic.Value
	accepted.Store("the-first-token")
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+accepted.Load().(string) || r.Header.Get("X-Api-Key") != headerKey {
			http.Error(w, "who?", http.StatusUnauthorized)
			return
		}
		server.ServeHTTP(w, r)
	}))
	s.apply(s.bundle("url: %q, auth_scheme: bearer, auth_secret: the-first-token, headers: [{key: X-Api-Key, value: %q}]", url, headerKey))
	s.want(s.run(false, "", "instances", "set", s.key, "--set", "api_key=other"), "wickgate connectors set "+s.key)
	s.want(s.run(false, "", "connectors", "set", s.key, "--set", "token=other"), "auth_secret", "header.x-api-key")
	s.want(s.run(false, "", "connectors", "set", s.key, "--set", "header.x-api-key=mistyped"), "401", "nothing is saved")
	s.call("read")

	accepted.Store("the-second-token")
	s.run(true, "the-second-token\r\n", "connectors", "set", s.key, "--set-file", "auth_secret=-")
	s.call("read")
}

func TestOnlyAChangedListMakesAVersion(t *testing.T) {
	s, server := newSite(t), newServer()
	var listed atomic.Pointer[[]string]
	list := func(names ...string) {
		for i, name := range names {
			names[i] = fmt.Sprintf(`{"name":%q,"inputSchema":{"type":"object"}}`, name)
		}
		listed.Store(&names)
	}
	server.Handle("tools/list", func(*fakemcp.Call) fakemcp.Reply {
		return fakemcp.Result(`{"tools":[%s]}`, strings.Join(*listed.Load(), ","))
	})
	list("one", "two")
	s.apply(s.bundle("url: %q", serve(t, server)))
	list("two", "one")
	s.want(s.run(true, "", "sync", s.key), "no changes", "Connected, with 2 tools")
	s.equal("the version", s.connector().Summary.Version, 1)

	list("one", "three")
	s.run(true, "", "sync", s.key)
	s.want(s.CLI(t, "changes", "--id", s.key, "-o", "json"), "ops.three", "ops.two")

	s.CLI(t, "connectors", "disable", s.key)
	s.want(s.apply(s.CLI(t, "export", s.key)), "no changes")
	s.equal("the status while disabled", s.connector().Summary.Server.Connected, true)
	list("one")
	s.CLI(t, "connectors", "enable", s.key)
	s.equal("the tools after enabling", s.connector().Summary.Operations, 1)

	server.Handle("tools/list", func(*fakemcp.Call) fakemcp.Reply { return fakemcp.Result(`{"tools":7}`) })
	s.want(s.run(false, "", "sync", s.key), "Disconnected, and keeps its 1 tools")
	s.want(s.CLI(t, "connectors", "list"), "Disconnected")
}

func TestM9AServerThatIsDownComesBackByItself(t *testing.T) {
	s, other, server := newSite(t), newSite(t), &switchable{Server: newServer("read", "delete_all")}
	server.down.Store(true)
	other.apply(other.bundle("url: %q", serve(t, newServer("read"))))
	bundle := strings.Replace(s.bundle("url: %q", serve(t, server)), "{id:", "{ops: {delete_all: {enabled: true}}, id:", 1)
	s.want(s.apply(bundle), "saved as Disconnected", "503")
	other.call("read")

	server.down.Store(false)
	s.awaitTool("read")
	s.call("delete_all")
	s.equal("connected", s.connector().Summary.Server.Connected, true)
}

func TestAStalledServerHoldsUpNoChangeAndNoStart(t *testing.T) {
	s, stalled, quiet := newSite(t), newServer("read"), newServer("read")
	other := newSite(t)
	s.apply(s.bundle("url: %q", serve(t, stalled)))
	other.apply(other.bundle("url: %q", serve(t, quiet)))
	asked, release := make(chan bool, 16), make(chan bool)
	defer close(release)
	stalled.Handle("tools/list", func(*fakemcp.Call) fakemcp.Reply {
		asked <- true
		<-release
		return fakemcp.Result(`{"tools":[]}`)
	})

	addTool(quiet, "unannounced")
	s.Control.Stop(t)
	s.Control.Start(t).AwaitReady(t)
	<-asked
	s.NewUser(t)
	other.awaitTool("unannounced")
	s.call("read")
}

func TestAnAnnouncedChangeIsSyncedOnceByTwoReplicas(t *testing.T) {
	s, server := newSite(t), newServer("read")
	s.secondControl()
	s.apply(s.bundle("url: %q", serve(t, server)))
	addTool(server, "fresh")
	stack.Await(t, "a worker to listen", func() bool { return server.Announce("notifications/tools/list_changed", "{}") > 0 })
	s.awaitTool("fresh")
	versions := stack.API[[]adminapi.Version](t, s.Stack, "GET", "/connectors/"+s.key+"/versions", nil)
	s.equal("versions", len(versions), 2)
	s.equal("one is the system's", slices.ContainsFunc(versions, func(v adminapi.Version) bool { return v.CreatedBy == "system" }), true)
}
