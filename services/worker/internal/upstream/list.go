package upstream

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/rawjson"
)

const (
	maxPages     = 2000
	maxTools     = 10_000
	maxListBytes = 16 << 20
)

// A Listing is what a server offers.
type Listing struct {
	Info  definition.MCPInfo
	Tools []jsontext.Value
}

// List connects afresh, so that nothing it reports is remembered, and reads every page of tools.
func (p *Pool) List(ctx context.Context, target *Target, caller Caller) (*Listing, error) {
	fresh := *target
	fresh.ID = fmt.Sprint("list ", p.listings.Add(1))
	defer p.legacy.Delete(fresh.ID)
	var listing Listing
	err := p.withSession(ctx, &fresh, caller, func(s *session) (err error) {
		defer p.retire(s)
		listing.Info = s.info
		listing.Tools, err = s.listTools(ctx, caller)
		if refusal := rpcErrorOf(err); refusal != nil && refusal.Code == mcp.METHOD_NOT_FOUND && !s.offers("tools") {
			return nil // a server of prompts or resources alone
		}
		named := func(tool jsontext.Value) bool { return toolName(tool) != "" }
		if len(listing.Tools) > 0 && !slices.ContainsFunc(listing.Tools, named) {
			return errors.New("the MCP server answered tools/list with an array in which nothing is a tool")
		}
		return err
	})
	return &listing, err
}

func (s *session) listTools(ctx context.Context, caller Caller) ([]jsontext.Value, error) {
	var (
		tools  []jsontext.Value
		params rawjson.Object
		size   int
		seen   = map[string]bool{}
	)
	for range maxPages {
		result, err := s.request(ctx, caller, string(mcp.MethodToolsList), params...)
		if err != nil {
			return nil, err
		}
		var page []jsontext.Value
		// Null must not pass for an empty list, which would take away every tool.
		if json.Unmarshal(result.Get("tools"), &page, rawjson.Lenient) != nil || page == nil && (s.offers("tools") || size > 0) {
			return nil, errors.New("the MCP server answered tools/list without an array of tools")
		}
		cursor := result.Get("nextCursor")
		// An empty cursor is a valid one, but some servers end with it, and meet it with the first page again.
		if seen[`""`] && len(tools) > 0 && len(page) > 0 && toolName(page[0]) == toolName(tools[0]) {
			return tools, nil
		}
		tools, size = append(tools, page...), size+len(result.Get("tools"))+len(cursor)
		switch {
		case len(tools) > maxTools || size > maxListBytes:
			return nil, fmt.Errorf("the MCP server lists more than the limit of %d tools or %d MB", maxTools, maxListBytes>>20)
		case cursor == nil || cursor.Kind() == 'n':
			return tools, nil
		case cursor.Kind() != '"':
			return nil, errors.New("the MCP server's nextCursor is not a string, so its tool list can't be read to the end")
		case seen[string(cursor)]:
			return nil, errors.New("the MCP server's tool list never ends: it gave the same cursor twice")
		}
		seen[string(cursor)] = true
		params.Set("cursor", cursor)
	}
	return nil, fmt.Errorf("the MCP server's tool list did not end within %d pages", maxPages)
}

func toolName(tool jsontext.Value) string { return rawjson.Members(tool).Text("name") }
