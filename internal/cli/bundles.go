package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
)

// A bundleFile is a bundle and the name by which the user knows it.
type bundleFile struct {
	*bundle.File
	name string
}

func fileFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayP("file", "f", nil, "the bundle's `FILE`, YAML or JSON; - is standard input")
}

// readBundle reads the bundle that -f names.
func (c *client) readBundle() (bundleFile, error) {
	paths, _ := c.cmd.Flags().GetStringArray("file")
	if len(paths) != 1 {
		return bundleFile{}, errors.New("name one bundle with -f FILE, or -f - for standard input")
	}
	in, err := c.open(paths[0])
	if err != nil {
		return bundleFile{}, err
	}
	defer in.Close()
	file := bundleFile{name: fileName(paths[0])}
	file.File, err = bundle.Read(in, &bundle.Refs{Getenv: os.Getenv, Dir: filepath.Dir(paths[0])})
	if faults, ok := errors.AsType[bundle.Errors](err); ok {
		err = fmt.Errorf("%s: %s", file.name, strings.ReplaceAll(faults.Error(), "\n", "\n"+file.name+": "))
	}
	return file, err
}

// locate gives each problem the line of its path, which lies under root in the bundle.
func (f bundleFile) locate(problems []adminapi.Problem, root string) {
	for i, problem := range problems {
		if line := f.Line(root + problem.Path); line > 0 && problem.Path != "" {
			problems[i].Path = fmt.Sprintf("%s: line %d: %s", f.name, line, root+problem.Path)
		}
	}
}

// changed shows the answer to a write of the file, with lines for its problems and warnings.
func (f bundleFile) changed(root string, outcome adminapi.Outcome, err error) (view, error) {
	if refusal, ok := errors.AsType[*failure](err); ok {
		f.locate(refusal.Problems, root)
	}
	result := outcomeView(outcome)
	outcome.Warnings = slices.Clone(outcome.Warnings) // -o json keeps the plain paths
	f.locate(outcome.Warnings, root)
	result.notes = warnings(outcome)
	return result, err
}

// withoutInstance says which new connectors serve no tool yet.
func (f bundleFile) withoutInstance(outcome adminapi.Outcome) (notes []string) {
	used := map[string]bool{}
	for _, instance := range f.Instances {
		used[instance.Connector] = true
	}
	for _, change := range outcome.Changes {
		if change.Kind == adminapi.KindConnector && change.Action == adminapi.ActionCreated && !used[change.ID] {
			notes = append(notes, fmt.Sprintf("note: %s has no tools until it has an instance: wickgate instances create %[1]s %[1]s", change.ID))
		}
	}
	return notes
}

// bundleView shows a bundle as YAML or JSON that apply can read.
func (c *client) bundleView(b bundle.Bundle, secrets bundle.EnvRefs) view {
	format := bundle.YAML
	if c.output == "json" {
		format = bundle.JSON
	}
	return view{text: func(out io.Writer) error {
		text, err := format(b, secrets)
		return emit(out, text, err)
	}}
}

func (c *client) apply() *cobra.Command {
	var dryRun, prune bool
	cmd := c.command("apply", `Make the server match a bundle

The change is all or nothing, and is served when the command returns. An entry
that the bundle names is replaced whole, but keeps a secret that is left out.`,
		"wickgate apply -f shop.yaml\nwickgate apply -f all.yaml --prune --dry-run",
		func([]string) (view, error) {
			file, err := c.readBundle()
			if err != nil {
				return view{}, err
			}
			outcome, err := answer(c.api.ApplyWithResponse(c.ctx, &adminapi.ApplyParams{DryRun: &dryRun, Prune: &prune}, file.Bundle))
			result, err := file.changed("", outcome, err)
			result.notes = append(result.notes, file.withoutInstance(outcome)...)
			return result, err
		})
	fileFlag(cmd)
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the changes and make none")
	cmd.Flags().BoolVar(&prune, "prune", false, "delete the entries that the bundle's sections leave out")
	return cmd
}

func (c *client) export() *cobra.Command {
	return c.command("export [KEY]", "Print everything, or one connector with its instances, as a bundle without secrets",
		"wickgate export > all.yaml\nwickgate export shop -o json",
		func(args []string) (view, error) {
			b, err := answer(c.api.ExportWithResponse(c.ctx, &adminapi.ExportParams{Connector: optional(strings.Join(args, ""))}))
			return c.bundleView(b, nil), err
		})
}
