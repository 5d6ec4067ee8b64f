package main

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/fakemcp"
)

const smallAnswer, largeAnswer = "1 KB answer", "1 MB answer"

var callFeatures = []feature{
	{"call, MCP 2025-03-26", smallAnswer, largeAnswer, inRevision(mcp.ProtocolVersion20250326)},
	{"call, MCP 2025-06-18", smallAnswer, largeAnswer, inRevision(mcp.ProtocolVersion20250618)},
	{"call, MCP 2025-11-25", smallAnswer, largeAnswer, inRevision(mcp.ProtocolVersion20251125)},
	{"call, MCP 2026-07-28", smallAnswer, largeAnswer, (*site).plainCall},
	{"call, direct endpoint", smallAnswer, largeAnswer, func(s *site) step {
		params, answer := s.items()
		return s.connect("/mcp/instances/api0").calling("op0", params, answer)
	}},
	{"call, CLI", smallAnswer, largeAnswer, func(s *site) step {
		params, answer := s.items()
		return s.command("", "call conn:api0/op0 --params "+params, answer)
	}},
	{"call, admin API", smallAnswer, largeAnswer, func(s *site) step {
		params, answer := s.items()
		call := `{"instance":"api0","operation":"op0","arguments":` + params + `}`
		return s.expect(func() string { return s.api(http.MethodPost, "/calls", call) }, answer)
	}},
	{"call, OAuth caller", smallAnswer, largeAnswer, func(s *site) step { return s.callAs(s.accessToken()) }},
	{"call, JWT caller", smallAnswer, largeAnswer, (*site).jwtCall},
	{"call, upstream OAuth", smallAnswer, largeAnswer, func(s *site) step {
		params, answer := s.items()
		return s.connect("/mcp").executing(s.addOAuthConnector()+"/get", params, answer)
	}},
	{"call, every limit on", smallAnswer, largeAnswer, func(s *site) step {
		params, answer := s.items()
		id := s.addShop("rate_limit_rpm: 100000, user_rate_limit_rpm: 100000, max_concurrency: 10, ops: {get: {rate_limit_rpm: 100000}}")
		return s.connect("/mcp").executing(id+"/get", params, answer)
	}},
	{"call, proxied, MCP 2025 upstream", smallAnswer, largeAnswer, proxied(fakemcp.Legacy)},
	{"call, proxied, MCP 2026 upstream", smallAnswer, largeAnswer, proxied(fakemcp.Modern)},
	{"call, Go connector", "1 request", "100 requests", func(s *site) step {
		sites := s.pick(1, 100)
		s.applyText(`instances: [{id: warehouse, connector: warehouse, tags: [everything], config: {base_url: "$URL", api_key: $SECRET, sites: "%s"}}]`,
			joined(sites, func(i int) string { return fmt.Sprint("site", i) }))
		return s.connect("/mcp").executing("warehouse/total_stock", `{"sku":"A-100"}`, fmt.Sprintf(`"total":%d,`, sites))
	}},
	{"call, select", smallAnswer, largeAnswer, func(s *site) step {
		kb := s.pick(1, 1024)
		arguments := fmt.Sprintf(`{"tool_id":"conn:api0/op0","params":{"kb":"%d"},"select":"sort_by([?contains(tags, 'sale')], &name)[-1].{last: id}"}`, kb)
		return s.connect("/mcp").calling("wick_execute", arguments, fmt.Sprintf(`{"last":%d}`, 100000+kb*itemsPerKB-1))
	}},
	{"call, a write with checked arguments", "1 KB", "1 MB", func(s *site) step {
		params := `{"items":` + answers[s.pick(1, 1024)] + `}`
		return s.connect("/mcp").executing(s.addShop("")+"/add", params, received(params))
	}},
	{"call, paging", "2 pages", "100 pages", func(s *site) step {
		last := s.pick(2, 100)
		return s.connect("/mcp").executing(s.addShop("")+"/all", fmt.Sprintf(`{"last":"%d"}`, last), `[{"page":1,`, fmt.Sprintf(`{"page":%d,`, last))
	}},
	{"call, batch", "2 calls", "100 calls", func(s *site) step {
		calls := s.pick(2, 100)
		return s.connect("/mcp").calling("wick_execute", batch(calls, "api0/op0"), fmt.Sprintf(`"ok_count":%d,`, calls), answers[1])
	}},
	{"approval: ask, approve, repeat", "1 KB of arguments", "100 KB", (*site).approval},
	{"workspace: add, configure, call, end", "1 instance", "20 instances", (*site).workspace},
}

// items returns the params of a read, and its answer.
func (s *site) items() (params, answer string) {
	kb := s.pick(1, 1024)
	return fmt.Sprintf(`{"kb":"%d"}`, kb), answers[kb]
}

func received(body string) string { return fmt.Sprintf(`{"received":%d}`, len(body)) }

func (c client) reading() step {
	params, answer := c.items()
	return c.executing("api0/op0", params, answer)
}

func (s *site) plainCall() step { return s.callAs(s.token) }

func (s *site) callAs(token string) step {
	return s.connectAs(token, "/mcp", mcp.LATEST_PROTOCOL_VERSION).reading()
}

func (s *site) jwtCall() step {
	token, err := s.mock.jwt(email(0))
	s.check(err)
	return s.callAs(token)
}

func inRevision(revision string) func(*site) step {
	return func(s *site) step { return s.connectAs(s.token, "/mcp", revision).reading() }
}

func proxied(revision string) func(*site) step {
	return func(s *site) step {
		_, answer := s.items()
		return s.connect("/mcp").executing(s.addServer(revision, 1, answer)+"/tool0", "{}", answer)
	}
}

// applyText puts the mock's address and secret into a bundle, and applies it.
func (s *site) applyText(format string, args ...any) {
	s.api(http.MethodPost, "/apply", strings.NewReplacer("$URL", s.mock.url, "$SECRET", mockSecret).Replace(fmt.Sprintf(format, args...)))
}

func (s *site) addServer(revision string, tools int, answer string) (key string) {
	key = stack.Unique("server")
	s.applyText(`
instances: [{id: %[1]s, connector: %[1]s, tags: [everything]}]
connectors: [{key: %[1]s, name: Server, mcp: {url: %q, auth_scheme: bearer, auth_secret: $SECRET}}]`, key, s.mock.mcpServer(key, revision, tools, answer))
	return key
}

func (s *site) addOAuthConnector() (key string) {
	key = stack.Unique("billing")
	s.applyText(`
instances: [{id: %[1]s, connector: %[1]s, tags: [everything], config: {client_id: bench, client_secret: bench-client-secret}}]
connectors:
  - key: %[1]s
    name: Billing
    auth: {scheme: oauth, oauth: {grant: client_credentials, token_url: "$URL/token"}}
    configs: [{key: client_id, required: true}, {key: client_secret, secret: true, required: true}]
    ops:
      - {key: get, name: Get, description: Some items., inputs: [{key: kb, required: true}], request: {method: GET, url_template: "$URL/items/{{.in.kb}}"}}`, key)
	return key
}

// addShop adds a connector, and an instance with further settings.
func (s *site) addShop(settings string) (key string) {
	key = stack.Unique("shop")
	s.applyText(`
instances: [{id: %[1]s, connector: %[1]s, tags: [everything], config: {base_url: "$URL", api_key: $SECRET}, %s}]
connectors:
  - key: %[1]s
    name: Shop
    allow_session_config: true
    configs: [{key: base_url, widget: url, required: true}, {key: api_key, secret: true, required: true}]
    ops:
      - key: get
        name: Get
        description: Some items.
        inputs: [{key: kb, required: true}]
        request: {method: GET, url_template: "{{.cfg.base_url}}/items/{{.in.kb}}", headers: &key {X-Api-Key: "{{.cfg.api_key}}"}}
      - key: all
        name: All
        description: The items of every page.
        inputs: [{key: last, required: true}, {key: page, default: "1"}]
        request: {method: GET, url_template: "{{.cfg.base_url}}/pages/{{.in.last}}?page={{.in.page}}", headers: *key}
        paginate: {style: page, input: page, items: items, next: more, max_pages: 100}
      - key: add
        name: Add
        description: Add items.
        inputs:
          - key: items
            required: true
            schema:
              type: array
              items: {type: object, required: [id], properties: {id: {type: integer}, name: {type: string}, tags: {type: array, items: {type: string}}}}
        request: {method: POST, url_template: "{{.cfg.base_url}}/items", headers: *key, content_type: application/json, body_template: '{"items":{{.in.items}}}'}`,
		key, settings)
	return key
}

var (
	approvalID = regexp.MustCompile(`waiting for approval (\w+)`)
	sessionID  = regexp.MustCompile(`"session_id\\":\\"([^\\]+)`)
	cloneID    = regexp.MustCompile(`"id\\":\\"([^\\]+)`)
)

func (s *site) find(pattern *regexp.Regexp, answer string) string {
	match := pattern.FindStringSubmatch(answer)
	if match == nil {
		s.Fatalf("want %s in the answer: %.600s", pattern, answer)
	}
	return match[1]
}

func (s *site) approval() step {
	params := `{"items":` + itemList(s.pick(1, 100)*itemsPerKB) + `}`
	c, arguments := s.connect("/mcp"), execution(s.addShop("ops: {add: {approval: true}}")+"/add", params)
	return s.expect(func() string {
		s.api(http.MethodPost, "/approvals/"+s.find(approvalID, c.call("wick_execute", arguments))+"/approve", "{}")
		return c.call("wick_execute", arguments)
	}, received(params))
}

func (s *site) workspace() step {
	c, base := s.connect("/mcp"), s.addShop("allow_session_config: true")
	session := s.find(sessionID, c.call("wick_session_workspace", `{"action":"list"}`))
	act := func(action string, args ...any) string {
		return c.call("wick_session_workspace", fmt.Sprintf(`{"session_id":%q,"action":%s}`, session, fmt.Sprintf(action, args...)))
	}
	return s.expect(func() (answer string) {
		for range s.pick(1, 20) {
			id := s.find(cloneID, act(`"add","base_key":%q`, base))
			act(`"set_config","connector_id":%q,"values":{"base_url":%q,"api_key":%q}`, id, s.mock.url, mockSecret)
			answer = c.call("wick_execute", fmt.Sprintf(`{"session_id":%q,"tool_id":"conn:%s/get","params":{"kb":"1"}}`, session, id))
		}
		act(`"end"`)
		return answer
	}, answers[1])
}
