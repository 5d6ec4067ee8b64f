// Package localpg runs a private Postgres server for as long as this process lives.
package localpg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	superuser    = "wickgate"
	pollInterval = 5 * time.Millisecond
)

// Config says where a server keeps its data.
type Config struct {
	// Dir is created if it is missing. The caller must be its only user: a
	// server found running on it is taken for an orphan, and stopped.
	Dir string
	// Port is on loopback. Zero picks a free one.
	Port int
	// Mirror is the Maven repository to download Postgres from when none is
	// installed. Empty means DefaultMirror.
	Mirror string
	// Throwaway trades durability for speed, and deletes Dir when the server stops.
	Throwaway bool
	Log       *slog.Logger
}

// A Server is a running Postgres that listens on loopback and asks for a password.
type Server struct {
	// URL holds the password. Never log it.
	URL string
	PID int

	cluster *cluster
	guard   *guard
	exited  chan struct{}
	exitErr error
}

// Start returns once the server accepts connections. The context bounds the
// start only; the server runs until Stop, or until this process ends in any way.
func Start(ctx context.Context, cfg Config) (*Server, error) {
	cfg.Log = cmp.Or(cfg.Log, slog.Default())
	c, err := openCluster(ctx, cfg)
	if err != nil {
		return nil, err
	}
	s, err := c.start(ctx)
	if err != nil {
		c.folder.Close()
	}
	return s, err
}

func (c *cluster) start(ctx context.Context) (*Server, error) {
	if err := c.prepare(ctx); err != nil {
		return nil, err
	}
	password, err := os.ReadFile(c.path(passwordFile))
	if err != nil {
		return nil, fmt.Errorf("read the password of Postgres: %w; restore it from a backup", err)
	}
	for attempt := 1; ; attempt++ {
		s, err := c.launch(ctx, string(password))
		// Another program can take the port between our choosing and Postgres binding it.
		if err == nil || attempt == 3 || !strings.Contains(err.Error(), "could not bind") {
			return s, err
		}
	}
}

func (c *cluster) launch(ctx context.Context, password string) (*Server, error) {
	addr, err := freeAddress(c.Port)
	if err != nil {
		return nil, err
	}
	log, err := os.OpenFile(c.path(logFile), os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()

	args := []string{"-D", c.childPath(dataFolder), "-h", addr.IP.String(), "-p", strconv.Itoa(addr.Port)}
	for _, setting := range settings(c.Throwaway) {
		args = append(args, "-c", setting)
	}
	cmd := c.command(context.WithoutCancel(ctx), "postgres", args...)
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("start Postgres: %w", err)
	}
	s := &Server{URL: serverURL(addr, password), PID: cmd.Process.Pid, cluster: c, exited: make(chan struct{})}
	if s.guard, err = startGuard(s.PID, c.Config); err != nil {
		return nil, errors.Join(err, cmd.Process.Signal(syscall.SIGQUIT), cmd.Wait())
	}
	go s.wait(cmd)
	if err := s.awaitReady(ctx); err != nil {
		s.guard.fire()
		<-s.exited
		return nil, err
	}
	return s, nil
}

func settings(throwaway bool) []string {
	common := []string{
		"unix_socket_directories=",
		"jit=off",
		"log_checkpoints=off",
		"log_error_verbosity=terse", // details quote rows
		// The audit is a steady stream of inserts: spread checkpoints out.
		"max_wal_size=2GB",
		"checkpoint_timeout=15min",
		"wal_buffers=16MB",
		"wal_init_zero=off", // commits are few and large, so zeroing a file first only doubles the writing
	}
	if throwaway {
		return append(common, "fsync=off", "full_page_writes=off", "max_connections=300")
	}
	return common
}

func freeAddress(port int) (*net.TCPAddr, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return nil, fmt.Errorf("pick a port for Postgres: %w", err)
	}
	return listener.Addr().(*net.TCPAddr), listener.Close()
}

func (s *Server) wait(cmd *exec.Cmd) {
	s.exitErr = cmd.Wait()
	s.guard.dismiss()
	close(s.exited)
}

func (s *Server) awaitReady(ctx context.Context) error {
	for {
		if _, _, status := s.cluster.postmaster(); status == "ready" {
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.exited:
			return s.Err()
		case <-time.After(pollInterval):
		}
	}
}

// Err describes the server's end, with the last lines of its log. Call it only once it has ended.
func (s *Server) Err() error {
	path := s.cluster.path(logFile)
	log, _ := os.ReadFile(path)
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	return fmt.Errorf("the Postgres server stopped (%w); %s ends with:\n%s",
		cmp.Or(s.exitErr, errors.New("shut down")), path, strings.Join(lines[max(0, len(lines)-5):], "\n"))
}

// Stop shuts the server down and waits for it.
func (s *Server) Stop() error {
	defer s.cluster.folder.Close()
	s.guard.fire()
	<-s.exited
	if s.cluster.Throwaway {
		return os.RemoveAll(s.cluster.Dir)
	}
	if s.exitErr != nil {
		return s.Err()
	}
	return nil
}
