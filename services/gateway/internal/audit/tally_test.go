package audit

import (
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/bus/bustest"
)

func TestAFloodOfRefusalsIsCountedAndNoneIsLost(t *testing.T) {
	server := bustest.Start(t)
	recorder := NewRecorder(bustest.Connect(t, server, bus.Gateway), slog.Default())
	go func() { _ = recorder.Run(t.Context()) }()
	tally, user := NewTally(recorder), &pb.User{Id: "ana"}
	const flood = 5000
	var calls sync.WaitGroup
	for range flood {
		calls.Go(func() { tally.RecordRefusal(user, NewRun(user, time.Now())) })
	}
	calls.Wait()
	tally.Flush()

	stream, err := bustest.Connect(t, server, bus.Control).JS.Stream(t.Context(), bus.AuditStream)
	if err != nil {
		t.Fatal(err)
	}
	var all pb.RunBatch
	for seq := range stream.CachedInfo().State.LastSeq {
		msg, err := stream.GetMsg(t.Context(), seq+1)
		if err != nil {
			t.Fatal(err)
		}
		if batch, err := bus.UnpackRuns(msg.Data); err != nil || (proto.UnmarshalOptions{Merge: true}).Unmarshal(batch, &all) != nil {
			t.Fatalf("message %d: %v", seq+1, err)
		}
	}
	rows, counted := len(all.Runs)-1, 0
	if _, err := fmt.Sscan(all.Runs[rows].Error, &counted); err != nil || rows < refusalBurst || rows+counted != flood {
		t.Errorf("%d rows and %d counted (%v); want %d in all", rows, counted, err, flood)
	}
}
