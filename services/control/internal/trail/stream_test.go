package trail

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/services/control/internal/chain"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

func eventsOf(t *testing.T, req *http.Request) (texts [][]byte) {
	body, _ := io.ReadAll(req.Body)
	if req.URL.Path == "/lines" {
		return bytes.Split(bytes.TrimSuffix(body, []byte("\n")), []byte("\n"))
	}
	var logs struct {
		ResourceLogs []struct {
			ScopeLogs []struct {
				LogRecords []struct{ Body struct{ StringValue string } }
			}
		}
	}
	if err := json.Unmarshal(body, &logs, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Error(err)
	}
	for _, record := range logs.ResourceLogs[0].ScopeLogs[0].LogRecords {
		texts = append(texts, []byte(record.Body.StringValue))
	}
	return texts
}

func TestSIEMGetsEverythingAfterAnOutageThatHeldUpNoIntake(t *testing.T) {
	t.Parallel()
	const runs = 400
	var (
		up       atomic.Bool
		seen     sync.Map
		distinct atomic.Int64
	)
	siem := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !up.Load() || req.Header.Get("Authorization") != "Splunk 123" {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		for _, text := range eventsOf(t, req) {
			var e event
			if err := json.Unmarshal(text, &e); err != nil || e.Checkpoint == "" || (e.Run == nil) == (e.Change == nil) {
				t.Errorf("%v: %s", err, text)
			}
			if _, again := seen.Swap(req.URL.Path+e.ID, true); !again {
				distinct.Add(1)
			}
		}
	}))
	t.Cleanup(siem.Close)
	guard, err := egress.New(egress.Config{})
	check(t, err)
	r := newRig(t)
	r.sinks, err = Sinks(guard, siem.URL+"/v1/logs", siem.URL+"/lines", "Authorization: Splunk 123\n")
	check(t, err)
	r.start().start()

	check(t, store.RecordChanges(t.Context(), r.db, r.key, 1, "bo@example.com", "", []adminapi.Change{{Kind: adminapi.KindUser}}))
	for range 2 {
		records := make([]*pb.Run, runs/2)
		for i := range records {
			records[i] = record(time.Now())
			records[i].Response = strings.Repeat("x", 2000)
		}
		r.publish(records...)
	}
	r.eventually("the runs are stored, and the outage shows", func() bool {
		head, err := r.Head(t.Context())
		return err == nil && r.count(Filter{}) == runs && head.Sinks[0].Behind > 0 && strings.Contains(head.Sinks[0].Error, "503")
	})
	up.Store(true)
	r.eventually("both sinks have it all", func() bool { return distinct.Load() == 2*(runs+1) })
}

func TestAReadWithTwoRecordsIsOneRowAndOneEvent(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.start()
	read := record(time.Now())
	read.Early = true
	for _, status := range []pb.RunStatus{pb.RunStatus_RUN_STATUS_RUNNING, pb.RunStatus_RUN_STATUS_SUCCESS} {
		read.Status = status
		r.publish(read)
		r.eventually("the record is stored", func() bool { return r.CatchUp(t.Context()) })
	}
	batches, err := chain.After(t.Context(), r.db, chain.Runs, 0)
	check(t, err)
	var statuses []adminapi.RunStatus
	for batch := range slices.Chunk(batches, 1) {
		events, err := chainedRuns.events(t.Context(), r.db, batch)
		check(t, err)
		for _, e := range events {
			statuses = append(statuses, e.Run.Status)
		}
	}
	if rows := r.count(Filter{}); rows != 1 || len(batches) != 2 || !slices.Equal(statuses, []adminapi.RunStatus{"success"}) {
		t.Errorf("%d rows in %d batches gave the events %v", rows, len(batches), statuses)
	}
}
