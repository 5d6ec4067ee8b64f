package localpg

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
)

// What Config.Dir holds.
const (
	dataFolder   = "data"
	draftFolder  = "data.new"
	passwordFile = "password"
	logFile      = "postgres.log"
	pidFile      = dataFolder + "/postmaster.pid"
)

// A cluster is a folder of Postgres data, locked for our use.
type cluster struct {
	Config
	// folder is Dir, open and locked. Every Postgres process inherits it, so the
	// lock is free only when the last of them has ended.
	folder  *os.File
	account account
	bin     string
}

func openCluster(ctx context.Context, cfg Config) (c *cluster, err error) {
	c = &cluster{Config: cfg}
	if c.Dir, err = filepath.Abs(c.Dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return nil, err
	}
	if c.folder, err = os.Open(c.Dir); err != nil {
		return nil, err
	}
	if err := c.lock(ctx); err != nil {
		c.folder.Close()
		return nil, err
	}
	return c, nil
}

// lock waits until no process of an earlier start is left, and stops a server that outlived its guard.
func (c *cluster) lock(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for asked := false; ; time.Sleep(pollInterval) {
		err := syscall.Flock(int(c.folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			// Postgres would refuse to start if another program now has the id in this file.
			return os.RemoveAll(c.path(pidFile))
		}
		if !errors.Is(err, syscall.EWOULDBLOCK) {
			return fmt.Errorf("lock %s: %w", c.Dir, err)
		}
		if pid, _, _ := c.postmaster(); pid > 0 && !asked {
			asked = true
			c.Log.Info("waiting for the Postgres of an earlier start to stop", "pid", pid)
			_ = syscall.Kill(pid, syscall.SIGINT) // it may be gone already
		}
		if ctx.Err() != nil {
			return fmt.Errorf("an earlier Postgres still uses %s; end it and start again: %w", c.Dir, ctx.Err())
		}
	}
}

// postmaster reads the process id, port and status that the server has published, if any.
func (c *cluster) postmaster() (pid, port int, status string) {
	content, _ := os.ReadFile(c.path(pidFile))
	lines := strings.Split(string(content), "\n")
	pid, _ = strconv.Atoi(lines[0])
	if len(lines) > 7 {
		port, _ = strconv.Atoi(lines[3])
		status = strings.TrimSpace(lines[7])
	}
	return pid, port, status
}

// prepare finds the programs that fit the data, and creates the data on a first start.
func (c *cluster) prepare(ctx context.Context) error {
	major, err := c.major()
	if err != nil {
		return err
	}
	if c.account, err = findAccount(); err != nil {
		return err
	}
	if c.bin, err = findPrograms(ctx, c.Config, c.account, major); err != nil {
		return err
	}
	if err := c.account.letThrough(c.Dir); err != nil {
		return err
	}
	if major == 0 {
		return c.create(ctx)
	}
	return c.account.own(c.path(dataFolder))
}

// major is the version of Postgres that wrote the data, or 0 if there is none yet.
func (c *cluster) major() (int, error) {
	if _, err := os.Lstat(c.path(dataFolder)); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	content, err := os.ReadFile(c.path(dataFolder + "/PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("%w; start as the user who made this folder, or restore it from a backup", err)
	}
	return strconv.Atoi(strings.TrimSpace(string(content)))
}

// create builds the data aside, so that an interrupted start leaves none half made.
func (c *cluster) create(ctx context.Context) error {
	draft := c.path(draftFolder)
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := os.Mkdir(draft, 0o700); err != nil {
		return err
	}
	if err := renameio.WriteFile(c.path(passwordFile), []byte(rand.Text()), 0o600); err != nil {
		return err
	}
	if err := errors.Join(c.account.own(draft), c.account.own(c.path(passwordFile))); err != nil {
		return err
	}
	args := []string{"-D", c.childPath(draftFolder), "-U", superuser, "--pwfile", c.childPath(passwordFile),
		"--auth=scram-sha-256", "--encoding=UTF8", "--no-locale"}
	if c.Throwaway {
		args = append(args, "--no-sync")
	}
	if output, err := c.command(ctx, "initdb", args...).CombinedOutput(); err != nil {
		return fmt.Errorf("create the database in %s: %w\n%s", c.Dir, err, output)
	}
	if err := os.Rename(draft, c.path(dataFolder)); err != nil {
		return err
	}
	return c.folder.Sync()
}

func (c *cluster) path(name string) string { return filepath.Join(c.Dir, name) }

// childPath is path as Postgres must say it. Under another account it may not be
// allowed through Dir's parents, such as /root, so it goes in by the inherited folder.
func (c *cluster) childPath(name string) string {
	if c.account.Credential != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/3/" + name
	}
	return c.path(name)
}

func (c *cluster) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := c.account.command(ctx, filepath.Join(c.bin, program), args...)
	cmd.ExtraFiles = []*os.File{c.folder}
	return cmd
}
