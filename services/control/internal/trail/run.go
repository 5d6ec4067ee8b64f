package trail

import (
	"encoding/binary"
	"time"

	"github.com/google/uuid"
)

// A Status says how a run ended, or that it has not.
type Status string

// The statuses of a run.
const (
	Running   Status = "running"
	Success   Status = "success"
	Error     Status = "error"
	Denied    Status = "denied"
	Cancelled Status = "cancelled"
	Unknown   Status = "unknown"
)

// A Run is the record of one call.
type Run struct {
	ID         uuid.UUID
	ParentID   *uuid.UUID // the run that this one retried
	Status     Status
	InstanceID string
	Operation  string
	Connector  string
	Version    int64
	Write      bool
	UserID     string
	UserEmail  string
	TokenID    string
	SessionID  string
	Source     string
	IPAddress  string
	UserAgent  string
	GatewayID  string
	StartedAt  time.Time
	LatencyUS  int64
	HTTPStatus int32
	Error      string
	Request    Excerpt // the arguments as JSON, with secret inputs masked
	Response   Excerpt

	sealedInputs string
	// twoRecords is set while a run is taken in, if it comes as running and with its outcome.
	twoRecords bool
}

// An Excerpt is the start of a text, or all of it.
type Excerpt struct {
	Text string
	Size int64 // of the whole, in bytes
}

// Whole reports whether nothing was left out.
func (e Excerpt) Whole() bool { return e.Size <= int64(len(e.Text)) }

// bytea scans a column of that type into a string.
type bytea string

func (b *bytea) ScanBytes(v []byte) error {
	*b = bytea(v)
	return nil
}

// columns are those of the runs table that a Run holds, in the order of fields.
// The chain signs exactly these: a further one would make every stored run look edited.
var columns = []string{
	"id", "parent_run_id", "status", "instance_id", "operation", "connector", "version", "write",
	"user_id", "user_email", "token_id", "session_id", "source", "ip_address", "user_agent", "gateway_id",
	"started_at", "latency_us", "http_status", "error", "request_size", "response_size",
	"request", "response", "sealed_inputs",
}

// fields points at what each of columns is scanned into.
func (r *Run) fields() []any {
	return []any{
		&r.ID, &r.ParentID, &r.Status, &r.InstanceID, &r.Operation, &r.Connector, &r.Version, &r.Write,
		&r.UserID, &r.UserEmail, &r.TokenID, &r.SessionID, &r.Source, &r.IPAddress, &r.UserAgent, &r.GatewayID,
		&r.StartedAt, &r.LatencyUS, &r.HTTPStatus, &r.Error, &r.Request.Size, &r.Response.Size,
		(*bytea)(&r.Request.Text), (*bytea)(&r.Response.Text), &r.sealedInputs,
	}
}

// firstID returns the lowest id that a run started at t can have.
func firstID(t time.Time) uuid.UUID {
	const lastMilli = 1<<48 - 1
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:], uint64(min(max(t.UnixMilli(), 0), lastMilli))<<16)
	return id
}
