package stack

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A Process is a server that can be stopped, killed and started again.
type Process struct {
	Name string
	// URL is where it listens, without a path.
	URL string
	// Args starts with the program. Env adds to [Environ]. Both are read at each Start.
	Args, Env []string
	Dir       string

	log    logBuffer
	cmd    *exec.Cmd
	exited chan struct{}
}

// Environ is this process's environment without the developer's own Wickgate settings.
func Environ(more ...string) []string {
	return append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "WICKGATE_") || strings.HasPrefix(v, "OTEL_") }), more...)
}

// Launch starts the process, and has it stopped when the test ends.
func Launch(t T, p *Process) *Process {
	t.Helper()
	p.Start(t)
	p.showLogOnFailure(t)
	t.Cleanup(func() { p.end(syscall.SIGTERM) })
	return p
}

// showLogOnFailure prints what the process logs from now on, if the test fails.
func (p *Process) showLogOnFailure(t T) {
	if _, shared := t.(lasting); shared {
		return
	}
	from := len(p.Log())
	t.Cleanup(func() {
		if log := p.Log()[from:]; t.Failed() && log != "" {
			t.Logf("log of %s:\n%s", p.Name, log[max(0, len(log)-4000):])
		}
	})
}

// Start returns as soon as the process exists; see AwaitReady.
func (p *Process) Start(t T) *Process {
	t.Helper()
	cmd, exited := exec.Command(p.Args[0], p.Args[1:]...), make(chan struct{})
	cmd.Env, cmd.Dir, cmd.Stdout, cmd.Stderr = Environ(p.Env...), p.Dir, &p.log, &p.log
	cmd.SysProcAttr = ownGroup()
	check(t, cmd.Start())
	p.cmd, p.exited = cmd, exited
	go func() {
		_ = cmd.Wait() // the state is in cmd
		close(exited)
	}()
	return p
}

// AwaitReady waits until /readyz answers 200.
func (p *Process) AwaitReady(t T) *Process {
	t.Helper()
	return p.AwaitPath(t, "/readyz")
}

// AwaitPath waits until a GET of the path answers 200.
func (p *Process) AwaitPath(t T, path string) *Process {
	t.Helper()
	return p.awaitURL(t, p.URL+path)
}

func (p *Process) awaitURL(t T, url string) *Process {
	t.Helper()
	client := http.Client{Timeout: Patience}
	Await(t, p.Name+" to be ready", func() bool {
		if !p.Running() {
			t.Fatalf("%s ended with %v:\n%s", p.Name, p.cmd.ProcessState, p.Log())
		}
		response, err := client.Get(url)
		if err != nil {
			return false
		}
		response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
	return p
}

// Stop sends SIGTERM, and fails the test unless the process ends cleanly.
func (p *Process) Stop(t T) {
	t.Helper()
	p.end(syscall.SIGTERM)
	p.AwaitExit(t)
}

// AwaitExit fails the test unless the process comes to a clean end.
func (p *Process) AwaitExit(t T) {
	t.Helper()
	if Await(t, p.Name+" to end", func() bool { return !p.Running() }); !p.cmd.ProcessState.Success() {
		t.Fatalf("%s ended with %v:\n%s", p.Name, p.cmd.ProcessState, p.Log())
	}
}

// Kill is kill -9.
func (p *Process) Kill() { p.end(syscall.SIGKILL) }

func (p *Process) end(signal syscall.Signal) {
	for p.Running() {
		_ = syscall.Kill(-p.PID(), signal) // it may just have ended
		select {
		case <-p.exited:
		case <-time.After(Patience):
			signal = syscall.SIGKILL
		}
	}
}

// Running is false once the process has ended.
func (p *Process) Running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// PID is that of the latest Start.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Log is all that the process has printed, over all its starts.
func (p *Process) Log() string {
	p.log.mu.Lock()
	defer p.log.mu.Unlock()
	return p.log.text.String()
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}
