//go:build faults

package e2e

import (
	"fmt"
	"testing"

	"github.com/wickgate/wickgate/e2e/stack"
)

func TestFaultsThousandReloadsUnderLoad(t *testing.T) { reloadUnderLoad(t, 1000) }

func TestFaultsCallsRideOutTheRestartOfASingleNATS(t *testing.T) {
	s := stack.Cluster(t, stack.Options{})
	shop := newShop(t, s)
	client := stack.Connect(t, s.URL+"/mcp", s.NewUser(t, shop.tag).Token)
	load := stack.StartLoad(t, 4, func(n int64) bool {
		id := fmt.Sprint(n)
		if result, err := client.Execute(shop.write, item(id)); err != nil || result.IsError || shop.received(id) != 1 {
			t.Errorf("write %s arrived %d times: %+v, %v", id, shop.received(id), result, err)
		}
		return !t.Failed()
	})
	for range 3 {
		load.AwaitCalls(t, 100)
		s.NATS.Kill()
		s.NATS.Start(t)
	}
	load.AwaitCalls(t, 100)
	if calls, rows := load.Stop(), len(s.Runs(t, shop.key)); int64(rows) != calls {
		t.Errorf("%d calls left %d rows", calls, rows)
	}
}
