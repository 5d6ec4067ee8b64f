package cli

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestReadyTakesTheAddressOfTheImageAndGivesTheReason(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "no worker is running", http.StatusServiceUnavailable)
	}))
	defer server.Close()
	t.Setenv("WICKGATE_LISTEN", strings.TrimPrefix(server.URL, "http://127.0.0.1"))
	root := newRoot()
	root.SetArgs([]string{"ready"})
	root.SetOut(io.Discard)
	if err := root.Execute(); err == nil || err.Error() != "not ready: no worker is running" {
		t.Errorf("ready = %v", err)
	}
}
