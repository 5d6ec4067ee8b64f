//go:build faults

// Package faults runs a whole deployment under load, breaks one part of it after
// another, and checks Wickgate's promises. docs/operations.md describes the run.
package faults

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/wickgate/wickgate/e2e/stack"
)

// suite prints the counts after everything that the testing package prints.
type suite struct{ *testing.M }

func (s suite) Run() int {
	defer func() { fmt.Print(&summary) }()
	return s.M.Run()
}

func TestMain(m *testing.M) {
	http.DefaultTransport.(*http.Transport).MaxIdleConnsPerHost = 64
	stack.Main(suite{m})
}

// A phase is one fault, and what it may cost.
type phase struct {
	name string
	// inflict brings the fault about, shows that it bit, and ends it.
	inflict func(*trial)
	allows  allowance
	// short puts the phase in the short form.
	short bool
}

// An allowance says which calls may fail. The zero value allows none.
type allowance int

const (
	// unknownWrites were with a worker that was lost.
	unknownWrites allowance = 1 << iota
	anyFailure
	// lostOutcomes are rows whose gateway died before closing them.
	lostOutcomes
)

func TestFaults(t *testing.T) {
	r := newRig(t)
	began := time.Now()
	var all []*call
	for _, p := range slices.Concat(kills(), []phase{outage, fullStream, drainLimit}, linkFaults(), []phase{rollingUpgrade}) {
		if p.short || !testing.Short() {
			t.Run(p.name, func(t *testing.T) { all = append(all, r.try(t, p)...) })
		}
	}
	// Once more over the whole run: a later fault may have cost an earlier row.
	if len(all) > 0 {
		found := slices.Concat(r.judge(t, all, began), r.inspect(t))
		found.report(t)
		summary.total(all, found)
	}
	for _, s := range sabotages {
		t.Run("sabotage/"+s.name, func(t *testing.T) { r.sabotage(t, s) })
	}
}

// A trial is a phase under way.
type trial struct {
	*testing.T
	*rig
	*load
	evidence string
}

// bit notes what shows that the fault took effect.
func (t *trial) bit(format string, args ...any) { t.evidence = fmt.Sprintf(format, args...) }

// try runs a phase under load, and judges its calls.
func (r *rig) try(t *testing.T, p phase) []*call {
	r.showLogsOnFailure(t)
	began := time.Now()
	trial := &trial{T: t, rig: r, load: r.startLoad(t, r.URL, p.allows)}
	trial.awaitSteady(t)
	p.inflict(trial)
	r.awaitHealthy(t)
	trial.awaitSteady(t)
	calls := trial.stop()
	if trial.evidence == "" {
		t.Error("nothing shows that the fault took effect")
	}
	// Counts and the outcomes of lost calls take a few seconds to reach the trail.
	found := r.judge(t, calls, began)
	for deadline := time.Now().Add(30 * time.Second); found.mayMend() && time.Now().Before(deadline); found = r.judge(t, calls, began) {
		time.Sleep(500 * time.Millisecond)
	}
	found.report(t)
	summary.phase(p.name, calls, trial.evidence)
	return calls
}
