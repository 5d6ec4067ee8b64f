package audit

import "github.com/wickgate/wickgate/internal/metrics"

var (
	syncSeconds  = metrics.Gateway.Latency("audit_sync_duration_seconds", "The time that NATS took to put a batch of audit records on disk.").WithLabelValues()
	syncFailures = metrics.Gateway.Counter("audit_sync_failures_total", "Attempts to store a batch of audit records that failed. Each is retried for some seconds.").WithLabelValues()
	recordsKept  = metrics.Gateway.Counter("audit_records_total", "Audit records put on disk. A call has one or two.").WithLabelValues()
)

// countRecords leaves out the empty ones by which a flush waits its turn.
func countRecords(batch []record) (n int) {
	for _, record := range batch {
		if len(record.encoded) > 0 {
			n++
		}
	}
	return n
}
