package control

import (
	"context"
	"sync"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/fleet"
)

// flushWait keeps a silent gateway from holding up the history, in which its last reads then still show as running.
const flushWait = time.Second

// gateways is the roster as the trail needs it.
type gateways struct{ roster *fleet.Roster }

func (g gateways) IDs() (ids []string) {
	for _, gateway := range g.roster.Peers(bus.Gateway) {
		ids = append(ids, gateway.Id)
	}
	return ids
}

func (g gateways) Flush(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, flushWait)
	defer cancel()
	var flushes sync.WaitGroup
	for _, gateway := range g.roster.Peers(bus.Gateway) {
		flushes.Go(func() { _, _ = pb.NewGatewayServiceClient(gateway.Conn).FlushAudit(ctx, &pb.FlushAuditRequest{}) })
	}
	flushes.Wait()
}
