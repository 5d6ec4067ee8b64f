package web_test

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/wickgate/wickgate/web"
)

func get(t *testing.T, path, encoding string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil)
	request.Header.Set("Accept-Encoding", encoding)
	answer := httptest.NewRecorder()
	web.Handler().ServeHTTP(answer, request)
	return answer
}

func TestEveryPageHasItsOwnNonce(t *testing.T) {
	seen := map[string]bool{}
	for _, path := range []string{"/", "/admin/users/ana@example.com", "/mcp-servers"} {
		page := get(t, path, "")
		policy := page.Header().Get("Content-Security-Policy")
		nonce := regexp.MustCompile(`'nonce-(\w+)'`).FindStringSubmatch(policy)
		if nonce == nil || seen[nonce[1]] || !strings.Contains(page.Body.String(), `nonce="`+nonce[1]+`"`) {
			t.Fatalf("%s: the policy %q does not give the page a new nonce:\n%s", path, policy, page.Body)
		}
		seen[nonce[1]] = true
		if strings.Contains(policy, "unsafe") || page.Header().Get("Cache-Control") != "no-store" {
			t.Errorf("%s has the headers %v", path, page.Header())
		}
	}
}

func TestScriptsAreCompressedAndCachedForGood(t *testing.T) {
	script := regexp.MustCompile(`/assets/index-[^"]+\.js`).FindString(get(t, "/", "").Body.String())
	header := get(t, script, "gzip").Header()
	if header.Get("Content-Encoding") != "gzip" || !strings.Contains(header.Get("Cache-Control"), "immutable") {
		t.Errorf("%s has the headers %v", script, header)
	}
}

func TestProgramsNeverGetThePage(t *testing.T) {
	for _, path := range []string{"/assets/old.js", "/assets/", "/assets/../index.html", "/api/v2/me", "/.well-known/other", "/mcp", "/sse", "/metrics"} {
		if answer := get(t, path, ""); answer.Code != http.StatusNotFound || answer.Header().Get("Cache-Control") != "" {
			t.Errorf("%s: status %d, headers %v", path, answer.Code, answer.Header())
		}
	}
}
