package main

import (
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/fakemcp"
)

const fewTools, manyTools = "10 tools", "2,000 tools"

var toolFeatures = []feature{
	{"connect and tools/list, MCP 2025", smallCatalog, largeCatalog, opening(mcp.ProtocolVersion20251125)},
	{"connect and tools/list, MCP 2026", smallCatalog, largeCatalog, opening(mcp.ProtocolVersion20260728)},
	{"wick_search", smallCatalog, largeCatalog, (*site).search},
	{"wick_list", smallCatalog, largeCatalog, (*site).list},
	{"tools search, CLI", smallCatalog, largeCatalog, func(s *site) step { return s.command("", "tools search op7", "/op7") }},
	{"tools list, CLI", smallCatalog, largeCatalog, func(s *site) step { return s.command("", "tools list", s.lastConnector()) }},
	{"tools of a user, admin API", smallCatalog, largeCatalog, func(s *site) step { return s.get("/users/"+email(0)+"/tools", s.lastConnector()) }},
	{"toolset, tools/list", fewTools, manyTools, func(s *site) step {
		key, tools := s.addToolset()
		return s.connect("/mcp/toolsets/" + key).listing(tools)
	}},
	{"toolset, call", fewTools, manyTools, func(s *site) step {
		key, tools := s.addToolset()
		return s.connect("/mcp/toolsets/"+key).calling(strings.ReplaceAll(s.tool(tools-1), "/", "_"), `{"kb":"1"}`, answers[1])
	}},
	{"toolset's token, tools/list", fewTools, manyTools, func(s *site) step {
		key, tools := s.addToolset()
		return s.narrowedTo(key, "/mcp/toolsets/"+key).listing(tools)
	}},
	{"toolset's token, wick_list", fewTools, manyTools, func(s *site) step {
		key, tools := s.addToolset()
		return s.narrowedTo(key, "/mcp").calling("wick_list", "{}", fmt.Sprintf(`"total_connectors":%d,"total_tools":%d`, min(tools, s.connectors), tools))
	}},
	{"wick_get", fewTools, manyTools, func(s *site) step {
		id, _ := s.addInstance()
		return s.connect("/mcp").calling("wick_get", fmt.Sprintf(`{"id":%q}`, id), id+"/op8")
	}},
	{"direct endpoint, tools/list", fewTools, manyTools, func(s *site) step {
		id, tools := s.addInstance()
		return s.connect("/mcp/instances/" + id).listing(tools)
	}},
	{"proxied server, tools/list", fewTools, manyTools, func(s *site) step {
		tools := s.pick(10, 2000)
		return s.connect("/mcp/instances/" + s.addServer(fakemcp.Modern, tools, "")).listing(tools)
	}},
	{"proxied server, sync, CLI", fewTools, manyTools, func(s *site) step {
		return s.command("", "sync -o json "+s.addServer(fakemcp.Modern, s.pick(10, 2000), ""), `"changes": []`)
	}},
}

func opening(revision string) func(*site) step {
	return func(s *site) step {
		return s.expect(func() string { return s.connectAs(s.token, "/mcp", revision).send("tools/list", "{}") }, `"wick_execute"`)
	}
}

// search asks for other words each time.
func (s *site) search() step {
	c, query := s.connect("/mcp"), ""
	return s.expect(func() string { return c.call("wick_search", `{"query":"`+query+`"}`) }, "input_schema").
		after(func() { query = s.words.text(8) })
}

func (s *site) list() step {
	return s.connect("/mcp").calling("wick_list", "{}", `"id":"api0"`, fmt.Sprintf(`"total_tools":%d,`, runnable(s.operations)))
}

func (c client) listing(tools int) step {
	return step{do: func() string { return c.send("tools/list", "{}") }, check: func(answer string) {
		if got := strings.Count(answer, `"inputSchema"`); got != tools {
			c.Fatalf("%d tools are listed, want %d", got, tools)
		}
	}}
}

func (s *site) lastConnector() string { return fmt.Sprint("api", s.connectors-1) }

// tool names the nth of the site's runnable tools, taking the instances in turns.
func (s *site) tool(n int) string {
	op := n / s.connectors
	return fmt.Sprintf("api%d/op%d", n%s.connectors, op+op/9)
}

func (s *site) addToolset() (key string, tools int) {
	key, tools = stack.Unique("set"), s.pick(10, 2000)
	s.apply(bundle.Bundle{Toolsets: []bundle.Toolset{{Key: key, Tools: listOf(tools, func(n int) string { return "conn:" + s.tool(n) })}}})
	return key, tools
}

func (s *site) narrowedTo(toolset, path string) client {
	return s.connectAs(s.issue(adminapi.NewToken{User: email(0), Toolset: toolset}).Secret, path, mcp.LATEST_PROTOCOL_VERSION)
}

// addInstance returns the id of an instance with few or many tools, and how many of them a user may run.
func (s *site) addInstance() (id string, tools int) {
	operations := s.pick(10, 2000)
	s.apply(newBabbler().catalog("one", s.mock.url, 1, operations))
	return "one0", runnable(operations)
}
