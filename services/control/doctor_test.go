package control_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/bus/bustest"
)

func TestChecksNameAReplicaThatIsOffAndAStreamThatMayDropRecords(t *testing.T) {
	s, api, _ := withShop(t)
	js := bustest.Connect(t, s.nats, bus.Control).JS
	audit := must(js.Stream(t.Context(), bus.AuditStream))(t).CachedInfo().Config
	audit.Discard = jetstream.DiscardOld
	must(js.UpdateStream(t.Context(), audit))(t)

	worker := bustest.Connect(t, s.nats, bus.Worker)
	status := must(proto.Marshal(&pb.Replica{
		Id: "worker-odd", Role: "worker", Hostname: "far", Address: "nowhere", Revision: 1, Error: "can't apply it",
		Version: "v0.0.1", MasterIds: []string{"another"}, SentAt: time.Now().Add(-time.Hour).UnixMilli(),
	}))(t)
	var checks []adminapi.Check
	eventually(t, "the replica is examined", func() bool {
		equal(t, "announce", worker.Publish("replicas.worker", status), nil)
		checks = get[[]adminapi.Check](api, "/checks")
		return slices.ContainsFunc(checks, func(c adminapi.Check) bool {
			return c.Name == "clocks" && strings.Contains(c.Message, "worker-odd on far is 1h0m")
		})
	})
	for _, want := range []adminapi.Check{
		{Name: "replicas", Status: "failed", Message: "worker-odd on far serves nothing: can't apply it"},
		{Name: "replicas", Status: "warning", Message: "worker-odd"},
		{Name: "master key", Status: "failed", Message: "not held by worker-odd"},
		{Name: "streams", Status: "failed", Message: "drop records"},
	} {
		if !slices.ContainsFunc(checks, func(c adminapi.Check) bool {
			return c.Name == want.Name && c.Status == want.Status && strings.Contains(c.Message, want.Message)
		}) {
			t.Errorf("no %+v in %+v", want, checks)
		}
	}
}
