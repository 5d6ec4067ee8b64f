package doctor

import (
	"context"
	"sync"
	"time"

	"google.golang.org/grpc/status"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/checkup"
	"github.com/wickgate/wickgate/internal/fleet"
)

// dialWait leaves a new connection time for a second try, within patience.
const dialWait = 6 * time.Second

// links checks gRPC, about which a replica's announcements over NATS prove nothing.
func (d *Doctor) links(ctx context.Context, p checkup.Part) error {
	if !d.Bus.IsConnected() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, dialWait)
	defer cancel()
	peers := d.Roster.Peers("")
	failures := make([]error, len(peers))
	var pings sync.WaitGroup
	for i, peer := range peers {
		pings.Go(func() { failures[i] = ping(ctx, peer) })
	}
	pings.Wait()
	for i, peer := range peers {
		if !peer.Serving() {
			continue
		}
		report := func(from, cause string) {
			p.Fail("check its --grpc-listen and --grpc-advertise, the network in between, and with TLS the certificates and CAs of both",
				"%s can't reach %s at %s: %s", from, nameOf(peer), peer.Address, cause)
		}
		if failures[i] != nil {
			report("control", status.Convert(failures[i]).Message())
		}
		var cause string
		if gateways := d.peersThat(bus.Gateway, func(gateway fleet.Peer) bool {
			why, cutOff := gateway.Unreachable[peer.Id]
			if cutOff {
				cause = why
			}
			return cutOff
		}); gateways != nil {
			report(list(gateways), cause)
		}
	}
	p.Pass("control reaches every replica, and no gateway fails to reach a worker")
	return nil
}

// ping makes a call that changes nothing.
func ping(ctx context.Context, peer fleet.Peer) (err error) {
	if peer.Role == string(bus.Worker) {
		_, err = pb.NewWorkerServiceClient(peer.Conn).Describe(ctx, new(pb.DescribeRequest))
	} else {
		_, err = pb.NewGatewayServiceClient(peer.Conn).FlushAudit(ctx, new(pb.FlushAuditRequest))
	}
	return err
}
