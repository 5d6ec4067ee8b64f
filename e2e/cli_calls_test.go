package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/adminapi"
)

// cliFails runs a command that must fail with no result, and returns its message.
func cliFails(t *testing.T, s *stack.Stack, command stack.Command) string {
	t.Helper()
	output := s.Run(t, command)
	if output.Code == 0 || output.Stdout != "" {
		t.Fatalf("wickgate %q gave %+v, want a failure with nothing on standard output", command.Args, output)
	}
	return output.Stderr
}

// words is a command with no space in any argument.
func words(format string, args ...any) stack.Command {
	return stack.Command{Args: strings.Fields(fmt.Sprintf(format, args...))}
}

// do runs such a command, which must succeed.
func do(t *testing.T, s *stack.Stack, format string, args ...any) string {
	t.Helper()
	return s.CLI(t, words(format, args...).Args...)
}

func doJSON[T any](t *testing.T, s *stack.Stack, format string, args ...any) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(do(t, s, format+" -o json", args...)), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func wantExactly(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func saveFile(t *testing.T, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (p *shop) paste(path string) string {
	return fmt.Sprintf("curl %s%s -H 'X-Api-Key: %s'", p.URL, path, shopSecret)
}

func TestCLIImportPrintsABundleThatApplies(t *testing.T) {
	s := stack.SharedUp(t)
	shop, key := newShop(t, s), stack.Unique("pasted")
	printed := s.Run(t, stack.Command{Args: []string{"import", "curl", "-", "--key", key}, Stdin: shop.paste("/items/42"), Env: []string{"WICKGATE_URL=", "WICKGATE_DATA_DIR=" + t.TempDir()}})
	if printed.Code != 0 || strings.Contains(printed.Stdout+printed.Stderr, shopSecret) {
		t.Fatalf("got %+v, want a bundle without the secret", printed)
	}
	variable := strings.ToUpper(strings.ReplaceAll(key, "-", "_")) + "_API_KEY"
	apply := stack.Command{Args: []string{"apply", "-f", "-"}, Stdin: printed.Stdout}
	wantText(t, cliFails(t, s, apply), variable)
	apply.Env = []string{variable + "=" + shopSecret}
	wantText(t, s.Run(t, apply).Stdout, "connector "+key+" created")
	tool := doJSON[[]adminapi.Tool](t, s, "tools list --instance %s", key)[0]
	wantText(t, do(t, s, `call %s --params {"item_id":42}`, tool.ToolID), `"id":"42"`)
}

func TestCLIImportNeverSilentlyReplaces(t *testing.T) {
	s := stack.SharedUp(t)
	shop, key := newShop(t, s), stack.Unique("pasted")
	first := words("import curl - --key %s --apply", key)
	first.Stdin = shop.paste("/items/42")
	_, hint, _ := strings.Cut(s.Run(t, first).Stderr, "Call it: wickgate ")
	wantText(t, do(t, s, "%s", strings.ReplaceAll(hint, "'", "")), `"id":"42"`)

	do(t, s, "instances set %s --rate-limit-rpm 77", key)
	wantExactly(t, s.Run(t, first).Stdout, "no changes\n")
	before := do(t, s, "export %s", key)
	other := first
	other.Stdin = strings.Replace(first.Stdin, shopSecret, "another-secret-123", 1)
	again := s.Run(t, other)
	wantExactly(t, again.Stdout, "no changes\n")
	wantText(t, again.Stderr, "keeps its", "--replace")
	other.Stdin = shop.paste("/orders")
	wantText(t, cliFails(t, s, other), "--replace")
	wantExactly(t, do(t, s, "export %s", key), before)

	s.Pipe(t, other.Stdin, append(other.Args, "--replace")...)
	wantText(t, do(t, s, "export %s", key), "/orders", "rate_limit_rpm: 77")
	other.Args = append(other.Args, "--set", "base_urk=x")
	wantText(t, cliFails(t, s, other), `did you mean "base_url"`)
}

func TestCLIImportAsksOnlyForWhatIsStillMissing(t *testing.T) {
	s, key := stack.SharedUp(t), stack.Unique("unset")
	command := words("import curl - --key %s --apply --set token=a-given-secret", key)
	command.Stdin = `curl https://shop.example/items -H "Authorization: Bearer $TOKEN" -H "X-Team: $TEAM"`
	said := s.Run(t, command).Stderr
	wantText(t, said, "no value for these configs: team.", "wickgate instances set "+key+" --set team=VALUE")
	command.Args = append(command.Args, "--set", "team=support")
	if said += "|" + s.Run(t, command).Stderr; strings.Contains(said, "Call it") || strings.Count(said, "no value") != 1 {
		t.Errorf("the imports said: %s", said)
	}
}

func TestCLIApplyGivesLinesAndExportChangesNothing(t *testing.T) {
	s := stack.SharedUp(t)
	shop, id, folder := newShop(t, s), stack.Unique("eu"), t.TempDir()
	saveFile(t, folder, "key", shopSecret+"\r\n")
	text := fmt.Sprintf("\ufeffinstances:\r\n- id: %s\r\n  connector: %s\r\n  label: 1.10\r\n  config:\r\n    base_url: %s\r\n    api_key: {file: key}\r\n", id, shop.key, shop.URL)
	wrong := saveFile(t, folder, "wrong.yaml", strings.Replace(text, "base_url", "base_urk", 1))
	wantText(t, cliFails(t, s, words("apply -f %s", wrong)), "wrong.yaml: line 6", "base_urk")

	path := saveFile(t, folder, "eu.yaml", text)
	wantText(t, do(t, s, "apply -f %s --dry-run", path), "instance "+id+" created")
	cliFails(t, s, words("instances show %s", id))
	do(t, s, "apply -f %s", path)
	for _, export := range []string{"export", "export " + shop.key, "export -o json"} {
		exported := do(t, s, "%s", export)
		if wantText(t, exported, `"1.10"`); strings.Contains(exported, shopSecret) {
			t.Errorf("%s printed the secret", export)
		}
		wantExactly(t, s.Pipe(t, exported, "apply", "-f", "-"), "no changes")
	}
	do(t, s, `call conn:%s/get_item --params {"id":"1"}`, id)
}

func TestCLICallPrintsTheResultAsItCame(t *testing.T) {
	s := stack.SharedUp(t)
	shop := newShop(t, s)
	bodies := map[string]struct{ mediaType, body string }{
		"9007199254740993": {"application/json", "{\"z\": 9007199254740993,\n \"a\": 1.10, \"h\": \"<\\u00e9>\"}"},
		"text":             {"text/plain", "pong\r\n\x1b[0m"},
		"image":            {"image/png", "\x89PNG\r\n\x1a\n\x00\xff"},
		"pdf":              {"application/pdf", "%PDF\x00\xfe"},
	}
	upstream := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, found := bodies[strings.TrimPrefix(r.URL.Path, "/items/")]
		if !found {
			http.Error(w, "out of stock", http.StatusConflict)
			return
		}
		w.Header().Set("Content-Type", answer.mediaType)
		_, _ = io.WriteString(w, answer.body)
	}))
	defer upstream.Close()
	wantText(t, cliFails(t, s, words("instances set %s --set base_url=%s", shop.key, upstream.URL)), "api_key")
	s.Pipe(t, shopSecret+"\n", words("instances set %s --set base_url=%s --set-file api_key=-", shop.key, upstream.URL).Args...)

	for id, want := range bodies {
		wantExactly(t, s.Run(t, words(`call %s --params {"id":%q}`, shop.read, id)).Stdout, want.body)
	}
	const number = `{"id": 9007199254740993}`
	want := bodies["9007199254740993"].body
	wantExactly(t, s.Pipe(t, number, "call", shop.read, "--params", "-", "-o", "json"), want)
	wantExactly(t, do(t, s, "call %s --params @%s", shop.read, saveFile(t, t.TempDir(), "params.json", "\ufeff"+number+"\r\n")), want)
	wantExactly(t, doJSON[string](t, s, `call %s --params {"id":"text"}`, shop.read), bodies["text"].body)
	wantExactly(t, doJSON[[]map[string]string](t, s, `call %s --params {"id":"image"}`, shop.read)[0]["mimeType"], "image/png")
	wantExactly(t, do(t, s, `call %s --params {"id":9007199254740993} --select [z,a]`, shop.read), "[9007199254740993,1.10]")
	noticed := s.Run(t, words(`call %s --params {"id":"text"} --select a`, shop.read))
	wantExactly(t, noticed.Stdout, bodies["text"].body)
	wantText(t, noticed.Stderr, "select failed")
	wantText(t, cliFails(t, s, words(`call %s --params {"id":"gone"}`, shop.read)), "409", "out of stock")
}

func TestCLIRunsShowEveryCall(t *testing.T) {
	s := stack.SharedUp(t)
	shop := newShop(t, s)
	wantExactly(t, do(t, s, "runs list --instance %s -o json", shop.key), "[]")
	do(t, s, `call %s --params {"id":"first"}`, shop.read)
	cliFails(t, s, words("call %s", shop.read))

	wantText(t, s.Run(t, words("runs list --user admin")).Stderr, "None.", "a whole id, key or email")
	wantExactly(t, do(t, s, "runs count --instance %s --since 1h", shop.key), "2")
	wantExactly(t, do(t, s, "runs count --instance %s --limit 1", shop.key), "1")
	wantExactly(t, do(t, s, "runs count --instance %s --until 1h -o json", shop.key), "0")
	newest := doJSON[[]adminapi.Run](t, s, "runs list --instance %s --limit 1", shop.key)
	succeeded := doJSON[[]adminapi.Run](t, s, "runs list --instance %s --status success --limit 0", shop.key)
	if len(newest) != 1 || len(succeeded) != 1 || newest[0].Status == adminapi.RunStatusSuccess {
		t.Fatalf("newest = %+v, succeeded = %+v", newest, succeeded)
	}
	run := succeeded[0].ID
	wantText(t, do(t, s, "runs show %s", run), "status: success", "first")
	wantText(t, do(t, s, "runs retry %s", run), `"id":"first"`)
	if n := shop.received("first"); n != 2 {
		t.Errorf("the upstream got %d requests, want 2", n)
	}
	for format, want := range map[string]int{"csv": 4, "jsonl": 3} {
		if got := do(t, s, "runs export --instance %s --format %s", shop.key, format); strings.Count(got, "\n")+1 != want {
			t.Errorf("want %d lines of %s:\n%s", want, format, got)
		}
	}
}

func TestCLIFindsTheLocalServerAndCompletesItsIDs(t *testing.T) {
	s := stack.SharedUp(t)
	shop := newShop(t, s)
	wantText(t, cliFails(t, s, words("runs count --url %s/wrong", s.URL)), "WICKGATE_URL")
	for typed, want := range map[string]string{
		"call conn:" + shop.key:                             shop.read,
		"runs list --instance " + shop.key:                  shop.key + "\n",
		"instances switch " + shop.key + " get":             "get_item",
		"users tag admin@localhost " + shop.tag:             shop.tag + "\n",
		"runs list --status de":                             "denied",
		"connectors versions " + shop.key[:len(shop.key)-1]: shop.key + "\n",
	} {
		command := words("__complete %s", typed)
		command.Env = []string{"WICKGATE_URL=", "WICKGATE_TOKEN="}
		wantText(t, s.Run(t, command).Stdout, want)
	}
}
