package api

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/store"
	"github.com/wickgate/wickgate/services/control/internal/trail"
)

const testSource = "test"

func (s *Server) CallOperation(c echo.Context) error {
	call, err := decode[adminapi.Call](c, smallBody)
	if err != nil {
		return err
	}
	return s.run(c, &pb.ExecuteRequest{
		InstanceId: call.Instance, Operation: call.Operation, Arguments: call.Arguments, SessionId: call.SessionID, Source: testSource,
	})
}

func (s *Server) TestDraft(c echo.Context) error {
	test, err := decode[adminapi.DraftTest](c, largeBody)
	if err != nil {
		return err
	}
	draft, err := s.Admin.Draft(c.Request().Context(), caller(c), test)
	if err != nil {
		return err
	}
	return s.run(c, &pb.ExecuteRequest{
		InstanceId: draft.Instance.Id, Operation: test.Operation, Arguments: test.Arguments, Draft: draft, Source: testSource,
	})
}

func (s *Server) CheckInstance(c echo.Context, id string) error {
	snapshot, err := s.Admin.Snapshot(c.Request().Context())
	if err != nil {
		return err
	}
	connector := snapshot.Connectors[snapshot.Instances[id].GetConnector()]
	if connector == nil {
		return store.Instances.NotFound(id)
	}
	if connector.HealthOp == "" {
		return fault.Conflict("connector %q has no health_op; set one, or call an operation", connector.Key)
	}
	result, err := s.execute(c, &pb.ExecuteRequest{InstanceId: id, Operation: connector.HealthOp, Source: testSource})
	if err != nil {
		return err
	}
	if result.Status == adminapi.RunStatusSuccess && !strings.Contains(result.Body, connector.HealthExpect) {
		result.Status, result.Error = adminapi.RunStatusError, fmt.Sprintf("the answer does not contain %q", connector.HealthExpect)
	}
	return reply(c, result)
}

// run replies with the result of a call that the caller makes.
func (s *Server) run(c echo.Context, req *pb.ExecuteRequest) error {
	result, err := s.execute(c, req)
	if err != nil {
		return err
	}
	return reply(c, result)
}

// execute asks one gateway, once: the call may be a write.
func (s *Server) execute(c echo.Context, req *pb.ExecuteRequest) (adminapi.CallResult, error) {
	by := caller(c)
	req.UserId, req.IpAddress, req.UserAgent = by.ID, by.IP, strings.ToValidUTF8(c.Request().UserAgent(), "?")
	if len(req.Arguments) == 0 {
		req.Arguments = []byte("{}")
	}
	gateway, err := s.anyGateway()
	if err != nil {
		return adminapi.CallResult{}, err
	}
	response, err := pb.NewGatewayServiceClient(gateway.Conn).Execute(c.Request().Context(), req)
	switch status.Code(err) {
	case codes.OK:
		result := callResult(response)
		s.Log.Debug("a call was made through the API", "run_id", result.RunID, "status", result.Status, "gateway", gateway.Id)
		return result, nil
	case codes.InvalidArgument:
		return adminapi.CallResult{}, fault.Invalid("%s", status.Convert(err).Message())
	}
	s.Log.Warn("a gateway gave no result", "gateway", gateway.Id, "error", err)
	return adminapi.CallResult{
		Status: adminapi.RunStatusUnknown,
		Error:  "the gateway gave no result, so the outcome is unknown; look in the run history before trying again",
	}, nil
}

func (s *Server) anyGateway() (fleet.Peer, error) {
	gateways := slices.DeleteFunc(s.Roster.Peers(bus.Gateway), func(p fleet.Peer) bool { return !p.Serving() })
	if len(gateways) == 0 {
		return fleet.Peer{}, fault.Unavailable("no gateway is serving, so nothing was run; start one, or try again")
	}
	return gateways[rand.N(len(gateways))], nil
}

func callResult(response *pb.ExecuteResponse) adminapi.CallResult {
	r := response.GetResult()
	result := adminapi.CallResult{
		Status: adminapi.RunStatus(trail.StatusOf(r.GetStatus())), Error: r.GetError(), HTTPStatus: int(r.GetHttpStatus()),
		MediaType: r.GetMediaType(), Body: string(r.GetBody()), Notice: r.GetNotice(), LatencyMs: float64(response.LatencyUs) / 1000,
	}
	if id, err := uuid.FromBytes(response.RunId); err == nil {
		result.RunID = id.String()
	}
	if r.GetKind() == pb.BodyKind_BODY_KIND_BINARY {
		result.Body, result.Base64 = base64.StdEncoding.EncodeToString(r.Body), true
	}
	if sent := r.GetTrace(); sent != nil {
		result.Request = adminapi.SentRequest{Method: sent.Method, URL: sent.Url, Headers: sent.Headers, Body: sent.Body}
	}
	return result
}
