package main

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
)

const (
	fewConnectors, manyConnectors = "10 connectors", "200 connectors"
	fewRuns, manyRuns             = "100 runs", "20,000 runs"
)

var adminFeatures = []feature{
	{"list connectors, admin API", fewConnectors, manyConnectors, func(s *site) step { return s.get("/connectors", s.lastConnector()) }},
	{"list instances, admin API", fewConnectors, manyConnectors, func(s *site) step { return s.get("/instances", s.lastConnector()) }},
	{"list users, admin API", fewUsers, manyUsers, func(s *site) step { return s.get("/users", email(0)) }},
	{"find a user, admin API", fewUsers, manyUsers, func(s *site) step { return s.get("/users?q="+email(s.users-1), email(s.users-1)) }},
	{"list groups, admin API", fewUsers, manyUsers, func(s *site) step { return s.get("/groups", fmt.Sprintf(`"members":%d`, groupSize)) }},
	{"list tags, admin API", fewUsers, manyUsers, func(s *site) step { return s.get("/tags", everything) }},
	{"list tokens, admin API", "10 tokens", "1,000 tokens", func(s *site) step { return s.get("/tokens?user="+email(0), email(0)) }},
	{"list changes, admin API", fewUsers, manyUsers, func(s *site) step { return s.get("/changes?kind=provider", `"corp"`) }},
	{"change a user", fewUsers, manyUsers, (*site).userChange},
	{"change a group of 50", fewUsers, manyUsers, (*site).groupChange},
	{"grant and revoke a tag", fewUsers, manyUsers, (*site).tagChange},
	{"make and revoke a token", fewUsers, manyUsers, (*site).tokenChange},
	{"change a secret", smallCatalog, largeCatalog, (*site).secretChange},
	{"change a connector", fewTools, manyTools, func(s *site) step { return s.connectorChange(s.pick(10, 2000)) }},
	{"whoami, CLI", fewUsers, manyUsers, func(s *site) step { return s.command("", "whoami", "admin@localhost") }},
	{"why, CLI", fewUsers, manyUsers, func(s *site) step { return s.command("", "why -o json "+email(0)+" conn:api0/op0", "shared-tag") }},
	{"users list, CLI", fewUsers, manyUsers, func(s *site) step { return s.command("", "users list", email(0)) }},
	{"instances list, CLI", fewConnectors, manyConnectors, func(s *site) step { return s.command("", "instances list", s.lastConnector()) }},
	{"token create, CLI", fewUsers, manyUsers, func(s *site) step { return s.command("", "token create --user "+email(1), "wick_") }},
}

var trailFeatures = []feature{
	{"runs list, admin API", fewRuns, manyRuns, func(s *site) step { s.addRuns(); return s.get("/runs?instance=api1", answers[1], "next_cursor") }},
	{"runs list, CLI", fewRuns, manyRuns, func(s *site) step { s.addRuns(); return s.command("", "runs list --instance api1", "success") }},
	{"runs count, CLI", fewRuns, manyRuns, func(s *site) step {
		return s.command("", "runs count --instance api1 --status success", fmt.Sprint(s.addRuns()))
	}},
	{"runs statistics, admin API", fewRuns, manyRuns, func(s *site) step {
		return s.get("/runs/stats?instance=api1", fmt.Sprintf(`"calls":%d,`, s.addRuns()))
	}},
	{"runs export as CSV", fewRuns, manyRuns, runsExport("csv", 1)},
	{"runs export as JSON Lines", fewRuns, manyRuns, runsExport("jsonl", 0)},
	{"runs verify, CLI", fewRuns, manyRuns, func(s *site) step { return s.verifying(s.addRuns()) }},
}

// addRuns makes sure that the instance api1 has its runs, and returns how many.
func (s *site) addRuns() int { return s.runUpTo(s.pick(100, 20_000)) }

func (s *site) runUpTo(runs int) int {
	const perBatch = 100
	count := func() int {
		return int(stack.API[adminapi.RunCount](s, s.stack, http.MethodGet, "/runs/count?instance=api1", nil).Count)
	}
	calls := s.connect("/mcp").calling("wick_execute", batch(perBatch, "api1/op0"), `"error_count":0`)
	for made := count(); made < runs; made += perBatch {
		calls.time()
	}
	return count()
}

func (s *site) verifying(runs int) step {
	return s.command("", "runs verify -o json", `"intact": true`, fmt.Sprintf(`"runs": %d`, runs))
}

func runsExport(format string, headings int) func(*site) step {
	return func(s *site) step {
		runs, export := s.addRuns(), s.get("/runs/export?instance=api1&format="+format)
		export.check = func(answer string) {
			if got := strings.Count(answer, "\n") + 1 - headings; got != runs {
				s.Fatalf("%d runs were exported, want %d", got, runs)
			}
		}
		return export
	}
}

// served is in the outcome of a change that every replica has acknowledged.
const served = `"lagging":[]`

// changing applies a bundle that differs each time.
func (s *site) changing(with func(novelty string) bundle.Bundle) step {
	var body string
	next := func() { body = s.encode(with(stack.Unique("changed-to-number-"))) }
	apply := s.expect(func() string { return s.api(http.MethodPost, "/apply", body) }, served, `"action":`)
	return apply.after(next)
}

func (s *site) userChange() step {
	return s.changing(func(novelty string) bundle.Bundle {
		return bundle.Bundle{Users: []bundle.User{{Email: email(1), Name: novelty, Groups: []string{"group0"}}}}
	})
}

func (s *site) groupChange() step {
	var more bool
	return s.changing(func(string) bundle.Bundle {
		group := bundle.Group{Name: "group1", Tags: []string{everything}}
		if more = !more; more {
			group.Tags = append(group.Tags, "team0")
		}
		return bundle.Bundle{Groups: []bundle.Group{group}}
	})
}

func (s *site) secretChange() step {
	return s.changing(func(novelty string) bundle.Bundle {
		return bundle.Bundle{Instances: []bundle.Instance{{
			ID: "api2", Connector: "api2", Tags: []string{everything}, Config: map[string]string{"base_url": s.mock.url, "api_key": novelty},
		}}}
	})
}

func (s *site) connectorChange(operations int) step {
	edited := newBabbler().catalog("edited", s.mock.url, 1, operations)
	s.apply(edited)
	return s.changing(func(novelty string) bundle.Bundle {
		edited.Connectors[0].Ops[0].Description = novelty
		return bundle.Bundle{Connectors: edited.Connectors}
	})
}

func (s *site) tagChange() step {
	holder := s.encode(adminapi.Holders{Users: []string{email(2)}})
	return s.expect(func() string {
		s.api(http.MethodPost, "/tags/team0/grant", holder)
		return s.api(http.MethodPost, "/tags/team0/revoke", holder)
	}, served, email(2))
}

func (s *site) tokenChange() step {
	return s.expect(func() string {
		return s.api(http.MethodDelete, "/tokens/"+s.issue(adminapi.NewToken{User: email(3)}).Token.ID, "")
	}, served, `"kind":"token"`)
}
