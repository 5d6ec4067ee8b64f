package access

import (
	"cmp"
	"sort"
	"strings"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

// The OAuth scopes: all that the user may call, or only the reads among it.
const (
	ScopeAll  = "mcp"
	ScopeRead = "mcp:read"
)

// outsideToolset reports whether a scope leaves out an operation, or with "" all those of an instance.
func outsideToolset(scope *pb.Scope, instance, operation string) bool {
	if !scope.GetToolsetOnly() {
		return false
	}
	// With no operation, this lands on the instance's first. A snapshot keeps the tools in this order.
	i, found := sort.Find(len(scope.Tools), func(i int) int {
		return cmp.Or(strings.Compare(instance, scope.Tools[i].InstanceId), strings.Compare(operation, scope.Tools[i].Operation))
	})
	return !found && (operation != "" || i == len(scope.Tools) || scope.Tools[i].InstanceId != instance)
}

// ToMethods narrows the verdict on an MCP server's instance to its prompts and resources, which no toolset holds.
func (v Verdict) ToMethods(user *pb.User) Verdict {
	if v.Allowed && user.Scope.GetToolsetOnly() {
		return Verdict{Reason: OutsideToolset}
	}
	return v
}
