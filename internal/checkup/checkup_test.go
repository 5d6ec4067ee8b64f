package checkup_test

import (
	"testing"
	"time"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/checkup"
)

func TestRoomAndExpiryWarnBeforeTheyFail(t *testing.T) {
	const day = 24 * time.Hour
	room := func(used uint64, limit int64) func(checkup.Part) {
		return func(p checkup.Part) { p.Room("the store", used, limit, "add some") }
	}
	expiry := func(life, left time.Duration) func(checkup.Part) {
		return func(p checkup.Part) { p.Expiry("control", time.Now().Add(left-life), time.Now().Add(left)) }
	}
	for name, tc := range map[string]struct {
		check func(checkup.Part)
		want  adminapi.CheckStatus
	}{
		"no limit":                  {room(1<<40, -1), "ok"},
		"room":                      {room(79, 100), "ok"},
		"tight":                     {room(80, 100), "warning"},
		"full":                      {room(95, 100), "failed"},
		"a month left":              {expiry(365*day, 30*day), "ok"},
		"a week left":               {expiry(90*day, 7*day), "warning"},
		"half of a day's life left": {expiry(day, day/2), "ok"},
		"the last hour of a day":    {expiry(day, time.Hour), "warning"},
		"expired":                   {expiry(day, -time.Second), "failed"},
	} {
		var report checkup.Report
		passed := report.Examine("part", func(p checkup.Part) { tc.check(p); p.Pass("well") })
		if len(report) != 1 || report[0].Status != tc.want || passed == (tc.want == "failed") {
			t.Errorf("%s: %+v, %v; want %s", name, report, passed, tc.want)
		}
	}
}
