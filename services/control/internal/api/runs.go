package api

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/store"
	"github.com/wickgate/wickgate/services/control/internal/trail"
)

const retrySource = "retry"

var errTrailBehind = fault.Unavailable("recent calls are still being stored, or NATS can't be reached; try again shortly")

func (s *Server) ListRuns(c echo.Context, p adminapi.ListRunsParams) error {
	limit, err := pageSize(p.Limit)
	if err != nil {
		return err
	}
	filter, err := s.runFilter(c, runParams{p.Instance, p.Connector, p.Operation, p.User, p.Status, p.Source, p.Since, p.Until})
	if err != nil {
		return err
	}
	ctx := c.Request().Context()
	behind := p.Cursor == nil && !s.Trail.CatchUp(ctx)
	page, err := s.Trail.List(ctx, filter, given(p.Cursor), limit)
	if err != nil {
		return err
	}
	return reply(c, adminapi.RunPage{Items: wireRuns(page.Runs), NextCursor: page.Next, Behind: behind})
}

func (s *Server) CountRuns(c echo.Context, p adminapi.CountRunsParams) error {
	filter, err := s.runFilter(c, runParams(p))
	if err != nil {
		return err
	}
	ctx := c.Request().Context()
	behind := !s.Trail.CatchUp(ctx)
	count, err := s.Trail.Count(ctx, filter)
	if err != nil {
		return err
	}
	return reply(c, adminapi.RunCount{Count: count, Behind: behind})
}

func (s *Server) TailRuns(c echo.Context, p adminapi.TailRunsParams) error {
	limit, err := pageSize(p.Limit)
	if err != nil {
		return err
	}
	filter, err := s.runFilter(c, runParams{p.Instance, p.Connector, p.Operation, p.User, p.Status, p.Source, nil, nil})
	if err != nil {
		return err
	}
	news, err := s.Trail.Tail(c.Request().Context(), filter, given(p.Cursor), limit)
	if err != nil {
		return err
	}
	return reply(c, adminapi.RunTail{Items: wireRuns(news.Runs), Cursor: news.Cursor, Skipped: news.Skipped})
}

func (s *Server) GetRunStats(c echo.Context, p adminapi.GetRunStatsParams) error {
	stats, err := s.Trail.Stats(c.Request().Context(), cmp.Or(given(p.Period), "24h"), given(p.Instance))
	if err != nil {
		return err
	}
	return reply(c, stats.Wire())
}

func (s *Server) ExportRuns(c echo.Context, p adminapi.ExportRunsParams) error {
	var (
		export    func(context.Context, trail.Filter, io.Writer) error
		mediaType string
	)
	switch p.Format {
	case adminapi.ExportFormatCsv:
		export, mediaType = s.Trail.ExportCSV, "text/csv; charset=utf-8"
	case adminapi.ExportFormatJsonl:
		export, mediaType = s.Trail.ExportJSONLines, "application/x-ndjson"
	default:
		return fault.Invalid("%q is not a format: use csv or jsonl", p.Format)
	}
	filter, err := s.runFilter(c, runParams{p.Instance, p.Connector, p.Operation, p.User, p.Status, p.Source, p.Since, p.Until})
	if err != nil {
		return err
	}
	ctx, file := c.Request().Context(), c.Response()
	if !s.Trail.CatchUp(ctx) {
		return errTrailBehind
	}
	file.Header().Set(echo.HeaderContentType, mediaType)
	file.Header().Set(echo.HeaderContentDisposition, "attachment; filename=runs."+string(p.Format))
	if err = export(ctx, filter, file); err == nil {
		return nil
	}
	if file.Committed {
		// Only a broken connection tells the client that the file is not whole.
		s.Log.Warn("an export of runs was cut short", "error", err)
		panic(http.ErrAbortHandler)
	}
	file.Header().Del(echo.HeaderContentType)
	file.Header().Del(echo.HeaderContentDisposition)
	return err
}

func (s *Server) GetRun(c echo.Context, id string) error {
	run, err := s.findRun(c, id)
	if err != nil {
		return err
	}
	return reply(c, run.Wire())
}

func (s *Server) findRun(c echo.Context, id string) (*trail.Run, error) {
	filter, err := s.runFilter(c, runParams{})
	if err != nil {
		return nil, err
	}
	ctx := c.Request().Context()
	caughtUp := s.Trail.CatchUp(ctx)
	run, err := s.Trail.Get(ctx, filter, id)
	if known, ok := errors.AsType[*fault.Error](err); ok && known.Code == adminapi.ErrorCodeNotFound && !caughtUp {
		return nil, errTrailBehind
	}
	return run, err
}

// runParams are the filters that the routes of runs share.
type runParams adminapi.CountRunsParams

// runFilter keeps a caller who is no admin or auditor to their own runs.
func (s *Server) runFilter(c echo.Context, p runParams) (trail.Filter, error) {
	filter := trail.Filter{
		InstanceID: given(p.Instance), Connector: given(p.Connector), Operation: given(p.Operation), UserID: given(p.User),
		Status: trail.Status(given(p.Status)), Source: given(p.Source), Since: given(p.Since), Until: given(p.Until),
	}
	if filter.Status != "" && !p.Status.Valid() {
		return filter, fault.Invalid("%q is not a status: use running, success, error, denied, cancelled or unknown", filter.Status)
	}
	if !slices.Contains([]string{"", "mcp", testSource, retrySource}, filter.Source) {
		return filter, fault.Invalid("%q is not a source: use mcp, test or retry", filter.Source)
	}
	switch by, user := caller(c), filter.UserID; {
	case !by.May().Has(access.Auditor):
		if user != "" && user != by.ID && !strings.EqualFold(user, by.Email) {
			return filter, fault.Forbidden("only admins and auditors see the runs of other users")
		}
		filter.UserID, filter.Viewer = "", by.ID
	// An id is not looked up, since runs outlive their user.
	case strings.Contains(user, "@"):
		named, err := store.UserNamed(c.Request().Context(), s.DB, user)
		if err != nil {
			return filter, err
		}
		filter.UserID = named.ID
	}
	return filter, nil
}

func wireRuns(runs []*trail.Run) []adminapi.Run {
	items := make([]adminapi.Run, len(runs))
	for i, run := range runs {
		items[i] = run.Wire()
	}
	return items
}
