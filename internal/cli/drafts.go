package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
)

func (c *client) readConnector() (bundleFile, error) {
	file, err := c.readBundle()
	if err == nil && len(file.Connectors) != 1 {
		err = fmt.Errorf(`%s has %d connectors, and this command takes one; "wickgate connectors show KEY" prints such a file`, file.name, len(file.Connectors))
	}
	return file, err
}

func (c *client) saveConnector() *cobra.Command {
	var base int64
	cmd := c.command("save", `Save a new version of a definition, to be served after a reload

--base is the newest version when you began to edit. If someone has saved since,
nothing is overwritten. "wickgate apply" creates a connector, or saves and reloads.`,
		"wickgate connectors save -f shop.yaml --base 3",
		func([]string) (view, error) {
			file, err := c.readConnector()
			if err != nil {
				return view{}, err
			}
			edited := file.Connectors[0].Definition
			if base == 0 {
				return view{}, fmt.Errorf(`name the version that you edited with --base; "wickgate connectors versions %s" lists them`, edited.Key)
			}
			outcome, err := answer(c.api.UpdateConnectorWithResponse(c.ctx, edited.Key, &adminapi.UpdateConnectorParams{Version: base}, edited))
			result, err := file.changed(onlyConnector, outcome, err)
			if len(file.Instances)+len(file.Users)+len(file.Groups)+len(file.Tags) > 0 {
				result.notes = append(result.notes, `Only the definition was saved; "wickgate apply" saves the other sections.`)
			}
			if len(outcome.Changes) > 0 && edited.MCP == nil { // an MCP server is served at once
				result.notes = append(result.notes, "Serve it with: wickgate connectors reload "+edited.Key)
			}
			return result, err
		})
	fileFlag(cmd)
	cmd.Flags().Int64Var(&base, "base", 0, "the `version` that you edited")
	return cmd
}

func (c *client) testConnector() *cobra.Command {
	var config settings
	var instanceID string
	cmd := c.command("test OPERATION", `Run an operation of a definition that is not saved

The request is really sent. Its config comes from the bundle's first instance of
the connector, or the one that --instance names in the bundle or on the server.`,
		`wickgate connectors test get_item -f shop.yaml --instance shop --params '{"id": "42"}'`,
		func(args []string) (view, error) {
			file, err := c.readConnector()
			if err != nil {
				return view{}, err
			}
			test := adminapi.DraftTest{Definition: file.Connectors[0].Definition, Operation: args[0]}
			if test.Arguments, err = c.params(); err != nil {
				return view{}, err
			}
			if test.Instance, err = c.instanceToTest(file, instanceID); err != nil {
				return view{}, err
			}
			if err := config.applyTo(c, &test.Instance); err != nil {
				return view{}, err
			}
			return ran(c.api.TestDraftWithResponse(c.ctx, test))
		})
	fileFlag(cmd)
	paramsFlag(cmd)
	config.addFlags(cmd, "CONFIG")
	cmd.Flags().StringVar(&instanceID, "instance", "", "take the config of this `INSTANCE`")
	return cmd
}

func (c *client) instanceToTest(file bundleFile, id string) (bundle.Instance, error) {
	key := file.Connectors[0].Key
	if i := slices.IndexFunc(file.Instances, func(in bundle.Instance) bool { return in.Connector == key && (id == "" || in.ID == id) }); i >= 0 {
		return file.Instances[i], nil
	}
	if id == "" {
		return bundle.Instance{ID: key, Connector: key}, nil
	}
	saved, err := answer(c.api.GetInstanceWithResponse(c.ctx, id))
	return saved.Spec, err
}
