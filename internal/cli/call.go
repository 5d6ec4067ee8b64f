package cli

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	mcpclient "github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/version"
)

func (c *client) call() *cobra.Command {
	var selector, session string
	cmd := c.command("call TOOL_ID", `Run an operation through the gateway

The result goes to standard output as it came. With -o json, text that is not
JSON is printed as a JSON string, and anything else as MCP content.`,
		`wickgate call conn:shop/get_item --params '{"id": "42"}'
wickgate call conn:shop/get_photo --params @photo.json > photo.png`,
		func(args []string) (view, error) {
			instance, operation, err := splitToolID(args[0])
			if err != nil {
				return view{}, err
			}
			params, err := c.params()
			if err != nil {
				return view{}, err
			}
			content, err := c.callTool("wick_execute", map[string]any{
				"tool_id": "conn:" + instance + "/" + operation, "params": params, "select": selector, "session_id": session,
			})
			if err != nil && session == "" && strings.HasSuffix(err.Error(), hiddenTool) {
				err = c.withReason(err, instance, operation)
			}
			if err != nil {
				return view{}, err
			}
			return contentView(content)
		})
	paramsFlag(cmd)
	cmd.Flags().StringVar(&selector, "select", "", "trim a JSON result with this JMESPath `expression`")
	sessionFlag(cmd, &session)
	return cmd
}

// hiddenTool is all that the gateway says of a tool that is missing or denied.
const hiddenTool = "not found or not accessible"

// withReason adds why a tool is hidden, for a caller who may ask control that.
func (c *client) withReason(hidden error, instance, operation string) error {
	if me, err := answer(c.api.GetMeWithResponse(c.ctx)); err == nil {
		verdict, err := answer(c.api.ExplainAccessWithResponse(c.ctx, me.User.ID, &adminapi.ExplainAccessParams{Instance: instance, Operation: operation}))
		if err == nil && !verdict.Allowed {
			hidden = fmt.Errorf("%w: %s", hidden, verdict.Explanation)
		}
	}
	return fmt.Errorf(`%w; "wickgate tools list" shows what you may call`, hidden)
}

// splitToolID reads conn:INSTANCE/OPERATION, with or without its prefix.
func splitToolID(id string) (instance, operation string, err error) {
	instance, operation, _ = strings.Cut(strings.TrimPrefix(id, "conn:"), "/")
	if instance == "" || operation == "" {
		err = fmt.Errorf(`%q is not a tool id such as conn:shop/get_item; "wickgate tools list" shows them`, id)
	}
	return instance, operation, err
}

// callTool calls one of the gateway's tools, leaving out the arguments that are "".
func (c *client) callTool(name string, arguments map[string]any) ([]mcp.Content, error) {
	for key, value := range arguments {
		if value == "" {
			delete(arguments, key)
		}
	}
	gateway, err := mcpclient.NewStreamableHttpClient(c.server.url+"/mcp",
		transport.WithHTTPBasicClient(&http.Client{Transport: c.server}), transport.WithHTTPLogger(slog.New(slog.DiscardHandler)))
	if err != nil {
		return nil, err
	}
	defer gateway.Close()
	if err := gateway.Start(c.ctx); err != nil {
		return nil, err
	}
	hello := mcp.InitializeParams{ProtocolVersion: mcp.LATEST_PROTOCOL_VERSION, ClientInfo: mcp.Implementation{Name: "wickgate", Version: version.String()}}
	if _, err := gateway.Initialize(c.ctx, mcp.InitializeRequest{Params: hello}); err != nil {
		return nil, err
	}
	result, err := gateway.CallTool(c.ctx, mcp.CallToolRequest{Params: mcp.CallToolParams{Name: name, Arguments: arguments}})
	switch {
	case err != nil:
		return nil, err
	case result.IsError:
		return nil, toolError(result.Content)
	case len(result.Content) == 0 && result.RawStructuredContent != nil:
		return []mcp.Content{mcp.NewTextContent(string(result.RawStructuredContent))}, nil
	}
	return slices.DeleteFunc(result.Content, c.showIfNotice), nil
}

// showIfNotice moves what the gateway says beside a result, such as that more pages remain, to standard error.
func (c *client) showIfNotice(item mcp.Content) bool {
	text, ok := item.(mcp.TextContent)
	if !ok || text.Meta == nil || text.Meta.AdditionalFields["wickgate/notice"] != true {
		return false
	}
	c.note("note: %s", text.Text)
	return true
}

// toolJSON calls one of the gateway's tools whose result is JSON.
func toolJSON[T any](c *client, name string, arguments map[string]any) (result T, _ error) {
	content, err := c.callTool(name, arguments)
	if err != nil {
		return result, err
	}
	err = json.Unmarshal([]byte(textOf(content)), &result)
	return result, err
}

func textOf(content []mcp.Content) string {
	var texts []string
	for _, item := range content {
		if text, ok := item.(mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// toolError unwraps the gateway's own errors; those of a proxied tool are any text.
func toolError(content []mcp.Content) error {
	var own struct {
		Error  string `json:"error"`
		ToolID string `json:"tool_id"`
	}
	text := textOf(content)
	if json.Unmarshal([]byte(text), &own, json.RejectUnknownMembers(true)) == nil && own.Error != "" {
		text = strings.TrimPrefix(own.ToolID+": "+own.Error, ": ")
	}
	return errors.New(cmp.Or(text, "the tool failed, and gave no reason"))
}

// contentView shows the items of a result one after another, with a line break between them.
func contentView(content []mcp.Content) (view, error) {
	bodies := make([]string, len(content))
	for i, item := range content {
		var err error
		if bodies[i], err = bodyOf(item); err != nil {
			return view{}, err
		}
	}
	body := strings.Join(bodies, "\n")
	if len(content) == 1 && body == textOf(content) {
		if jsontext.Value(body).IsValid(jsontext.AllowDuplicateNames(true)) {
			return verbatim(nil, body), nil
		}
		return verbatim(body, body), nil
	}
	whole, err := jsonv1.Marshal(append([]mcp.Content{}, content...))
	return verbatim(jsontext.Value(whole), body), err
}

func bodyOf(item any) (string, error) {
	switch item := item.(type) {
	case mcp.TextContent:
		return item.Text, nil
	case mcp.ImageContent:
		return decodeBase64(item.Data)
	case mcp.AudioContent:
		return decodeBase64(item.Data)
	case mcp.EmbeddedResource:
		return bodyOf(item.Resource)
	case mcp.TextResourceContents:
		return item.Text, nil
	case mcp.BlobResourceContents:
		return decodeBase64(item.Blob)
	}
	text, err := jsonv1.Marshal(item)
	return string(text), err
}

func decodeBase64(text string) (string, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	return string(data), err
}

// ran shows a call made through the admin API: a test or a retry.
func ran(response interface{ GetJSON200() *adminapi.CallResult }, err error) (view, error) {
	result, err := answer(response, err)
	if err != nil {
		return view{}, err
	}
	summary := strings.TrimPrefix(fmt.Sprintf("run %s: %s", result.RunID, result.Status), "run : ")
	if result.Status != adminapi.RunStatusSuccess {
		return view{}, fmt.Errorf("%s: %s", summary, result.Error)
	}
	body := result.Body
	if result.Base64 {
		body, err = decodeBase64(body)
	}
	shown := verbatim(result, body)
	if result.Request.URL != "" {
		shown.notes = append(shown.notes, result.Request.Method+" "+result.Request.URL)
	}
	shown.notes = append(shown.notes, strings.TrimSpace(fmt.Sprintf("%s in %.0f ms. %s", summary, result.LatencyMs, result.Notice)))
	return shown, err
}
