package gateway_test

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/seal"
)

func statuses(runs []*pb.Run) string {
	var names []string
	for _, run := range runs {
		names = append(names, strings.TrimPrefix(run.Status.String(), "RUN_STATUS_"))
	}
	return strings.Join(names, " ")
}

func (s *stack) wantStatuses(want string) {
	s.t.Helper()
	if got := statuses(s.runs()); got != want {
		s.t.Errorf("the audit has %s; want %s", got, want)
	}
}

func TestAWritesIntentIsOnDiskBeforeItIsSent(t *testing.T) {
	s := newStack(t)
	s.addWorker(func(context.Context, *pb.Call, func(*pb.Progress), func()) *pb.Result {
		return succeed(statuses(s.runs()))
	})
	s.want("ana", "wick_execute", pay, false, "RUNNING")
	s.wantStatuses("RUNNING SUCCESS")
}

func TestASlowReadsRowIsSyncedWhileItRunsAndItsOutcomeFollows(t *testing.T) {
	s := newStack(t)
	s.addWorker(func(_ context.Context, call *pb.Call, _ func(*pb.Progress), _ func()) *pb.Result {
		time.Sleep(10 * time.Millisecond)
		s.runs()
		return succeed(fmt.Sprint(slices.ContainsFunc(s.records(), func(r *pb.Run) bool { return bytes.Equal(r.Id, call.RunId) })))
	})
	for _, want := range []string{"false", "true"} {
		if _, answer := s.post(s.gateways[0]+"/mcp", "ana", toolCall("wick_execute", getItem)); !strings.Contains(answer, `"text":"`+want) {
			t.Errorf("the worker saw its call's row: %s; want %s", answer, want)
		}
	}
	s.wantStatuses("SUCCESS SUCCESS")
}

func TestACallerCannotTellAHiddenToolFromAMissingOne(t *testing.T) {
	s := newStack(t)
	for as, id := range map[string]string{"bo": "shop/get_item", "ana": "shop/wipe", "cy": "nowhere/get_item"} {
		text := s.want(as, "wick_execute", `{"tool_id":"conn:`+id+`","params":{"wrong":1}}`, true)
		if want := `{"error":"tool_id not found or not accessible","tool_id":"conn:` + id + `"}`; text != want {
			t.Errorf("%s got %s", as, text)
		}
	}
	s.want("bo", "wick_list", `{}`, false, `"connectors":[]`, "!shop")
	s.want("bo", "wick_search", `{"query":"item"}`, false, `{"tools":[],"total":0}`)
	s.want("ana", "wick_search", `{"query":"remove every item"}`, false, "get_item", `"total":1`, "!wipe")
	if hidden, missing := s.want("bo", "wick_get", `{"id":"shop"}`, true), s.want("bo", "wick_get", `{"id":"nowhere"}`, true); hidden != missing {
		t.Errorf("%s differs from %s", hidden, missing)
	}
	_, hidden := s.post(s.gateways[0]+"/mcp/instances/shop", "bo", toolCall("get_item", "{}"))
	if _, missing := s.post(s.gateways[0]+"/mcp/instances/nowhere", "bo", toolCall("get_item", "{}")); hidden != missing {
		t.Errorf("%s differs from %s", hidden, missing)
	}
	s.wantStatuses("DENIED DENIED DENIED DENIED DENIED")
}

func TestADisabledUsersCallIsRefusedAndRecorded(t *testing.T) {
	s := newStack(t)
	s.change(user("ana", false, "custom:shop"))
	s.want("ana", "wick_execute", getItem, true, "disabled")
	if run := s.runs()[0]; run.InstanceId != "shop" || run.Status != pb.RunStatus_RUN_STATUS_DENIED {
		t.Errorf("got %v", run)
	}
}

func TestWickGetWalksFromCategoriesToOneSchema(t *testing.T) {
	s := newStack(t)
	s.want("ana", "wick_list", `{}`, false, `"id":"shop"`, `"total_tools":2`, `"status":"ready"`, `"kind":"connector"`)
	s.want("ana", "wick_get", `{"id":"shop"}`, false, `"category":"Stock"`, `"tools":null`)
	s.want("ana", "wick_get", `{"id":"shop","category":"Orders"}`, false, "conn:shop/pay", "!get_item", "!input_schema")
	s.want("ana", "wick_get", `{"id":"shop","selector":"get_item"}`, false, `"required":["id"]`)
	s.want("ana", "wick_get", `{"id":"shop","selector":"wipe"}`, true, "neither")
}

func TestLongListsComeInPages(t *testing.T) {
	s := newStack(t)
	var more []*pb.Entry
	for n := range 120 {
		more = append(more, shop(func(i *pb.Instance) { i.Id = fmt.Sprintf("i%03d", n) }))
	}
	s.change(more...)
	first := s.want("ana", "wick_list", `{}`, false, `"i099"`, `!"i100"`, `"total_connectors":121`)
	s.want("ana", "wick_list", `{"cursor":"`+member(first, "next_cursor")+`"}`, false, `!"i099"`, `"i100"`, "!next_cursor")
}

func TestAnInstanceThatNeedsSetupSaysSo(t *testing.T) {
	s := newStack(t)
	s.change(shop(func(i *pb.Instance) { i.Secrets = nil }))
	s.want("ana", "wick_list", `{}`, false, `"connectors":[]`)
	s.want("ana", "wick_execute", getItem, true, "api_key")
}

func TestSecretInputsAreKeptSealedEvenWhenMisspelt(t *testing.T) {
	s := newStack(t)
	s.addWorker(func(context.Context, *pb.Call, func(*pb.Progress), func()) *pb.Result { return succeed("ok") })
	s.want("ana", "wick_execute", `{"tool_id":"conn:shop/pay","params":{"id":"42","card":"4242-4242"}}`, false)
	s.want("ana", "wick_execute", `{"tool_id":"conn:shop/pay","params":{"crad":"4242-4242"}}`, true, "crad", "!4242")
	s.want("ana", "wick_execute", `{"tool_id":"conn:shop/pya","params":{"card":"4242-4242"}}`, true)
	runs := s.runs()
	wantParts(t, fmt.Sprint(runs), "!4242-4242")
	wantParts(t, runs[1].Request, `"id":"42"`, `"card":"[secret]"`)
	wantParts(t, must(s.keys.Open(runs[1].SealedInputs, seal.RunBinding(runs[1].Id))), `{"card":"4242-4242"}`)
}

func TestAPasswordInsideAnArgumentStaysOutOfTheTrail(t *testing.T) {
	s := newStack(t)
	s.addWorker(func(_ context.Context, c *pb.Call, _ func(*pb.Progress), _ func()) *pb.Result {
		return succeed(string(c.Arguments))
	})
	const user = `{"name":"bo","password":"hunter-two"}`
	s.change(&pb.Entry{Value: &pb.Entry_Definition{Definition: &pb.Definition{Key: "shop", Version: 2, Json: []byte(`{"key":"shop","name":"Shop","ops":[
		{"key":"add","name":"Add","description":"Add.","inputs":[{"key":"user","schema":{"type":"object"}}],
		"request":{"method":"POST","url_template":"https://shop.example.com/","body_template":"{{.in.user}}","content_type":"application/json"}}]}`)}}})
	s.want("ana", "wick_execute", `{"tool_id":"conn:shop/add","params":{"user":`+user+`}}`, false, "hunter-two")
	run := s.runs()[0]
	wantParts(t, fmt.Sprint(run), "!hunter-two")
	wantParts(t, run.Request, `{"user":{"name":"bo","password":"[secret]"}}`)
	wantParts(t, must(s.keys.Open(run.SealedInputs, seal.RunBinding(run.Id))), user)
}

func TestARunKeepsAnExcerptAndTheCallerGetsItAll(t *testing.T) {
	s := newStack(t)
	answer := "x" + strings.Repeat("é", 5000)
	s.addWorker(func(context.Context, *pb.Call, func(*pb.Progress), func()) *pb.Result { return succeed(answer) })
	s.want("ana", "wick_execute", getItem, false, answer)
	if run := s.runs()[0]; run.ResponseSize != int64(len(answer)) || run.Response != answer[:2047] {
		t.Errorf("kept %d of %d bytes", len(run.Response), run.ResponseSize)
	}
}

// dieOnce kills the worker that gets the first call.
func dieOnce(calls *atomic.Int32) script {
	return func(_ context.Context, _ *pb.Call, _ func(*pb.Progress), die func()) *pb.Result {
		if calls.Add(1) == 1 {
			die()
		}
		return succeed("survived")
	}
}

func TestAReadMovesToAnotherWorkerWhenItsOwnDies(t *testing.T) {
	s := newStack(t)
	var calls atomic.Int32
	s.addWorker(dieOnce(&calls))
	s.addWorker(dieOnce(&calls))
	s.want("ana", "wick_execute", getItem, false, "survived")
	s.wantStatuses("SUCCESS")
}

func TestAWriteIsNotSentAgainWhenItsWorkerDies(t *testing.T) {
	s := newStack(t)
	var calls atomic.Int32
	s.addWorker(dieOnce(&calls))
	s.addWorker(dieOnce(&calls))
	s.want("ana", "wick_execute", pay, true, "unknown")
	if s.wantStatuses("RUNNING UNKNOWN"); calls.Load() != 1 {
		t.Errorf("sent %d times", calls.Load())
	}
}

func TestNothingIsAnsweredOrWrittenWhileTheAuditIsDown(t *testing.T) {
	s := newStack(t)
	var writes atomic.Int32
	s.addWorker(func(_ context.Context, call *pb.Call, _ func(*pb.Progress), _ func()) *pb.Result {
		if call.Operation == "pay" {
			writes.Add(1)
		}
		return succeed("the answer")
	})
	if err := s.control.JS.DeleteStream(t.Context(), bus.AuditStream); err != nil {
		t.Fatal(err)
	}
	var calls sync.WaitGroup
	for gateway, call := range []string{getItem, pay} {
		calls.Go(func() {
			text, _ := s.use(gateway, "ana", "wick_execute", call)
			wantParts(t, text, "audit trail can't be written", "!the answer")
		})
	}
	if calls.Wait(); writes.Load() != 0 {
		t.Error("a write was sent without its intent")
	}
	if err := s.control.EnsureStreams(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestABatchKeepsOrderAndCountsFailures(t *testing.T) {
	s := newStack(t)
	s.addWorker(func(_ context.Context, call *pb.Call, _ func(*pb.Progress), _ func()) *pb.Result {
		return succeed(map[string]string{"1": `{"n":9007199254740993}`, "2": "pong", "3": `{"ok":false}`}[member(string(call.Arguments), "id")])
	})
	item := func(id string) string { return strings.Replace(getItem, "42", id, 1) }
	s.want("ana", "wick_execute", `{"calls":[`+item("1")+`,`+item("2")+`,`+item("3")+`,{"tool_id":"conn:shop/wipe"}]}`, false,
		`"index":0,"tool_id":"conn:shop/get_item","ok":true,"result":{"n":9007199254740993}`,
		`"index":1,"tool_id":"conn:shop/get_item","ok":true,"result":"pong"`,
		`"index":2,"tool_id":"conn:shop/get_item","ok":false`,
		`"ok_count":2,"error_count":2,"timed_out_count":0`)
	s.want("ana", "wick_execute", `{"calls":[`+strings.Repeat(getItem+",", 100)+getItem+`]}`, true, "at most 100")
}

func TestARateLimitHoldsAcrossGateways(t *testing.T) {
	s := newStack(t)
	s.addWorker(echoArguments)
	s.change(shop(func(i *pb.Instance) { i.RateLimitRpm = 20 }))
	var admitted atomic.Int32
	var calls sync.WaitGroup
	for n := range 50 {
		calls.Go(func() {
			if text, refused := s.use(n%2, "ana", "wick_execute", getItem); refused {
				wantParts(t, text, `{"error":"rate limit exceeded`, "try again in")
			} else {
				admitted.Add(1)
			}
		})
	}
	if calls.Wait(); admitted.Load() != 20 {
		t.Errorf("admitted %d", admitted.Load())
	}
}
