package worker_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

func TestACallThatMayWaitGetsTheNextSlot(t *testing.T) {
	r := newRig(t)
	r.config.MaxCalls = 1
	handler, arrived, release := stalling()
	r.start().serve(request("POST", "/"), handler)
	first := r.begin(&pb.Call{})
	<-arrived
	second, withdrawn := r.command(&pb.Call{}, true), r.command(&pb.Call{}, true)
	withdrawn.cancel()
	if result := withdrawn.result(); !result.Declined || len(arrived) > 0 {
		t.Errorf("got %v, and the upstream %d more requests", result, len(arrived))
	}
	close(release)
	wantBody(t, first.result(), "done")
	wantBody(t, second.result(), "done")
}

func TestAWorkerTellsEachGatewayOfTheOthersCalls(t *testing.T) {
	r := newRig(t)
	r.config.MaxCalls = 7
	handler, _, release := stalling()
	defer close(release)
	r.start().serve(request("GET", "/"), handler)
	other := must(r.client.Calls(r.ctx))
	for _, want := range []int64{0, 1, 2} {
		for load := new(pb.Load); load.Slots != 7 || load.Others != want; {
			load = must(other.Recv()).Events[0].GetLoad()
		}
		r.begin(&pb.Call{})
	}
}

func TestLargeArgumentsPastTheBudgetAreDeclinedAndSmallOnesRun(t *testing.T) {
	r := newRig(t)
	r.config.BufferBytes = 1
	handler, arrived, release := stalling()
	r.start().serve(`"inputs":[{"key":"id"}],`+request("POST", "/"), handler)
	large := `{"id":"` + strings.Repeat("x", 100<<10) + `"}`
	var calls []pending
	for range 4 { // the passes of one user
		calls = append(calls, r.begin(&pb.Call{Arguments: []byte(large)}))
	}
	if result := r.call(large); !result.Declined || !result.Full {
		t.Errorf("got %v", result)
	}
	calls = append(calls, r.begin(&pb.Call{}))
	close(release)
	for _, call := range calls {
		wantBody(t, call.result(), "done")
	}
	if len(arrived) != len(calls) {
		t.Errorf("the upstream got %d requests", len(arrived))
	}
}

// crowd fills a worker's memory with answers that nobody collects, and counts the upstream's requests.
func crowd(t *testing.T, headers ...string) (r *rig, tickets []string, served *atomic.Int64) {
	r, served = newRig(t), new(atomic.Int64)
	r.config.BufferBytes = 1
	r.start().serve(`"inputs":[{"key":"id"}],`+request("POST", "/{{.in.id}}"), func(w http.ResponseWriter, req *http.Request) {
		if served.Add(1); req.URL.Path == "/large" {
			answering(200, strings.Repeat("x", 100_000), headers...)(w, req)
		}
	})
	for range 4 { // the passes of one operation
		tickets = append(tickets, r.begin(largeAnswer).next().GetParked().GetTicket())
	}
	return r, tickets, served
}

var largeAnswer = &pb.Call{Arguments: []byte(`{"id":"large"}`)}

func TestALargeAnswerWaitsForMemoryAndIsNeverShed(t *testing.T) {
	for _, headers := range [][]string{nil, {"Content-Length", "100000"}} {
		r, tickets, _ := crowd(t, headers...)
		patient := r.begin(largeAnswer)
		late := r.begin(&pb.Call{Arguments: largeAnswer.Arguments, TimeoutMs: 500}).result()
		if late.Declined || late.Status == success || late.HttpStatus == 200 && !strings.Contains(late.Error, "in memory at once") {
			t.Errorf("a write that ran out of time got %.300v", late)
		}
		wantBody(t, r.call(`{"id":"small"}`), `{"ok":true,"status":200}`)
		if len(patient.events) > 0 {
			t.Error("an answer was read past the budget")
		}
		must(r.client.Collect(r.ctx, &pb.CollectRequest{Ticket: tickets[0], Discard: true}))
		wantBody(t, patient.result(), strings.Repeat("x", 100_000))
		r.hangUp()
	}
}

func TestAnOperationWhoseAnswersPileUpIsShedBeforeItIsSent(t *testing.T) {
	r, _, served := crowd(t, "Content-Length", "100000")
	defer r.hangUp()
	for range 256 {
		r.begin(largeAnswer)
	}
	sent := int64(4 + 256)
	for ; !r.call(`{"id":"small"}`).Full; sent++ {
		time.Sleep(time.Millisecond)
	}
	if served.Load() != sent {
		t.Errorf("%d calls were taken, and the upstream got %d", sent, served.Load())
	}
}
