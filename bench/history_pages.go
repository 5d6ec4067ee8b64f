package main

import (
	"cmp"
	"fmt"
	"maps"
	"math/bits"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wickgate/wickgate/internal/adminapi"
)

const firstPageMS = 100

// A choice is a filter, with values from the commonest to one that no run has.
type choice struct {
	name   string
	values []string
	// holds reports whether a run passes.
	holds func(run adminapi.Run, value string) bool
}

func choices(agent string) []choice {
	ago := func(days time.Duration) string { return time.Now().UTC().Add(-days * day).Format(time.RFC3339) }
	started := func(r adminapi.Run) string { return r.StartedAt.UTC().Format(time.RFC3339) }
	user := func(n int) string { return fmt.Sprintf("00000000-0000-7000-8000-%012d", n) }
	return []choice{
		{"instance", []string{"shop", "retired", "instance900", "none"}, func(r adminapi.Run, v string) bool { return r.Instance == v }},
		{"connector", []string{"shop", "crm", "api99", "none"}, func(r adminapi.Run, v string) bool { return r.Connector == v }},
		{"operation", []string{"get_item", "op7", "none"}, func(r adminapi.Run, v string) bool { return r.Operation == v }},
		{"user", []string{agent, user(1), user(900), "none"}, func(r adminapi.Run, v string) bool { return r.UserID == v }},
		{"status", []string{"success", "error", "cancelled", "unknown"}, func(r adminapi.Run, v string) bool { return string(r.Status) == v }},
		{"source", []string{"mcp", "test", "retry"}, func(r adminapi.Run, v string) bool { return r.Source == v }},
		{"since", []string{ago(20), ago(2), ago(-1)}, func(r adminapi.Run, v string) bool { return started(r) >= v }},
		{"until", []string{ago(2), ago(20), ago(40)}, func(r adminapi.Run, v string) bool { return started(r) < v }},
	}
}

// combinations returns no filter, each value, each pair of values, and a draw of values for each larger set of filters.
func combinations(choices []choice) (all []url.Values) {
	draw := rand.New(rand.NewPCG(1, 2))
	for set := range uint(1 << len(choices)) {
		queries := []url.Values{{}}
		for i, c := range choices {
			if set>>i&1 == 0 {
				continue
			}
			values := c.values
			if bits.OnesCount(set) > 2 {
				values = values[draw.IntN(len(values)-1):][:1]
			}
			var longer []url.Values
			for _, query := range queries {
				for _, value := range values {
					longer = append(longer, maps.Clone(query))
					longer[len(longer)-1].Set(c.name, value)
				}
			}
			queries = longer
		}
		all = append(all, queries...)
	}
	return all
}

// firstPages times every combination as an admin, and those without a user as the busiest user, who sees only their own runs.
func (s *site) firstPages(agent string) {
	type timing struct {
		name string
		ms   float64
	}
	var timings []timing
	filters := choices(agent)
	for _, query := range combinations(filters) {
		name := strings.ReplaceAll(query.Encode(), agent, "AGENT")
		timings = append(timings, timing{"admin: " + name, s.compare(0, s.firstPage(s.stack.Token, query, filters))[0]})
		if !query.Has("user") && len(query) <= 2 {
			timings = append(timings, timing{"AGENT: " + name, s.compare(0, s.firstPage(s.token, query, filters))[0]})
		}
	}
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(b.ms, a.ms) })
	printHeading("The slowest first pages", "Median")
	for _, t := range timings[:20] {
		printRow(t.name, millis(t.ms)+over(t.ms, firstPageMS))
	}
	fmt.Println()
	quick := slices.DeleteFunc(slices.Clone(timings), func(t timing) bool { return t.ms > firstPageMS })
	result("First pages of history", "all in 100 ms", "%d of %d in time; the median is %s", len(quick), len(timings), millis(timings[len(timings)/2].ms))
}

func (s *site) firstPage(token string, query url.Values, filters []choice) step {
	path := adminapi.BasePath + "/runs?" + query.Encode()
	return step{
		do: func() string {
			status, answer := s.stack.Request(s, token, http.MethodGet, path, "")
			if status != http.StatusOK {
				s.Fatalf("%s: %d %s", path, status, answer)
			}
			return string(answer)
		},
		check: func(answer string) {
			var page adminapi.RunPage
			s.check(json.Unmarshal([]byte(answer), &page))
			right := slices.IsSortedFunc(page.Items, func(a, b adminapi.Run) int { return cmp.Compare(b.ID, a.ID) })
			for _, c := range filters {
				if value := query.Get(c.name); value != "" {
					right = right && !slices.ContainsFunc(page.Items, func(r adminapi.Run) bool { return !c.holds(r, value) })
					// Alone, every value but the last finds runs.
					right = right && (len(query) > 1 || token == s.token || (len(page.Items) == 0) == (value == c.values[len(c.values)-1]))
				}
			}
			if !right {
				s.Fatalf("%s gave the wrong runs: %.600s", path, answer)
			}
		},
	}
}
