//go:build recovery

package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/seal"
)

func connectSQL(t *testing.T, s *stack.Stack) *pgx.Conn {
	t.Helper()
	db, err := pgx.Connect(t.Context(), s.Postgres.URL)
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func execSQL(t *testing.T, s *stack.Stack, statements ...string) {
	t.Helper()
	db := connectSQL(t, s)
	defer db.Close(t.Context())
	for _, statement := range statements {
		if _, err := db.Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
}

func restartWith(t *testing.T, p *stack.Process, env ...string) *stack.Process {
	t.Helper()
	p.Stop(t)
	p.Env = append(p.Env, env...)
	return p.Start(t)
}

// wantRefusal starts another process like p, which must end by itself.
func wantRefusal(t *testing.T, s *stack.Stack, p *stack.Process, setting string, words ...string) {
	t.Helper()
	output := s.Run(t, stack.Command{Args: p.Args[1:], Env: slices.Concat(p.Env, []string{"WICKGATE_LISTEN=127.0.0.1:0", setting})})
	if output.Code != 1 {
		t.Errorf("%s with %s: %+v", p.Name, setting, output)
	}
	wantText(t, output.Stderr, words...)
}

func TestRecoveryOfAClusterInAnotherClusterAndInUp(t *testing.T) {
	t.Parallel()
	source := stack.Cluster(t, stack.Options{})
	b := furnish(t, source)

	source.Control.Kill()
	stack.Connect(t, source.URL+"/mcp", b.user.Token).Succeed(t, b.shop.write, item("only in NATS"))
	backup := source.BackUp(t)
	b.check(t, stack.Restored(t, backup), 2)

	target := stack.Cluster(t, stack.Options{TLS: true})
	restore := func() stack.Output {
		return target.Run(t, stack.Command{Args: []string{"restore", "-", "--passphrase-stdin"}, Stdin: stack.Passphrase + "\n" + backup, Env: target.Control.Env})
	}
	wantText(t, restore().Stderr, "overwrites nothing", "--await-restore")
	execSQL(t, target, `CREATE DATABASE restored`)
	address, _ := url.Parse(target.Postgres.URL)
	address.Path = "restored"
	restartWith(t, target.Control, "WICKGATE_DATABASE_URL="+address.String(), "WICKGATE_AWAIT_RESTORE=true").AwaitPath(t, "/healthz")
	stack.Await(t, "control to wait", func() bool { return strings.Contains(target.Control.Log(), "the database is empty") })
	if output := restore(); output.Code != 0 {
		t.Fatalf("restore: %+v", output)
	}
	target.Control.AwaitReady(t)
	// The stack's certificate has a day left.
	wantFindings(t, diagnose(t, target), "ok replicas", "ok master key", "warning nats ~ certificate",
		"warning certificates ~ of control", "warning certificates ~ of worker-")
	b.check(t, target, 2)
}

func TestRecoveryWithoutNATSBacksUpButDoesNotRestore(t *testing.T) {
	t.Parallel()
	s := stack.Cluster(t, stack.Options{NATSNodes: 3})
	execSQL(t, s, `CREATE DATABASE restored`)
	empty, _ := url.Parse(s.Postgres.URL)
	empty.Path = "restored"
	// First the majority is lost, and then the last node.
	for _, nodes := range [][]*stack.Process{s.Bus.Nodes[:2], s.Bus.Nodes[2:]} {
		for _, node := range nodes {
			node.Kill()
		}
		var backup stack.Output
		// A leader goes on answering until it notices that it is alone.
		stack.Await(t, "a backup that warns", func() bool {
			backup = s.Run(t, stack.Command{Args: []string{"backup", "-", "--passphrase-stdin"}, Stdin: stack.Passphrase, Env: s.Control.Env})
			return backup.Code == 0 && strings.Contains(backup.Stderr, "NATS is out of reach")
		})
		restore := s.Run(t, stack.Command{
			Args: []string{"restore", "-", "--passphrase-stdin"}, Stdin: stack.Passphrase + "\n" + backup.Stdout,
			Env: append(slices.Clone(s.Control.Env), "WICKGATE_DATABASE_URL="+empty.String()),
		})
		if wantText(t, restore.Stderr, "NATS does not answer"); restore.Code != 1 {
			t.Errorf("the restore ended with %d", restore.Code)
		}
	}
}

func postgresOf(t *testing.T, s *stack.Stack) (pid int) {
	t.Helper()
	content, _ := os.ReadFile(filepath.Join(s.Dir, "postgres/data/postmaster.pid"))
	if _, err := fmt.Sscan(string(content), &pid); err != nil {
		t.Fatal(err)
	}
	return pid
}

func TestRecoveryOfUpFromADeadPostgresAndFromItsStoppedFolder(t *testing.T) {
	t.Parallel()
	s := stack.Up(t, stack.Options{})
	b := furnish(t, s)
	c, runs := stack.Connect(t, s.URL+"/mcp", b.user.Token), 1
	for round := 1; round <= 2; round++ {
		if err := syscall.Kill(postgresOf(t, s), syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		stack.Await(t, "Postgres to be back", func() bool {
			c.Succeed(t, b.shop.write, item("meanwhile"))
			runs++
			if status, text := s.Request(t, "", http.MethodGet, "/readyz", ""); status != http.StatusOK {
				t.Errorf("up is unready: %s", text)
			}
			return strings.Count(s.Up.Log(), "Postgres is back") == round
		})
		stack.Await(t, "the admin API", func() bool { return s.Run(t, stack.Command{Args: []string{"whoami"}}).Code == 0 })
	}
	s.CLI(t, "key", "rotate")
	c.Succeed(t, b.shop.write, item("last"))
	s.Up.Kill()

	wantFindings(t, diagnose(t, s, "WICKGATE_URL="), "failed folder ~ wickgate up --data-dir "+s.Dir)
	backup := s.BackUp(t)
	b.check(t, stack.Restored(t, backup), runs+1)
	wantText(t, s.Run(t, stack.Command{Args: []string{"restore", "-", "--passphrase-stdin"}, Stdin: stack.Passphrase + backup}).Stderr, "overwrites nothing", "new folder")

	wantRefusal(t, s, s.Up, "WICKGATE_MASTER_KEY="+seal.NewMasterKey(), "wrong master key", "created with")
	key := filepath.Join(s.Dir, "master.key")
	if err := os.Rename(key, key+".aside"); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, s, s.Up, "WICKGATE_MASTER_KEY=", "no master key", key)
	wantFindings(t, diagnose(t, s, "WICKGATE_URL="), "warning folder ~ no master key")
	s.Up.Env = append(s.Up.Env, "WICKGATE_MASTER_KEY_FILE="+key+".aside")
	s.Up.Start(t).AwaitReady(t)
	c.Succeed(t, b.shop.read, item("again"))
}

func TestRecoveryNeverStartsOnAWrongOrMissingMasterKey(t *testing.T) {
	t.Parallel()
	s := stack.Cluster(t, stack.Options{})
	refuses := func(p *stack.Process) {
		wantRefusal(t, s, p, "WICKGATE_MASTER_KEY="+seal.NewMasterKey(), "wrong master key", "created with")
		wantRefusal(t, s, p, "WICKGATE_MASTER_KEY=", "WICKGATE_MASTER_KEY")
		wantRefusal(t, s, p, "WICKGATE_MASTER_KEY=abc", "64 hex digits")
	}
	refuses(s.Control)
	refuses(s.Workers[0])
	s.Control.Kill()
	refuses(s.Workers[0])
}
