//go:build deploy

package deploy

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/mtls"
	"github.com/wickgate/wickgate/internal/mtls/mtlstest"
)

type object = map[string]any

// An apiServer is a real kube-apiserver on loopback. It has no controllers and no nodes.
type apiServer struct {
	url, token, dir string
	client          *http.Client
}

func theAPIServer(t stack.T) *apiServer {
	return stack.Shared(t, "kube-apiserver", func(t stack.T) *apiServer {
		dir, port := tempDir(t), freePort()
		files := must(mtlstest.SelfSigned(dir))
		s := &apiServer{url: "https://127.0.0.1:" + port, token: rand.Text(), dir: dir}
		s.client = &http.Client{Timeout: stack.Patience, Transport: &http.Transport{TLSClientConfig: must(mtls.Open(files)).Config()}}
		key := must(x509.MarshalECPrivateKey(must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))))
		write(dir+"/accounts.key", string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: key})))
		write(dir+"/tokens", s.token+",admin,admin,system:masters\n")
		write(dir+"/kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test,
  contexts: [{name: test, context: {cluster: test, user: test}}], users: [{name: test, user: {token: %q}}],
  clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}]}`, s.token, s.url, files.CA))

		server := stack.Launch(t, &stack.Process{Name: "kube-apiserver", Args: []string{
			"kube-apiserver", "--etcd-servers", startEtcd(t), "--secure-port", port,
			"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
			"--tls-cert-file", files.Cert, "--tls-private-key-file", files.Key, "--token-auth-file", dir + "/tokens", "--authorization-mode=RBAC",
			"--service-account-issuer", s.url, "--service-account-key-file", dir + "/accounts.key", "--service-account-signing-key-file", dir + "/accounts.key",
			"--service-cluster-ip-range=10.96.0.0/24", "--disable-admission-plugins=ServiceAccount",
		}})
		t.Cleanup(server.Kill)
		stack.Await(t, "kube-apiserver", func() bool {
			if !server.Running() {
				t.Fatalf("kube-apiserver ended:\n%s", server.Log())
			}
			return s.do(http.MethodGet, "/readyz", nil, nil) == nil
		})
		s.defineKinds(t, "cert-manager.io", "Issuer", "Certificate")
		s.defineKinds(t, "monitoring.coreos.com", "ServiceMonitor", "PrometheusRule")
		return s
	})
}

func startEtcd(t stack.T) (url string) {
	url, peer := "http://"+stack.FreeAddress().String(), "http://"+stack.FreeAddress().String()
	etcd := stack.Launch(t, &stack.Process{Name: "etcd", URL: url, Args: []string{
		"etcd", "--data-dir", tempDir(t), "--listen-client-urls", url, "--advertise-client-urls", url,
		"--listen-peer-urls", peer, "--initial-advertise-peer-urls", peer, "--initial-cluster", "default=" + peer,
	}})
	etcd.AwaitPath(t, "/health")
	return url
}

// defineKinds stands in for an operator's definitions. These accept any spec.
func (s *apiServer) defineKinds(t stack.T, group string, kinds ...string) {
	for _, kind := range kinds {
		plural := strings.ToLower(kind) + "s"
		schema := object{"openAPIV3Schema": object{"type": "object", "x-kubernetes-preserve-unknown-fields": true}}
		must(0, s.do(http.MethodPost, "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", object{
			"metadata": object{"name": plural + "." + group},
			"spec": object{
				"group": group, "scope": "Namespaced", "names": object{"kind": kind, "plural": plural},
				"versions": []object{{"name": "v1", "served": true, "storage": true, "schema": schema}},
			},
		}, nil))
		stack.Await(t, kind, func() bool { return s.do(http.MethodGet, "/apis/"+group+"/v1/"+plural, nil, nil) == nil })
	}
}

func (s *apiServer) do(method, path string, body, answer any) error {
	request := must(http.NewRequest(method, s.url+path, bytes.NewReader(must(json.Marshal(body)))))
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := s.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text := must(io.ReadAll(response.Body))
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("%s %s: %s", method, path, text)
	}
	if answer == nil {
		return nil
	}
	return json.Unmarshal(text, answer, anyCase)
}

// A namespace enforces the restricted Pod Security Standard.
type namespace struct {
	*apiServer
	t    stack.T
	name string
}

func newNamespace(t stack.T) namespace {
	n := namespace{theAPIServer(t), t, stack.Unique("check")}
	labels := object{"pod-security.kubernetes.io/enforce": "restricted"}
	must(0, n.do(http.MethodPost, "/api/v1/namespaces", object{"metadata": object{"name": n.name, "labels": labels}}, nil))
	return n
}

// path takes a resource as "secrets", or with its group as "apps/v1/deployments".
func (n namespace) path(resource string) string {
	if group, plural := filepath.Split(resource); group != "" {
		return "/apis/" + group + "namespaces/" + n.name + "/" + plural
	}
	return "/api/v1/namespaces/" + n.name + "/" + resource
}

func list[Item any](n namespace, resource string) []Item {
	var answer struct{ Items []Item }
	must(0, n.do(http.MethodGet, n.path(resource), nil, &answer))
	return answer.Items
}

// helm reads no configuration but the test's own.
func (n namespace) helm(args ...string) (string, error) {
	return try(n.t, nil, append([]string{"env", "-i", "PATH=" + os.Getenv("PATH"), "HOME=" + n.dir, "helm", "--kubeconfig", n.dir + "/kubeconfig", "-n", n.name}, args...)...)
}

func (n namespace) mustHelm(args ...string) {
	n.t.Helper()
	if _, err := n.helm(args...); err != nil {
		n.t.Fatalf("%v", err)
	}
}

// secrets leaves out Helm's records of the release.
func (n namespace) secrets() map[string]map[string][]byte {
	secrets := map[string]map[string][]byte{}
	for _, secret := range list[struct {
		Metadata metadata
		Data     map[string][]byte
	}](n, "secrets") {
		if !strings.HasPrefix(secret.Metadata.Name, "sh.helm.") {
			secrets[secret.Metadata.Name] = secret.Data
		}
	}
	return secrets
}
