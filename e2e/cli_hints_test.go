package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/wickgate/wickgate/e2e/stack"
)

func TestCLIWarnsOfAGrantThatOpensNothing(t *testing.T) {
	s := stack.SharedUp(t)
	shop, group, email := newShop(t, s), stack.Unique("typos"), stack.Unique("typo")+"@example.com"
	wantExactly(t, s.Run(t, words("groups create %s %s", group, shop.tag)).Stderr, "")
	wantText(t, s.Run(t, words("groups tag %s %s", group, shop.key)).Stderr, "opens nothing", `did you mean "`+shop.tag+`"?`)
	wantText(t, s.Run(t, words("users add %s --tag %sx", email, shop.tag)).Stderr, "opens nothing", "did you mean")
	wantText(t, cliFails(t, s, words("users join %s %sx", email, group)), "create it first", `did you mean "`+group+`"?`)
}

func TestCLITellsOnlyAnAdminWhyAToolIsHidden(t *testing.T) {
	s, key := stack.SharedUp(t), stack.Unique("hidden")
	command := words("import openapi - --key %s --apply", key)
	command.Stdin = `{"openapi": "3.0.0", "info": {"title": "Notes"}, "servers": [{"url": "` + s.URL + `/demo"}],
		"security": [{"key": []}], "components": {"securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
		"paths": {"/notes": {"get": {"operationId": "list"}, "delete": {"operationId": "clear"}}}}`
	wantText(t, s.Run(t, command).Stderr, "start off: clear", "instances switch "+key+" clear --enabled", "--set-file token=PATH")
	user := s.NewUser(t)
	for _, verb := range []string{"call", "tools show"} {
		command := words("%s conn:%s/clear", verb, key)
		wantText(t, cliFails(t, s, command), "not found or not accessible", "destructive")
		if said := cliFails(t, s, as(user.Token, command)); !strings.Contains(said, "not accessible") || strings.Contains(said, "destructive") || strings.Contains(said, "tags") {
			t.Errorf("a user was told: %s", said)
		}
	}
}

func TestCLIApplySaysThatAConnectorNeedsAnInstance(t *testing.T) {
	s, key := stack.SharedUp(t), stack.Unique("alone")
	command := words("apply -f -")
	command.Stdin = "connectors: [{key: " + key + ", name: Alone, ops: [{key: get, name: Get, description: Get., request: {method: GET, url_template: '" + s.URL + "/demo'}}]}]"
	wantText(t, s.Run(t, command).Stderr, "wickgate instances create "+key+" "+key)
	wantExactly(t, s.Run(t, command).Stderr, "")
}

func TestAClientAtTheWrongPathIsToldOfMCP(t *testing.T) {
	s := stack.SharedUp(t)
	for _, path := range []string{"/", "/sse"} {
		response, err := http.Post(s.URL+path, "application/json", strings.NewReader("{}"))
		if err != nil {
			t.Fatal(err)
		}
		said, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		wantText(t, string(said), "MCP clients connect to /mcp")
	}
}
