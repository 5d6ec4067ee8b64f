package cli

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// readyCommand is the health check of an image that has no shell and no curl.
func readyCommand() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use:   "ready",
		Short: "Exit 0 if the server on this machine is ready",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A transport of its own: the proxy variables are meant for upstreams.
			client := http.Client{Timeout: 3 * time.Second, Transport: new(http.Transport)}
			response, err := client.Get("http://" + listen + "/readyz")
			if err != nil {
				return err
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				reason, _ := io.ReadAll(io.LimitReader(response.Body, 1<<10))
				return fmt.Errorf("not ready: %s", strings.TrimSpace(string(reason)))
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "ready")
			return err
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:8700", "the `address` of the server's HTTP port")
	return cmd
}
