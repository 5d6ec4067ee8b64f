package dispatch

import (
	"net"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/wickgate/wickgate/internal/fleet"
)

func TestALinkTakesNoCallFromAProcessThatRefusesIt(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	stranger := grpc.NewServer()
	go func() { _ = stranger.Serve(listener) }()
	defer stranger.Stop()
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()

	err = newLink(conn, new(atomic.Pointer[fleet.Peer])).run(t.Context(), func() { t.Error("the link was put to use") })
	if status.Code(err) != codes.Unimplemented {
		t.Errorf("it ended with %v, want the refusal", err)
	}
}
