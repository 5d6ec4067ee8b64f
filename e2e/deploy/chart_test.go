//go:build deploy

package deploy

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/seal"
)

const chart = "deploy/helm/wickgate"

func valuesFile(name string) string { return chart + "/ci/" + name + "-values.yaml" }

func install(t stack.T, values string, more ...string) namespace {
	t.Helper()
	n := newNamespace(t)
	n.mustHelm(append([]string{"install", "wickgate", chart, "-f", valuesFile(values)}, more...)...)
	return n
}

func installed(t *testing.T, values string) namespace {
	return stack.Shared(t, values+" values", func(t stack.T) namespace { return install(t, values) })
}

// admitPod asks for the pod that a controller would make. Pod Security judges only pods.
func (n namespace) admitPod(w workload, change func(spec object)) error {
	var spec object
	must(0, json.Unmarshal(w.Spec.Template.Spec, &spec))
	if w.Spec.ServiceName != "" {
		spec["volumes"] = append(spec["volumes"].([]any), object{"name": "data", "persistentVolumeClaim": object{"claimName": "data"}})
	}
	change(spec)
	return n.do(http.MethodPost, n.path("pods")+"?dryRun=All&fieldValidation=Strict", object{"metadata": object{"name": w.Metadata.Name}, "spec": spec}, nil)
}

func TestChartIsAcceptedByTheAPIServer(t *testing.T) {
	t.Parallel()
	for _, file := range must(filepath.Glob(inRepository(t, valuesFile("*")))) {
		values := strings.TrimSuffix(filepath.Base(file), "-values.yaml")
		t.Run(values, func(t *testing.T) {
			run(t, nil, "helm", "lint", "--strict", chart, "-f", file, "--set", "generateOffline=true")
			n := installed(t, values)
			workloads := n.workloads()
			for _, w := range workloads {
				if err := n.admitPod(w, func(object) {}); err != nil {
					t.Error(err)
				}
			}
			if budgets := list[object](n, "policy/v1/poddisruptionbudgets"); len(workloads) < 3 || len(budgets) != len(workloads) {
				t.Errorf("%d workloads have %d disruption budgets", len(workloads), len(budgets))
			}
		})
	}
}

func TestAPIServerRefusesWhatIsWrong(t *testing.T) {
	t.Parallel()
	for set, want := range map[string]string{
		"worker.autoscaling.maxReplicas=1": "maxReplicas",
		"worker.resources.limtis.cpu=1":    "limtis",
	} {
		if _, err := newNamespace(t).helm("install", "wickgate", chart, "-f", valuesFile("default"), "--set", set); err == nil || strings.Count(err.Error(), want) < 2 {
			t.Errorf("with %s: %v", set, err)
		}
	}
	n := installed(t, "default")
	if err := n.admitPod(n.workloads()[0], func(spec object) { delete(spec, "securityContext") }); err == nil || !strings.Contains(err.Error(), "PodSecurity") {
		t.Errorf("a pod that may run as root: %v", err)
	}
}

func TestChartSaysWhichValueIsMissingOrWrong(t *testing.T) {
	t.Parallel()
	for set, want := range map[string]string{
		"publicUrl=":                       "set publicUrl",
		"publicUrl=https://example.com/a":  "with no path",
		"image.repository=":                "set image.repository",
		"database.url=":                    "set one of database.existingSecret",
		"nats.url=nats://nats.example.com": "needs nats.existingSecret",
		"tls.mode=existing":                "set tls.existingSecrets.",
		"tls.issuerRef.name=company":       "needs tls.mode=certManager",
		"nats.replicas=2":                  "must be one of",
		"workers.replicas=3":               "'workers' not allowed",
		"generateOffline=false":            "every run would replace the generated secrets",
	} {
		_, err := try(t, nil, "helm", "template", chart, "-f", valuesFile("default"), "--set", "generateOffline=true", "--set", set)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %s: %v; want %q", set, err, want)
		}
	}
}

func TestChartWithExistingSecretsRendersTheSameWithoutACluster(t *testing.T) {
	t.Parallel()
	render := func() string { return run(t, nil, "helm", "template", chart, "-f", valuesFile("full")) }
	if first := render(); first != render() || strings.Contains(first, "kind: Secret") {
		t.Error("a GitOps tool would see a change at every run")
	}
}

func TestGeneratedSecretsOutliveUpgradeRollbackAndUninstall(t *testing.T) {
	t.Parallel()
	n := install(t, "default")
	rotated := object{"stringData": object{"master-key": seal.NewMasterKey()}}
	must(0, n.do(http.MethodPatch, n.path("secrets")+"/wickgate-master-key", rotated, nil))
	want := n.secrets()
	for _, steps := range [][][]string{
		{{"upgrade", "wickgate", chart, "--reuse-values", "--set", "image.tag=next"}},
		{{"rollback", "wickgate", "1"}},
		{{"uninstall", "wickgate"}, {"install", "wickgate", chart, "-f", valuesFile("default")}},
	} {
		for _, step := range steps {
			n.mustHelm(step...)
		}
		if !cmp.Equal(want, n.secrets()) {
			t.Fatalf("%s changed the secrets", steps[0][0])
		}
	}
	for name, data := range installed(t, "default").secrets() {
		if name != "wickgate-database" && cmp.Equal(data, want[name]) {
			t.Errorf("%s is the same in two releases", name)
		}
	}
}

func TestChartGivesEachServiceOnlyItsOwnSecrets(t *testing.T) {
	t.Parallel()
	got := map[string][]string{}
	for _, w := range installed(t, "default").workloads() {
		for _, volume := range w.pod().Volumes {
			for _, file := range volume.secretFiles() {
				if !strings.HasSuffix(file.key, ".crt") {
					got[w.role()] = append(got[w.role()], strings.TrimPrefix(file.secret, "wickgate-")+"/"+file.key)
				}
			}
		}
		for _, variable := range w.pod().Containers[0].Env {
			if from := variable.ValueFrom.SecretKeyRef; from != nil {
				got[w.role()] = append(got[w.role()], from.Name+"/"+from.Key)
			}
		}
	}
	want := map[string][]string{
		"control": {"admin-token/admin-token", "database/url", "master-key/master-key", "nats-passwords/control", "control-tls/tls.key"},
		"gateway": {"nats-passwords/gateway", "gateway-tls/tls.key"},
		"worker":  {"master-key/master-key", "nats-passwords/worker", "worker-tls/tls.key"},
		"nats":    {"nats-passwords/control", "nats-passwords/gateway", "nats-passwords/worker", "nats-passwords/route", "nats-tls/tls.key"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNetworkPoliciesOpenEachPortOnlyToItsCallers(t *testing.T) {
	t.Parallel()
	n := installed(t, "default")
	pods := map[string]map[string]string{"stranger": {"app.kubernetes.io/component": "gateway"}}
	for _, w := range n.workloads() {
		pods[w.role()] = w.Spec.Template.Metadata.Labels
	}
	got := map[string][]string{}
	policies := list[networkPolicy](n, "networking.k8s.io/v1/networkpolicies")
	for _, w := range n.workloads() {
		own := policies[slices.IndexFunc(policies, func(p networkPolicy) bool { return p.Spec.PodSelector.matches(pods[w.role()]) })]
		for _, port := range w.pod().Containers[0].Ports {
			for _, caller := range []string{"control", "gateway", "worker", "nats", "stranger"} {
				if name := fmt.Sprint(w.role(), " ", port.Name); own.admits(pods[caller], port.ContainerPort) {
					got[name] = append(got[name], caller)
				}
			}
		}
	}
	all := []string{"control", "gateway", "worker", "nats", "stranger"}
	want := map[string][]string{
		"control http": all, "gateway http": all, "control metrics": all, "gateway metrics": all, "worker metrics": all,
		"gateway grpc": {"control"}, "worker grpc": {"control", "gateway"},
		"nats client": {"control", "gateway", "worker"}, "nats route": {"nats"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
