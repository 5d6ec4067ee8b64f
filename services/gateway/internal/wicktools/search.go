package wicktools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
)

const (
	defaultHits   = 5
	maxHits       = 50
	maxQueryBytes = 4 << 10
)

type searchArgs struct {
	Query     string `json:"query"`
	Limit     int    `json:"limit"`
	SessionID string `json:"session_id"`
}

func (s *server) search(ctx context.Context, args *searchArgs) (any, error) {
	switch {
	case strings.TrimSpace(args.Query) == "":
		return nil, errors.New("query is empty; say what you want to do, or use wick_list")
	case len(args.Query) > maxQueryBytes:
		return nil, errors.New("query is longer than 4 KB; say what you want to do in a sentence")
	case args.Limit < 0:
		return nil, fmt.Errorf("limit must be from 1 to %d", maxHits)
	}
	seen, err := s.sight(ctx, args.SessionID)
	if err != nil {
		return nil, err
	}
	hits, total := seen.Rank(args.Query, min(cmp.Or(args.Limit, defaultHits), maxHits))
	var found []toolInfo
	for _, hit := range hits {
		found = append(found, toolWithSchema(seen.targets[hit.Scope], hit.Operation))
	}
	s.report(args.Query, found)
	return struct {
		Tools []toolInfo `json:"tools"`
		Total int        `json:"total"`
	}{found, total}, nil
}

// report tells control of a client's search. It is a hint for admins, and may be lost.
func (s *server) report(query string, found []toolInfo) {
	id := uuid.Must(uuid.NewV7())
	report := &pb.Search{Id: id[:], UserId: s.caller.User.Id, Query: query}
	for _, tool := range found {
		report.Hits = append(report.Hits, tool.ToolID)
	}
	if message, err := proto.Marshal(report); err == nil {
		_ = s.bus.Publish(bus.SearchSubject, message)
	}
}
