package calls

import (
	"log/slog"
	"testing"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/calllog"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
)

func TestReportingASuccessAllocatesNothingWhileTracingIsOff(t *testing.T) {
	r := &Runner{Log: calllog.New(slog.Default())}
	c := r.begin(&Caller{}, &Request{Tool: definition.ToolID{Instance: "shop", Operation: "get"}})
	c.op = &catalog.Operation{Operation: &definition.Operation{Key: "get"}}
	outcome := Outcome{Result: &pb.Result{Status: pb.RunStatus_RUN_STATUS_SUCCESS}}
	if allocations := testing.AllocsPerRun(100, func() { r.report(t.Context(), c, outcome) }); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
