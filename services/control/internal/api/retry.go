package api

import (
	"cmp"
	"slices"

	"github.com/labstack/echo/v4"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/trail"
)

func (s *Server) RetryRun(c echo.Context, id string) error {
	run, err := s.findRun(c, id)
	if err != nil {
		return err
	}
	if by := caller(c); !by.Admin && run.UserID != by.ID {
		return fault.Forbidden("only admins retry the runs of other users")
	}
	ctx := c.Request().Context()
	keys, err := s.Admin.Keys(ctx)
	if err != nil {
		return err
	}
	snapshot, err := s.Admin.Snapshot(ctx)
	if err != nil {
		return err
	}
	arguments, err := run.Arguments(caller(c).ID, keys, func(input string) bool { return !isPlainInput(snapshot, run, input) })
	if err != nil {
		return err
	}
	return s.run(c, &pb.ExecuteRequest{
		InstanceId: run.InstanceID, Operation: run.Operation, Arguments: arguments, SessionId: run.SessionID,
		Source: retrySource, ParentRunId: run.ID[:],
	})
}

// isPlainInput reports whether the run's operation, as it is served now, declares an
// input that is not secret. Only those does a gateway record in the clear.
func isPlainInput(snapshot *catalog.Snapshot, run *trail.Run, input string) bool {
	// A session's instance is not in the catalog.
	connector := snapshot.Connectors[cmp.Or(snapshot.Instances[run.InstanceID].GetConnector(), run.Connector)]
	if connector == nil {
		return false
	}
	op := connector.Operation(run.Operation)
	return op != nil && slices.ContainsFunc(op.Inputs, func(f definition.Field) bool { return f.Key == input && !f.IsSecret() })
}
