package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/wickgate/wickgate/e2e/stack"
)

func shell(t *testing.T, dir, script string, env ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, stack.Environ(env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s\n%v:\n%s", script, err, output)
	}
	return string(output)
}

// clone copies the working tree, uncommitted changes included, by way of a local git URL.
func clone(t *testing.T) string {
	dir := t.TempDir()
	shell(t, dir, `
		git init -q --bare origin.git
		git --git-dir=origin.git --work-tree="$ROOT" add --all
		git --git-dir=origin.git --work-tree="$ROOT" -c user.name=test -c user.email=test@example.com commit -qm copy
		git clone -q "file://$PWD/origin.git" wickgate`,
		"ROOT="+stack.Root(t), "GIT_CONFIG_GLOBAL="+os.DevNull)
	return filepath.Join(dir, "wickgate")
}

// The port and the data folder are the only changes to its commands: the developer's own "make run" may have the usual ones.
func TestReadmeLeadsFromACloneToAToolCall(t *testing.T) {
	t.Parallel()
	dir, address := clone(t), stack.FreeAddress().String()
	readme, err := os.ReadFile(filepath.Join(dir, "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(strings.ReplaceAll(string(readme), "127.0.0.1:8700", address), 2)
	if len(blocks) != 2 || !regexp.MustCompile(`^make run\b.*\nmake test\b.*\n$`).MatchString(blocks[0][1]) {
		t.Fatalf("want make run and make test, then the first call; got %q", blocks)
	}
	// A build guided by the profile would compile every package again.
	unguided := "GOFLAGS=" + strings.TrimSpace(shell(t, dir, "go env GOFLAGS")) + " -pgo=off"
	env := []string{"WICKGATE_LISTEN=" + address, "WICKGATE_DATA_DIR=" + t.TempDir(), unguided}

	shell(t, dir, "make build", env...) // a cold build may take longer than a start is given
	stack.Launch(t, &stack.Process{Name: "make run", URL: "http://" + address, Args: []string{"make", "run"}, Dir: dir, Env: env}).AwaitReady(t)
	output := shell(t, dir, blocks[1][1], env...)
	wantText(t, output, "Candle no. 7", "success")
	if strings.Contains(output, "demo-secret-key") {
		t.Errorf("the secret shows:\n%s", output)
	}
}
