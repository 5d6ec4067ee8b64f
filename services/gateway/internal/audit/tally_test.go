package audit

import (
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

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

	all := bustest.Records(t, bustest.Connect(t, server, bus.Control))
	rows, counted := len(all)-1, 0
	if _, err := fmt.Sscan(all[rows].Error, &counted); err != nil || rows < refusalBurst || rows+counted != flood {
		t.Errorf("%d rows and %d counted (%v); want %d in all", rows, counted, err, flood)
	}
}
