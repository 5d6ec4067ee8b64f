package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/importer/formats"
	"github.com/wickgate/wickgate/internal/spell"
)

const importAbout = `

It prints a bundle, with secrets as {env: NAME}, and needs no server. With --apply
it saves the connector instead, with one instance whose id is the key. If the connector
exists, it shows the differences and keeps what admins have edited.`

func (c *client) imports() *cobra.Command {
	var commands []*cobra.Command
	for _, format := range formats.All {
		commands = append(commands, (&importJob{client: c, format: format}).command())
	}
	return group("import", "Turn a cURL command or an API's description into a connector"+importAbout, commands...)
}

type importJob struct {
	*client
	format        formats.Format
	connectorKey  string
	options       formats.Options
	fetchRefs     bool
	config        settings
	save, replace bool
	dryRun        bool
}

func (j *importJob) command() *cobra.Command {
	example := fmt.Sprintf(`wickgate import %s %s --key shop --apply
wickgate import %[1]s - --key shop < %[2]s > shop.yaml`, j.format.Name, j.format.Sample)
	about := "Import " + j.format.About + importAbout
	if j.format.Many {
		about += "\n\nFILE may be an http or https URL."
		example += fmt.Sprintf("\nwickgate import %s %s --key shop --path /orders --method GET", j.format.Name, j.format.Sample)
	}
	cmd := j.offline(j.format.Name+" FILE", about, example, j.run)
	flags := cmd.Flags()
	flags.StringVar(&j.connectorKey, "key", "", "the connector's `key`, such as shop; it is fixed for life")
	flags.BoolVar(&j.save, "apply", false, "save the connector and an instance, instead of printing them")
	flags.BoolVar(&j.replace, "replace", false, "with --apply, drop the edits of the connector that has this key")
	flags.BoolVar(&j.dryRun, "dry-run", false, "show what --apply would change on the server, and change nothing")
	j.config.addFlags(cmd, "CONFIG")
	if j.format.Many {
		flags.StringArrayVar(&j.options.Pick.Tags, "tag", nil, "only operations with this `tag`, folder, group or host; may be repeated")
		flags.StringArrayVar(&j.options.Pick.Paths, "path", nil, "only operations at or under this `path`; may be repeated")
		flags.StringSliceVar(&j.options.Pick.Methods, "method", nil, "only operations with this `method`; may be repeated")
	}
	if j.format.Described {
		flags.StringVar(&j.options.Auth, "auth", "", "prefer this security `scheme`; \"token\" takes a pasted token in place of OAuth")
		flags.BoolVar(&j.fetchRefs, "fetch-refs", false, "also read the files and URLs that the description's $refs name")
	}
	return cmd
}

func (j *importJob) run(args []string) (view, error) {
	if j.connectorKey == "" {
		return view{}, errors.New("name the connector with --key, such as --key shop")
	}
	draft, err := j.read(args[0])
	if err != nil {
		return view{}, err
	}
	given, err := j.givenConfig(&draft.Definition)
	if err != nil {
		return view{}, err
	}
	for _, note := range draft.NotesGiven(given) {
		j.note("note: %s", note)
	}
	for _, skipped := range draft.Skipped {
		j.note("skipped %s: %s", skipped.Operation, skipped.Reason)
	}
	if j.format.Many {
		j.note("Operations: %d imported, %d skipped.", len(draft.Definition.Ops), len(draft.Skipped))
	}
	if j.save || j.dryRun {
		return j.saveDraft(draft, given)
	}
	return j.printDraft(&draft.Definition, merged(draft.Values, given)), nil
}

func (j *importJob) givenConfig(def *definition.Definition) (map[string]string, error) {
	var keys []string
	for _, field := range def.Configs {
		keys = append(keys, field.Key)
	}
	given, err := j.config.read(j.client)
	for key := range given {
		if !slices.Contains(keys, key) {
			return nil, errors.New("--set: " + spell.Unknown("config", key, keys))
		}
	}
	return given, err
}

func bundleOf(def *definition.Definition, instance bundle.Instance) bundle.Bundle {
	return bundle.Bundle{Connectors: []bundle.Connector{{Definition: *def}}, Instances: []bundle.Instance{instance}}
}

// printDraft writes as a variable each secret, and each required config that has no value.
func (j *importJob) printDraft(def *definition.Definition, config map[string]string) view {
	missing := def.MissingConfig(func(key string) bool { return config[key] != "" })
	refs := bundle.EnvRefs{}
	var variables []string
	for _, field := range def.Configs {
		if slices.Contains(missing, field.Key) || field.IsSecret() && config[field.Key] != "" {
			variable := strings.ToUpper(strings.ReplaceAll(def.Key+"_"+field.Key, "-", "_"))
			config[field.Key], refs["instances[0].config."+field.Key] = "", variable
			variables = append(variables, variable)
		}
	}
	result := j.bundleView(bundleOf(def, bundle.Instance{ID: def.Key, Connector: def.Key, Config: config}), refs)
	if variables != nil {
		result.notes = []string{fmt.Sprintf(`Set %s before "wickgate apply", or import with --apply.`, cell(variables))}
	}
	return result
}
