package bus

import (
	"context"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go/jetstream"
)

// AuditSubjectOf is the subject of a message with so many records. NATS counts
// messages by subject, so the backlog can be told without reading any of it.
func AuditSubjectOf(records int) string { return auditPrefix + strconv.Itoa(records) }

// A Backlog is what the audit stream holds, and Postgres does not yet.
type Backlog struct {
	Records uint64
	jetstream.StreamState
	// MaxBytes is not positive if only the store limits the stream.
	MaxBytes int64
}

// AuditBacklog needs NATS alone.
func (c *Conn) AuditBacklog(ctx context.Context) (Backlog, error) {
	stream, err := c.JS.Stream(ctx, AuditStream)
	if err != nil {
		return Backlog{}, err
	}
	info, err := stream.Info(ctx, jetstream.WithSubjectFilter(AuditSubjects))
	if err != nil {
		return Backlog{}, err
	}
	backlog := Backlog{StreamState: info.State, MaxBytes: info.Config.MaxBytes}
	for subject, messages := range info.State.Subjects {
		records, _ := strconv.ParseUint(strings.TrimPrefix(subject, auditPrefix), 10, 32)
		backlog.Records += messages * records
	}
	return backlog, nil
}
