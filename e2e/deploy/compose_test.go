//go:build deploy

package deploy

import (
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/wickgate/wickgate/e2e/stack"
)

func TestComposeServesCallsAndLosesNoneWhileItScales(t *testing.T) {
	t.Parallel()
	p := newComposeProject(t)
	secrets := p.makeSecrets()
	p.startPostgres()
	p.startNATS()
	p.startEdge()
	control, _ := p.scaleUp("control")
	gateway, stopGateway := p.scaleUp("gateway")
	awaitOK(t, gateway.url(8700)+"/healthz")
	if p.healthy(gateway) {
		t.Error("a gateway without a worker passes its health check")
	}
	worker, stopWorker := p.scaleUp("worker")
	p.awaitHealthy(control, gateway, worker)
	awaitOK(t, p.url+"/readyz")
	wantRouting(t, p.url)

	shop := openShop(t, p.url, secrets["control-secrets/admin-token"])
	shop.CLI(t, "doctor")
	client := shop.client(t)
	load := stack.StartLoad(t, 8, func(int64) bool {
		result, err := client.Execute(orderTool, nil)
		if err != nil || result.IsError {
			t.Errorf("a call failed: %+v, %v", result, err)
		}
		time.Sleep(10 * time.Millisecond) // keeps the trail short
		return err == nil
	})
	load.AwaitCalls(t, 20)
	p.loaded = true
	secondGateway, _ := p.scaleUp("gateway")
	secondWorker, _ := p.scaleUp("worker")
	p.awaitHealthy(secondGateway, secondWorker)
	stopWorker()
	stopGateway()
	load.AwaitCalls(t, 100)
	shop.wantOrders(t, load.Stop())

	backup := control.line(t, []string{"sh", "-c", "echo a long passphrase of the check | wickgate backup - --passphrase-stdin"})
	if run(t, nil, backup...) == "" {
		t.Error("a backup taken in control's container is empty")
	}
}

func TestComposeSecretsAreRandomAndKept(t *testing.T) {
	t.Parallel()
	p := newComposeProject(t)
	first, elsewhere := p.makeSecrets(), newComposeProject(t).makeSecrets()
	for name, value := range first {
		if len(value) < 64 || value == elsewhere[name] {
			t.Errorf("%s is short, or the same in two deployments", name)
		}
	}
	const chosen = "a token of the admin's own, \\n $HOME"
	first["control-secrets/admin-token"] = chosen
	if diff := cmp.Diff(first, p.makeSecrets("WICKGATE_ADMIN_TOKEN="+chosen)); diff != "" {
		t.Errorf("after a second start with an admin token (-want +got):\n%s", diff)
	}
}

func TestComposeGivesEachServiceOnlyItsOwnSecrets(t *testing.T) {
	t.Parallel()
	p := newComposeProject(t)
	files, got := p.makeSecrets(), map[string][]string{}
	delete(p.services, "secrets")
	for name, service := range p.services {
		for _, mount := range service.Volumes {
			for _, file := range slices.Sorted(maps.Keys(files)) {
				if filepath.Dir(file) == mount.Source {
					got[name] = append(got[name], file)
				}
			}
		}
		if _, onDatabase := service.Networks["database"]; onDatabase != (name == "control" || name == "postgres") {
			t.Errorf("%s is on the database's network: %v", name, onDatabase)
		}
		if len(service.Ports) > 0 && name != "edge" {
			t.Errorf("%s publishes a port", name)
		}
	}
	want := map[string][]string{
		"control":  {"control-secrets/admin-token", "control-secrets/database-url", "control-secrets/nats-password", "master-key/key"},
		"gateway":  {"gateway-secrets/nats-password"},
		"worker":   {"worker-secrets/nats-password", "master-key/key"},
		"nats":     {"nats-secrets/env"},
		"postgres": {"postgres-secrets/password"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestComposePassesASettingOnlyToTheServicesThatReadIt(t *testing.T) {
	t.Parallel()
	for variable, want := range map[string][]string{
		"OTEL_EXPORTER_OTLP_ENDPOINT": {"gateway", "worker"},
		"WICKGATE_AI_API_KEY":         {"control"},
		"WICKGATE_ADMIN_TOKEN":        {"secrets"},
	} {
		var got []string
		for name, service := range composeServices(t, variable+"=given") {
			if value := service.Environment[variable]; value != nil && *value == "given" {
				got = append(got, name)
			}
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%s reaches %v, want %v", variable, got, want)
		}
	}
}

func TestEdgeBelievesAForwardedAddressOnlyFromItsTrustedProxy(t *testing.T) {
	t.Parallel()
	for trusted, want := range map[string]string{"": "127.0.0.1", "127.0.0.1/32 192.0.2.0/24": "10.1.1.1"} {
		p := newComposeProject(t, "WICKGATE_EDGE_TRUSTED_PROXIES="+trusted)
		echo := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, r.Header.Get("X-Forwarded-For"))
		})}
		go echo.Serve(must(net.Listen("tcp", "127.0.0.1:"+p.httpPort))) //nolint:errcheck // it ends with Close
		defer echo.Close()
		p.names.replicas.Store(netip.MustParseAddr("127.0.0.1"), "control")
		p.startEdge()
		awaitOK(t, p.url)

		request := must(http.NewRequest(http.MethodGet, p.url, nil))
		request.Header.Set("X-Forwarded-For", "198.51.100.7, 10.1.1.1")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		if got := string(must(io.ReadAll(response.Body))); got != want {
			t.Errorf("trusting %q, the services see %q, want %q", trusted, got, want)
		}
	}
}
