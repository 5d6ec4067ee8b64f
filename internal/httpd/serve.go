// Package httpd is how the services face HTTP clients.
package httpd

import (
	"context"
	"net"
	"net/http"
	"time"
)

// DrainTimeout is how long a stopping service lets its calls finish.
const DrainTimeout = 25 * time.Second

// StopTimeout leaves the calls that are then cut off the time to be recorded and answered.
const StopTimeout = DrainTimeout + 3*time.Second

// A ServeFunc serves a handler until ctx ends, and returns once the requests in
// flight are done. Ending ctx does not cancel them.
type ServeFunc func(ctx context.Context, handler http.Handler) error

// On serves on a listener of the service's own.
func On(listener net.Listener) ServeFunc {
	return func(ctx context.Context, handler http.Handler) error {
		var admitted newcomers
		server := &http.Server{
			ConnState:         admitted.track,
			Handler:           handler,
			ReadHeaderTimeout: 10 * time.Second,
			IdleTimeout:       2 * time.Minute,
			MaxHeaderBytes:    64 << 10,
		}
		failed := make(chan error, 1)
		go func() { failed <- server.Serve(listener) }()
		select {
		case err := <-failed:
			return err
		case <-ctx.Done():
		}
		drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), StopTimeout)
		defer cancel()
		deadline := time.Now().Add(admitPatience)
		closePort(listener, deadline)
		<-failed
		admitted.await(deadline)
		if server.Shutdown(drain) != nil {
			return server.Close()
		}
		return nil
	}
}
