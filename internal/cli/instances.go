package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
)

func (c *client) instances() *cobra.Command {
	disable := func(disabled bool) action {
		return func(args []string) (view, error) {
			return c.editInstance(args[0], func(spec *bundle.Instance) error {
				spec.Disabled = disabled
				return nil
			})
		}
	}
	return group("instances", "Configure instances and who may use them",
		c.listInstances(),
		c.command("show INSTANCE", "Show an instance, with its secrets masked", "wickgate instances show shop",
			func(args []string) (view, error) {
				return details(answer(c.api.GetInstanceWithResponse(c.ctx, args[0])))
			}),
		c.createInstance(), c.setInstance(), c.duplicateInstance(),
		c.command("tag INSTANCE TAG...", "Add tags; a user needs any one of an instance's filter tags", "wickgate instances tag shop team:support",
			c.editInstanceTags(adding)),
		c.command("untag INSTANCE TAG...", "Remove tags; with no filter tag left, every approved user may call it", "wickgate instances untag shop custom:shop",
			c.editInstanceTags(removing)),
		c.command("ops INSTANCE", "List the operations with their switches", "wickgate instances ops shop", c.listSwitches),
		c.switchOperations(),
		c.command("test INSTANCE", "Run the connector's health operation", "wickgate instances test shop",
			func(args []string) (view, error) { return ran(c.api.CheckInstanceWithResponse(c.ctx, args[0])) }),
		c.command("disable INSTANCE", "Stop serving an instance", "wickgate instances disable shop", disable(true)),
		c.command("enable INSTANCE", "Serve a disabled instance again", "wickgate instances enable shop", disable(false)),
		c.command("delete INSTANCE", "Delete an instance and its secrets; its runs stay", "wickgate instances delete shop-eu",
			func(args []string) (view, error) { return changed(c.api.DeleteInstanceWithResponse(c.ctx, args[0])) }),
	)
}

// editInstance changes an instance. It fails if someone else changes it meanwhile.
func (c *client) editInstance(id string, edit func(*bundle.Instance) error) (view, error) {
	found, err := answer(c.api.GetInstanceWithResponse(c.ctx, id))
	if err == nil {
		err = edit(&found.Spec)
	}
	if err != nil {
		return view{}, err
	}
	return changed(c.api.UpdateInstanceWithResponse(c.ctx, id, &adminapi.UpdateInstanceParams{Revision: found.Revision}, found.Spec))
}

func tagsOf(spec *bundle.Instance) []string {
	if spec.Tags == nil {
		return []string{definition.Tag(spec.Connector)}
	}
	return spec.Tags
}

func (c *client) editInstanceTags(edit listEdit) action {
	return func(args []string) (view, error) {
		var open bool
		result, err := c.editInstance(args[0], func(spec *bundle.Instance) (err error) {
			spec.Tags, err = edit(tagsOf(spec), args[1:])
			open = len(spec.Tags) == 0
			return err
		})
		if open {
			result.notes = append(result.notes, args[0]+" has no tags left, so every approved user may call it.")
		}
		return result, err
	}
}

func (c *client) listInstances() *cobra.Command {
	var connector string
	cmd := c.command("list", "List instances", "wickgate instances list --connector shop",
		func([]string) (view, error) {
			list, err := answer(c.api.ListInstancesWithResponse(c.ctx, &adminapi.ListInstancesParams{Connector: optional(connector)}))
			return table(list, "ID CONNECTOR LABEL STATUS MISSING TAGS", func(in adminapi.Instance) []any {
				return []any{in.Spec.ID, in.Spec.Connector, in.Spec.Label, in.Status, in.MissingKeys, tagsOf(&in.Spec)}
			}), err
		})
	cmd.Flags().StringVar(&connector, "connector", "", "only the connector with this `KEY`")
	return cmd
}

// instanceFlags are the settings that create and set share.
type instanceFlags struct {
	given  bundle.Instance
	config settings
	tls    bundle.TLS // paths
}

func (f *instanceFlags) addFlags(cmd *cobra.Command) {
	f.config.addFlags(cmd, "CONFIG")
	flags := cmd.Flags()
	flags.StringVar(&f.given.Label, "label", "", "the name that users see")
	flags.StringVar(&f.given.Note, "note", "", "a word to the model about this instance")
	flags.IntVar(&f.given.TimeoutSeconds, "timeout-seconds", 0, "how long a call may take; 0 is the default")
	flags.IntVar(&f.given.RateLimitRPM, "rate-limit-rpm", 0, "the most calls in a minute; 0 is no limit")
	flags.IntVar(&f.given.UserRateLimitRPM, "user-rate-limit-rpm", 0, "the most calls in a minute by each user; 0 is no limit")
	flags.IntVar(&f.given.MaxConcurrency, "max-concurrency", 0, "the most calls at once; 0 is the default")
	flags.IntVar(&f.given.ApprovalTTLSeconds, "approval-ttl-seconds", 0, "how long a call waits for approval, and a decision holds; 0 is an hour")
	flags.BoolVar(&f.given.AllowSessionConfig, "allow-session-config", false, "let a session copy the connector, if its definition allows it too")
	flags.BoolVar(&f.given.PerUser, "per-user", false, "have each user call with a key or an OAuth account of their own")
	flags.BoolVar(&f.given.OmitContent, "omit-content", false, "keep arguments, answers and error texts out of the trail")
	flags.StringVar(&f.tls.CA, "upstream-ca", "", "PEM `FILE` of a private CA to trust")
	flags.StringVar(&f.tls.Cert, "client-cert", "", "PEM `FILE` of a client certificate")
	flags.StringVar(&f.tls.Key, "client-key", "", "PEM `FILE` of that certificate's key")
}

func (f *instanceFlags) applyTo(c *client, spec *bundle.Instance) (err error) {
	override(c, "label", &spec.Label, f.given.Label)
	override(c, "note", &spec.Note, f.given.Note)
	override(c, "timeout-seconds", &spec.TimeoutSeconds, f.given.TimeoutSeconds)
	override(c, "rate-limit-rpm", &spec.RateLimitRPM, f.given.RateLimitRPM)
	override(c, "user-rate-limit-rpm", &spec.UserRateLimitRPM, f.given.UserRateLimitRPM)
	override(c, "max-concurrency", &spec.MaxConcurrency, f.given.MaxConcurrency)
	override(c, "approval-ttl-seconds", &spec.ApprovalTTLSeconds, f.given.ApprovalTTLSeconds)
	override(c, "per-user", &spec.PerUser, f.given.PerUser)
	override(c, "omit-content", &spec.OmitContent, f.given.OmitContent)
	override(c, "allow-session-config", &spec.AllowSessionConfig, f.given.AllowSessionConfig)
	if f.tls != (bundle.TLS{}) {
		if spec.TLS == nil {
			spec.TLS = &bundle.TLS{}
		}
		for pem, path := range map[*string]string{&spec.TLS.CA: f.tls.CA, &spec.TLS.Cert: f.tls.Cert, &spec.TLS.Key: f.tls.Key} {
			if path != "" && err == nil {
				*pem, err = c.readValue(path)
			}
		}
	}
	if err != nil {
		return err
	}
	return f.config.applyTo(c, spec)
}

func (c *client) createInstance() *cobra.Command {
	var flags instanceFlags
	cmd := c.command("create ID KEY", `Create an instance of the connector KEY

It gets the connector's own tag, so at first only admins and that tag's holders may call it.`,
		"wickgate instances create shop-eu shop --set base_url=https://eu.example.com --set-file api_key=eu.key",
		func(args []string) (view, error) {
			spec := bundle.Instance{ID: args[0], Connector: args[1]}
			if err := flags.applyTo(c, &spec); err != nil {
				return view{}, err
			}
			return changed(c.api.CreateInstanceWithResponse(c.ctx, spec))
		})
	flags.addFlags(cmd)
	return cmd
}

func (c *client) setInstance() *cobra.Command {
	var flags instanceFlags
	var unset []string
	cmd := c.command("set INSTANCE", `Change the config or settings of an instance, keeping the rest

The change holds from the next call on. A new origin needs its secrets given again.`,
		"wickgate instances set shop --set-file api_key=- < new.key\nwickgate instances set shop --label Shop --rate-limit-rpm 600",
		func(args []string) (view, error) {
			return c.editInstance(args[0], func(spec *bundle.Instance) error {
				for _, key := range unset {
					if _, set := spec.Config[key]; !set {
						return fmt.Errorf("--unset %s: %s has no such value", key, spec.ID)
					}
					spec.Config[key] = ""
				}
				return flags.applyTo(c, spec)
			})
		})
	flags.addFlags(cmd)
	cmd.Flags().StringArrayVar(&unset, "unset", nil, "remove the value of this `config`")
	return cmd
}

func (c *client) duplicateInstance() *cobra.Command {
	var label string
	cmd := c.command("duplicate INSTANCE NEW_ID", "Copy an instance with its tags and switches, and without its secrets", "wickgate instances duplicate shop shop-eu",
		func(args []string) (view, error) {
			return changed(c.api.DuplicateInstanceWithResponse(c.ctx, args[0], adminapi.Duplicate{ID: args[1], Label: label}))
		})
	cmd.Flags().StringVar(&label, "label", "", "the copy's label")
	return cmd
}
