package audit

import (
	"errors"
	"log/slog"
	"slices"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/bus/bustest"
)

func TestOnlyTheOutcomeOfACallWithARowWaitsForRoomInAFullStream(t *testing.T) {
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
	var stored []string
	// One that was wrongly tried again would come before these.
	for deadline, next := time.Now().Add(time.Minute), uint64(1); len(stored) < 2 && time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		message, err := stream.GetMsg(t.Context(), next)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			continue
		} else if err != nil {
			t.Fatal(err)
		}
		var batch pb.RunBatch
		data, err := bus.UnpackRuns(message.Data)
		if err := errors.Join(err, proto.Unmarshal(data, &batch)); err != nil {
			t.Fatal(err)
		}
		for _, run := range batch.Runs {
			stored = append(stored, run.Operation)
		}
		next++
	}
	if slices.Sort(stored); !slices.Equal(stored, []string{"answered read", "sent write"}) {
		t.Errorf("stored %q", stored)
	}
}
