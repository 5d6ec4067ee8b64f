package httpd

import (
	"context"
	"io"
	"net/http"
	"sync/atomic"
)

// Alive answers /healthz: the process lives, whatever it is waiting for.
func Alive(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") }

// Early serves from now on, so that a service which still waits for NATS or
// Postgres is seen to be alive and unready. Call the result once.
func (serve ServeFunc) Early() ServeFunc {
	var started atomic.Pointer[http.Handler]
	serving, stop := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() {
		ended <- serve(serving, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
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
		return <-ended
	}
}
