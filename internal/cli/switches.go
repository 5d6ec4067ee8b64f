package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/bundle"
)

// A switchState is how an instance serves one operation.
type switchState struct {
	Operation    string `json:"operation"`
	Enabled      bool   `json:"enabled"`
	AdminOnly    bool   `json:"admin_only"`
	Destructive  bool   `json:"destructive"`
	Approval     bool   `json:"approval"`
	RateLimitRPM int    `json:"rate_limit_rpm"`
}

func (c *client) switchesOf(id string) ([]switchState, error) {
	instance, err := answer(c.api.GetInstanceWithResponse(c.ctx, id))
	if err != nil {
		return nil, err
	}
	connector, err := answer(c.api.GetConnectorWithResponse(c.ctx, instance.Spec.Connector))
	if summary := connector.Summary; err == nil && summary.NeedsReload {
		connector.Definition, err = answer(c.api.GetVersionWithResponse(c.ctx, summary.Key, summary.ServedVersion))
	}
	var states []switchState
	for _, op := range connector.Definition.Ops {
		set := instance.Spec.Ops[op.Key]
		enabled := set.Enabled == nil && !op.Destructive || set.Enabled != nil && *set.Enabled
		states = append(states, switchState{
			Operation: op.Key, Enabled: enabled, AdminOnly: set.AdminOnly, Destructive: op.Destructive, Approval: set.Approval, RateLimitRPM: set.RateLimitRPM,
		})
	}
	return states, err
}

func (c *client) listSwitches(args []string) (view, error) {
	states, err := c.switchesOf(args[0])
	return table(states, "OPERATION ENABLED ADMIN_ONLY DESTRUCTIVE APPROVAL RATE_LIMIT_RPM", func(s switchState) []any {
		return []any{s.Operation, s.Enabled, s.AdminOnly, s.Destructive, s.Approval, s.RateLimitRPM}
	}), err
}

func (c *client) switchOperations() *cobra.Command {
	var enabled, adminOnly, approval bool
	var perMinute int
	cmd := c.command("switch INSTANCE OPERATION...", "Turn operations on or off, keep them to admins, require approval or limit them",
		"wickgate instances switch shop delete_item --enabled --admin-only\nwickgate instances switch shop get_item --enabled=false",
		func(args []string) (view, error) {
			states, err := c.switchesOf(args[0])
			if err != nil {
				return view{}, err
			}
			return c.editInstance(args[0], func(spec *bundle.Instance) error {
				if spec.Ops == nil {
					spec.Ops = map[string]bundle.OpSwitch{}
				}
				for _, key := range args[1:] {
					if !slices.ContainsFunc(states, func(s switchState) bool { return s.Operation == key }) {
						return fmt.Errorf(`%s has no operation %q; "wickgate instances ops %[1]s" lists them`, spec.ID, key)
					}
					set := spec.Ops[key]
					override(c, "enabled", &set.Enabled, &enabled)
					override(c, "admin-only", &set.AdminOnly, adminOnly)
					override(c, "approval", &set.Approval, approval)
					override(c, "rate-limit-rpm", &set.RateLimitRPM, perMinute)
					spec.Ops[key] = set
				}
				return nil
			})
		})
	cmd.Flags().BoolVar(&enabled, "enabled", false, "turn them on; --enabled=false turns them off")
	cmd.Flags().BoolVar(&adminOnly, "admin-only", false, "keep them to admins; --admin-only=false lifts that")
	cmd.Flags().BoolVar(&approval, "approval", false, "make each call wait for a person; --approval=false lifts that")
	cmd.Flags().IntVar(&perMinute, "rate-limit-rpm", 0, "the most calls of each in a minute; 0 is no limit")
	cmd.MarkFlagsOneRequired("enabled", "admin-only", "approval", "rate-limit-rpm")
	return cmd
}
