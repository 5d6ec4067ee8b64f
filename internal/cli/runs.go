package cli

import (
	"fmt"
	"io"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/adminapi"
)

// runFilter holds the flags that list, count and export share.
type runFilter struct {
	instance, connector, operation, user, status, source string
	since, until                                         moment
}

func (f *runFilter) addFlags(cmd *cobra.Command) *cobra.Command {
	f.since.direction, f.until.direction = -1, -1
	flags := cmd.Flags()
	flags.StringVar(&f.instance, "instance", "", "only this `INSTANCE`")
	flags.StringVar(&f.connector, "connector", "", "only the connector with this `KEY`")
	flags.StringVar(&f.operation, "operation", "", "only the operation with this `key`")
	flags.StringVar(&f.user, "user", "", "only the user with this `EMAIL`")
	flags.StringVar(&f.status, "status", "", "only this `STATUS`: running, success, error, denied, cancelled or unknown")
	flags.StringVar(&f.source, "source", "", "only this `SOURCE`: mcp, test or retry")
	flags.Var(&f.since, "since", "started at or after this time, or this long ago (24h, 7d)")
	flags.Var(&f.until, "until", "started before this time, or this long ago")
	return cmd
}

func (f *runFilter) params() *adminapi.CountRunsParams {
	return &adminapi.CountRunsParams{
		Instance: optional(f.instance), Connector: optional(f.connector), Operation: optional(f.operation), User: optional(f.user),
		Status: optional(adminapi.RunStatus(f.status)), Source: optional(f.source), Since: optional(f.since.Time), Until: optional(f.until.Time),
	}
}

func (c *client) runs() *cobra.Command {
	var filter runFilter
	return group("runs", "Read the audit trail of calls",
		filter.addFlags(c.listRuns(&filter)),
		filter.addFlags(c.countRuns(&filter)),
		c.command("show RUN_ID", "Show a run with its arguments and the start of its answer", "wickgate runs show $RUN",
			func(args []string) (view, error) { return details(answer(c.api.GetRunWithResponse(c.ctx, args[0]))) }),
		c.command("retry RUN_ID", "Run the same arguments again, as you and with today's config", "wickgate runs retry $RUN",
			func(args []string) (view, error) { return ran(c.api.RetryRunWithResponse(c.ctx, args[0])) }),
		filter.addFlags(c.exportRuns(&filter)),
		c.verifyRuns(), c.checkpoint(),
	)
}

func (c *client) findRuns(filter *adminapi.CountRunsParams, limit uint) ([]adminapi.Run, error) {
	return collect(c, limit, func(cursor *string, size *int) ([]adminapi.Run, string, error) {
		page, err := answer(c.api.ListRunsWithResponse(c.ctx, &adminapi.ListRunsParams{
			Instance: filter.Instance, Connector: filter.Connector, Operation: filter.Operation, User: filter.User,
			Status: filter.Status, Source: filter.Source, Since: filter.Since, Until: filter.Until, Cursor: cursor, Limit: size,
		}))
		c.warnIfBehind(page.Behind && cursor == nil)
		return page.Items, page.NextCursor, err
	})
}

func (c *client) warnIfBehind(behind bool) {
	if behind {
		c.note("warning: the latest calls are still being stored, and may be missing")
	}
}

func limitFlag(cmd *cobra.Command, limit *uint) {
	cmd.Flags().UintVar(limit, "limit", 50, "the most entries to list; 0 is all")
}

func (c *client) listRuns(filter *runFilter) *cobra.Command {
	var limit uint
	cmd := c.command("list", "List runs, newest first", "wickgate runs list --instance shop --status error\nwickgate runs list --since 1h --limit 0 -o json",
		func([]string) (view, error) {
			runs, err := c.findRuns(filter.params(), limit)
			result := table(runs, "ID STARTED USER TOOL STATUS MS ERROR", func(r adminapi.Run) []any {
				return []any{r.ID, r.StartedAt, r.User, r.Instance + "/" + r.Operation, r.Status, fmt.Sprintf("%.1f", r.LatencyMs), brief(r.Error)}
			})
			if result.empty && filter.instance+filter.connector+filter.operation+filter.user != "" {
				result.notes = []string{"note: a filter matches only a whole id, key or email"}
			}
			return result, err
		})
	limitFlag(cmd, &limit)
	return cmd
}

func (c *client) countRuns(filter *runFilter) *cobra.Command {
	var limit uint32
	cmd := c.command("count", "Print the number of runs", "wickgate runs count --status denied --since 24h",
		func([]string) (view, error) {
			runs, err := answer(c.api.CountRunsWithResponse(c.ctx, filter.params()))
			c.warnIfBehind(runs.Behind)
			if limit > 0 {
				runs.Count = min(runs.Count, int64(limit))
			}
			return lines(runs.Count, strconv.FormatInt(runs.Count, 10)), err
		})
	cmd.Flags().Uint32Var(&limit, "limit", 0, "the most runs to count; 0 is all")
	return cmd
}

func (c *client) exportRuns(filter *runFilter) *cobra.Command {
	format := adminapi.ExportFormatCsv
	cmd := c.command("export", "Print all matching runs as CSV or JSON Lines", "wickgate runs export --since 30d > runs.csv\nwickgate runs export --format jsonl",
		func([]string) (view, error) {
			if c.output == "json" {
				format = adminapi.ExportFormatJsonl
			}
			return view{text: func(out io.Writer) error { return c.downloadRuns(out, filter.params(), format) }}, nil
		})
	cmd.Flags().StringVar((*string)(&format), "format", string(format), "`EXPORT_FORMAT`: csv or jsonl, which -o json selects too")
	return cmd
}

func (c *client) downloadRuns(out io.Writer, f *adminapi.CountRunsParams, format adminapi.ExportFormat) error {
	response, err := c.api.ExportRuns(c.ctx, &adminapi.ExportRunsParams{
		Format: format, Instance: f.Instance, Connector: f.Connector, Operation: f.Operation,
		User: f.User, Status: f.Status, Source: f.Source, Since: f.Since, Until: f.Until,
	})
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(out, response.Body); err != nil {
		return fmt.Errorf("the export is incomplete: %w; run it again", err)
	}
	return nil
}
