package e2e

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/up"
)

// diagnose returns a line for each check, and holds doctor to its exit code.
func diagnose(t *testing.T, s *stack.Stack, env ...string) (lines []string) {
	t.Helper()
	output := s.Run(t, stack.Command{Args: []string{"doctor", "-o", "json"}, Env: env})
	var checks []adminapi.Check
	if err := json.Unmarshal([]byte(output.Stdout), &checks); err != nil {
		t.Fatalf("%v: %+v", err, output)
	}
	for _, c := range checks {
		if (c.Fix == "") != (c.Status == adminapi.CheckStatusOk) {
			t.Errorf("the fix of %+v", c)
		}
		lines = append(lines, string(c.Status)+" "+c.Name+": "+c.Message+" | "+c.Fix)
	}
	if failed := finds(lines, "failed"); failed != (output.Code == 1) {
		t.Errorf("exit code %d for:\n%s", output.Code, strings.Join(lines, "\n"))
	}
	return lines
}

// finds takes the start of a line, and then after " ~ " any words in it.
func finds(lines []string, finding string) bool {
	start, words, _ := strings.Cut(finding, " ~ ")
	return slices.ContainsFunc(lines, func(line string) bool { return strings.HasPrefix(line, start) && strings.Contains(line, words) })
}

func wantFindings(t *testing.T, lines []string, findings ...string) {
	t.Helper()
	for _, finding := range findings {
		if !finds(lines, finding) {
			t.Errorf("no %q in:\n%s", finding, strings.Join(lines, "\n"))
		}
	}
}

var allWell = []string{"ok address", "ok routes", "ok public url", "ok token", "ok postgres", "ok nats", "ok streams", "ok audit", "ok replicas", "ok links", "ok master key", "ok clocks"}

func TestDoctorPassesASoundDeployment(t *testing.T) {
	wantFindings(t, diagnose(t, stack.SharedUp(t), "WICKGATE_URL=", "WICKGATE_TOKEN="), allWell...)
	wantFindings(t, diagnose(t, stack.SharedCluster(t)), append(allWell, "ok replicas ~ gateways: 2, workers: 2", "warning proxy ~ --trusted-proxies")...)
}

// NATS lets anyone in if its only users are of the system account, as doctor's is.
func TestDoctorsUserDoesNotOpenNATS(t *testing.T) {
	conn, err := nats.Connect(stack.SharedCluster(t).NATS.URL)
	if conn.Close(); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("without a password: %v", err)
	}
}

func TestDoctorFindsWhatIsWrongOutside(t *testing.T) {
	s := stack.SharedCluster(t)
	proxy := func(forGateway func(*http.Request) bool) http.Handler {
		return stack.Proxy(func(r *httputil.ProxyRequest) {
			target, _ := url.Parse(map[bool]string{true: s.Gateways[0].URL, false: s.Control.URL}[forGateway(r.Out)])
			r.SetURL(target)
		})
	}
	edge := func(forGateway func(*http.Request) bool) string {
		server := httptest.NewServer(proxy(forGateway))
		t.Cleanup(server.Close)
		return "WICKGATE_URL=" + server.URL
	}
	rightly := func(r *http.Request) bool { return up.ForGateway(r.URL.Path) }
	untrusted := httptest.NewTLSServer(proxy(rightly))
	defer untrusted.Close()
	for finding, setting := range map[string]string{
		"failed address ~ does not answer":              "WICKGATE_URL=http://" + stack.FreeAddress().String(),
		"failed address ~ SSL_CERT_FILE":                "WICKGATE_URL=" + untrusted.URL,
		"failed routes ~ /mcp does not reach a gateway": "WICKGATE_URL=" + s.Control.URL,
		"failed routes ~ does not reach control":        "WICKGATE_URL=" + s.Gateways[0].URL,
		"failed routes ~ oauth-protected-resource does": edge(func(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/mcp") }),
		"failed routes ~ /mcp/instances":                edge(func(r *http.Request) bool { return rightly(r) && !strings.HasPrefix(r.URL.Path, "/mcp/") }),
		"warning public url ~ " + s.URL:                 edge(rightly),
		"failed token ~ a gateway does not": edge(func(r *http.Request) bool {
			if rightly(r) {
				r.Header.Del("Authorization")
			}
			return rightly(r)
		}),
		"failed token ~ refused":  "WICKGATE_TOKEN=wrong",
		"failed token ~ no token": "WICKGATE_TOKEN=",
		"failed inside ~ auditor": "WICKGATE_TOKEN=" + s.NewUser(t).Token,
	} {
		wantFindings(t, diagnose(t, s, setting), finding)
	}
	wantFindings(t, diagnose(t, s, "WICKGATE_URL=", "WICKGATE_DATA_DIR="+t.TempDir()), "failed folder ~ no deployment")
}
