//go:build deploy

package deploy

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/localpg/pgtest"
	"github.com/wickgate/wickgate/internal/mtls"
)

// A pod is one replica of an installed workload, as a local process.
type pod struct {
	*container
	workload
	spec containerSpec
	name string
}

// runPods does a kubelet's work for all that a release has installed.
func runPods(t *testing.T, n namespace) (pods []*pod) {
	hosts := places{}
	for _, w := range n.workloads() {
		for i := range w.Spec.Replicas {
			p := &pod{container: &container{places: places{}}, workload: w, spec: w.pod().Containers[0], name: fmt.Sprint(w.Metadata.Name, "-", i)}
			for _, port := range p.spec.Ports {
				free := freePort()
				p.places.listen(port.ContainerPort, "127.0.0.1:"+free)
				if w.Spec.ServiceName != "" {
					hosts[fmt.Sprintf("%s.%s.%s.svc:%d", p.name, w.Spec.ServiceName, n.name, port.ContainerPort)] = "localhost:" + free
				}
			}
			root := tempDir(t)
			for _, mount := range p.spec.VolumeMounts {
				p.places[mount.MountPath] = root + mount.MountPath
			}
			pods = append(pods, p)
		}
	}
	for _, p := range pods {
		maps.Copy(p.places, hosts)
		p.mount(n)
		p.resolveCommand(t)
		p.start(t, p.name)
	}
	for _, p := range pods {
		p.awaitProbes(t)
	}
	return pods
}

// mount writes the volumes' files as they now are in the cluster.
func (p *pod) mount(n namespace) {
	secrets, volumes := n.secrets(), p.pod().Volumes
	for _, mount := range p.spec.VolumeMounts {
		dir := p.places[mount.MountPath]
		must(0, os.MkdirAll(dir, 0o700))
		i := slices.IndexFunc(volumes, func(v volume) bool { return v.Name == mount.Name })
		if i < 0 {
			continue // a claim
		}
		for _, file := range volumes[i].secretFiles() {
			content, found := secrets[file.secret][file.key]
			if !found {
				n.t.Fatalf("%s mounts %+v, which does not exist", p.name, file)
			}
			write(filepath.Join(dir, file.path), string(content))
		}
		if source := volumes[i].ConfigMap; source != nil {
			var config struct{ Data map[string]string }
			must(0, n.do(http.MethodGet, n.path("configmaps")+"/"+source.Name, nil, &config))
			for name, content := range config.Data {
				write(filepath.Join(dir, name), p.places.apply(content))
			}
		}
	}
}

func (p *pod) resolveCommand(t *testing.T) {
	if p.command = slices.Concat(p.spec.Command, p.spec.Args); p.spec.Command == nil {
		p.command, p.env = slices.Concat(theImage(t).entrypoint, p.spec.Args), slices.Clone(theImage(t).env)
	}
	for _, variable := range p.spec.Env {
		switch from := variable.ValueFrom; {
		case from.FieldRef["fieldPath"] == "metadata.name":
			variable.Value = p.name
		case from.ResourceFieldRef["resource"] == "limits.memory":
			variable.Value = strconv.Itoa(must(strconv.Atoi(strings.TrimSuffix(p.spec.Resources.Limits.Memory, "Gi"))) << 30)
		}
		p.env = append(p.env, variable.Name+"="+variable.Value)
	}
}

func (p *pod) portURL(name string) string { return p.url(p.spec.port(name)) }

func (p *pod) awaitProbes(t *testing.T) {
	t.Helper()
	for _, probe := range []probe{p.spec.StartupProbe, p.spec.LivenessProbe, p.spec.ReadinessProbe} {
		p.URL = p.portURL(probe.HTTPGet.Port)
		p.AwaitPath(t, probe.HTTPGet.Path)
	}
}

// endpoints follows a Service's port to the pods.
func endpoints(n namespace, pods []*pod, name, portName string) (urls []string) {
	var s service
	must(0, n.do(http.MethodGet, n.path("services")+"/"+name, nil, &s))
	for _, port := range s.Spec.Ports {
		for _, p := range pods {
			if port.Name == portName && (selector{MatchLabels: s.Spec.Selector}).matches(p.Spec.Template.Metadata.Labels) {
				urls = append(urls, p.portURL(port.TargetPort.(string)))
			}
		}
	}
	return urls
}

// serveIngress stands in for an ingress controller, on the release's own rules.
func serveIngress(t *testing.T, listener net.Listener, n namespace, pods []*pod) {
	mux := http.NewServeMux()
	for _, rule := range list[ingress](n, "networking.k8s.io/v1/ingresses")[0].Spec.Rules[0].HTTP.Paths {
		var turn atomic.Int64
		urls := endpoints(n, pods, rule.Backend.Service.Name, rule.Backend.Service.Port.Name)
		proxy := stack.Proxy(func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(urls[int(turn.Add(1))%len(urls)], "://")
		})
		mux.Handle(rule.Path, proxy)
		if rule.PathType == "Prefix" && rule.Path != "/" {
			mux.Handle(rule.Path+"/", proxy)
		}
	}
	server := &http.Server{Handler: mux}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	t.Cleanup(func() { server.Close() })
}

// runRelease installs the chart and runs it, with a shop to call.
func runRelease(t *testing.T, values string) (namespace, []*pod, *shop) {
	edge := must(net.Listen("tcp", "127.0.0.1:0"))
	url := "http://localhost:" + strconv.Itoa(edge.Addr().(*net.TCPAddr).Port)
	n := install(t, values, "--set-literal", "publicUrl="+url, "--set-literal", "database.url="+pgtest.URL(t))
	pods := runPods(t, n)
	serveIngress(t, edge, n, pods)
	wantRouting(t, url)
	return n, pods, openShop(t, url, string(n.secrets()["wickgate-admin-token"]["admin-token"]))
}

func withRole(pods []*pod, role string) []*pod {
	return slices.DeleteFunc(slices.Clone(pods), func(p *pod) bool { return p.role() != role })
}

func monitor[Answer any](p *pod, path string) (answer Answer) {
	_, body := get(p.portURL("monitor") + path)
	must(0, json.Unmarshal([]byte(body), &answer, anyCase))
	return answer
}

func TestSmallChartServesACall(t *testing.T) {
	t.Parallel()
	_, _, shop := runRelease(t, "small")
	shop.order(t)
	shop.wantOrders(t, 1)
}

func TestDefaultChartServesCallsOverTLSOnThreeNATSServers(t *testing.T) {
	t.Parallel()
	n, pods, shop := runRelease(t, "default")
	shop.order(t)
	for _, role := range []string{"control", "gateway", "worker"} {
		if _, metrics := get(endpoints(n, pods, "wickgate-"+role, "metrics")[0] + "/metrics"); !strings.Contains(metrics, "wickgate_") {
			t.Errorf("%s has no metrics: %.100q", role, metrics)
		}
	}
	servers := withRole(pods, "nats")
	for _, server := range servers {
		wantSafeNATS(t, server)
	}
	shop.CLI(t, "doctor")
	wantRoutePassword(t, servers[0], withRole(pods, "worker")[0])

	// A new worker has only the new CA, so it is reached only if NATS and the gateway follow their files.
	renewCertificates(t, n, pods)
	for _, worker := range withRole(pods, "worker") {
		worker.Kill()
		worker.Start(t)
		worker.awaitProbes(t)
	}
	stack.Await(t, "the new worker to get a call", func() bool {
		return shop.Run(t, stack.Command{Args: []string{"call", orderTool}}).Code == 0
	})
	if writes := shop.writes.Load(); writes != 2 {
		t.Errorf("two calls made %d writes", writes)
	}
}

func wantSafeNATS(t *testing.T, server *pod) {
	t.Helper()
	type security struct{ TLSRequired, TLSVerify bool }
	settings := monitor[struct {
		security
		Cluster   security
		JetStream struct{ Config struct{ SyncAlways bool } }
	}](server, "/varz")
	if mutual := (security{true, true}); settings.security != mutual || settings.Cluster != mutual || !settings.JetStream.Config.SyncAlways {
		t.Errorf("%s runs with %+v", server.name, settings)
	}
	stack.Await(t, server.name+" to hold a copy of all four streams", func() bool {
		return monitor[struct{ Streams int }](server, "/jsz").Streams >= 4
	})
}

// A server that joined the cluster would hear every subject, so a certificate must not be enough.
func wantRoutePassword(t *testing.T, server, caller *pod) {
	t.Helper()
	dir := caller.places["/etc/wickgate/tls"]
	config := must(mtls.Open(mtls.Files{Cert: dir + "/tls.crt", Key: dir + "/tls.key", CA: dir + "/ca.crt"})).Config()
	conn := must(tls.Dial("tcp", strings.Replace(server.portURL("route"), "http://127.0.0.1", "localhost", 1), config))
	defer conn.Close()
	must(0, conn.SetDeadline(time.Now().Add(stack.Patience)))
	fmt.Fprint(conn, `CONNECT {"name":"stranger","cluster":"wickgate"}`+"\r\n")
	if answer, _ := io.ReadAll(conn); !strings.Contains(string(answer), "Authorization Violation") {
		t.Errorf("a route without the password got %q", answer)
	}
}

// renewCertificates does as the manual says, and waits until NATS has noticed.
func renewCertificates(t *testing.T, n namespace, pods []*pod) {
	must(0, n.do(http.MethodDelete, n.path("secrets")+"/wickgate-nats-tls", nil, nil))
	n.mustHelm("upgrade", "wickgate", chart, "--reuse-values")
	for _, p := range pods {
		p.mount(n)
	}
	block, _ := pem.Decode(n.secrets()["wickgate-nats-tls"]["tls.crt"])
	certificate := must(x509.ParseCertificate(block.Bytes))
	for _, server := range withRole(pods, "nats") {
		// Local processes dial localhost, so this name is checked apart.
		if err := certificate.VerifyHostname(fmt.Sprintf("%s.%s.%s.svc", server.name, server.Spec.ServiceName, n.name)); err != nil {
			t.Error(err)
		}
		stack.Await(t, server.name+" to reload", func() bool { return strings.Contains(server.Log(), "Reloaded server configuration") })
	}
}
