package catalog

import (
	"context"
	"errors"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/wickgate/wickgate/internal/bus"
)

// Published returns the newest revision in the stream, or 0 if it has none.
func Published(ctx context.Context, conn *bus.Conn) (revision uint64, err error) {
	stream, err := conn.Stream(ctx, bus.CatalogStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	// The last messages may be of a change whose writer died halfway.
	state := stream.CachedInfo().State
	for seq := state.LastSeq; seq >= max(state.FirstSeq, 1) && revision == 0 && err == nil; seq-- {
		revision, err = revisionAt(ctx, conn, stream, seq)
	}
	return revision, err
}
