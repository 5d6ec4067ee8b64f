// Package checkup collects what "wickgate doctor" finds, in the CLI and in control.
package checkup

import (
	"fmt"
	"time"

	"github.com/wickgate/wickgate/internal/adminapi"
)

const (
	expiryNotice = 14 * 24 * time.Hour
	// Percentages of a store in use.
	tight, full = 80, 95
)

// A Report lists checks in the order in which they were made.
type Report []adminapi.Check

// A Part takes the findings about one part of a deployment.
type Part struct {
	report *Report
	name   string
	from   int
}

// Examine adds the findings about a part, and reports whether none is a failure.
func (r *Report) Examine(name string, examine func(Part)) bool {
	from := len(*r)
	examine(Part{r, name, from})
	return (*r)[from:].Count(adminapi.CheckStatusFailed) == 0
}

// Count is the number of checks with a status.
func (r Report) Count(status adminapi.CheckStatus) (n int) {
	for _, check := range r {
		if check.Status == status {
			n++
		}
	}
	return n
}

// Fail is for what stops calls or changes, or breaks a promise.
func (p Part) Fail(fix, format string, args ...any) {
	p.add(adminapi.CheckStatusFailed, fix, fmt.Sprintf(format, args...))
}

// Warn is for what needs attention while the deployment works.
func (p Part) Warn(fix, format string, args ...any) {
	p.add(adminapi.CheckStatusWarning, fix, fmt.Sprintf(format, args...))
}

// Pass says what is well, unless the part already has a finding.
func (p Part) Pass(format string, args ...any) {
	if len(*p.report) == p.from {
		p.add(adminapi.CheckStatusOk, "", fmt.Sprintf(format, args...))
	}
}

func (p Part) add(status adminapi.CheckStatus, fix, message string) {
	*p.report = append(*p.report, adminapi.Check{Name: p.name, Status: status, Message: message, Fix: fix})
}

// Room reports a store that is nearly full. A limit that is not positive is none.
func (p Part) Room(store string, used uint64, limit int64, fix string) {
	if limit <= 0 {
		return
	}
	switch percent := used * 100 / uint64(limit); {
	case percent >= full:
		p.Fail(fix, "%s is %d%% full", store, percent)
	case percent >= tight:
		p.Warn(fix, "%s is %d%% full", store, percent)
	}
}

// Expiry reports a certificate in its last two weeks. One that lives briefly is
// renewed late, so it must also be in the last quarter of its life.
func (p Part) Expiry(holder string, from, until time.Time) {
	const fix = "renew it; a replica takes up to 30 seconds to report a new one"
	switch left, date := time.Until(until), until.UTC().Format(time.RFC3339); {
	case left <= 0:
		p.Fail(fix, "the certificate of %s expired at %s", holder, date)
	case left < min(expiryNotice, until.Sub(from)/4):
		p.Warn(fix, "the certificate of %s expires at %s", holder, date)
	}
}
