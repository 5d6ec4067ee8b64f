// Package stack runs Wickgate for tests and benchmarks as users run it: the real
// binary, on real Postgres and NATS.
//
// Call [Main] from TestMain. Use [SharedUp] or [SharedCluster], with names from
// [Unique], unless the test stops a process or needs its own settings.
package stack

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// Patience bounds every wait. It is generous, since a loaded machine is no fault.
const Patience = 90 * time.Second

// T is the part of testing.TB that is needed here.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
	Failed() bool
	Cleanup(func())
}

// suite holds what outlives a test.
var suite struct {
	sync.Mutex
	cleanups []func()
	values   map[string]func() any
}

// Main runs the tests, then stops and removes what they shared.
func Main(m interface{ Run() int }) {
	code := m.Run()
	for _, cleanup := range slices.Backward(suite.cleanups) {
		cleanup()
	}
	os.Exit(code)
}

// lasting is a T whose cleanups wait for the end of Main.
type lasting struct{ T }

func (lasting) Cleanup(cleanup func()) {
	suite.Lock()
	defer suite.Unlock()
	suite.cleanups = append(suite.cleanups, cleanup)
}

// Shared makes the named value for the first test that asks, and keeps it for the others.
func Shared[V any](t T, name string, create func(T) V) V {
	t.Helper()
	suite.Lock()
	if suite.values == nil {
		suite.values = map[string]func() any{}
	}
	get := suite.values[name]
	if get == nil {
		var once sync.Once
		var value any
		get = func() any {
			once.Do(func() { value = create(lasting{t}) })
			return value
		}
		suite.values[name] = get
	}
	suite.Unlock()
	value, ok := get().(V)
	if !ok {
		t.Fatalf("an earlier test failed to make %s", name)
	}
	return value
}

// Root is the repository's folder.
func Root(t T) string {
	t.Helper()
	return Shared(t, "root", func(t T) string {
		workspace, err := exec.Command("go", "env", "GOWORK").Output()
		check(t, err)
		return filepath.Dir(string(workspace))
	})
}

// Build compiles a main package of the workspace, once, and returns the program.
func Build(t T, pkg string) string {
	t.Helper()
	return Shared(t, pkg, func(t T) string {
		program := filepath.Join(tempDir(t), path.Base(pkg))
		build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", program, pkg)
		if testing.Testing() {
			// A build guided by a profile shares no package with the tests', and would double their time.
			build.Args = slices.Insert(build.Args, 2, "-pgo=off")
		}
		build.Dir = Root(t)
		if output, err := build.CombinedOutput(); err != nil {
			t.Fatalf("build %s: %v\n%s", pkg, err, output)
		}
		return program
	})
}

// Binary is the wickgate command.
func Binary(t T) string {
	t.Helper()
	return Build(t, "./cmd/wickgate")
}

func tempDir(t T) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "wickgate-e2e-")
	check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	return dir
}

var serial atomic.Int64

// Unique returns a name, valid as a key, that no other test has.
func Unique(prefix string) string { return fmt.Sprintf("%s%d", prefix, serial.Add(1)) }

var handedOut sync.Map

// FreeAddress returns an unused loopback address. Its port lies below those of
// outgoing connections, so that it stays free while its server is down.
func FreeAddress() *net.TCPAddr {
	for {
		addr := &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 20000 + rand.N(12000)}
		if _, taken := handedOut.LoadOrStore(addr.Port, true); taken {
			continue
		}
		if listener, err := net.ListenTCP("tcp", addr); err == nil {
			listener.Close()
			return addr
		}
	}
}

// Await fails the test unless the condition comes to hold.
func Await(t T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
