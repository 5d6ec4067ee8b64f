//go:build faults

package faults

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wickgate/wickgate/e2e/stack"
)

// discovery is the part of the Caddyfile that asks Compose's DNS for the replicas.
var discovery = regexp.MustCompile(`(?s)dynamic a \{args\[0\]\} 8700 \{.*?\}`)

// startEdge runs Caddy on deploy/Caddyfile. In place of DNS it gets the replicas'
// addresses, and it follows the gateways' readiness, as Kubernetes does.
func startEdge(t *testing.T, address string, control *service, gateways []*service) *stack.Process {
	shipped, err := os.ReadFile(filepath.Join(stack.Root(t), "deploy/Caddyfile"))
	check(t, err)
	config := discovery.ReplaceAllLiteralString(string(shipped), "import {args[0]}")
	if config == string(shipped) || !strings.Contains(config, "\n:8700 {") {
		t.Fatal("deploy/Caddyfile has changed its shape; adapt startEdge")
	}
	var hosts []string
	for _, gateway := range gateways {
		hosts = append(hosts, gateway.URL)
	}
	host, port, _ := strings.Cut(address, ":")
	config = strings.Replace(config, "\n:8700 {", fmt.Sprintf(`
(control) {
	to %s
}
(gateway) {
	to %s
	health_uri /readyz
	health_interval 250ms
}
:%s {
	bind %s`, control.URL, strings.Join(hosts, " "), port, host), 1)

	dir := t.TempDir()
	file := filepath.Join(dir, "Caddyfile")
	check(t, os.WriteFile(file, []byte(config), 0o600))
	edge := &stack.Process{
		Name: "the edge", URL: "http://" + address, Args: []string{"caddy", "run", "--config", file},
		Env: []string{"XDG_DATA_HOME=" + dir, "XDG_CONFIG_HOME=" + dir},
	}
	t.Cleanup(edge.Start(t).Kill)
	return edge.AwaitReady(t)
}

// awaitInEdge waits until the edge sends calls to a gateway. Caddy logs every probe that fails, and the first that passes.
func (r *rig) awaitInEdge(t *testing.T, gateway *service) {
	host := fmt.Sprintf(`"host":%q`, strings.TrimPrefix(gateway.URL, "http://"))
	stack.Await(t, "the edge to use "+gateway.Name, func() bool {
		log := r.edge.Log()
		last := strings.LastIndex(log, host)
		return last < 0 || strings.HasSuffix(log[:last], `"msg":"host is up",`)
	})
}
