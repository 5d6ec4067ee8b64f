package main

import (
	"context"
	_ "embed"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/adminapi"
)

//go:embed history.sql
var seedDay string

const (
	day        = 24 * time.Hour
	seededDays = 29
)

// history times what reads the runs, with a month of them.
func (b *bench) history() {
	s := b.newSite(stack.Cluster, stack.Options{}, size{connectors: 2, operations: 1, users: groupSize})
	printHeading("Of the trail", "Median")
	timed := func(name string, st step) { printRow(name, millis(b.compare(0, st)[0])) }
	// Only runs that were really made are signed, so these are verified before the others are added.
	signed := s.runUpTo(max(b.runs/100, 1))
	timed(fmt.Sprintf("verify %d signed runs", signed), s.verifying(signed))

	agent := stack.API[adminapi.User](b, s.stack, http.MethodGet, "/users/"+email(0), nil).ID
	all := signed + s.seedRuns(agent)
	timed(fmt.Sprintf("count all %d", all), s.get("/runs/count", fmt.Sprintf(`"count":%d`, all)))
	for _, filter := range []string{"status=success", "status=error", "instance=shop", "instance=shop&status=error"} {
		timed("count "+filter, s.get("/runs/count?"+filter, `"count":`))
	}
	timed("count status=cancelled", s.get("/runs/count?status=cancelled", fmt.Sprintf(`"count":%d`, seededDays)))
	for _, period := range []string{"1h", "24h", "7d", "30d"} {
		timed("statistics of "+period, s.get("/runs/stats?period="+period, `"instance":`))
	}
	timed("statistics of one instance, 30d", s.get("/runs/stats?period=30d&instance=api1", fmt.Sprintf(`"calls":%d,`, signed)))
	old := stack.API[adminapi.RunPage](b, s.stack, http.MethodGet, "/runs?instance=retired", nil)
	timed("one run", s.get("/runs/"+old.Items[0].ID, old.Items[0].ID))
	timed("a second page", s.get("/runs?instance=retired&cursor="+old.NextCursor, `"retired"`))
	timed("the live tail", s.get("/runs/tail?instance=api1&cursor=0", `"api1"`))
	timed("the checkpoint", s.get("/runs/head", "runs:"))
	s.connect("/mcp").call("wick_search", `{"query":"zeppelin"}`)
	missed := s.get("/searches", "zeppelin")
	stack.Await(b, "the search to be reported", func() bool { return strings.Contains(missed.do(), "zeppelin") })
	timed("searches that missed", missed)
	s.firstPages(agent)
}

// seedRuns returns how many runs it has added. Their tables are not logged, which only makes that quicker.
func (s *site) seedRuns(agent string) int {
	ctx := context.Background()
	db, err := pgx.Connect(ctx, s.stack.Postgres.URL)
	s.check(err)
	defer db.Close(ctx)
	perDay := max(s.runs/seededDays, 100)
	for ago := 1; ago <= seededDays; ago++ {
		start := time.Now().UTC().Truncate(day).AddDate(0, 0, -ago)
		_, err := db.Exec(ctx, strings.NewReplacer("$TABLE", start.Format("runs_20060102"), "$START", fmt.Sprint(start.UnixMilli()),
			"$AGO", fmt.Sprint(ago), "$COUNT", fmt.Sprint(perDay), "$AGENT", agent).Replace(seedDay))
		s.check(err)
		s.api(http.MethodGet, "/runs/stats", "") // which rolls the day up
	}
	for _, sql := range []string{"VACUUM ANALYZE", "CHECKPOINT"} {
		_, err = db.Exec(ctx, sql)
		s.check(err)
	}
	return perDay * seededDays
}
