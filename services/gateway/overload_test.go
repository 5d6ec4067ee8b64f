package gateway_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/services/gateway"
)

func answering(body string) script {
	return func(context.Context, *pb.Call, func(*pb.Progress), func()) *pb.Result { return succeed(body) }
}

// awaitAnswers calls until so many answers in a row are the wanted one.
func (s *stack) awaitAnswers(want string, inARow int) {
	s.t.Helper()
	for tries, streak := 0, 0; streak < inARow; tries++ {
		if streak++; s.want("ana", "wick_execute", getItem, false) != want {
			streak = 0
		}
		if tries == 5000 {
			s.t.Fatalf("%s never answered %d times in a row", want, inARow)
		}
	}
}

func TestANewWorkerSharesEvenALightLoad(t *testing.T) {
	s := newStack(t)
	s.addWorker(answering("old"))
	s.awaitAnswers("old", 1)
	s.addWorker(answering("new"))
	s.awaitAnswers("new", 1)
	s.awaitAnswers("old", 1)
}

func TestTheWorkerWithTheSmallestShareInUseIsPreferred(t *testing.T) {
	s := newStack(t)
	s.runWorker(&scriptedWorker{script: answering("small"), load: &pb.Load{Slots: 10, Others: 5}})
	s.awaitAnswers("small", 1)
	s.runWorker(&scriptedWorker{script: answering("large"), load: &pb.Load{Slots: 100, Others: 20}})
	s.awaitAnswers("large", 30)
}

func TestAWriteThatFullWorkersDeclineQueuesOnceThenIsShedOrMovesOn(t *testing.T) {
	s := newStack(t)
	full := &scriptedWorker{load: &pb.Load{Slots: 10}, script: func(context.Context, *pb.Call, func(*pb.Progress), func()) *pb.Result {
		return &pb.Result{Declined: true, Full: true, Error: "no slot"}
	}}
	s.runWorker(full)
	s.want("ana", "wick_execute", pay, true, "overloaded: no slot", "Nothing was run", "try again")
	if got := full.queued.Load(); got != 1 {
		t.Errorf("the call queued %d times", got)
	}
	var ran atomic.Int64
	s.runWorker(&scriptedWorker{load: &pb.Load{Slots: 10, Others: 9}, script: func(context.Context, *pb.Call, func(*pb.Progress), func()) *pb.Result {
		return succeed(fmt.Sprint(ran.Add(1)))
	}})
	for text, shed := "", true; shed; text, shed = s.use(0, "ana", "wick_execute", pay) {
		if ran.Load() > 0 {
			t.Fatalf("a write that ran got %s", text)
		}
	}
	s.want("ana", "wick_execute", pay, false, "2")
}

func TestAGatewayShedsCallsAndStreamsPastItsCaps(t *testing.T) {
	s := newStack(t, func(cfg *gateway.Config) { cfg.MaxCalls, cfg.MaxStreams = 1, 1 })
	arrived, release, done := make(chan struct{}, 2), make(chan struct{}), make(chan struct{})
	s.addWorker(func(context.Context, *pb.Call, func(*pb.Progress), func()) *pb.Result {
		arrived <- struct{}{}
		<-release
		return succeed("paid")
	})
	go func() {
		defer close(done)
		s.use(0, "ana", "wick_execute", pay)
	}()
	<-arrived
	s.want("ana", "wick_execute", pay, true, "overloaded", "Nothing was run")
	close(release)
	<-done
	s.want("ana", "wick_execute", pay, false, "paid")
	s.wantStatuses("RUNNING DENIED SUCCESS RUNNING SUCCESS")

	url := s.gateways[0] + "/mcp/instances/shop"
	s.stream(http.MethodGet, url, "ana", "")
	second, err := s.open(t.Context(), http.MethodGet, url, "ana", "")
	if err != nil {
		t.Fatal(err)
	}
	defer second.Body.Close()
	if second.StatusCode != http.StatusServiceUnavailable || second.Header.Get("Retry-After") == "" {
		t.Errorf("a second stream got %s %v", second.Status, second.Header)
	}
}

func TestALargeRequestPastTheBudgetIsShedAndASmallOneServed(t *testing.T) {
	s := newStack(t, func(cfg *gateway.Config) { cfg.BufferBytes = 1 })
	arrived, release := make(chan struct{}, 8), make(chan struct{})
	defer close(release)
	s.addWorker(func(_ context.Context, call *pb.Call, _ func(*pb.Progress), _ func()) *pb.Result {
		if call.Operation == "pay" {
			arrived <- struct{}{}
			<-release
		}
		return succeed("done")
	})
	large := toolCall("wick_execute", `{"tool_id":"conn:shop/pay","params":{"id":"`+strings.Repeat("x", 1<<20)+`"}}`)
	for range 4 { // the passes of one user
		go s.post(s.gateways[0]+"/mcp", "ana", large)
		<-arrived
	}
	if status, answer := s.post(s.gateways[0]+"/mcp", "ana", large); status != http.StatusServiceUnavailable || !strings.Contains(answer, "Nothing was run") || len(arrived) > 0 {
		t.Errorf("got %d %s", status, answer)
	}
	s.want("ana", "wick_execute", getItem, false, "done")
}

func TestClientsThatDoNotReadLoseTheirMemoryToOnesThatDo(t *testing.T) {
	s := newStack(t, func(cfg *gateway.Config) { cfg.BufferBytes = 1 })
	// Quoted, it is more than the sockets between gateway and client hold.
	body := strings.Repeat("\x01", 2<<20)
	s.addWorker(answering(body))
	var stalled []io.Reader
	for range 4 { // the passes of one user
		stalled = append(stalled, s.stream(http.MethodPost, s.gateways[0]+"/mcp", "ana", toolCall("wick_execute", getItem)))
	}
	if text, _ := s.use(0, "ana", "wick_execute", getItem); text != body {
		t.Errorf("got %d bytes: %.200q", len(text), text)
	}
	if !slices.ContainsFunc(stalled, func(answer io.Reader) bool {
		_, err := io.Copy(io.Discard, answer)
		return err != nil
	}) {
		t.Error("every stalled client kept its answer")
	}
}

func TestAJSONRPCBatchHoldsAtMostSixteenMegabytes(t *testing.T) {
	s := newStack(t, func(cfg *gateway.Config) { cfg.BufferBytes = 1 })
	s.addWorker(answering(strings.Repeat("x", 3<<20)))
	call := toolCall("wick_execute", getItem)
	_, answer := s.post(s.gateways[0]+"/mcp", "ana", "["+strings.Repeat(call+",", 6)+call+"]")
	if whole, dropped := strings.Count(answer, `"isError":false`), strings.Count(answer, "past 16 MB"); whole != 5 || dropped != 2 {
		t.Errorf("%d results are whole and %d dropped", whole, dropped)
	}
}
