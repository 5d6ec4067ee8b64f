package trail

import (
	"context"
	"encoding/binary"
	"io"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

var (
	copyRunsSQL   = "COPY runs (" + strings.Join(columns, ", ") + ") FROM STDIN BINARY"
	postgresEpoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC).UnixMicro()
)

// copyRuns inserts runs. It writes COPY's binary format itself, because pgx's
// CopyFrom boxes every value and plans its encoding anew.
func copyRuns(ctx context.Context, tx pgx.Tx, runs []*Run) error {
	// The signature, no flags and no extension; the rows; the end mark.
	data := io.MultiReader(
		strings.NewReader("PGCOPY\n\xff\r\n\x00\x00\x00\x00\x00\x00\x00\x00\x00"), &rowReader{runs: runs}, strings.NewReader("\xff\xff"))
	_, err := tx.Conn().PgConn().CopyFrom(ctx, data, copyRunsSQL)
	return err
}

// A rowReader encodes runs as they are read.
type rowReader struct {
	runs        []*Run
	row, unread copyBuffer
}

func (r *rowReader) Read(p []byte) (n int, _ error) {
	for n < len(p) {
		if len(r.unread) == 0 {
			if len(r.runs) == 0 {
				return n, io.EOF
			}
			r.row, r.runs = r.row[:0].row(r.runs[0]), r.runs[1:]
			r.unread = r.row
		}
		copied := copy(p[n:], r.unread)
		n, r.unread = n+copied, r.unread[copied:]
	}
	return n, nil
}

// A copyBuffer appends values, each after its length.
type copyBuffer []byte

// row appends a value for each of columns.
func (b copyBuffer) row(r *Run) copyBuffer {
	b = binary.BigEndian.AppendUint16(b, uint16(len(columns)))
	return b.uuid(&r.ID).uuid(r.ParentID).
		texts(string(r.Status), r.InstanceID, r.Operation, r.Connector).int64(r.Version).bool(r.Write).
		texts(r.UserID, r.UserEmail, r.TokenID, r.SessionID, r.Source, r.IPAddress, r.UserAgent, r.GatewayID).
		int64(r.StartedAt.UnixMicro()-postgresEpoch).int64(r.LatencyUS).int32(r.HTTPStatus).texts(r.Error).
		int64(r.Request.Size).int64(r.Response.Size).texts(r.Request.Text, r.Response.Text, r.sealedInputs)
}

func (b copyBuffer) length(n int) copyBuffer { return binary.BigEndian.AppendUint32(b, uint32(n)) }

func (b copyBuffer) int32(n int32) copyBuffer {
	return binary.BigEndian.AppendUint32(b.length(4), uint32(n))
}

func (b copyBuffer) int64(n int64) copyBuffer {
	return binary.BigEndian.AppendUint64(b.length(8), uint64(n))
}

func (b copyBuffer) bool(v bool) copyBuffer {
	if v {
		return append(b.length(1), 1)
	}
	return append(b.length(1), 0)
}

func (b copyBuffer) uuid(id *uuid.UUID) copyBuffer {
	if id == nil {
		return b.length(-1)
	}
	return append(b.length(len(id)), id[:]...)
}

func (b copyBuffer) texts(values ...string) copyBuffer {
	for _, s := range values {
		b = append(b.length(len(s)), s...)
	}
	return b
}
