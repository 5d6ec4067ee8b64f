package trail

import (
	"errors"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"pgregory.net/rapid"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/services/control/internal/fault"
)

func TestPagesHoldExactlyTheMatchingRunsNewestFirst(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	now := time.Now().Truncate(time.Microsecond)
	check(t, r.addPartitions(t.Context(), now.Add(-2*day)))
	var calls []*pb.Run
	for i := range 192 {
		call, pick := record(now.Add(-time.Duration(i)*time.Hour/2)), func(bit int, a, b string) string { return []string{a, b}[i>>bit&1] }
		call.InstanceId, call.Connector, call.Operation = pick(0, "a", "b"), pick(1, "a", "b"), pick(2, "a", "b")
		call.UserId, call.Source = pick(3, "a", "b"), pick(4, "mcp", "test")
		call.Status = pb.RunStatus(1 + i%3)
		calls = append(calls, call)
	}
	r.put(calls...)

	rapid.Check(t, func(rt *rapid.T) {
		either := func(label string, values ...string) string {
			return rapid.SampledFrom(append([]string{"", "", ""}, values...)).Draw(rt, label)
		}
		moment := func(label string) time.Time {
			if rapid.Bool().Draw(rt, "open") {
				return time.Time{}
			}
			return time.UnixMicro(rapid.SampledFrom(calls).Draw(rt, label).StartedAt)
		}
		f := Filter{
			InstanceID: either("instance", "a"), Connector: either("connector", "b"), Operation: either("operation", "a"),
			UserID: either("user", "b"), Source: either("source", "mcp", "test"), Status: Status(either("status", "success", "error")),
			Since: moment("since"), Until: moment("until"),
		}
		want := idsOf(slices.DeleteFunc(slices.Clone(calls), func(call *pb.Run) bool { return !matches(f, call) })...)
		limit := rapid.IntRange(5, 60).Draw(rt, "limit")
		var got []uuid.UUID
		for cursor := ""; ; {
			page, err := r.List(t.Context(), f, cursor, limit)
			check(t, err)
			got = append(got, ids(page.Runs)...)
			if cursor = page.Next; cursor == "" {
				break
			}
		}
		if n := r.count(f); !slices.Equal(got, want) || n != int64(len(want)) {
			rt.Fatalf("listed %v and counted %d, want %v", got, n, want)
		}
	})
}

func TestValuesWithOneHashAreToldApart(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var twins []string
	check(t, r.db.QueryRow(t.Context(), `
		SELECT array_agg(i::text) FROM generate_series(1, 200000) AS i GROUP BY hashtext(i::text) HAVING count(*) > 1 LIMIT 1`).Scan(&twins))
	one, other := record(time.Now()), record(time.Now())
	one.UserId, other.UserId = twins[0], twins[1]
	r.put(one, other)
	if f := (Filter{Viewer: twins[0]}); !slices.Equal(ids(r.list(f)), idsOf(one)) || r.count(f) != 1 {
		t.Errorf("user %s sees the runs of %s", twins[0], twins[1])
	}
}

func TestFiltersThatNeverMeetReadNoRows(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	calls := make([]*pb.Run, 200)
	for i := range calls {
		name := []string{"a", "b"}[i%2]
		calls[i] = record(time.Now())
		calls[i].InstanceId, calls[i].Connector, calls[i].Operation, calls[i].UserId = name, name, name, name
	}
	r.put(calls...)
	r.exec(`ANALYZE runs`)
	for _, f := range []Filter{
		{InstanceID: "a", UserID: "b"}, {InstanceID: "a", Connector: "b"}, {InstanceID: "a", Operation: "b", Status: Success},
		{Connector: "a", Operation: "b"}, {Operation: "a", Viewer: "b"}, {UserID: "a", Status: Error}, {Connector: "a", Source: "test"},
	} {
		q := f.query()
		var plan string
		check(t, pgx.BeginFunc(t.Context(), r.db, func(tx pgx.Tx) error {
			_, _ = tx.Exec(t.Context(), `SET LOCAL enable_sort = off`) // a failure fails the next too
			return tx.QueryRow(t.Context(), "EXPLAIN (ANALYZE, FORMAT YAML) "+q.page(50), q.args...).Scan(&plan)
		}))
		if regexp.MustCompile(`Rows Removed by Filter: [1-9]`).MatchString(plan) {
			t.Errorf("%+v reads rows:\n%s", f, plan)
		}
	}
}

func matches(f Filter, call *pb.Run) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	started := time.UnixMicro(call.StartedAt)
	return is(f.InstanceID, call.InstanceId) && is(f.Connector, call.Connector) && is(f.Operation, call.Operation) &&
		is(f.UserID, call.UserId) && is(f.Source, call.Source) && is(string(f.Status), string(statuses[call.Status])) &&
		!started.Before(f.Since) && (f.Until.IsZero() || started.Before(f.Until))
}

func TestAViewerSeesOwnRunsAndCannotTellAHiddenToolFromAMissingOne(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	now := time.Now()
	allowed, hidden, missing, others := record(now), record(now), record(now), record(now)
	hidden.Status, hidden.Error, hidden.Write, hidden.Request = pb.RunStatus_RUN_STATUS_DENIED, "no shared tag", true, `{"id":"***"}`
	missing.Status, missing.Error, missing.Connector, missing.Version = pb.RunStatus_RUN_STATUS_DENIED, "no such instance", "", 0
	others.UserId = "other"
	r.put(allowed, hidden, missing, others)

	viewer := allowed.UserId
	refused := r.list(Filter{Viewer: viewer, Status: Denied})
	if len(refused) != 2 {
		t.Fatalf("%d refused runs, want 2", len(refused))
	}
	refused[0].ID = refused[1].ID
	if diff := cmp.Diff(refused[0], refused[1], cmp.AllowUnexported(Run{})); diff != "" {
		t.Error(diff)
	}
	for f, want := range map[Filter]int64{
		{Viewer: viewer}: 3, {Viewer: viewer, Connector: "shop"}: 1, {Viewer: viewer, UserID: "other"}: 0, {Connector: "shop"}: 3,
	} {
		if got := r.count(f); got != want {
			t.Errorf("%+v matches %d runs, want %d", f, got, want)
		}
	}
	if got := r.get(hidden.Id).Error; got != hidden.Error {
		t.Errorf("an admin reads the reason %q", got)
	}
}

func TestAnExportGoesPastTheFirstPage(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var calls []*pb.Run
	for i := range 2*exportPage + 1 {
		calls = append(calls, record(time.Now().Add(-time.Duration(i)*time.Second)))
	}
	r.put(calls...)
	if got := ids(r.list(Filter{})); !slices.Equal(got, idsOf(calls...)) {
		t.Errorf("got %d runs, want all %d in order", len(got), len(calls))
	}
}

func TestBadQuestionsAreRefusedByKind(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t), t.Context()
	call := record(time.Now())
	r.put(call)
	_, othersRun := r.Get(ctx, Filter{Viewer: "someone else"}, uuid.UUID(call.Id).String())
	_, id := r.Get(ctx, Filter{}, "42")
	_, cursor := r.List(ctx, Filter{}, "next", 1)
	_, tailCursor := r.Tail(ctx, Filter{}, "next", 1)
	_, period := r.Stats(ctx, "1y", "")
	for err, want := range map[error]adminapi.ErrorCode{
		othersRun: adminapi.ErrorCodeNotFound, id: adminapi.ErrorCodeInvalid, cursor: adminapi.ErrorCodeInvalid,
		tailCursor: adminapi.ErrorCodeInvalid, period: adminapi.ErrorCodeInvalid,
	} {
		if got, ok := errors.AsType[*fault.Error](err); !ok || got.Code != want {
			t.Errorf("got %v, want a fault of the kind %s", err, want)
		}
	}
	if n := r.count(Filter{InstanceID: "\xff\x00' OR true --"}); n != 0 {
		t.Errorf("an odd filter matched %d runs", n)
	}
}

func TestTheTailShowsSlowCallsAndOutcomesAsTheyArrive(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	var cursor string
	expect := func(f Filter, skipped bool, want ...*pb.Run) {
		t.Helper()
		news, err := r.Tail(t.Context(), f, cursor, 2)
		check(t, err)
		if got := ids(news.Runs); !slices.Equal(got, idsOf(want...)) || news.Skipped != skipped {
			t.Errorf("got %v (skipped: %t), want %v (%t)", got, news.Skipped, idsOf(want...), skipped)
		}
		cursor = news.Cursor
	}
	ago := func(seconds time.Duration) *pb.Run { return record(time.Now().Add(-seconds * time.Second)) }
	r.put(ago(1))
	expect(Filter{}, false)

	write, slow := ago(0), ago(100)
	r.put(intentOf(write))
	expect(Filter{}, false, write)
	expect(Filter{}, false)
	r.put(slow)
	r.put(write)
	expect(Filter{}, false, write, slow)

	mine, others := ago(0), ago(0)
	others.UserId = "other"
	r.put(mine, others)
	expect(Filter{Viewer: mine.UserId}, false, mine)

	a, b, c := ago(1), ago(2), ago(3)
	r.put(a, b, c)
	expect(Filter{}, true, a, b)

	last := ago(0)
	r.put(ago(5))
	r.put(last)
	check(t, r.expire(t.Context(), time.Now().Add(2*tailMemory)))
	expect(Filter{}, true, last)
}

func TestStatsCountCallsAndEstimateLatencyByBucketAndInstance(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	earlier := time.Now().Add(-5 * time.Hour)
	var calls []*pb.Run
	add := func(at time.Time, instance, connector string, status pb.RunStatus, ms int64) {
		call := record(at)
		call.InstanceId, call.Connector, call.Status, call.LatencyUs = instance, connector, status, ms*1000
		calls = append(calls, call)
	}
	for ms := range int64(100) {
		add(earlier, "shop", "shop", pb.RunStatus_RUN_STATUS_SUCCESS, ms+1)
	}
	add(time.Now(), "crm", "crm", pb.RunStatus_RUN_STATUS_ERROR, 4000)
	add(time.Now(), "crm", "crm", pb.RunStatus_RUN_STATUS_RUNNING, 0)
	add(time.Now(), "made-up", "", pb.RunStatus_RUN_STATUS_DENIED, 1)
	r.put(calls...)

	counts := func(f Figures) [3]int64 { return [3]int64{f.Calls, f.Errors, f.Denied} }
	stats := r.stats("24h", "")
	got := map[string][3]int64{"all": counts(stats.Total), "last hour": counts(r.stats("1h", "").Total), "crm's week": counts(r.stats("7d", "crm").Total)}
	for _, instance := range stats.Instances {
		got[instance.InstanceID] = counts(instance.Figures)
	}
	want := map[string][3]int64{"all": {102, 1, 1}, "last hour": {2, 1, 1}, "crm's week": {1, 1, 0}, "shop": {100, 0, 0}, "crm": {1, 1, 0}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatal(diff)
	}
	bucket := stats.Buckets[earlier.Sub(stats.Buckets[0].Start)/stats.Step]
	for _, figures := range []Figures{bucket.Figures, stats.Instances[0].Figures} {
		for q, want := range map[float64]float64{0.5: 0.050, 0.95: 0.095} {
			if got := figures.Latency(q); got.Seconds() < want/1.19 || got.Seconds() > want*1.19 {
				t.Errorf("quantile %g = %s, want about %gs", q, got, want)
			}
		}
	}
	if idle := stats.Buckets[0].Latency(0.5); idle != 0 || len(stats.Buckets) != 48 {
		t.Errorf("%d buckets, and the empty first one has the latency %s", len(stats.Buckets), idle)
	}
}
