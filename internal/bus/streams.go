package bus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// The streams and their subjects.
const (
	// CatalogStream holds the latest snapshot of the catalog and the changes since.
	CatalogStream  = "CATALOG"
	CatalogSubject = "catalog.log"
	// ReloadSubject says only "read the catalog again".
	ReloadSubject = "catalog.reload"

	// ListChangeSubject carries a worker's word that an MCP server's lists have changed.
	ListChangeSubject = "mcp.changed"

	// AccountSubject carries a worker's report on an OAuth token, which one control replica answers.
	AccountSubject = "control.worker.account"

	// AuditStream holds run batches until control has copied them to Postgres.
	AuditStream   = "AUDIT"
	AuditSubjects = auditPrefix + "*"
	auditPrefix   = "audit.runs."

	// SearchSubject tells control of a search.
	SearchSubject = "control.gateway.search"

	// StateStream holds short-lived state that replicas share: the last message
	// of each subject under StatePrefix, for at most StateLifetime.
	StateStream   = "STATE"
	StatePrefix   = "state."
	StateLifetime = time.Hour

	// ApprovalStream is like StateStream, for calls that wait for a person.
	ApprovalStream   = "APPROVALS"
	ApprovalPrefix   = "approvals."
	ApprovalLifetime = 7 * 24 * time.Hour
)

// MaxMessageBytes leaves room, under NATS's default of 1 MiB, for the base64 in
// which a stored message is fetched.
const MaxMessageBytes = 640 << 10

// EnsureStreams creates the streams that are missing, and leaves an operator's
// changes to the others alone, but for a size that control was given. Only control
// may call it, and does so at every poll, which repairs a lost stream.
func (c *Conn) EnsureStreams(ctx context.Context) error {
	// A repeated write of shared state is recognised by its id, for as long as it may be repeated.
	const repeats = Failover + 5*AttemptTimeout
	for _, cfg := range []jetstream.StreamConfig{
		{Name: CatalogStream, Subjects: []string{CatalogSubject}},
		// When it or the store is full, new records are refused and none is dropped.
		{Name: AuditStream, Subjects: []string{AuditSubjects}, Retention: jetstream.WorkQueuePolicy, Discard: jetstream.DiscardNew, MaxBytes: c.auditLimit},
		{Name: StateStream, Subjects: []string{StatePrefix + ">"}, MaxMsgsPerSubject: 1, MaxAge: StateLifetime, AllowMsgTTL: true, Duplicates: repeats},
		{Name: ApprovalStream, Subjects: []string{ApprovalPrefix + ">"}, MaxMsgsPerSubject: 1, MaxAge: ApprovalLifetime, AllowMsgTTL: true, Duplicates: repeats},
	} {
		if err := c.ensureStream(ctx, cfg); hasCode(err, storeTooSmall) {
			return fmt.Errorf("stream %s: %w; give NATS more disk, or lower --audit-stream-mb", cfg.Name, err)
		} else if err != nil {
			return fmt.Errorf("stream %s: %w", cfg.Name, err)
		}
	}
	return nil
}

func (c *Conn) ensureStream(ctx context.Context, cfg jetstream.StreamConfig) error {
	stream, err := c.Stream(ctx, cfg.Name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		cfg.Replicas = c.streamReplicas
		_, err = Retry(ctx, c, func(ctx context.Context) (jetstream.Stream, error) { return c.JS.CreateStream(ctx, cfg) })
		return err
	}
	if err != nil || cfg.MaxBytes == 0 || stream.CachedInfo().Config.MaxBytes == cfg.MaxBytes {
		return err
	}
	// NATS would make the stream fit by dropping its oldest records.
	if stream.CachedInfo().State.Bytes > uint64(cfg.MaxBytes)/2 && !grows(stream.CachedInfo().Config.MaxBytes, cfg.MaxBytes) {
		return nil
	}
	resized := stream.CachedInfo().Config
	resized.MaxBytes = cfg.MaxBytes
	_, err = c.JS.UpdateStream(ctx, resized)
	return err
}

// grows takes a limit below zero for none.
func grows(from, to int64) bool { return from > 0 && to > from }
