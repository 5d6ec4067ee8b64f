package access

import (
	"fmt"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

// Likeness is the same for users who get the same verdict on everything. A toolset's token has none.
func Likeness(user *pb.User) (likeness string, has bool) {
	return fmt.Sprintf("%t %t %t %q", user.GetActive(), user.GetAdmin(), user.GetScope().GetReadOnly(), user.GetTags()), !user.GetScope().GetToolsetOnly()
}
