package control_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bus"
)

func TestH1ThreeReplicasDoEachBackgroundJobOnce(t *testing.T) {
	s := newSite(t)
	s.checkThreeReplicas(startPooler(t, s.cfg.DatabaseURL))
}

// checkThreeReplicas starts three controls on an empty database, which they reach through a pooler.
func (s *site) checkThreeReplicas(pooledURL string) {
	const runs, users = 150, 9
	t, direct := s.t, *s
	var streamed atomic.Int64
	siem := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		streamed.Add(int64(bytes.Count(body, []byte(`"type":"run"`))))
	}))
	t.Cleanup(siem.Close)
	s.cfg.DatabaseURL, s.cfg.SIEM.JSONLinesURL = pooledURL, siem.URL

	apis, gateway := s.startTogether(3), s.replica(bus.Gateway)
	equal(t, "runs of any migration", direct.texts(`SELECT DISTINCT count(*)::text FROM goose_db_version GROUP BY version_id`), []string{"1"})
	var work sync.WaitGroup
	work.Go(func() { s.publishRuns(runs) })
	for i := range users {
		work.Go(func() { apis[i%3].write("POST /users", adminapi.UserSpec{Email: fmt.Sprint(i, "@example.com")}) })
	}
	work.Wait()
	equal(t, "the gateway's revision", gateway.Latest().Revision, users+1)
	for _, api := range apis {
		eventually(t, "control is ready", func() bool { return api.probe("/readyz") == http.StatusOK })
		equal(t, "runs in the trail", api.intactRuns(), runs) // this waits for them, as the statistics do not
		equal(t, "runs in the statistics", get[adminapi.RunStats](api, "/runs/stats").Total.Calls, runs)
	}
	eventually(t, "the SIEM has caught up", func() bool { return get[adminapi.TrailHead](apis[0], "/runs/head").Sinks[0].Behind == 0 })
	equal(t, "runs that the SIEM got", streamed.Load(), runs)

	direct.exec(`CREATE TABLE runs_20200101 PARTITION OF runs FOR VALUES FROM ('016f5e66-e800-0000-0000-000000000000') TO ('016f638d-4400-0000-0000-000000000000')`)
	for _, api := range apis {
		api.stop()
	}
	apis = s.startTogether(3)
	expiries := func() []string { return direct.texts(`SELECT kind FROM trail_batches WHERE kind = 'expired'`) }
	eventually(t, "the old day is dropped", func() bool { return len(expiries()) > 0 })
	equal(t, "runs after that", apis[2].intactRuns(), runs)
	equal(t, "expiries", len(expiries()), 1)
}
