package httpd_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wickgate/wickgate/internal/httpd"
)

func TestLeavingServiceIsUnreadyButServesUntilTheDelayIsOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		signal, stop := context.WithCancel(t.Context())
		ctx := httpd.After(signal, 5*time.Second)
		var served http.Handler
		serve := httpd.ServeFunc(func(_ context.Context, handler http.Handler) error { served = handler; return nil })
		if err := serve.UnreadyOnce(signal.Done())(ctx, http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})); err != nil {
			t.Fatal(err)
		}
		want := func(path string, status int, connection string) {
			t.Helper()
			answer := httptest.NewRecorder()
			served.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
			if got := answer.Header().Get("Connection"); answer.Code != status || got != connection {
				t.Errorf("%s = %d with Connection %q, want %d with %q", path, answer.Code, got, status, connection)
			}
		}
		want("/readyz", http.StatusOK, "")

		stop()
		time.Sleep(4 * time.Second)
		want("/readyz", http.StatusServiceUnavailable, "close")
		want("/healthz", http.StatusOK, "close")
		want("/mcp", http.StatusOK, "close")
		if ctx.Err() != nil {
			t.Error("the drain began before the delay was over")
		}
		time.Sleep(2 * time.Second)
		if ctx.Err() == nil {
			t.Error("the drain did not begin after the delay")
		}
	})
}
