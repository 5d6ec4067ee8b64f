// Package calllog writes a line for a call: for each one at level debug, and
// otherwise for those that failed, at a bounded rate.
package calllog

import (
	"context"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"golang.org/x/time/rate"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/tracing"
)

// How many lines failed calls get, and as many again for refused ones.
const (
	linesPerSecond = 2
	burst          = 100
)

// A Call is what a line says. It has no arguments, answer or error text: the run has those.
type Call struct {
	RunID  []byte
	Status pb.RunStatus
	// Reason is one of a fixed few words, for a call that failed.
	Reason string
	// Instance and Operation must be empty unless the catalog has them: a caller can write anything there.
	Instance, Operation string
	UserID              string
	HTTPStatus          int32
	Took                time.Duration
}

// A Log is safe for concurrent use.
type Log struct {
	log *slog.Logger
	// A flood of refusals must not crowd out the failures.
	failures, refusals budget
}

type budget struct {
	*rate.Limiter
	skipped atomic.Int64
}

// New returns a Log that writes to log.
func New(log *slog.Logger) *Log {
	l := &Log{log: log}
	l.failures.Limiter, l.refusals.Limiter = rate.NewLimiter(linesPerSecond, burst), rate.NewLimiter(linesPerSecond, burst)
	return l
}

// Write logs a call that has ended, if it is due a line.
func (l *Log) Write(ctx context.Context, c Call) {
	every := l.log.Enabled(ctx, slog.LevelDebug)
	level, message, lines := slog.LevelWarn, "a call failed", &l.failures
	switch c.Status {
	case pb.RunStatus_RUN_STATUS_SUCCESS:
		if every {
			l.log.LogAttrs(ctx, slog.LevelDebug, "a call succeeded", c.attrs(ctx)...)
		}
		return
	case pb.RunStatus_RUN_STATUS_DENIED:
		level, message, lines = slog.LevelInfo, "a call was refused", &l.refusals
	case pb.RunStatus_RUN_STATUS_CANCELLED:
		level, message, lines = slog.LevelInfo, "a call was cancelled", &l.refusals
	}
	if !every && !lines.Allow() {
		lines.skipped.Add(1)
		return
	}
	attrs := c.attrs(ctx)
	if skipped := lines.skipped.Swap(0); skipped > 0 {
		attrs = append(attrs, slog.Int64("skipped_lines", skipped))
	}
	l.log.LogAttrs(ctx, level, message, attrs...)
}

func (c Call) attrs(ctx context.Context) (attrs []slog.Attr) {
	for _, field := range [][2]string{
		{"run_id", RunID(c.RunID)}, {"trace_id", tracing.ID(ctx)}, {"status", StatusName(c.Status)}, {"reason", c.Reason},
		{"instance", c.Instance}, {"operation", c.Operation}, {"user_id", c.UserID},
	} {
		if field[1] != "" {
			attrs = append(attrs, slog.String(field[0], field[1]))
		}
	}
	if c.HTTPStatus != 0 {
		attrs = append(attrs, slog.Int("http_status", int(c.HTTPStatus)))
	}
	return append(attrs, slog.Float64("ms", float64(c.Took.Microseconds())/1000))
}

// RunID writes an id as the history does. It is "" if there is none.
func RunID(id []byte) string {
	parsed, err := uuid.FromBytes(id)
	if err != nil {
		return ""
	}
	return parsed.String()
}

// StatusName writes a status as the history does.
func StatusName(status pb.RunStatus) string {
	return strings.ToLower(strings.TrimPrefix(status.String(), "RUN_STATUS_"))
}
