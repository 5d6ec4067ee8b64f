// Package cli is the wickgate command: the commands that run the services, and
// those that talk to them.
package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/version"

	"github.com/wickgate/wickgate/connector"
)

// Main runs the command named by the process's arguments and returns its exit code.
// Its workers serve the given connectors beside the built-in ones.
func Main(connectors ...connector.Module) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	if err := newRoot(connectors...).ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "wickgate:", err)
		return 1
	}
	return 0
}

func newRoot(connectors ...connector.Module) *cobra.Command {
	root := &cobra.Command{
		Use:   "wickgate",
		Short: "Serve HTTP APIs, MCP servers and Go functions as governed MCP tools",
		Long: `Wickgate serves HTTP APIs, MCP servers and Go functions as governed tools behind
one MCP endpoint. Start with "wickgate up".

Every flag is also a variable: --data-dir is WICKGATE_DATA_DIR. The flag wins.`,
		Version:           version.String(),
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return resolveFlags(cmd.Flags()) },
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %q", err, cmd.CommandPath()+" --help")
	})
	addGroup(root, "Run Wickgate:", append(serverCommands(connectors), readyCommand()))
	addGroup(root, "Back up and restore:", backupCommands())
	addGroup(root, "Use a running Wickgate:", clientCommands())
	return root
}

func addGroup(root *cobra.Command, title string, commands []*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}
