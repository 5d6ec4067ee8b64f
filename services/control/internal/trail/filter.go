package trail

import (
	"fmt"
	"strings"
	"time"
)

// idSkew is how far the time in a run's id may be from its start.
const idSkew = time.Second

// A Filter selects the runs that match all of its fields that are set.
type Filter struct {
	InstanceID string
	Connector  string
	Operation  string
	UserID     string
	Status     Status
	Source     string
	Since      time.Time // started at or after
	Until      time.Time // started before
	// Viewer is the id of the user who asks, unless that is an admin. They get
	// only their own runs, and learn nothing from those that were refused.
	Viewer string
}

// A query is a condition on runs, with its arguments.
type query struct {
	conditions []string
	args       []any
	order      string // newest first
	few        bool   // known to match few enough runs to sort
	restricted bool   // asked by a Viewer
}

// and adds a condition, in which %s stands for arg.
func (q *query) and(condition string, arg any) {
	q.args = append(q.args, arg)
	q.conditions = append(q.conditions, fmt.Sprintf(condition, fmt.Sprintf("$%d", len(q.args))))
}

func (q *query) where() string { return " WHERE " + strings.Join(q.conditions, " AND ") }

func (q *query) page(limit int) string {
	return fmt.Sprintf("%s%s ORDER BY %s LIMIT %d", selectRuns, q.where(), q.order, limit)
}

func (f Filter) query() *query {
	q := &query{conditions: []string{"true"}, order: "id DESC", restricted: f.Viewer != ""}
	if q.restricted && f.Connector != "" {
		q.and("status <> %s", Denied)
	}
	terms := f.terms()
	for _, term := range terms {
		q.and(term.column+" = %s", term.value)
		q.and("hashtext("+term.column+") = hashtext(%s)", term.value) // which is what indexes hold
		// Postgres assumes that matches are spread evenly in time, and would walk
		// the primary key through millions of runs to find an instance that was busy
		// last week. Only the filters' own indexes can give this order.
		if term.indexed {
			q.order = "id DESC NULLS LAST"
		}
	}
	if !f.Since.IsZero() {
		q.and("id >= %s", firstID(f.Since.Add(-idSkew)))
		q.and("started_at >= %s", f.Since)
	}
	if !f.Until.IsZero() {
		q.and("id < %s", firstID(f.Until.Add(idSkew)))
		q.and("started_at < %s", f.Until)
	}
	return q
}

type term struct {
	column, value string
	indexed       bool
}

func (f Filter) terms() []term {
	var set []term
	for _, t := range []term{
		{"instance_id", f.InstanceID, true},
		{"connector", f.Connector, true},
		{"operation", f.Operation, true},
		{"user_id", f.UserID, true},
		{"user_id", f.Viewer, true},
		{"status", string(f.Status), f.Status != Success},
		{"source", f.Source, f.Source != "mcp"},
	} {
		if t.value != "" {
			t.value = filterText(t.value)
			set = append(set, t)
		}
	}
	return set
}

// filterText spells what a user asks for the way the intake would have stored it.
func filterText(s string) string { return name(strings.ToValidUTF8(s, "\uFFFD")) }
