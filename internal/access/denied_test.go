package access

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
)

func TestAToolsetsTokenReachesExactlyItsTools(t *testing.T) {
	names := []string{"a", "a-b", "a_b", "ab", "b"}
	rapid.Check(t, func(t *rapid.T) {
		set, held := new(pb.Toolset), map[[2]string]bool{}
		for range rapid.IntRange(0, 8).Draw(t, "tools") {
			tool := &pb.ToolsetTool{InstanceId: rapid.SampledFrom(names).Draw(t, "instance"), Operation: rapid.SampledFrom(names).Draw(t, "operation")}
			set.Tools = append(set.Tools, tool)
			held[[2]string{tool.InstanceId, tool.Operation}], held[[2]string{tool.InstanceId, ""}] = true, true
		}
		snapshot, _ := new(catalog.Snapshot).Apply(&pb.Change{Entries: []*pb.Entry{{Value: &pb.Entry_Toolset{Toolset: set}}}})
		scope := &pb.Scope{ToolsetOnly: true, Tools: snapshot.Toolsets[""].Tools}
		for _, instance := range names {
			for _, operation := range append(names, "") {
				if outsideToolset(scope, instance, operation) == held[[2]string{instance, operation}] {
					t.Fatalf("wrong about %s/%s", instance, operation)
				}
			}
		}
	})
}

func TestUsersOfOneLikenessGetTheSameVerdicts(t *testing.T) {
	shop, verdicts := connector(t, false), map[string]string{}
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			flip := func() bool { return rapid.Bool().Draw(t, "flip") }
			user := &pb.User{Active: flip(), Admin: flip(), Tags: rapid.SampledFrom([][]string{nil, {"a", "b"}, {"a b"}}).Draw(t, "tags")}
			if flip() {
				user.Scope = &pb.Scope{ReadOnly: flip(), ToolsetOnly: flip()}
			}
			instance := &pb.Instance{FilterTags: []string{"a"}}
			got := fmt.Sprint(ToInstance(user, instance, shop).ToOperation(user, instance, shop.Operation("read")))
			if likeness, has := Likeness(user); has {
				if earlier, seen := verdicts[likeness]; seen && earlier != got {
					t.Fatalf("%v gets %s, and one like them %s", user, got, earlier)
				}
				verdicts[likeness] = got
			}
		}
	})
}

func TestDeniedAgreesWithTheVerdictOnEachOperation(t *testing.T) {
	shop := connector(t, false)
	rapid.Check(t, func(t *rapid.T) {
		flip := func() bool { return rapid.Bool().Draw(t, "flip") }
		user, instance := &pb.User{Active: rapid.IntRange(0, 3).Draw(t, "active") > 0, Admin: flip()}, &pb.Instance{Id: "shop", Ops: map[string]*pb.OpSwitch{}}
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
