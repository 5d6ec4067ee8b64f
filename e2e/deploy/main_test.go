//go:build deploy

// Package deploy checks the files of deploy/ as far as that goes without a container
// engine. It needs Linux, and the programs of tools/conda.txt on PATH.
package deploy

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wickgate/wickgate/e2e/stack"
)

func TestMain(m *testing.M) { stack.Main(m) }

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func inRepository(t stack.T, path string) string { return filepath.Join(stack.Root(t), path) }

func read(path string) string { return string(must(os.ReadFile(path))) }

// write replaces a file in one step, as a kubelet does.
func write(path, content string) {
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path+".new", []byte(content), 0o600))
	must(0, os.Rename(path+".new", path))
}

func tempDir(t stack.T) string {
	dir := must(os.MkdirTemp("", "wickgate-deploy-"))
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

// try runs a program in the repository's root. Its error holds what the program complained of.
func try(t stack.T, env []string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = stack.Root(t), stack.Environ(env...), &stderr
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%q: %w\n%s%s", args, err, output, &stderr)
	}
	return string(output), err
}

func run(t stack.T, env []string, args ...string) string {
	t.Helper()
	output, err := try(t, env, args...)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return output
}

// get returns status 0 if nothing answers.
func get(url string) (status int, body string) {
	response, err := (&http.Client{Timeout: stack.Patience}).Get(url)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	content, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(content)
}

func awaitOK(t *testing.T, url string) {
	t.Helper()
	stack.Await(t, url, func() bool {
		status, _ := get(url)
		return status == http.StatusOK
	})
}

// A shop is an upstream that counts the writes which carry its key.
type shop struct {
	*stack.Stack
	token  string
	writes atomic.Int64
}

func openShop(t *testing.T, url, adminToken string) *shop {
	t.Helper()
	const key = "shop-key-81c4e7d2"
	s := &shop{Stack: stack.Attach(t, theImage(t).binary, url, strings.TrimSpace(adminToken))}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") != key {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		s.writes.Add(1)
		fmt.Fprint(w, "ordered")
	}))
	t.Cleanup(upstream.Close)
	s.Apply(t, fmt.Sprintf(`
connectors:
  - key: shop
    name: Shop
    description: Orders.
    configs: [{key: api_key, secret: true, required: true}]
    ops:
      - key: order
        name: Order
        description: Place an order.
        request: {method: POST, url_template: "%s/orders", headers: {X-Api-Key: "{{.cfg.api_key}}"}}
instances:
  - {id: shop, connector: shop, config: {api_key: %s}}
`, upstream.URL, key))
	s.token = s.NewUser(t, "custom:shop").Token
	return s
}

const orderTool = "conn:shop/order"

func (s *shop) client(t *testing.T) stack.Client { return stack.Connect(t, s.URL+"/mcp", s.token) }

func (s *shop) order(t *testing.T) {
	t.Helper()
	if answer := s.client(t).Succeed(t, orderTool, nil); answer != "ordered" {
		t.Errorf("the answer is %q", answer)
	}
}

func (s *shop) wantOrders(t *testing.T, want int64) {
	t.Helper()
	if writes, rows := s.writes.Load(), len(s.Runs(t, "shop")); writes != want || int64(rows) != want {
		t.Errorf("%d calls made %d writes and %d audit rows", want, writes, rows)
	}
}

// wantRouting checks the paths that an MCP client asks for before it has a token.
func wantRouting(t *testing.T, url string) {
	t.Helper()
	for path, want := range map[string]string{
		"/":       "<html",
		"/readyz": "ready",
		"/.well-known/oauth-protected-resource/mcp": "authorization_servers",
		"/.well-known/oauth-authorization-server":   "token_endpoint",
		"/.well-known/wick-pubkey.pem":              "PUBLIC KEY",
	} {
		if status, body := get(url + path); status != http.StatusOK || !strings.Contains(body, want) {
			t.Errorf("%s = %d %.100q, want %q", path, status, body, want)
		}
	}
	if _, body := get(url + "/metrics"); strings.Contains(body, "go_goroutines") {
		t.Error("the edge exposes the metrics")
	}
}
