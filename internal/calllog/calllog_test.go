package calllog_test

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/calllog"
)

var (
	success = calllog.Call{RunID: make([]byte, 16), Status: pb.RunStatus_RUN_STATUS_SUCCESS}
	failure = calllog.Call{RunID: make([]byte, 16), Status: pb.RunStatus_RUN_STATUS_ERROR}
	refusal = calllog.Call{RunID: make([]byte, 16), Status: pb.RunStatus_RUN_STATUS_DENIED}
)

func newLog(level slog.Level) (*calllog.Log, *strings.Builder) {
	text := new(strings.Builder)
	return calllog.New(slog.New(slog.NewTextHandler(text, &slog.HandlerOptions{Level: level}))), text
}

func TestFloodOfRefusalsIsBoundedAndHidesNoFailure(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, text := newLog(slog.LevelInfo)
		for range 10_000 {
			log.Write(t.Context(), refusal)
			log.Write(t.Context(), success)
		}
		log.Write(t.Context(), failure)
		time.Sleep(time.Second)
		log.Write(t.Context(), refusal)
		for part, want := range map[string]int{"run_id=": 102, "a call failed": 1, "skipped_lines=9900": 1} {
			if got := strings.Count(text.String(), part); got != want {
				t.Errorf("%d lines have %q, want %d", got, part, want)
			}
		}
	})
}

func TestDebugLogsEveryCall(t *testing.T) {
	log, text := newLog(slog.LevelDebug)
	for range 500 {
		log.Write(t.Context(), failure)
		log.Write(t.Context(), success)
	}
	if got := strings.Count(text.String(), "run_id="); got != 1000 {
		t.Errorf("%d lines", got)
	}
}
