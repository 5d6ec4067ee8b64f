package trail

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// A transaction stops growing at either size.
const fullMessages, fullBytes = 2048, 4 << 20

// runOverhead is about the size of a run without its long texts.
const runOverhead = 256

// A delivery is the messages that one transaction stores.
type delivery struct {
	messages []message
	bytes    int
	runs     []*Run
	repeated bool // some message has been delivered before
}

type message struct {
	jetstream.Msg
	seq    uint64
	stored time.Time
}

func (d *delivery) full() bool { return len(d.messages) >= fullMessages || d.bytes >= fullBytes }

func (d *delivery) add(msg jetstream.Msg) error {
	meta, err := msg.Metadata()
	if err != nil {
		return err
	}
	d.messages = append(d.messages, message{msg, meta.Sequence.Stream, meta.Timestamp})
	for _, run := range decode(msg.Data(), meta.Timestamp) {
		d.runs = append(d.runs, run)
		d.bytes += runOverhead + len(run.Request.Text) + len(run.Response.Text) + len(run.Error) + len(run.sealedInputs)
	}
	d.repeated = d.repeated || meta.NumDelivered > 1
	return nil
}

// release removes a stored delivery from the stream.
//
// Every acknowledgement costs NATS a disk sync, during which the gateways can't
// record their calls. So the messages that are the oldest in the stream, usually
// all of them, go in one purge instead. The last is always acknowledged: a purge
// then never reaches the stream's end, where NATS takes it to mean everything.
func (d *delivery) release(ctx context.Context, stream jetstream.Stream) error {
	slices.SortFunc(d.messages, func(a, b message) int { return cmp.Compare(a.seq, b.seq) })
	d.messages = slices.CompactFunc(d.messages, func(a, b message) bool { return a.seq == b.seq })
	last := len(d.messages) - 1
	for _, msg := range purgeOldest(ctx, stream, d.messages[:last]) {
		if err := msg.Ack(); err != nil {
			return err
		}
	}
	// Waiting lets the next delivery find itself the oldest.
	ctx, cancel := context.WithTimeout(ctx, ackWait)
	defer cancel()
	return d.messages[last].DoubleAck(ctx)
}

// purgeOldest purges those of the sorted messages that no other message
// precedes in the stream, and returns the rest.
func purgeOldest(ctx context.Context, stream jetstream.Stream, messages []message) []message {
	const worthAPurge = 3
	if len(messages) < worthAPurge {
		return messages
	}
	info, err := stream.Info(ctx)
	// In a stream that was made anew, the same numbers are other messages.
	if err != nil || slices.ContainsFunc(messages, func(m message) bool { return m.stored.Before(info.Created) }) {
		return messages
	}
	end, rest := info.State.FirstSeq, messages
	for len(rest) > 0 && rest[0].seq <= end {
		end, rest = max(end, rest[0].seq+1), rest[1:]
	}
	if end == info.State.FirstSeq || stream.Purge(ctx, jetstream.WithPurgeSequence(end)) != nil {
		return messages
	}
	return rest
}
