package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/datadir"
	"github.com/wickgate/wickgate/internal/spell"
)

// A client is what the commands that use a server share. One command runs per client.
type client struct {
	url, token, dataDir, output string

	cmd    *cobra.Command
	ctx    context.Context
	server *remote
	api    *adminapi.ClientWithResponses
}

// clientCommands lists the commands that talk to a server, or need none.
func clientCommands() []*cobra.Command {
	c := &client{}
	commands := []*cobra.Command{
		c.imports(), c.apply(), c.export(), c.call(), c.tools(), c.runs(), c.tokens(),
		c.connectors(), c.instances(), c.toolsets(), c.searches(), c.users(), c.groups(), c.roles(), c.credentials(), c.providers(), c.connections(), c.tags(), c.why(), c.whoami(),
		c.sessions(), c.encrypt(), c.decrypt(), c.changes(), c.replicas(), c.doctor(), c.key(), c.sync(), c.approvals(), c.webhooks(), (&probeJob{client: c}).command(), c.connectAccount(), c.disconnectAccount(),
	}
	for _, cmd := range commands {
		flags := cmd.PersistentFlags()
		flags.StringVarP(&c.output, "output", "o", "text", "`FORMAT` of the result: text or json")
		flags.StringVar(&c.url, "url", "", "`address` of the server (default: that of the local \"wickgate up\")")
		secretFlag(flags, &c.token, "token", "your `token` (default: the admin token of the local \"wickgate up\")")
		flags.StringVar(&c.dataDir, "data-dir", datadir.Default(), "`folder` of the local \"wickgate up\"")
		c.addCompletion(cmd)
	}
	return commands
}

// An action does a command's work and returns what to print. With an error, nothing is printed.
type action func(args []string) (view, error)

// command builds a command that needs a server.
func (c *client) command(use, about, example string, run action) *cobra.Command {
	return c.offline(use, about, example, func(args []string) (view, error) {
		if err := c.connect(); err != nil {
			return view{}, err
		}
		return run(args)
	})
}

// offline builds a command. The words of use give the number of its arguments
// and how they complete. The first line of about is its summary.
func (c *client) offline(use, about, example string, run action) *cobra.Command {
	short, _, _ := strings.Cut(about, "\n")
	return &cobra.Command{
		Use: use, Short: short, Long: about, Args: checkArgs,
		Example: "  " + strings.ReplaceAll(example, "\n", "\n  "),
		RunE: func(cmd *cobra.Command, args []string) error {
			c.cmd, c.ctx = cmd, cmd.Context()
			if c.output != "text" && c.output != "json" {
				return fmt.Errorf("-o %s: the formats are text and json", c.output)
			}
			result, err := run(args)
			if err == nil {
				err = c.print(result)
			}
			return explain(err)
		},
	}
}

// group holds commands. Unlike cobra's default, an unknown one fails.
func group(name, about string, commands ...*cobra.Command) *cobra.Command {
	short, _, _ := strings.Cut(about, "\n")
	parent := &cobra.Command{Use: name, Short: short, Long: about, FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}}
	var names, examples []string
	for _, cmd := range commands {
		first, _, _ := strings.Cut(cmd.Example, "\n")
		names, examples = append(names, cmd.Name()), append(examples, first)
	}
	parent.Example = strings.Join(examples[:min(len(examples), 3)], "\n")
	parent.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		return errors.New(name + ": " + spell.Unknown("command", args[0], names))
	}
	parent.AddCommand(commands...)
	return parent
}

// placeholder returns the word of a command's usage that stands for argument i, or "".
func placeholder(cmd *cobra.Command, i int) string {
	words := strings.Fields(cmd.Use)[1:]
	if i < len(words) {
		return words[i]
	}
	if len(words) > 0 && strings.Contains(words[len(words)-1], "...") {
		return "[" + words[len(words)-1] + "]"
	}
	return ""
}

// checkArgs refuses empty ids too: an unset shell variable must not turn
// "this user" into "me", nor "this connector" into "all".
func checkArgs(cmd *cobra.Command, args []string) error {
	var fault error
	if next := placeholder(cmd, len(args)); next != "" && next[0] != '[' {
		fault = fmt.Errorf("%s is missing", strings.TrimSuffix(next, "..."))
	}
	for i, arg := range args {
		if word := placeholder(cmd, i); word == "" {
			fault = errors.New("too many arguments")
		} else if strings.TrimSpace(arg) == "" {
			fault = fmt.Errorf("%s is empty", strings.Trim(word, "[]."))
		}
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		word, _ := pflag.UnquoteUsage(flag)
		if _, isID := completers[word]; (isID || flag.Name == "url" || flag.Name == "token") && strings.Trim(flag.Value.String(), "[]") == "" {
			fault = fmt.Errorf("--%s is empty", flag.Name)
		}
	})
	if fault != nil {
		return fmt.Errorf("%w; for example:\n%s", fault, cmd.Example)
	}
	return nil
}

// optional turns an unset flag into an absent query parameter.
func optional[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// override sets field to the value of a flag that was given.
func override[T any](c *client, flag string, field *T, value T) {
	if c.cmd.Flags().Changed(flag) {
		*field = value
	}
}
