// Package service is the gateway's gRPC face, through which control acts for a signed-in user.
package service

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/services/gateway/internal/bearer"
	"github.com/wickgate/wickgate/services/gateway/internal/calls"
	"github.com/wickgate/wickgate/services/gateway/internal/endpoint"
	"github.com/wickgate/wickgate/services/gateway/internal/wire"
)

// A Service implements pb.GatewayServiceServer.
type Service struct {
	pb.UnimplementedGatewayServiceServer
	Runner    *calls.Runner
	WickTools endpoint.Opener
}

// Execute runs an operation, saved or not.
func (s *Service) Execute(ctx context.Context, req *pb.ExecuteRequest) (*pb.ExecuteResponse, error) {
	caller, err := s.caller(ctx, req.UserId, req.IpAddress, req.UserAgent)
	if err != nil {
		return nil, err
	}
	outcome := s.Runner.Run(ctx, caller, &calls.Request{
		Tool:        definition.ToolID{Instance: req.InstanceId, Operation: req.Operation},
		Arguments:   req.Arguments,
		SessionID:   req.SessionId,
		Source:      req.Source,
		ParentRunID: req.ParentRunId,
		Draft:       req.Draft,
		// The request shows the instance's config, which only admins and, for a draft, its owner may read.
		Trace: caller.User.Admin || req.Draft != nil,
	})
	return &pb.ExecuteResponse{RunId: outcome.RunID, Result: outcome.Result, LatencyUs: outcome.Latency.Microseconds()}, nil
}

// UseTool runs one of the wick tools whose result is text.
func (s *Service) UseTool(ctx context.Context, req *pb.UseToolRequest) (*pb.UseToolResponse, error) {
	caller, err := s.caller(ctx, req.UserId, req.IpAddress, req.UserAgent)
	if err != nil {
		return nil, err
	}
	if req.Name == "wick_execute" {
		return nil, status.Error(codes.InvalidArgument, "use Execute to run an operation")
	}
	call := &endpoint.ToolCall{Name: req.Name, Arguments: req.Arguments, Revision: wire.July2026}
	result, ok := s.WickTools(caller, "").Call(ctx, call).(*wire.ToolResult)
	if !ok {
		return nil, status.Errorf(codes.NotFound, "there is no tool %q", req.Name)
	}
	return &pb.UseToolResponse{Text: result.Body, IsError: result.IsError}, nil
}

// FlushAudit waits for the outcomes that were queued as their calls were answered.
func (s *Service) FlushAudit(context.Context, *pb.FlushAuditRequest) (*pb.FlushAuditResponse, error) {
	s.Runner.Recorder.Flush()
	return &pb.FlushAuditResponse{}, nil
}

func (s *Service) caller(ctx context.Context, userID, ip, userAgent string) (*calls.Caller, error) {
	snapshot, err := s.Runner.Catalog.Current(ctx, 0)
	if err != nil {
		return nil, status.Error(codes.Unavailable, err.Error())
	}
	user := snapshot.Users.Get(userID)
	if user == nil {
		return nil, status.Error(codes.PermissionDenied, "there is no such user")
	}
	return &calls.Caller{Snapshot: snapshot, Credential: bearer.Credential{User: user}, IP: ip, UserAgent: userAgent}, nil
}
