package cli

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/spell"
)

func (c *client) setServerSecrets() *cobra.Command {
	var given settings
	cmd := c.command("set KEY", `Replace secrets of an MCP server, keeping the rest

SECRET is auth_secret for a bearer token, oauth.client_secret, or header.NAME in
lower case. Nothing is saved unless the server accepts the new values.`,
		"wickgate connectors set tracker --set-file auth_secret=new.token",
		func(args []string) (view, error) {
			values, err := given.read(c)
			if err != nil {
				return view{}, err
			} else if len(values) == 0 {
				return view{}, errors.New("name a secret and its file with --set-file SECRET=PATH")
			}
			found, err := answer(c.api.GetConnectorWithResponse(c.ctx, args[0]))
			if err != nil {
				return view{}, err
			}
			def := found.Definition
			if def.MCP == nil {
				return view{}, fmt.Errorf(`%s is not an MCP server, so its instances hold its secrets; use "wickgate instances set"`, def.Key)
			}
			secrets := maps.Collect(def.MCP.Secrets())
			for name, value := range values {
				if secrets[name] == nil {
					return view{}, errors.New(spell.Unknown("secret", name, slices.Sorted(maps.Keys(secrets))))
				}
				*secrets[name] = value
			}
			return changed(c.api.UpdateConnectorWithResponse(c.ctx, def.Key, &adminapi.UpdateConnectorParams{Version: found.Summary.Version}, def))
		})
	given.addFlags(cmd, "SECRET")
	return cmd
}
