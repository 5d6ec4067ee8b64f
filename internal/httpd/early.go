package httpd

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"
)

const startPatience = 5 * time.Second

// Alive answers /healthz: the process lives, whatever it is waiting for.
func Alive(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }

// Early serves from now on, so that a service which still waits for NATS or
// Postgres is seen to be alive and unready. Call the result once.
//
// An edge that finds replicas by DNS sends to one as soon as it exists, so in the
// first seconds a request waits until the service is ready.
func (serve ServeFunc) Early() ServeFunc {
	var started atomic.Pointer[http.Handler]
	serving, stop := context.WithCancel(context.Background())
	starting, admit := context.WithTimeout(serving, startPatience)
	ended := make(chan error, 1)
	go func() {
		ended <- serve(serving, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if starting.Err() == nil && r.URL.Path != "/healthz" && r.URL.Path != "/readyz" {
				<-starting.Done()
			}
			switch handler := started.Load(); {
			case handler != nil:
				(*handler).ServeHTTP(w, r)
			case r.URL.Path == "/healthz":
				Alive(w, r)
			default:
				w.Header().Set("Retry-After", "1")
				http.Error(w, "starting; the log says what this service waits for", http.StatusServiceUnavailable)
			}
		}))
	}()
	return func(ctx context.Context, handler http.Handler) error {
		started.Store(&handler)
		defer context.AfterFunc(ctx, stop)()
		for starting.Err() == nil && Readiness(starting, handler) != nil {
			select {
			case <-starting.Done():
			case <-time.After(10 * time.Millisecond):
			}
		}
		admit()
		return <-ended
	}
}

// Readiness asks a service of this process for /readyz, and returns why it is not ready.
func Readiness(ctx context.Context, handler http.Handler) error {
	answer := httptest.NewRecorder()
	handler.ServeHTTP(answer, httptest.NewRequestWithContext(ctx, http.MethodGet, "http://localhost/readyz", nil))
	if answer.Code != http.StatusOK {
		return errors.New(strings.TrimSpace(answer.Body.String()))
	}
	return nil
}
