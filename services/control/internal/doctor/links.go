package doctor

import (
	"context"
	"slices"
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
	peers := slices.DeleteFunc(d.Roster.Peers(""), func(peer fleet.Peer) bool { return !peer.Serving() })
	failures := make([]error, len(peers))
	var pings sync.WaitGroup
	for i, peer := range peers {
		pings.Go(func() { failures[i] = ping(ctx, peer) })
	}
	pings.Wait()
	for i, peer := range peers {
		report := func(from, cause string) {
			p.Fail("check its --grpc-listen and --grpc-advertise, the network in between, and with TLS the certificates and CAs of both",
				"%s can't reach %s at %s: %s", from, nameOf(peer), peer.Address, cause)
		}
		if failures[i] != nil {
			report("control", status.Convert(failures[i]).Message())
		}
		var gateways []string
		var cause string
		for _, gateway := range d.Roster.Peers(bus.Gateway) {
			if why, cutOff := gateway.Unreachable[peer.Id]; cutOff {
				gateways, cause = append(gateways, nameOf(gateway)), why
			}
		}
		if gateways != nil {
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
