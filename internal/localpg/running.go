package localpg

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"time"
)

const longestRestartWait = 10 * time.Second

func serverURL(addr *net.TCPAddr, password string) string {
	address := url.URL{Scheme: "postgres", User: url.UserPassword(superuser, password), Host: addr.String(), Path: "postgres", RawQuery: "sslmode=disable"}
	return address.String()
}

// RunningURL returns the URL of the server that another process runs on dir.
func RunningURL(dir string) (string, error) {
	c := &cluster{Config: Config{Dir: dir}}
	_, port, status := c.postmaster()
	if status != "ready" {
		return "", fmt.Errorf("no Postgres is ready in %s; try again, or name the server in WICKGATE_DATABASE_URL", dir)
	}
	password, err := os.ReadFile(c.path(passwordFile))
	return serverURL(&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port}, string(password)), err
}

// KeepAlive starts the server again, at the same URL, whenever it ends. The caller
// gives the server up, and calls stop in place of Stop.
func (s *Server) KeepAlive() (stop func() error) {
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error, 1)
	go func() { stopped <- s.keepAlive(ctx) }()
	return func() error {
		cancel()
		return <-stopped
	}
}

func (s *Server) keepAlive(ctx context.Context) error {
	cfg := s.cluster.Config
	address, _ := url.Parse(s.URL) // serverURL made it
	cfg.Port, _ = strconv.Atoi(address.Port())
	for s != nil {
		select {
		case <-ctx.Done():
			return s.Stop()
		case <-s.exited:
		}
		cfg.Log.Error("starting Postgres again; calls go on meanwhile", "error", s.Err())
		s.cluster.folder.Close()
		s = restart(ctx, cfg)
	}
	return nil
}

// restart returns nil if ctx ends first.
func restart(ctx context.Context, cfg Config) *Server {
	for wait := 100 * time.Millisecond; ; wait = min(2*wait, longestRestartWait) {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
		s, err := Start(ctx, cfg)
		if err == nil {
			cfg.Log.Info("Postgres is back")
			return s
		}
		if ctx.Err() == nil {
			cfg.Log.Error("can't start Postgres; will keep trying", "error", err)
		}
	}
}
