package main

import (
	"net/http"

	"github.com/wickgate/wickgate/e2e/stack"
)

// proxiedCalls compares a proxied tool with a POST: both are writes, with the same arguments, secret and answer.
func (b *bench) proxiedCalls() {
	u := b.startUpstream(work{method: http.MethodPost, kb: 1})
	rest, proxied := u.up(), u.proxied(stack.Up(b, stack.Options{}))
	u.measure(128, rest, proxied)
	throughput("MCP proxy against our own POST, 128 clients", proxied, rest).print("0.9x")
	b.overheads(rest, proxied)
}

func (u *upstream) proxied(s *stack.Stack) *subject {
	s.Apply(u, u.fill(`
instances: [{id: bench, connector: bench}]
connectors: [{key: bench, name: Bench, mcp: {url: "$URL/mcp", auth_scheme: bearer, auth_secret: bench-secret-0f3a7c55d1e9}}]`))
	return u.caller("up, proxied", s, s.URL)
}
