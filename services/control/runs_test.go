package control_test

import (
	"bytes"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/bus/bustest"
	"github.com/wickgate/wickgate/internal/seal"
)

// recordCall hands the audit stream a call by the client's user, as a gateway does, and returns the run's id.
func (s *site) recordCall(by client, alter func(*pb.Run)) string {
	id, user := uuid.Must(uuid.NewV7()), get[adminapi.Me](by, "/me").User
	run := &pb.Run{
		Id: id[:], Status: pb.RunStatus_RUN_STATUS_SUCCESS, InstanceId: "shop", Connector: "shop", Operation: "get_item",
		UserId: user.ID, UserEmail: user.Email, Source: "mcp", Request: `{"id":"42"}`, StartedAt: time.Now().UnixMicro(), LatencyUs: 2000,
	}
	if alter != nil {
		alter(run)
	}
	batch := must(proto.Marshal(&pb.RunBatch{Runs: []*pb.Run{run}}))(s.t)
	must(bustest.Connect(s.t, s.nats, bus.Gateway).JS.Publish(s.t.Context(), bus.AuditSubjectOf(1), batch))(s.t)
	return id.String()
}

func runIDs(runs []adminapi.Run) (ids []string) {
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	return ids
}

func TestACallIsInTheHistoryAsSoonAsItIsAnswered(t *testing.T) {
	s, api, _ := withShop(t)
	ana, start := api.as("ana@example.com"), get[adminapi.RunTail](api, "/runs/tail").Cursor
	first := s.recordCall(ana, nil)
	equal(t, "the run's user", get[adminapi.Run](api, "/runs/"+first).User, "ana@example.com")
	second := s.recordCall(api, func(run *pb.Run) { run.Status = pb.RunStatus_RUN_STATUS_ERROR })
	equal(t, "the count", get[adminapi.RunCount](api, "/runs/count"), adminapi.RunCount{Count: 2})
	third := s.recordCall(api, func(run *pb.Run) { run.Operation, run.Source = "drop_item", "test" })

	page := get[adminapi.RunPage](api, "/runs?limit=2")
	equal(t, "the first page", runIDs(page.Items), []string{third, second})
	for query, want := range map[string][]string{
		"?cursor=" + page.NextCursor:  {first},
		"?user=Ana@example.com":       {first},
		"?status=error":               {second},
		"?operation=drop_item":        {third},
		"?source=mcp&instance=shop":   {second, first},
		"?connector=crm":              nil,
		"?until=2020-01-01T00:00:00Z": nil,
		"?since=2020-01-01T00:00:00Z": {third, second, first},
	} {
		equal(t, query, runIDs(get[adminapi.RunPage](api, "/runs"+query).Items), want)
	}
	equal(t, "the tail", runIDs(get[adminapi.RunTail](api, "/runs/tail?source=mcp&cursor="+start).Items), []string{second, first})
	total := get[adminapi.RunStats](api, "/runs/stats").Total
	equal(t, "calls and errors", []int64{total.Calls, total.Errors}, []int64{3, 1})

	for query, words := range map[string]string{
		"?status=ok": "not a status", "?source=cli": "not a source", "?limit=0": "limit must be", "?cursor=x": "not a cursor",
		"/42": "not a run id", "/export?format=xlsx": "not a format", "/stats?period=1y": "not a period",
	} {
		api.refused(http.StatusBadRequest, "GET /runs"+query, nil, words)
	}
}

func TestAUserWhoIsNoAdminReachesOnlyTheirOwnRuns(t *testing.T) {
	s, api, _ := withShop(t)
	ana := api.as("ana@example.com")
	start := get[adminapi.RunTail](ana, "/runs/tail").Cursor
	own, others := s.recordCall(ana, nil), s.recordCall(api, nil)

	for _, path := range []string{"", "?user=ana@example.com", "/export?format=csv", "/export?format=jsonl", "/tail?cursor=" + start} {
		_, answer := ana.send("GET /runs"+path, nil)
		if !bytes.Contains(answer, []byte(own)) || bytes.Contains(answer, []byte(others)) {
			t.Errorf("/runs%s should hold only %s: %s", path, own, answer)
		}
	}
	equal(t, "the count", get[adminapi.RunCount](ana, "/runs/count").Count, 1)
	ana.refused(http.StatusNotFound, "GET /runs/"+others, nil, "there is no run")
	ana.refused(http.StatusNotFound, "POST /runs/"+others+"/retry", nil, "there is no run")
	for _, user := range []string{"bo@example.com", "nobody@example.com"} {
		ana.refused(http.StatusForbidden, "GET /runs?user="+user, nil, "only admins")
	}
}

func TestARetryRunsAsWhoeverAsksAndReplaysSecretsOnlyForTheirOwner(t *testing.T) {
	s, api, _ := withShop(t)
	ana, gateway := api.as("ana@example.com"), s.replica(bus.Gateway)
	replays := func(by client, id, arguments string) {
		t.Helper()
		expect[adminapi.CallResult](by, http.StatusOK, "POST /runs/"+id+"/retry", nil)
		req := <-gateway.executed
		equal(t, "the replay",
			[]string{req.UserId, req.InstanceId, req.Operation, string(req.Arguments), req.Source, uuid.UUID(req.ParentRunId).String()},
			[]string{get[adminapi.Me](by, "/me").User.ID, "shop", "get_item", arguments, "retry", id})
	}
	replays(api, s.recordCall(ana, nil), `{"id":"42"}`)

	setSecret := func(secret bool) {
		api.reloadShop(func(d *adminapi.Definition) { d.Ops[0].Inputs[0].Secret = secret })
	}
	setSecret(true)
	id := s.recordCall(ana, func(run *pb.Run) {
		run.Request = `{"id":"[secret]"}`
		run.SealedInputs = must(seal.WithPublicKey(gateway.Latest().Keyring, `{"id":"hunter2"}`, seal.RunBinding(run.Id)))(t)
	})
	if _, answer := api.send("GET /runs/"+id, nil); bytes.Contains(answer, []byte(seal.SystemPrefix)) {
		t.Errorf("the run shows its sealed inputs: %s", answer)
	}
	replays(ana, id, `{"id":"hunter2"}`)

	retry := "POST /runs/" + id + "/retry"
	api.refused(http.StatusForbidden, retry, nil, "only ana@example.com can retry it")
	setSecret(false)
	ana.refused(http.StatusConflict, retry, nil, "is not one now")
	equal(t, "further calls", len(gateway.executed), 0)
}

func TestAnExportThatFailsPartWayDoesNotLookWhole(t *testing.T) {
	s, api, _ := withShop(t)
	s.recordCall(api, nil)
	get[adminapi.RunCount](api, "/runs/count")
	// The oldest of several pages of runs has a time that can't be read.
	must(s.db().Exec(t.Context(), `
		INSERT INTO runs SELECT (jsonb_populate_record(runs, jsonb_build_object(
			'id', lpad(to_hex(i), 32, '0'), 'started_at', CASE i WHEN 1 THEN 'infinity' ELSE now() END))).*
		FROM runs, generate_series(1, 1500) AS i`))(t)

	req := must(http.NewRequest(http.MethodGet, api.url+adminapi.BasePath+"/runs/export?format=csv", nil))(t)
	req.Header.Set("Authorization", "Bearer "+api.token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	if file, err := io.ReadAll(resp.Body); err == nil || !strings.HasPrefix(string(file), "id,") {
		t.Errorf("read %d bytes with the error %v; want the start of the file and an error", len(file), err)
	}
}
