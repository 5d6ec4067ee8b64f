package access

import (
	"slices"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
)

// Denied lists, in order, the positions of the operations that ToOperation denies.
// It asks only about those that might be, which are few. Do not change the result.
func (v Verdict) Denied(user *pb.User, instance *pb.Instance, connector *catalog.Connector) (positions []int) {
	switch {
	case !v.Allowed || user.Scope != nil:
		for position := range connector.Operations {
			positions = append(positions, position)
		}
	case len(instance.Ops) == 0:
		return connector.Destructive
	default:
		positions = slices.Clone(connector.Destructive)
		for key := range instance.Ops {
			if op := connector.Operation(key); op != nil && !op.Destructive {
				positions = append(positions, op.Position)
			}
		}
		slices.Sort(positions)
	}
	return slices.DeleteFunc(positions, func(position int) bool {
		return v.ToOperation(user, instance, connector.Operations[position]).Allowed
	})
}
