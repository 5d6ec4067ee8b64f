package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/klauspost/compress/zstd"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
)

// A change is compressed and cut into consecutive messages. The first and last
// are marked, so that a reader skips one whose writer died halfway.
const (
	firstHeader = "Wickgate-First"
	// lastHeader holds the change's revision.
	lastHeader = "Wickgate-Last"
)

// Only a bad option could make these fail.
var (
	packer, _   = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	unpacker, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
)

// appendChange writes a change after the message numbered lastSeq, and fails if
// another writer got there first. It returns the number of its last message, and its size.
func appendChange(ctx context.Context, conn *bus.Conn, change *pb.Change, lastSeq uint64) (seq uint64, size int, err error) {
	plain, err := proto.Marshal(change)
	if err != nil {
		return 0, 0, err
	}
	packed := packer.EncodeAll(plain, nil)
	parts := slices.Collect(slices.Chunk(packed, bus.MaxMessageBytes))
	for i, part := range parts {
		msg := &nats.Msg{Subject: bus.CatalogSubject, Header: nats.Header{}, Data: part}
		if i == 0 {
			msg.Header.Set(firstHeader, "1")
		}
		if i == len(parts)-1 {
			msg.Header.Set(lastHeader, strconv.FormatUint(change.Revision, 10))
		}
		ack, err := bus.Retry(ctx, conn, func(ctx context.Context) (*jetstream.PubAck, error) {
			return conn.JS.PublishMsg(ctx, msg, jetstream.WithExpectLastSequence(lastSeq))
		})
		if err != nil {
			return 0, 0, err
		}
		lastSeq = ack.Sequence
	}
	return lastSeq, len(packed), nil
}

func messageAt(ctx context.Context, conn *bus.Conn, stream jetstream.Stream, seq uint64) (*jetstream.RawStreamMsg, error) {
	return bus.Retry(ctx, conn, func(ctx context.Context) (*jetstream.RawStreamMsg, error) { return stream.GetMsg(ctx, seq) })
}

// revisionAt is the revision whose change ends at a message, or zero if none does.
func revisionAt(ctx context.Context, conn *bus.Conn, stream jetstream.Stream, seq uint64) (uint64, error) {
	msg, err := messageAt(ctx, conn, stream, seq)
	if err != nil {
		return 0, err
	}
	revision, _ := strconv.ParseUint(msg.Header.Get(lastHeader), 10, 64)
	return revision, nil
}

// readChange returns the first whole change in a range of messages and the
// number of its last message, or nil if there is none.
func readChange(ctx context.Context, conn *bus.Conn, stream jetstream.Stream, from, to uint64) (*pb.Change, uint64, error) {
	var packed []byte
	for seq := from; seq <= to; seq++ {
		msg, err := messageAt(ctx, conn, stream, seq)
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			return nil, 0, errCompacted
		} else if err != nil {
			return nil, 0, err
		}
		if msg.Header.Get(firstHeader) != "" {
			packed = nil
		}
		packed = append(packed, msg.Data...)
		if msg.Header.Get(lastHeader) == "" {
			continue
		}
		change := new(pb.Change)
		plain, err := unpacker.DecodeAll(packed, nil)
		if err == nil {
			err = proto.Unmarshal(plain, change)
		}
		if err != nil {
			return nil, 0, fmt.Errorf("message %d of the catalog stream: %w", seq, err)
		}
		return change, seq, nil
	}
	return nil, 0, nil
}

var errCompacted = errors.New("the catalog stream was compacted while being read")
