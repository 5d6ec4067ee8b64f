package trail

import (
	"github.com/google/uuid"

	"github.com/wickgate/wickgate/internal/metrics"
)

var (
	recordsStored = metrics.Control.Counter("audit_stored_records_total", "Audit records that this replica took from NATS to Postgres.").WithLabelValues()
	outcomesLost  = metrics.Control.Counter("audit_lost_outcomes_total", "Runs marked unknown because their gateway never recorded an outcome.").WithLabelValues()
	siemFailures  = metrics.Control.Counter("siem_failures_total", "Attempts to send to a SIEM that failed. Each is repeated.").WithLabelValues()
)

// reportLost names the first few runs whose outcome was lost. A busy gateway leaves thousands.
func (t *Trail) reportLost(ids [][16]byte) {
	const named = 100
	outcomesLost.Add(float64(len(ids)))
	for _, id := range ids[:min(len(ids), named)] {
		t.log.Warn("a call's outcome was lost with its gateway", "run_id", uuid.UUID(id).String(), "lost_together", len(ids))
	}
}
