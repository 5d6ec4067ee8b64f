package execute

import (
	"log/slog"
	"testing"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/calllog"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/tracing"
	"github.com/wickgate/wickgate/services/worker/internal/call"
)

func TestObservingASuccessAllocatesNothingWhileTracingIsOff(t *testing.T) {
	log, result := calllog.New(slog.Default()), &pb.Result{Status: pb.RunStatus_RUN_STATUS_SUCCESS}
	c := &call.Call{Request: &pb.Call{RunId: make([]byte, 16)}, Connector: &catalog.Connector{Definition: &definition.Definition{Key: "shop"}}}
	if allocations := testing.AllocsPerRun(100, func() {
		ctx, o := observe(t.Context(), c.Request)
		_ = tracing.Parent(ctx)
		o.end(ctx, log, c, result, nil)
	}); allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
