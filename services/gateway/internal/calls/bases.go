package calls

import (
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/services/gateway/internal/workspace"
)

// Bases lists the connectors that the caller may clone, each by its first instance that allows it.
func (c *Caller) Bases() (bases []Target) {
	listed := map[*catalog.Connector]bool{}
	for _, t := range c.allSaved() {
		if workspace.Clonable(t.Instance, t.Connector) && c.Verdict(t.Target).Allowed && !listed[t.Connector] {
			bases, listed[t.Connector] = append(bases, t.Target), true
		}
	}
	return bases
}
