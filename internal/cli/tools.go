package cli

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/adminapi"
)

func (c *client) tools() *cobra.Command {
	return group("tools", "Find the tools that you may call", c.listTools(), c.searchTools(),
		c.command("show TOOL_ID", "Show a tool with the schema of its arguments", "wickgate tools show conn:shop/get_item",
			func(args []string) (view, error) {
				instance, operation, err := splitToolID(args[0])
				if err != nil {
					return view{}, err
				}
				tools, err := c.toolsOf("", instance)
				for _, tool := range tools {
					if tool.Operation == operation {
						return details(tool, nil)
					}
				}
				if err == nil {
					err = c.withReason(fmt.Errorf("%s is %s", args[0], hiddenTool), instance, operation)
				}
				return view{}, err
			}))
}

// toolsOf lists what a user may call, or the caller if user is "".
func (c *client) toolsOf(user, instance string) (tools []adminapi.Tool, err error) {
	var instances []adminapi.InstanceTools
	if user == "" {
		instances, err = answer(c.api.ListMyToolsWithResponse(c.ctx, &adminapi.ListMyToolsParams{Instance: optional(instance)}))
	} else {
		instances, err = answer(c.api.ListUserToolsWithResponse(c.ctx, user, &adminapi.ListUserToolsParams{Instance: optional(instance)}))
	}
	for _, instance := range instances {
		tools = append(tools, instance.Tools...)
	}
	return tools, err
}

func (c *client) listTools() *cobra.Command {
	var user, instance string
	cmd := c.command("list", "List the tools that you may call", "wickgate tools list\nwickgate tools list --user ana@example.com --instance shop",
		func([]string) (view, error) {
			tools, err := c.toolsOf(user, instance)
			return table(tools, "TOOL_ID DESTRUCTIVE DESCRIPTION", func(t adminapi.Tool) []any {
				return []any{t.ToolID, t.Destructive, brief(t.Description)}
			}), err
		})
	cmd.Flags().StringVar(&user, "user", "", "list those of the user with this `EMAIL` (admins only)")
	cmd.Flags().StringVar(&instance, "instance", "", "only this `INSTANCE`")
	return cmd
}

func (c *client) searchTools() *cobra.Command {
	type hit struct {
		ToolID      string         `json:"tool_id"`
		Name        string         `json:"name"`
		Description string         `json:"description"`
		Destructive bool           `json:"destructive"`
		InputSchema jsontext.Value `json:"input_schema,omitzero"`
	}
	var limit uint
	var session string
	cmd := c.command("search WORD...", "Search as a model would, best first", "wickgate tools search price of an item",
		func(args []string) (view, error) {
			found, err := toolJSON[struct {
				Tools []hit `json:"tools"`
			}](c, "wick_search", map[string]any{"query": strings.Join(args, " "), "limit": limit, "session_id": session})
			return table(found.Tools, "TOOL_ID NAME DESCRIPTION", func(t hit) []any { return []any{t.ToolID, t.Name, brief(t.Description)} }), err
		})
	cmd.Flags().UintVar(&limit, "limit", 5, "the most tools to show")
	sessionFlag(cmd, &session)
	return cmd
}

func (c *client) why() *cobra.Command {
	return c.command("why EMAIL TOOL_ID", "Say why a user can or can't call a tool", "wickgate why ana@example.com conn:shop/get_item",
		func(args []string) (view, error) {
			instance, operation, err := splitToolID(args[1])
			if err != nil {
				return view{}, err
			}
			verdict, err := answer(c.api.ExplainAccessWithResponse(c.ctx, args[0], &adminapi.ExplainAccessParams{Instance: instance, Operation: operation}))
			word := "denied"
			if verdict.Allowed {
				word = "allowed"
			}
			return lines(verdict, word+": "+verdict.Explanation), err
		})
}
