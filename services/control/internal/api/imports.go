package api

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/importer"
	"github.com/wickgate/wickgate/internal/importer/formats"
	"github.com/wickgate/wickgate/services/control/internal/admin"
	"github.com/wickgate/wickgate/services/control/internal/fault"
)

// sourceBody holds the largest file in base64.
const sourceBody = importer.MaxFileBytes*4/3 + smallBody

func (s *Server) ImportConnector(c echo.Context, key string) error {
	return accept(c, largeBody, func(ctx context.Context, by admin.Actor, req adminapi.Import) (adminapi.ImportOutcome, error) {
		return s.Admin.Import(ctx, by, key, req)
	})
}

func (s *Server) ImportDraft(c echo.Context) error {
	return accept(c, sourceBody, func(ctx context.Context, by admin.Actor, req adminapi.ImportSource) (adminapi.ImportedDraft, error) {
		draft, err := s.readSource(ctx, by, req)
		if err != nil {
			return adminapi.ImportedDraft{}, fault.Invalid("%v", err)
		}
		return importedDraft(draft), nil
	})
}

func importedDraft(draft *importer.Draft) adminapi.ImportedDraft {
	out := adminapi.ImportedDraft{Definition: draft.Definition, Values: draft.Values, Notes: draft.Notes}
	for _, op := range draft.Definition.Ops {
		out.Operations = append(out.Operations, operationRow(op))
	}
	for _, skipped := range draft.Skipped {
		out.Skipped = append(out.Skipped, adminapi.SkippedOperation{Operation: skipped.Operation, Reason: skipped.Reason, Key: skipped.Key})
	}
	return out
}

func (s *Server) readSource(ctx context.Context, by admin.Actor, req adminapi.ImportSource) (*importer.Draft, error) {
	i := slices.IndexFunc(formats.All, func(f formats.Format) bool { return f.Name == string(req.Format) })
	if i < 0 {
		return nil, errors.New("format must be curl, openapi, postman, har or wick")
	}
	format, source := formats.All[i], slices.Concat(req.Data, []byte(req.Text))
	opts := formats.Options{
		Pick: importer.Filter{Tags: req.Tags, Paths: req.Paths, Methods: req.Methods}, Auth: req.Auth,
		Location: formats.ParseURL(strings.TrimSpace(req.URL)),
	}
	switch {
	case len(req.Data) > 0 && req.Text != "", len(source) > 0 && req.URL != "":
		return nil, errors.New("give only one of text, data and url")
	case req.URL != "" && (opts.Location == nil || !format.Many):
		return nil, errors.New("url must be the http or https address of a file; paste a cURL command as text")
	}
	ctx, cancel := context.WithTimeout(ctx, formats.FetchTimeout)
	defer cancel()
	var trusted string
	if by.Admin {
		trusted = strings.TrimSpace(req.URL)
	}
	fetch, err := formats.Fetcher(ctx, s.Egress, trusted)
	if err == nil && opts.Location != nil {
		source, err = fetch(opts.Location)
	}
	if err != nil {
		return nil, err
	}
	if req.FetchRefs {
		opts.Fetch = fetch
	}
	return format.Read(source, req.Key, opts)
}

var (
	// routeOf skips the origin of a URL template, and stops at its query.
	routeOf     = regexp.MustCompile(`^(?:\{\{[^}]*\}\})?([^?]*)`)
	fieldAction = regexp.MustCompile(`\{\{\.(?:in|cfg)\.(\w+)\}\}`)
)

func operationRow(op definition.Operation) adminapi.ImportedOperation {
	return adminapi.ImportedOperation{
		Key: op.Key, Name: op.Name, Category: op.Category, Destructive: op.Destructive, Method: op.Request.Method,
		Path: fieldAction.ReplaceAllString(routeOf.FindStringSubmatch(op.Request.URLTemplate)[1], "{$1}"),
	}
}
