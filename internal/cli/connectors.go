package cli

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
)

func (c *client) connectors() *cobra.Command {
	return group("connectors", "Edit, test, reload and roll back connector definitions",
		c.command("list", "List connectors", "wickgate connectors list",
			func([]string) (view, error) {
				list, err := answer(c.api.ListConnectorsWithResponse(c.ctx))
				return table(list, "KEY NAME SOURCE OPERATIONS INSTANCES SERVED STATE", func(s adminapi.ConnectorSummary) []any {
					return []any{s.Key, s.Name, s.Source, s.Operations, s.Instances, s.ServedVersion, connectorState(s)}
				}), err
			}),
		c.command("show KEY [VERSION]", "Print a definition as a bundle; by default the newest version", "wickgate connectors show shop > shop.yaml", c.showConnector),
		c.saveConnector(), c.testConnector(), c.setServerSecrets(),
		c.serveCommand("reload KEY [VERSION]", `Serve the newest version

Calls in flight finish on the old one. With VERSION, it fails if there is a newer one.`, "wickgate connectors reload shop",
			func(key string, newest, version int64, secrets adminapi.Secrets) (view, error) {
				return changed(c.api.ReloadConnectorWithResponse(c.ctx, key, adminapi.Reload{Version: cmp.Or(version, newest), Secrets: secrets}))
			}),
		c.command("versions KEY", "List versions, newest first", "wickgate connectors versions shop",
			func(args []string) (view, error) {
				list, err := answer(c.api.ListVersionsWithResponse(c.ctx, args[0]))
				return table(list, "VERSION SERVED SAVED BY", func(v adminapi.Version) []any {
					return []any{v.Version, v.Served, v.CreatedAt, v.CreatedBy}
				}), err
			}),
		c.command("diff KEY [FROM] [TO]", "Compare two versions; by default the served and the newest",
			"wickgate connectors diff shop\nwickgate connectors diff shop 1 3", c.diffVersions),
		c.serveCommand("rollback KEY VERSION", "Save an earlier version as the newest, and serve it", "wickgate connectors rollback shop 2",
			func(key string, newest, version int64, secrets adminapi.Secrets) (view, error) {
				return changed(c.api.RollbackConnectorWithResponse(c.ctx, key, adminapi.Rollback{Version: newest, To: version, Secrets: secrets}))
			}),
		c.command("disable KEY", "Stop serving a connector, keeping its instances", "wickgate connectors disable shop",
			func(args []string) (view, error) { return changed(c.api.DisableConnectorWithResponse(c.ctx, args[0])) }),
		c.command("enable KEY", "Serve a disabled connector again", "wickgate connectors enable shop",
			func(args []string) (view, error) { return changed(c.api.EnableConnectorWithResponse(c.ctx, args[0])) }),
		c.command("delete KEY", "Delete a connector with its instances and their secrets; its runs and its tag stay", "wickgate connectors delete shop",
			func(args []string) (view, error) { return changed(c.api.DeleteConnectorWithResponse(c.ctx, args[0])) }),
	)
}

func connectorState(s adminapi.ConnectorSummary) string {
	switch {
	case s.Disabled:
		return "disabled"
	case s.Server.Reason != "":
		return "Disconnected: " + brief(s.Server.Reason)
	case s.Server.Connected:
		return "Connected"
	case s.NeedsReload:
		return fmt.Sprintf("needs reload to version %d", s.Version)
	}
	return "serving"
}

// versionArgs reads up to two version numbers; one that is absent is 0.
func versionArgs(args []string) (versions [2]int64, err error) {
	for i, arg := range args {
		if versions[i], err = strconv.ParseInt(arg, 10, 64); err != nil || versions[i] < 1 {
			return versions, fmt.Errorf(`%q is not a version number; "wickgate connectors versions KEY" lists them`, arg)
		}
	}
	return versions, nil
}

func (c *client) showConnector(args []string) (view, error) {
	versions, err := versionArgs(args[1:])
	if err != nil {
		return view{}, err
	}
	found, err := answer(c.api.GetConnectorWithResponse(c.ctx, args[0]))
	if err == nil && versions[0] != 0 {
		found.Definition, err = answer(c.api.GetVersionWithResponse(c.ctx, args[0], versions[0]))
	}
	summary := found.Summary
	result := c.bundleView(bundle.Bundle{Connectors: []bundle.Connector{{Definition: found.Definition, Disabled: summary.Disabled}}}, nil)
	result.notes = []string{fmt.Sprintf("Version %d; %d is served. Save an edit with: wickgate connectors save -f FILE --base %d",
		cmp.Or(versions[0], summary.Version), summary.ServedVersion, summary.Version)}
	return result, err
}

func (c *client) diffVersions(args []string) (view, error) {
	versions, err := versionArgs(args[1:])
	if err != nil {
		return view{}, err
	}
	diff, err := answer(c.api.DiffVersionsWithResponse(c.ctx, args[0], &adminapi.DiffVersionsParams{From: optional(versions[0]), To: optional(versions[1])}))
	text := []string{fmt.Sprintf("version %d to %d: %d changed", diff.From, diff.To, len(diff.Differences))}
	for _, d := range diff.Differences {
		text = append(text, d.Path)
		if d.Before != nil {
			text = append(text, "  - "+string(d.Before))
		}
		if d.After != nil {
			text = append(text, "  + "+string(d.After))
		}
	}
	return lines(diff, text...), err
}

// serveCommand builds a command that changes the served version. If that one
// sends secrets to a new origin, they must be given again.
func (c *client) serveCommand(use, about, example string, serve func(key string, newest, version int64, secrets adminapi.Secrets) (view, error)) *cobra.Command {
	var again settings
	cmd := c.command(use, about+"\n\nIf it sends a stored secret to a new origin, give that secret again with --set-file.", example,
		func(args []string) (view, error) {
			versions, err := versionArgs(args[1:])
			if err != nil {
				return view{}, err
			}
			secrets, err := c.secretsByInstance(&again)
			if err != nil {
				return view{}, err
			}
			found, err := answer(c.api.GetConnectorWithResponse(c.ctx, args[0]))
			if err != nil {
				return view{}, err
			}
			return serve(args[0], found.Summary.Version, versions[0], secrets)
		})
	again.addFlags(cmd, "INSTANCE.CONFIG")
	return cmd
}

func (c *client) secretsByInstance(given *settings) (adminapi.Secrets, error) {
	values, err := given.read(c)
	secrets := adminapi.Secrets{}
	for name, value := range values {
		instance, key, found := strings.Cut(name, ".")
		if !found {
			return nil, fmt.Errorf("%s: name the instance too, as INSTANCE.%[1]s", name)
		}
		if secrets[instance] == nil {
			secrets[instance] = map[string]string{}
		}
		secrets[instance][key] = value
	}
	return secrets, err
}

const onlyConnector = "connectors[0]."
