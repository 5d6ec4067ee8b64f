package up

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/wickgate/wickgate/internal/httpd"
)

const pollInterval = 5 * time.Millisecond

// ForGateway reports whether the gateway serves a path. Control serves the rest.
func ForGateway(path string) bool {
	return under(path, "/mcp") || under(path, "/.well-known/oauth-protected-resource")
}

func under(path, root string) bool {
	rest, ok := strings.CutPrefix(path, root)
	return ok && (rest == "" || rest[0] == '/')
}

// A front shares one port among the services, as an edge proxy would.
type front struct {
	control, gateway, worker share
	// begun is set once all three were ready. From then on, calls can do without control.
	begun atomic.Bool
}

// open serves on the listener until the returned function is called.
func (f *front) open(listener net.Listener, fail func(error)) (closeFront func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := httpd.On(listener)(ctx, f); err != nil {
			fail(err)
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch path := r.URL.Path; {
	case ForGateway(path):
		f.gateway.ServeHTTP(w, r)
	case path == "/healthz":
		httpd.Alive(w, r)
	case path == "/readyz":
		if err := f.ready(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ready")
	case under(path, "/demo"):
		demo.ServeHTTP(w, r)
	default:
		f.control.ServeHTTP(w, r)
	}
}

func (f *front) ready(ctx context.Context) error {
	for name, service := range map[string]*share{"control": &f.control, "gateway": &f.gateway, "worker": &f.worker} {
		if service == &f.control && f.begun.Load() {
			continue
		}
		if err := httpd.Readiness(ctx, service); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	f.begun.Store(true)
	return nil
}

// awaitReady is false if ctx ended first.
func (f *front) awaitReady(ctx context.Context) bool {
	for ctx.Err() == nil && f.ready(ctx) != nil {
		time.Sleep(pollInterval)
	}
	return ctx.Err() == nil
}

// A share is one service's part of the port.
type share struct {
	handler  atomic.Pointer[http.Handler]
	inFlight atomic.Int64
}

// serve is the service's httpd.ServeFunc.
func (s *share) serve(ctx context.Context, handler http.Handler) error {
	s.handler.Store(&handler)
	<-ctx.Done()
	s.handler.Store(nil)
	for deadline := time.Now().Add(httpd.StopTimeout); s.inFlight.Load() > 0 && time.Now().Before(deadline); {
		time.Sleep(pollInterval)
	}
	return nil
}

func (s *share) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.inFlight.Add(1)
	defer s.inFlight.Add(-1)
	handler := s.handler.Load()
	if handler == nil {
		w.Header().Set("Retry-After", "1")
		http.Error(w, "Wickgate is starting or stopping; try again", http.StatusServiceUnavailable)
		return
	}
	(*handler).ServeHTTP(w, r)
}
