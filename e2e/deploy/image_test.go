//go:build deploy

package deploy

import (
	"debug/elf"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/wickgate/wickgate/e2e/stack"
)

const imageVersion = "v0.0.0-check"

// An image is what the Dockerfile's last stage would hold.
type image struct {
	binary, user            string
	env                     []string
	entrypoint, healthCheck []string
}

// theImage runs the Dockerfile's build command, on only the files that its ignore list lets in.
func theImage(t stack.T) *image {
	return stack.Shared(t, "image", func(t stack.T) *image {
		out := tempDir(t)
		built := &image{binary: filepath.Join(out, "wickgate")}
		for line := range strings.Lines(read(inRepository(t, "deploy/Dockerfile"))) {
			switch instruction, rest, _ := strings.Cut(strings.TrimSpace(line), " "); {
			case instruction == "FROM":
				built.env = nil
			case instruction == "ENV":
				built.env = append(built.env, strings.Fields(rest)...)
			case instruction == "USER":
				built.user = rest
			case instruction == "ENTRYPOINT":
				must(0, json.Unmarshal([]byte(rest), &built.entrypoint))
			case instruction == "HEALTHCHECK":
				_, command, _ := strings.Cut(rest, "CMD ")
				must(0, json.Unmarshal([]byte(command), &built.healthCheck))
			case instruction == "RUN" && strings.Contains(rest, "go build"):
				env := slices.Concat(built.env, []string{"TARGETARCH=" + runtime.GOARCH, "VERSION=" + imageVersion, "CONTEXT=" + buildContext(t)})
				run(t, env, "sh", "-c", `cd "$CONTEXT" && `+strings.ReplaceAll(rest, "/out/", out+"/"))
			}
		}
		// As in the images, the programs are on PATH.
		must(0, os.Symlink(stack.Build(t, "github.com/nats-io/nats-server/v2"), filepath.Join(out, "nats-server")))
		return built
	})
}

func buildContext(t stack.T) string {
	dir := tempDir(t)
	args := []string{"cp", "-R", "--parents", "-t", dir}
	for line := range strings.Lines(read(inRepository(t, "deploy/Dockerfile.dockerignore"))) {
		if pattern, allowed := strings.CutPrefix(strings.TrimSpace(line), "!"); allowed {
			for _, path := range must(filepath.Glob(inRepository(t, pattern))) {
				args = append(args, must(filepath.Rel(stack.Root(t), path)))
			}
		}
	}
	run(t, nil, args...)
	return dir
}

func TestImageHoldsAStaticBinaryThatKnowsItsVersion(t *testing.T) {
	t.Parallel()
	built := theImage(t)
	program := must(elf.Open(built.binary))
	defer program.Close()
	for _, segment := range program.Progs {
		if segment.Type == elf.PT_INTERP || segment.Type == elf.PT_DYNAMIC {
			t.Errorf("the binary has a %v segment, and the image no libraries", segment.Type)
		}
	}
	if version := run(t, nil, built.binary, "--version"); !strings.Contains(version, imageVersion) {
		t.Errorf("--version prints %q", version)
	}
	if built.user != "65532:65532" {
		t.Errorf("the user is %q; Kubernetes can tell that it is not root only from a number", built.user)
	}
}
