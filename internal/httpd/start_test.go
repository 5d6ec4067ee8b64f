package httpd_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wickgate/wickgate/internal/httpd"
)

func TestARequestThatComesDuringTheStartWaitsForItButNotForEver(t *testing.T) {
	for start, want := range map[time.Duration]int{time.Second: http.StatusOK, time.Minute: http.StatusServiceUnavailable} {
		synctest.Test(t, func(t *testing.T) {
			fronts := make(chan http.Handler)
			serve := httpd.ServeFunc(func(ctx context.Context, front http.Handler) error {
				fronts <- front
				<-ctx.Done()
				return nil
			}).Early()
			var ready atomic.Bool
			defer time.AfterFunc(start, func() { ready.Store(true) }).Stop()
			time.AfterFunc(100*time.Millisecond, func() {
				_ = serve(t.Context(), http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
					if !ready.Load() {
						w.WriteHeader(http.StatusServiceUnavailable)
					}
				}))
			})
			front := <-fronts
			status := func(path string) int {
				answer := httptest.NewRecorder()
				front.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
				return answer.Code
			}
			if status("/healthz") != http.StatusOK || status("/readyz") != http.StatusServiceUnavailable {
				t.Error("the probes did not say at once that the service is alive and unready")
			}
			if got := status("/mcp"); got != want {
				t.Errorf("with a start of %v: %d, want %d", start, got, want)
			}
		})
	}
}
