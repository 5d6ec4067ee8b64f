package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/adminapi"
)

const loginPoll = 300 * time.Millisecond

func (c *client) sync() *cobra.Command {
	return c.command("sync KEY", `List an MCP server's tools again, and serve them

If the server can't be listed, this fails and the last good list stays.`, "wickgate sync tracker",
		func(args []string) (view, error) {
			synced, err := answer(c.api.SyncConnectorWithResponse(c.ctx, args[0]))
			if err == nil && !synced.Server.Connected {
				err = failf("%s is Disconnected, and keeps its %d tools: %s", args[0], synced.Operations, synced.Server.Reason)
			}
			result := outcomeView(synced.Outcome)
			result.data = synced
			result.notes = append(result.notes, fmt.Sprintf("%s is Connected, with %d tools.", args[0], synced.Operations))
			return result, err
		})
}

// signInUpstream returns the id of a login once it is done.
func (c *client) signInUpstream(request adminapi.NewLogin) (string, error) {
	login, err := answer(c.api.StartLoginWithResponse(c.ctx, request))
	if login.URL != "" {
		c.note("Open this link in a browser, and sign in. It works once.")
		c.note("%s", login.URL)
	}
	for err == nil && login.Status == adminapi.LoginStatusPending {
		time.Sleep(loginPoll)
		login, err = answer(c.api.GetLoginWithResponse(c.ctx, login.ID))
	}
	if err == nil && login.Status == adminapi.LoginStatusFailed {
		err = failf("the account was not connected: %s", login.Error)
	}
	return login.ID, err
}

func (c *client) connectAccount() *cobra.Command {
	return c.command("connect INSTANCE", `Connect the OAuth account that an instance calls with

It prints a link to sign in with, and waits. Everyone who may use the instance then acts as that account.`, "wickgate connect tracker",
		func(args []string) (view, error) {
			if _, err := c.signInUpstream(adminapi.NewLogin{Instance: args[0]}); err != nil {
				return view{}, err
			}
			instance, err := answer(c.api.GetInstanceWithResponse(c.ctx, args[0]))
			return lines(instance.Account, "the account of "+args[0]+" is connected"), err
		})
}

func (c *client) disconnectAccount() *cobra.Command {
	return c.command("disconnect INSTANCE", "Forget the OAuth tokens of an instance, and revoke them if their server can", "wickgate disconnect tracker",
		func(args []string) (view, error) { return changed(c.api.DisconnectAccountWithResponse(c.ctx, args[0])) })
}

func (c *client) rotateSigningKey() *cobra.Command {
	var revoke bool
	cmd := c.command("rotate-signing", `Sign X-Wick-User with the next key

That key is in the JWKS already, and the old one stays there until its tokens have expired.`, "wickgate key rotate-signing",
		func([]string) (view, error) {
			return changed(c.api.RotateSigningKeyWithResponse(c.ctx, &adminapi.RotateSigningKeyParams{Revoke: optional(revoke)}))
		})
	cmd.Flags().BoolVar(&revoke, "revoke", false, "withdraw every published key at once, as after a leak")
	return cmd
}
