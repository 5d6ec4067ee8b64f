package localpg

import (
	"bufio"
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const childVariable = "LOCALPG_TEST_DIR"

// TestMain doubles as a program that starts a server and waits to be killed.
func TestMain(m *testing.M) {
	dir := os.Getenv(childVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	s, err := Start(context.Background(), Config{Dir: dir})
	if err != nil {
		panic(err)
	}
	fmt.Println(s.URL)
	<-s.exited
}

func start(t *testing.T, cfg Config) *Server {
	t.Helper()
	s, err := Start(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Stop(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func query(t *testing.T, address, sql string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), sql).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return string(results[len(results)-1].Rows[0][0])
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestServerIsPrivateAndDurableAfterAnInterruptedFirstStart(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	if err := os.Chmod(parent, 0o700); err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(parent, "it's a folder")
	write(t, filepath.Join(dir, draftFolder, "PG_VERSION"), "15")
	write(t, filepath.Join(dir, passwordFile), "")
	s := start(t, Config{Dir: dir})

	for setting, want := range map[string]string{
		"fsync": "on", "synchronous_commit": "on", "full_page_writes": "on",
		"listen_addresses": "127.0.0.1", "unix_socket_directories": "",
	} {
		if got := query(t, s.URL, "SHOW "+setting); got != want {
			t.Errorf("%s = %q, want %q", setting, got, want)
		}
	}
	stranger, _ := url.Parse(s.URL)
	stranger.User = url.User(superuser)
	if _, err := pgx.Connect(t.Context(), stranger.String()); err == nil || !strings.Contains(err.Error(), "password") {
		t.Errorf("connecting without the password: %v, want a refusal", err)
	}
	if info, _ := os.Stat(parent); info.Mode().Perm() != 0o700 {
		t.Errorf("the parent's mode became %v", info.Mode())
	}
	if info, _ := os.Stat(filepath.Join(dir, pidFile)); info.Sys().(*syscall.Stat_t).Uid == 0 {
		t.Error("Postgres runs as root")
	}
}

func TestServerEndsWithAKilledParentAndStartsAgain(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	parent := exec.CommandContext(t.Context(), os.Args[0])
	parent.Env = append(os.Environ(), childVariable+"="+dir)
	parent.Stderr = os.Stderr
	stdout, _ := parent.StdoutPipe()
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	address, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	query(t, strings.TrimSpace(address), "CREATE TABLE kept AS SELECT 7 AS n; SELECT 1")
	if err := parent.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = parent.Wait()

	for deadline := time.Now().Add(time.Minute); ; time.Sleep(pollInterval) {
		if _, err := os.Stat(filepath.Join(dir, pidFile)); err != nil {
			break
		} else if time.Now().After(deadline) {
			t.Fatal("Postgres outlived its parent")
		}
	}
	if got := query(t, start(t, Config{Dir: dir}).URL, "SELECT n FROM kept"); got != "7" {
		t.Errorf("kept %s, want 7", got)
	}
}

func TestOrphanOrItsFileDoesNotBlockAStart(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	orphan, err := Start(t.Context(), Config{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	orphan.cluster.folder.Close()
	second, err := Start(t.Context(), Config{Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	<-orphan.exited
	if err := second.Stop(); err != nil {
		t.Fatal(err)
	}

	// After a power cut, the id in the file may be another program's.
	bystander := second.cluster.account.command(t.Context(), "sleep", "600")
	if err := bystander.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = bystander.Wait() })
	write(t, filepath.Join(dir, pidFile), fmt.Sprintln(bystander.Process.Pid))
	query(t, start(t, Config{Dir: dir}).URL, "SELECT 1")
}

func TestDataOfAnotherVersionNamesTheInstallCommand(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, dataFolder, "PG_VERSION"), "99\n")
	_, err := Start(t.Context(), Config{Dir: dir})
	if err == nil || !strings.Contains(err.Error(), "install postgresql") || !strings.Contains(err.Error(), "Postgres 99") {
		t.Errorf("error = %v, want the version and how to install it", err)
	}
}
