//go:build recovery

package upstream

import (
	"testing"

	"github.com/wickgate/wickgate/e2e/stack"
)

func TestRecoveryKeepsAnOAuthAccountThatCanBeRenewed(t *testing.T) {
	s, p := connected(t, providerSettings{})
	s.call("read")
	restored := &site{t, stack.Restored(t, s.BackUp(t)), s.key}
	restored.call("read")
	p.expire()
	restored.call("read")
	s.equal("refreshes", p.count(refreshes), 1)
}
