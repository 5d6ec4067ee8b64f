package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/wickgate/wickgate/e2e/stack"
)

// belongings are what a deployment has before a backup, and must have after a restore.
type belongings struct {
	shop                             *shop
	user                             stack.User
	encrypted, checkpoint, publicKey string
}

func furnish(t *testing.T, s *stack.Stack) belongings {
	t.Helper()
	b := belongings{shop: newShop(t, s), encrypted: s.Pipe(t, "hunter2-hunter2", "encrypt"), publicKey: publicKey(t, s)}
	b.user = s.NewUser(t, b.shop.tag)
	stack.Connect(t, s.URL+"/mcp", b.user.Token).Succeed(t, b.shop.write, item("first"))
	s.Runs(t, b.shop.key)
	b.checkpoint = s.CLI(t, "runs", "checkpoint")
	return b
}

func publicKey(t *testing.T, s *stack.Stack) string {
	_, pem := s.Request(t, "", http.MethodGet, "/.well-known/wick-pubkey.pem", "")
	wantText(t, string(pem), "PUBLIC KEY")
	return string(pem)
}

// check takes the number of the shop's runs in the backup.
func (b belongings) check(t *testing.T, s *stack.Stack, runs int) {
	t.Helper()
	// The upstream refuses any but the stored secret.
	stack.Connect(t, s.URL+"/mcp", b.user.Token).Succeed(t, b.shop.read, item("restored"))
	if got := s.Runs(t, b.shop.key); len(got) != runs+1 || idOf(t, got[runs]) != "first" {
		t.Errorf("runs = %+v, want %d from the backup and a new one", got, runs)
	}
	wantText(t, s.CLI(t, "runs", "verify", "--checkpoint", b.checkpoint), "Intact")
	wantText(t, s.Pipe(t, b.encrypted, "decrypt"), "hunter2-hunter2")
	wantText(t, s.CLI(t, "changes"), b.user.Email, "restored from the backup")
	if publicKey(t, s) != b.publicKey {
		t.Error("the key that signs X-Wick-User has changed")
	}
}

func TestBackupOfARunningUpRestoresIntoANewFolder(t *testing.T) {
	s := stack.SharedUp(t)
	b := furnish(t, s)
	dir := t.TempDir()
	file, phrase, empty := filepath.Join(dir, "wickgate.backup"), "WICKGATE_PASSPHRASE="+stack.Passphrase, filepath.Join(dir, "empty")
	if output := s.Run(t, stack.Command{Args: []string{"backup", file}, Env: []string{phrase}}); output.Code != 0 || strings.Contains(output.Stderr, "warning") {
		t.Fatalf("backup: %+v", output)
	}
	for name, tc := range map[string]struct{ args, want string }{
		"a file that exists":  {"backup " + file, "overwrites nothing"},
		"no passphrase":       {"backup - --passphrase=", "no passphrase"},
		"a short passphrase":  {"backup - --passphrase short", "16 or more"},
		"a folder of no data": {"backup - --data-dir " + empty, "holds no data"},
		"a wrong passphrase":  {"restore " + file + " --passphrase wrong --data-dir " + empty, "does not open"},
		"another file":        {"restore backup_test.go --data-dir " + empty, `from "wickgate backup"`},
		"a running up":        {"restore " + file, "name a new folder"},
	} {
		if output := s.Run(t, stack.Command{Args: strings.Fields(tc.args), Env: []string{phrase}}); output.Code == 0 || !strings.Contains(output.Stderr, tc.want) {
			t.Errorf("%s: %+v", name, output)
		}
	}
	if left, err := os.ReadDir(dir); err != nil || len(left) != 1 {
		t.Errorf("beside the backup are %v, %v", left, err)
	}
	if info, err := os.Stat(file); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the backup is %v, %v", info, err)
	}
	backup, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, end := range []string{"", "\n", "\r\n\r\n"} {
		s.Pipe(t, "\ufeff"+stack.Passphrase+end+string(backup), "restore", "-", "--passphrase-stdin", "--dry-run")
	}
	restored := stack.Restored(t, string(backup))
	if restored.Token != s.Token {
		t.Error("the admin's token has changed")
	}
	restored.CLI(t, "key", "rotate")
	wantFindings(t, diagnose(t, restored), "ok master key")
	b.check(t, restored, 1)
}
