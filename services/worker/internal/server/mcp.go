package server

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

// Probe lists an MCP server's tools.
func (s *Server) Probe(ctx context.Context, req *pb.ProbeRequest) (*pb.ProbeResponse, error) {
	return s.relay.Probe(ctx, req)
}

// Answer hands a client's response to the call that waits for it. A late one is dropped.
func (s *Server) Answer(_ context.Context, answer *pb.AnswerRequest) (*pb.AnswerResponse, error) {
	s.relay.Answer(answer)
	return new(pb.AnswerResponse), nil
}

// Listen streams an MCP server's resource updates. It holds up no drain.
func (s *Server) Listen(request *pb.Call, stream pb.WorkerService_ListenServer) error {
	ctx, cancel := context.WithCancel(stream.Context())
	defer cancel()
	messages, ended := make(chan *pb.Message, maxBacklog), make(chan *pb.Result, 1)
	go func() {
		ended <- s.runner.Run(ctx, request, nil, func(event *pb.Event) {
			select {
			case messages <- event.GetMessage():
			default:
			}
		})
	}()
	for {
		select {
		case message := <-messages:
			if err := stream.Send(message); err != nil {
				return err
			}
		case result := <-ended:
			return status.Error(codes.Aborted, result.Error)
		case <-s.closing:
			return status.Error(codes.Unavailable, "the worker is stopping")
		}
	}
}
