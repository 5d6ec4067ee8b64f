// Command bench measures Wickgate, on default settings, beside Google's MCP Toolbox.
// Runs are interleaved and figures are medians: only the ratios of one run mean anything.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/wickgate/wickgate/e2e/stack"
)

var cases = map[string]func(*bench){
	"small":   (*bench).smallAnswers,
	"write":   (*bench).writes,
	"proxy":   (*bench).proxiedCalls,
	"large":   (*bench).largeAnswers,
	"latency": (*bench).addedLatency,
	"start":   (*bench).firstStart,
	"change":  (*bench).changeDelay,
	"wide":    (*bench).wide,
	"tenfold": (*bench).tenfold,
	"history": (*bench).history,
	"scale":   (*bench).scaling,
	"memory":  (*bench).memory,
	"soak":    (*bench).soak,
	"profile": (*bench).guideProfile,
}

// A bench is the program's settings, and the stack.T of the case that is running.
type bench struct {
	cases    []string
	duration time.Duration
	rounds   int
	rows     *regexp.Regexp
	runs     int
	cpu      bool
	plot     string

	comparisons []comparison
	cleanups    []func()
	failed      bool
}

func main() {
	log.SetFlags(0)
	b := &bench{}
	names := flag.String("cases", "small,write,proxy,large,latency,start,change,wide,tenfold,scale,memory", "what to measure")
	flag.DurationVar(&b.duration, "d", 10*time.Second, "length of one run")
	flag.IntVar(&b.rounds, "rounds", 3, "runs of each subject")
	flag.BoolVar(&b.cpu, "cpu", false, "measure CPU time per call (Linux) instead of the audit's lag")
	b.rows = regexp.MustCompile("")
	flag.TextVar(b.rows, "rows", b.rows, "a `regexp` that picks rows of wide and tenfold by name")
	flag.IntVar(&b.runs, "runs", 10_000_000, "how many runs history reads")
	flag.StringVar(&b.plot, "plot", "", "an SVG `file` in which to draw the figures that are beside the peer's")
	flag.Parse()
	b.cases = strings.Split(*names, ",")
	for _, name := range b.cases {
		if cases[name] == nil {
			log.Fatalf("no case %q; choose from %s", name, slices.Sorted(maps.Keys(cases)))
		}
	}
	if b.rounds < 1 {
		log.Fatal("-rounds must be 1 or more")
	}
	stack.Main(b)
}

// Run gives each case new processes, and returns the exit code.
func (b *bench) Run() int {
	for _, name := range b.cases {
		done := make(chan struct{})
		go func() {
			defer close(done)
			defer b.cleanUp()
			cases[name](b)
		}()
		if <-done; b.failed {
			return 1
		}
	}
	if b.plot != "" {
		if err := b.writePlot(); err != nil {
			log.Print("bench: ", err)
			return 1
		}
	}
	return 0
}

func (b *bench) cleanUp() {
	for _, cleanup := range slices.Backward(b.cleanups) {
		cleanup()
	}
	b.cleanups = nil
}

func (b *bench) Helper()                         {}
func (b *bench) Failed() bool                    { return b.failed }
func (b *bench) Cleanup(cleanup func())          { b.cleanups = append(b.cleanups, cleanup) }
func (b *bench) Logf(format string, args ...any) { log.Printf(format, args...) }

func (b *bench) Fatalf(format string, args ...any) {
	b.failed = true
	log.Printf("bench: "+format, args...)
	runtime.Goexit()
}

func (b *bench) check(err error) {
	if err != nil {
		b.Fatalf("%v", err)
	}
}

// result prints one figure, with its goal.
func result(name, goal, format string, args ...any) {
	fmt.Printf("%-46s %-52s goal: %s\n", name, fmt.Sprintf(format, args...), goal)
}

func median[V any](values []V, figure func(V) float64) float64 {
	figures := make([]float64, len(values))
	for i, value := range values {
		figures[i] = figure(value)
	}
	slices.Sort(figures)
	return (figures[len(figures)/2] + figures[(len(figures)-1)/2]) / 2
}
