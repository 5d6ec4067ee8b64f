package access

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

func TestDeniedAgreesWithTheVerdictOnEachOperation(t *testing.T) {
	shop := connector(t, false)
	rapid.Check(t, func(t *rapid.T) {
		flip := func() bool { return rapid.Bool().Draw(t, "flip") }
		user, instance := &pb.User{Active: flip() || flip(), Admin: flip()}, &pb.Instance{Id: "shop", Ops: map[string]*pb.OpSwitch{}}
		if flip() {
			user.Scope = &pb.Scope{ReadOnly: flip(), ToolsetOnly: flip(), Tools: []*pb.ToolsetTool{{InstanceId: "shop", Operation: "read"}}}
		}
		for _, key := range []string{"read", "wipe", "gone"} {
			if flip() {
				instance.Ops[key] = &pb.OpSwitch{AdminOnly: flip(), Enabled: rapid.Ptr(rapid.Bool(), true).Draw(t, "enabled")}
			}
		}
		var want []int
		verdict := ToInstance(user, instance, shop)
		for position, op := range shop.Operations {
			if !verdict.ToOperation(user, instance, op).Allowed {
				want = append(want, position)
			}
		}
		if got := verdict.Denied(user, instance, shop); !slices.Equal(got, want) {
			t.Fatalf("denied %v, want %v", got, want)
		}
	})
}
