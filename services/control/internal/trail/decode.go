package trail

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
)

// longestName bounds the indexed texts. A caller picks some of them, and
// Postgres refuses an index entry over 2,704 bytes.
const longestName = 512

var statuses = map[pb.RunStatus]Status{
	pb.RunStatus_RUN_STATUS_RUNNING:   Running,
	pb.RunStatus_RUN_STATUS_SUCCESS:   Success,
	pb.RunStatus_RUN_STATUS_ERROR:     Error,
	pb.RunStatus_RUN_STATUS_DENIED:    Denied,
	pb.RunStatus_RUN_STATUS_CANCELLED: Cancelled,
}

// StatusOf names a status of the wire.
func StatusOf(s pb.RunStatus) Status {
	if status, ok := statuses[s]; ok {
		return status
	}
	return Unknown
}

// decode turns a message of the audit stream, stored at the given time, into
// runs that Postgres will accept. It never fails, since a message that could not
// be stored would come back for ever: what can't be read becomes a run that says
// so. The same message always gives the same ids.
func decode(message []byte, stored time.Time) []*Run {
	var batch pb.RunBatch
	data, err := bus.UnpackRuns(message)
	if err == nil && proto.Unmarshal(data, &batch) != nil {
		err = proto.Unmarshal(mendText(data, batch.ProtoReflect().Descriptor()), &batch)
	}
	if err != nil {
		batch.Runs = []*pb.Run{{Error: fmt.Sprintf("an audit record of %d bytes could not be read: %v", len(message), err)}}
	}
	runs := make([]*Run, len(batch.Runs))
	for i, record := range batch.Runs {
		runs[i] = fromRecord(record, stored)
		if len(record.Id) != len(uuid.Nil) {
			runs[i].ID = standInID(stored, i)
		}
	}
	return runs
}

func fromRecord(record *pb.Run, stored time.Time) *Run {
	run := &Run{
		Status:       StatusOf(record.Status),
		InstanceID:   name(record.InstanceId),
		Operation:    name(record.Operation),
		Connector:    name(record.Connector),
		Version:      record.Version,
		Write:        record.Write,
		UserID:       name(record.UserId),
		UserEmail:    text(record.UserEmail),
		TokenID:      text(record.TokenId),
		SessionID:    text(record.SessionId),
		Source:       name(record.Source),
		IPAddress:    text(record.IpAddress),
		UserAgent:    text(record.UserAgent),
		GatewayID:    text(record.GatewayId),
		StartedAt:    time.UnixMicro(record.StartedAt),
		LatencyUS:    max(record.LatencyUs, 0),
		HTTPStatus:   record.HttpStatus,
		Error:        text(record.Error),
		Request:      excerpt(record.Request, record.RequestSize),
		Response:     excerpt(record.Response, record.ResponseSize),
		sealedInputs: text(record.SealedInputs),
		twoRecords:   record.Write || record.Early,
	}
	copy(run.ID[:], record.Id)
	if run.Status == Running {
		run.Error = "" // giving the run up must lose nothing that was signed
	}
	if len(record.ParentRunId) == len(uuid.Nil) {
		run.ParentID = (*uuid.UUID)(record.ParentRunId)
	}
	if record.StartedAt <= 0 || run.StartedAt.UTC().Year() > 9999 {
		run.StartedAt = stored
	}
	return run
}

func excerpt(kept string, size int64) Excerpt {
	return Excerpt{Text: kept, Size: cmp.Or(max(size, 0), int64(len(kept)))}
}

// text replaces the one character that Postgres can't store.
func text(s string) string { return strings.ReplaceAll(s, "\x00", "\uFFFD") }

// name is text that fits an index.
func name(s string) string {
	s = text(s)
	if len(s) > longestName {
		return strings.ToValidUTF8(s[:longestName], "") + "…"
	}
	return s
}

// standInID names the i-th record of a message when the record has no usable id.
func standInID(stored time.Time, i int) uuid.UUID {
	id := firstID(stored)
	sum := sha256.Sum256(fmt.Append(nil, stored.UnixNano(), i))
	copy(id[6:], sum[:])
	return id
}

// mendText rewrites a message with its strings made valid UTF-8, because one bad
// byte makes protobuf refuse the whole batch. Other faults are left in place.
func mendText(data []byte, message protoreflect.MessageDescriptor) []byte {
	var mended []byte
	for len(data) > 0 {
		number, wireType, size := protowire.ConsumeField(data)
		if size < 0 {
			return append(mended, data...)
		}
		raw, field := data[:size], message.Fields().ByNumber(number)
		data = data[size:]
		if field == nil || wireType != protowire.BytesType {
			mended = append(mended, raw...)
			continue
		}
		_, _, tagSize := protowire.ConsumeTag(raw)
		value, _ := protowire.ConsumeBytes(raw[tagSize:])
		switch field.Kind() {
		case protoreflect.StringKind:
			value = []byte(strings.ToValidUTF8(string(value), "\uFFFD"))
		case protoreflect.MessageKind:
			value = mendText(value, field.Message())
		}
		mended = protowire.AppendBytes(append(mended, raw[:tagSize]...), value)
	}
	return mended
}
