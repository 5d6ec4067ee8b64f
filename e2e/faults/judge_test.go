//go:build faults

package faults

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/adminapi"
)

// A breach is a way to break a promise, whose number it starts with.
type breach string

const (
	lostRow        breach = "1  lost rows"
	doubledRow     breach = "1  doubled rows"
	untrueRow      breach = "1  rows with a wrong status"
	openRow        breach = "1  rows left running"
	uncounted      breach = "1  refusals with no row and no count"
	alteredTrail   breach = "1  failures of runs verify"
	sentTwice      breach = "2  writes sent twice"
	noIntent       breach = "2  writes sent without a row"
	hiddenUnknown  breach = "2  unknown outcomes reported as known"
	leakedSecret   breach = "3  secrets in results, rows, logs or the export"
	leakedTool     breach = "4  answers that told an outsider anything"
	revokedServed  breach = "4  revoked tokens served"
	needlessFailed breach = "5  failed calls that the fault does not excuse"
	brokenAnswer   breach = "6  answers cut or changed"
)

var breaches = []breach{
	lostRow, doubledRow, untrueRow, openRow, uncounted, alteredTrail, sentTwice, noIntent, hiddenUnknown,
	leakedSecret, leakedTool, revokedServed, needlessFailed, brokenAnswer,
}

type finding struct {
	breach
	detail string
}

type findings []finding

func (f *findings) addIf(broken bool, b breach, format string, args ...any) {
	if broken {
		*f = append(*f, finding{b, fmt.Sprintf(format, args...)})
	}
}

func (f findings) of(b breach) findings {
	return slices.DeleteFunc(slices.Clone(f), func(found finding) bool { return found.breach != b })
}

// mayMend reports whether a finding may only be a row that is on its way.
func (f findings) mayMend() bool {
	return len(f.of(openRow))+len(f.of(uncounted))+len(f.of(untrueRow)) > 0
}

func (f findings) report(t *testing.T) {
	t.Helper()
	for _, b := range breaches {
		if found := f.of(b); len(found) > 0 {
			t.Errorf("promise %s: %d, from %.400s to %.400s", b, len(found), found[0].detail, found[len(found)-1].detail)
		}
	}
}

var tallyRow = regexp.MustCompile(`^\d+ more calls were turned away`)

// judge compares what the clients saw with what the upstream saw and with the audit.
func (r *rig) judge(t *testing.T, calls []*call, since time.Time) (found findings) {
	rowsOf, counted, turnedAway := map[string][]adminapi.Run{}, 0, 0
	for _, row := range r.rowsSince(t, since) {
		rowsOf[row.UserAgent] = append(rowsOf[row.UserAgent], row)
		found.addIf(holdsSecret(fmt.Sprint(row)), leakedSecret, "the row %s", row.ID)
		if tallyRow.MatchString(row.Error) {
			var n int
			_, _ = fmt.Sscan(row.Error, &n) // it starts with digits
			counted += n
		}
	}
	for _, c := range calls {
		r.judgeAnswer(&found, c)
		rows, hits := rowsOf[c.id], r.upstream.saw(c.id)
		found.addIf(c.isWrite() && hits > 1, sentTwice, "%s arrived %d times", c.id, hits)
		found.addIf(c.isWrite() && hits > 0 && len(rows) == 0, noIntent, "%s", c.id)
		found.addIf(c.isWrite() && hits > 0 && c.answered && !c.success && !c.unknown(), hiddenUnknown, "%s arrived, and its client heard: %s", c.id, c.text)
		found.addIf(len(rows) > 1, doubledRow, "%s has %d rows", c.id, len(rows))
		switch {
		case len(rows) > 0:
			judgeRow(&found, c, rows[0], hits)
		case c.tool == "" || !c.answered:
		case c.turnedAway() || c.kind == barred:
			turnedAway++
		default:
			found.addIf(true, lostRow, "%s", c.id)
		}
	}
	found.addIf(turnedAway > counted, uncounted, "%d calls were turned away without a row, and %d counted", turnedAway, counted)
	return found
}

func (c *call) unknown() bool { return c.isWrite() && strings.Contains(c.text, "outcome is unknown") }

// turnedAway reports whether the client was told that the audit, or NATS, is down.
func (c *call) turnedAway() bool { return strings.Contains(c.text, "ask an admin to check NATS") }

func (r *rig) judgeAnswer(found *findings, c *call) {
	found.addIf(holdsSecret(c.text), leakedSecret, "the answer to %s", c.id)
	switch c.kind {
	case revoked:
		found.addIf(c.success, revokedServed, "%s", c.id)
	case search:
		found.addIf(strings.Contains(c.text, "shop"), leakedTool, "%s: %s", c.id, c.text)
	case barred:
		// Without a catalog a gateway turns everyone away alike.
		alike := c.text == r.notFound || !c.answered || strings.Contains(c.text, "can't confirm that its catalog is current")
		found.addIf(!alike || r.upstream.saw(c.id) > 0, leakedTool, "%s: %s", c.id, c.text)
	default:
		found.addIf(c.success && (c.text != "" && !isWhole(c) || r.upstream.saw(c.id) == 0), brokenAnswer, "%s: %s", c.id, c.text)
	}
	excused := c.allows&anyFailure != 0 || c.allows&unknownWrites != 0 && c.unknown()
	found.addIf(c.failed() && !excused, needlessFailed, "%s at %s, after %s: %s", c.id, c.started.Format("15:04:05.000"), c.took, c.text)
}

func judgeRow(found *findings, c *call, row adminapi.Run, hits int) {
	var holds bool
	switch row.Status {
	case adminapi.RunStatusRunning:
		// An intent may be stored although its gateway never heard so. Control closes that row after six minutes.
		found.addIf(hits > 0 || !c.turnedAway(), openRow, "%s", c.id)
		return
	case adminapi.RunStatusSuccess:
		holds = hits > 0 && (c.success || !c.answered || c.turnedAway() && !c.isWrite())
	case adminapi.RunStatusUnknown:
		lost := strings.Contains(row.Error, "the outcome was lost")
		holds = lost && (c.allows&lostOutcomes != 0 || hits == 0 && c.turnedAway()) || !lost && !c.success
	default:
		holds = !c.success && (hits == 0 || !c.isWrite())
	}
	found.addIf(!holds, untrueRow, "%s arrived %d times, and its client heard %q, but its row says %s: %s", c.id, hits, c.text, row.Status, row.Error)
}

// isWhole allows only the echoes of the secret to differ from what the upstream sent.
func isWhole(c *call) bool {
	echoes, whole := strings.CutSuffix(c.text, itemOf(c.id))
	return whole && maskedEchoes.MatchString(echoes)
}

var maskedEchoes = regexp.MustCompile(`^\{"echo":\["[^"]+","[^"]+"\],$`)

func holdsSecret(text string) bool {
	return slices.ContainsFunc(secretForms, func(form string) bool { return strings.Contains(text, form) })
}

func (r *rig) rowsSince(t *testing.T, since time.Time) (rows []adminapi.Run) {
	path := "/runs?limit=1000&since=" + url.QueryEscape(since.Format(time.RFC3339Nano))
	var page adminapi.RunPage
	stack.Await(t, "the audit to catch up", func() (ok bool) {
		page, ok = attempt[adminapi.RunPage](t.Context(), r, http.MethodGet, r.URL+api+path, "")
		return ok && !page.Behind
	})
	for rows = page.Items; page.NextCursor != ""; rows = append(rows, page.Items...) {
		page = stack.API[adminapi.RunPage](t, r.Stack, http.MethodGet, path+"&cursor="+url.QueryEscape(page.NextCursor), nil)
	}
	return rows
}

// inspect checks what belongs to no call: the trail's chain, the export and the logs.
func (r *rig) inspect(t *testing.T) (found findings) {
	verified := r.Run(t, stack.Command{Args: []string{"runs", "verify"}})
	found.addIf(verified.Code != 0, alteredTrail, "%s%s", verified.Stdout, verified.Stderr)
	found.addIf(holdsSecret(r.CLI(t, "export")), leakedSecret, "the export")
	secrets := append([]string{r.Token, r.insider.Token, r.masterKey}, secretForms...)
	for _, password := range r.nats.Passwords {
		secrets = append(secrets, password)
	}
	for _, p := range r.processes() {
		log := p.Log()
		found.addIf(slices.ContainsFunc(secrets, func(s string) bool { return strings.Contains(log, s) }), leakedSecret, "the log of %s", p.Name)
	}
	return found
}
