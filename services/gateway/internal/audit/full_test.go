package audit

import (
	"log/slog"
	"testing"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/bus/bustest"
)

func TestAWritesOutcomeWaitsForRoomInAFullStream(t *testing.T) {
	t.Parallel()
	server := bustest.Start(t)
	js := bustest.Connect(t, server, bus.Control).JS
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
	for _, status := range []pb.RunStatus{pb.RunStatus_RUN_STATUS_RUNNING, pb.RunStatus_RUN_STATUS_SUCCESS} {
		if recorder.Record(&pb.Run{Write: true, Status: status}) == nil {
			t.Fatal("a full stream took a record")
		}
	}
	if recorder.Unreachable() {
		t.Error("a full stream makes the gateway unready")
	}
	resize(1 << 20)
	for deadline := time.Now().Add(time.Minute); stream.CachedInfo().State.Msgs == 0 && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := stream.Info(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	recorder.Flush()
	if info, err := stream.Info(t.Context()); err != nil || info.State.Msgs != 1 {
		t.Errorf("the stream is %+v, %v; want the outcome, and not the intent that was refused", info, err)
	}
}
