package httpd

import (
	"context"
	"net/http"
	"time"
)

// After returns a context that ends a while after its parent does.
func After(parent context.Context, delay time.Duration) context.Context {
	if delay <= 0 {
		return parent
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	context.AfterFunc(parent, func() { time.AfterFunc(delay, cancel) })
	return ctx
}

// UnreadyOnce fails /readyz once leaving is closed, and serves all else as before.
// Each answer then closes its connection, so that the edge holds none when the port closes.
func (serve ServeFunc) UnreadyOnce(leaving <-chan struct{}) ServeFunc {
	return func(ctx context.Context, handler http.Handler) error {
		return serve(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-leaving:
				w.Header().Set("Connection", "close")
				if r.URL.Path == "/readyz" {
					http.Error(w, "stopping", http.StatusServiceUnavailable)
					return
				}
			default:
			}
			handler.ServeHTTP(w, r)
		}))
	}
}
