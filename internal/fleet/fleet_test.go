package fleet

import (
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/bus/bustest"
)

func TestAReplicaAnswersOnlyThoseWhoHeardItsToken(t *testing.T) {
	server := bustest.Start(t)
	roster, err := Watch(t.Context(), bustest.Connect(t, server, bus.Gateway), Network{}, bus.Worker)
	if err != nil {
		t.Fatal(err)
	}
	member, err := Join(bustest.Connect(t, server, bus.Worker), Network{})
	if err != nil {
		t.Fatal(err)
	}
	pb.RegisterWorkerServiceServer(member.Server, pb.UnimplementedWorkerServiceServer{})
	joined := roster.Changed()
	go func() { _ = member.Run(t.Context()) }()
	<-joined
	peer := roster.Peers(bus.Worker)[0]

	for token, want := range map[string]codes.Code{peer.Token: codes.Unimplemented, "guess": codes.Unauthenticated} {
		conn, err := Network{}.dial(bus.Worker, peer.Address, token)
		if err != nil {
			t.Fatal(err)
		}
		client := pb.NewWorkerServiceClient(conn)
		_, unary := client.Describe(t.Context(), &pb.DescribeRequest{})
		stream, streamed := client.Calls(t.Context())
		if streamed == nil {
			_, streamed = stream.Recv()
		}
		if status.Code(unary) != want || status.Code(streamed) != want {
			t.Errorf("got %v and %v; want %s", unary, streamed, want)
		}
		conn.Close()
	}
}
