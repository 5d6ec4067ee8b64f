package metrics

import (
	"context"
	"time"

	"github.com/wickgate/wickgate/internal/bus"
)

// The gauges that more than one role reports.

// Bus reports the connection to NATS.
func (s Scrape) Bus(conn *bus.Conn) {
	s.Flag("nats_connected", "1 while the process is connected to NATS.", conn.IsConnected())
}

// Revision reports the catalog that a replica has.
func (s Scrape) Revision(revision uint64) {
	s.Gauge("catalog_revision", "The catalog's revision: for control the one in Postgres, for others the one that they serve.", float64(revision))
}

// Follower reports a gateway's or worker's view of the catalog.
func (s Scrape) Follower(revision uint64, current bool) {
	s.Revision(revision)
	s.Flag("catalog_current", "1 while the replica can confirm that it has the newest catalog.", current)
}

// Backlog reads the audit stream. Gateways do so as well as control, since it grows while control is down.
func Backlog(conn *bus.Conn) Reader {
	return func(ctx context.Context, s Scrape) {
		backlog, err := conn.AuditBacklog(ctx)
		if err != nil {
			return
		}
		var age time.Duration
		if backlog.Msgs > 0 {
			age = max(time.Since(backlog.FirstTime), 0)
		}
		s.Gauge("audit_backlog_records", "Audit records that wait in NATS for Postgres. Every replica reports the same stream.", float64(backlog.Records))
		s.Gauge("audit_backlog_bytes", "The size of the audit stream.", float64(backlog.Bytes))
		s.Gauge("audit_backlog_age_seconds", "How long the oldest audit record has waited.", age.Seconds())
		if backlog.MaxBytes > 0 {
			s.Gauge("audit_stream_fullness", "The audit stream's size over its limit. At 1, calls are refused.", float64(backlog.Bytes)/float64(backlog.MaxBytes))
		}
	}
}
