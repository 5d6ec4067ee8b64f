package main

import (
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/adminapi"
)

func (b *bench) smallAnswers() {
	u := b.startUpstream(work{method: http.MethodGet, kb: 1})
	peer, up, apart := u.toolbox(), u.up(), u.cluster()
	u.measure(128, peer, up, apart)
	b.besidePeer("2x, aim 3x", throughput("1 KB, 128 clients, up", up, peer))
	b.besidePeer("1.7x, aim 2x", throughput("1 KB, 128 clients, three processes", apart, peer))
	for _, s := range []*subject{up, apart} {
		b.besidePeer("1x or less, aim 0.5x", comparison{"1 KB, 128 clients, p99, " + s.name, "ms, less is better", "%.1f", median(s.runs, run.p99), median(peer.runs, run.p99)})
	}
	b.overheads(peer, up, apart)
}

func (b *bench) writes() {
	b.besideToolbox(work{method: http.MethodPost, kb: 1}, 128, "POST, 128 clients, up", "1.5x, aim 2x")
}

func (b *bench) largeAnswers() {
	b.besideToolbox(work{method: http.MethodGet, kb: 256}, 32, "256 KB, 32 clients, up", "4x, aim 8x")
}

func (b *bench) besideToolbox(w work, clients int, name, goal string) {
	u := b.startUpstream(w)
	peer, up := u.toolbox(), u.up()
	u.measure(clients, peer, up)
	b.besidePeer(goal, throughput(name, up, peer))
	b.overheads(peer, up)
}

func throughput(name string, s, peer *subject) comparison {
	return comparison{name, "calls/s", "%.0f", median(s.runs, run.rate), median(peer.runs, run.rate)}
}

// overheads prints the CPU time per call, or the longest that the audit lagged behind a run.
func (b *bench) overheads(subjects ...*subject) {
	for _, s := range subjects {
		if b.cpu {
			result("  CPU per call, "+s.name, "none", "%.0f µs", median(s.runs, func(r run) float64 { return r.CPU }))
		} else if s.stack != nil {
			var worst time.Duration
			for _, r := range s.runs {
				worst = max(worst, r.auditLag)
			}
			result("  audit complete after a run, "+s.name, "1 s", "%.0f ms at worst", milliseconds(worst))
		}
	}
}

func (b *bench) addedLatency() {
	u := b.startUpstream(work{method: http.MethodGet, kb: 1, delayMS: 5})
	direct, peer, up := u.direct(), u.toolbox(), u.up()
	u.measure(1, direct, peer, up)
	base := median(direct.runs, run.p50)
	ours, theirs := median(up.runs, run.p50)-base, median(peer.runs, run.p50)-base
	b.besidePeer("1.5x or less, aim 1x", comparison{"One client, 5 ms upstream, time added", "ms, less is better", "%.2f", ours, theirs})
}

func (b *bench) firstStart() {
	stack.Binary(b)
	var starts []time.Duration
	var resident []float64
	for range b.rounds {
		began := time.Now()
		s := stack.Up(b, stack.Options{})
		starts = append(starts, time.Since(began))
		time.Sleep(b.duration)
		resident = append(resident, b.residentMB(s.Up))
		s.Up.Stop(b)
	}
	result("First start of up", "3 s", "%.2f s", median(starts, time.Duration.Seconds))
	result("Idle memory of up, Postgres aside", "150 MB", "%.0f MB at most", slices.Max(resident))
}

func (b *bench) residentMB(p *stack.Process) float64 {
	output, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(p.PID())).Output()
	b.check(err)
	kib, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	b.check(err)
	return kib * 1024 / 1e6
}

// changeDelay times whole admin requests, which return once every replica has acknowledged.
func (b *bench) changeDelay() {
	s := stack.Cluster(b, stack.Options{Gateways: 2, Workers: 2})
	var delays []time.Duration
	for began := time.Now(); time.Since(began) < b.duration && len(delays) < 1000; {
		sent := time.Now()
		s.Change(b, http.MethodPost, "/users", adminapi.UserSpec{Email: fmt.Sprintf("user%d@example.com", len(delays))})
		delays = append(delays, time.Since(sent))
	}
	result("A change reaches two gateways and two workers", "100 ms", "%.1f ms; %.1f ms at worst of %d",
		median(delays, milliseconds), milliseconds(slices.Max(delays)), len(delays))
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }
