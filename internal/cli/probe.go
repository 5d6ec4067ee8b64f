package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
)

type probeJob struct {
	*client
	connectorKey, bearer string
	oauth, save          bool
}

func (j *probeJob) command() *cobra.Command {
	cmd := j.offline("probe [URL]", `List the tools of an MCP server, and with --save register it

Name the server by its URL, or for other settings by a bundle with one connector.
For OAuth, you are given a link to sign in with. With --save, a new server that
passes is saved with the file's instances, or else with one whose id is the key.`,
		`wickgate probe https://mcp.example.com/mcp
wickgate probe https://mcp.example.com/mcp --bearer-file token.txt --key tracker --save
wickgate probe -f tracker.yaml --save`, j.run)
	fileFlag(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&j.save, "save", false, "save the server if the test passes")
	flags.StringVar(&j.connectorKey, "key", "", "the connector's `key`, such as tracker; it is fixed for life")
	secretFlag(flags, &j.bearer, "bearer", "the `token` that the MCP server asks for")
	flags.BoolVar(&j.oauth, "oauth", false, "sign in to the MCP server with OAuth")
	return cmd
}

func (j *probeJob) run(args []string) (view, error) {
	draft, err := j.draft(args)
	if err != nil {
		return view{}, err
	}
	if err := j.connect(); err != nil {
		return view{}, err
	}
	test, err := j.test(&draft)
	if err == nil && j.save {
		return j.saveServer(draft)
	}
	result := table(test.Tools, "TOOL DESTRUCTIVE EXCLUDED DESCRIPTION", func(t adminapi.ServerTool) []any {
		return []any{t.Name, t.Destructive, t.Excluded, brief(t.Description)}
	})
	result.data = test
	for _, tool := range test.Skipped {
		result.notes = append(result.notes, fmt.Sprintf("warning: the tool %q is skipped: %s", tool.Name, tool.Reason))
	}
	return result, err
}

func (j *probeJob) draft(args []string) (adminapi.ServerDraft, error) {
	byFile := j.cmd.Flags().Changed("file")
	switch {
	case byFile == (len(args) > 0):
		return adminapi.ServerDraft{}, fmt.Errorf("name the MCP server by its URL or with -f (--url is Wickgate's own address); for example:\n%s", j.cmd.Example)
	case !byFile:
		def, err := j.serverAt(args[0])
		return adminapi.ServerDraft{Definition: def}, err
	case j.connectorKey != "" || j.bearer != "" || j.oauth:
		return adminapi.ServerDraft{}, errors.New("--key, --bearer and --oauth go with a URL; with -f, put them in the file")
	}
	file, err := j.readConnector()
	if err != nil {
		return adminapi.ServerDraft{}, err
	}
	return adminapi.ServerDraft{Definition: file.Connectors[0].Definition, Instances: file.Instances}, nil
}

func (j *probeJob) serverAt(url string) (definition.Definition, error) {
	server := &definition.MCPServer{URL: url}
	switch {
	case j.save && j.connectorKey == "":
		return definition.Definition{}, errors.New("name the connector with --key, such as --key tracker")
	case j.oauth && j.bearer != "":
		return definition.Definition{}, errors.New("give --bearer or --oauth, not both")
	case j.oauth:
		server.AuthScheme = definition.AuthOAuth
	case j.bearer != "":
		server.AuthScheme, server.AuthSecret = definition.AuthBearer, j.bearer
	}
	key := cmp.Or(j.connectorKey, "unnamed")
	return definition.Definition{Key: key, Name: key, MCP: server}, nil
}

// test gives the draft a login if it needs one.
func (j *probeJob) test(draft *adminapi.ServerDraft) (adminapi.ServerTest, error) {
	test, err := answer(j.api.TestServerWithResponse(j.ctx, *draft))
	if err == nil && test.NeedsLogin {
		if draft.Login, err = j.signInUpstream(adminapi.NewLogin{Draft: *draft}); err == nil {
			test, err = answer(j.api.TestServerWithResponse(j.ctx, *draft))
		}
	}
	if err == nil && !test.Connected {
		err = failf("the test failed: %s", test.Reason)
	}
	return test, err
}

func (j *probeJob) saveServer(draft adminapi.ServerDraft) (view, error) {
	if key := draft.Definition.Key; len(draft.Instances) == 0 {
		draft.Instances = []bundle.Instance{{ID: key, Connector: key}}
	}
	return changed(j.api.CreateConnectorWithResponse(j.ctx, adminapi.NewConnector{
		Definition: draft.Definition, Instances: draft.Instances, Login: draft.Login,
	}))
}
