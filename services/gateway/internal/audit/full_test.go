package audit

import (
	"log/slog"
	"slices"
	"testing"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/bus/bustest"
)

func TestOnlyTheOutcomeOfACallWithARowWaitsForRoomInAFullStream(t *testing.T) {
	t.Parallel()
	server := bustest.Start(t)
	control := bustest.Connect(t, server, bus.Control)
	js := control.JS
	stream, err := js.Stream(t.Context(), bus.AuditStream)
	if err != nil {
		t.Fatal(err)
	}
	resize := func(bytes int64) {
		config := stream.CachedInfo().Config
		config.MaxBytes = bytes
		if _, err := js.UpdateStream(t.Context(), config); err != nil {
			t.Fatal(err)
		}
	}
	recorder := NewRecorder(bustest.Connect(t, server, bus.Gateway), slog.New(slog.DiscardHandler))
	go func() { _ = recorder.Run(t.Context()) }()

	resize(1)
	const running, success = pb.RunStatus_RUN_STATUS_RUNNING, pb.RunStatus_RUN_STATUS_SUCCESS
	for _, err := range []error{
		recorder.Record(&pb.Run{Operation: "refused write", Write: true, Status: running}),
		recorder.QueueSoon(&pb.Run{Operation: "withheld read", Early: true, Status: running}).Wait(),
		recorder.Record(&pb.Run{Operation: "withheld read", Early: true, Status: success}),
		recorder.QueueSoon(&pb.Run{Operation: "answered read", Early: true, Status: success}).Wait(),
		recorder.Record(&pb.Run{Operation: "sent write", Write: true, Status: success}),
	} {
		if err == nil {
			t.Fatal("a full stream took a record")
		}
	}
	if recorder.Unreachable() {
		t.Error("a full stream makes the gateway unready")
	}
	resize(1 << 20)
	// One that was wrongly tried again would come before these two.
	for deadline := time.Now().Add(time.Minute); len(bustest.Records(t, control)) < 2 && time.Now().Before(deadline); {
		time.Sleep(20 * time.Millisecond)
	}
	recorder.Flush()
	var stored []string
	for _, run := range bustest.Records(t, control) {
		stored = append(stored, run.Operation)
	}
	if slices.Sort(stored); !slices.Equal(stored, []string{"answered read", "sent write"}) {
		t.Errorf("stored %q", stored)
	}
}
