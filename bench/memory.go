package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wickgate/wickgate/e2e/stack"
)

const (
	idleMB, streamsMB, loadedMB = 60, 500, 1000
	// settleTime lets a service notice that it is idle.
	settleTime = 16 * time.Second
	// poolTime is how long a worker keeps an unused connection to an upstream.
	poolTime = 50 * time.Second
)

// A weighing is one gateway and one worker, on default settings, under one load after another.
type weighing struct {
	*upstream
	gateway, worker *stack.Process
	bulk            *bulk
	// The loads are user's. Meanwhile other wants a large answer too.
	user, other target
}

// A form is a way for an answer to be large.
type form struct {
	name, tool, id, selection string
	upload                    int
}

func (b *bench) memory() {
	u := b.startUpstream(work{method: http.MethodGet, kb: 1})
	s := stack.Cluster(b, stack.Options{})
	w := &weighing{upstream: u, gateway: s.Gateways[0], worker: s.Workers[0]}
	small := u.wickgate("small calls", s, w.gateway.URL)
	w.user, w.other, w.bulk = small.target, u.caller("", s, w.gateway.URL).target, u.startBulk(s)
	w.other.Arguments = stack.Args{"tool_id": "conn:other/read", "params": stack.Args{"id": "1"}}

	w.idle("Idle, fresh")
	u.load(small, 128, 3*time.Second)
	w.idle("Idle, after small calls")
	plain, h2 := form{name: "plain", tool: "bulk%d/read", id: "plain"}, form{name: "HTTP/2", tool: "h2/read", id: "plain"}
	for _, f := range []form{
		plain, h2,
		{name: "chunked", tool: plain.tool, id: "chunked"},
		{name: "gzip", tool: plain.tool, id: "gzip"},
		{name: "full of secrets", tool: plain.tool, id: "secrets"},
		{name: "select", tool: plain.tool, id: "plain", selection: "[items[*].name, note]"},
		{name: "proxied", tool: "proxied/item", id: "json"},
		{name: "proxied as events", tool: "proxied/item", id: "events"},
	} {
		w.answers(f)
	}
	time.Sleep(poolTime)
	time.Sleep(settleTime)
	result("A minute after those answers", "none", "gateway %.0f MB, worker %.0f MB", w.residentMB(w.gateway), w.residentMB(w.worker))
	w.streams(10_000)
	w.contain()
	w.flood(form{name: "gzip", tool: plain.tool, id: "gzip"}, w.readAll)
	w.flood(form{name: "writes", tool: "bulk%d/write", id: "plain"}, w.readAll)
	w.flood(form{name: "each with 1 MB sent", tool: "bulk%d/write", id: "plain", upload: 990_000}, w.readAll)
	w.flood(form{name: "never read", tool: plain.tool, id: "plain"}, w.readNothing)
	w.worker.Kill() // hanging up does not cancel these calls, and the upstream would wait for them
}

// contain restarts both services with the limit that they would set themselves in a container of 1 GB.
func (w *weighing) contain() {
	for _, p := range []*stack.Process{w.worker, w.gateway} {
		p.Stop(w)
		p.Env = append(p.Env, fmt.Sprint("GOMEMLIMIT=", loadedMB*900_000))
		p.Start(w).AwaitReady(w)
	}
	fmt.Println("From here on with Go's memory limit as in a container of 1 GB:")
}

func (w *weighing) idle(name string) {
	time.Sleep(settleTime)
	gateway, worker := w.residentMB(w.gateway), w.residentMB(w.worker)
	w.bounded(max(gateway, worker) < idleMB, name, "under 60 MB", "gateway %.0f MB, worker %.0f MB", gateway, worker)
}

// peaks runs a load, and prints the most that each service had in memory meanwhile, as Linux counts it.
func (w *weighing) peaks(name string, load func()) {
	for _, p := range []*stack.Process{w.gateway, w.worker} {
		w.check(os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", p.PID()), []byte("5"), 0))
	}
	load()
	gateway, worker := w.peakMB(w.gateway), w.peakMB(w.worker)
	w.bounded(max(gateway, worker) <= loadedMB, name, "1 GB each", "gateway %.0f MB, worker %.0f MB", gateway, worker)
}

func (b *bench) peakMB(p *stack.Process) (kib float64) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.PID()))
	b.check(err)
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(peak, &kib)
	b.check(err)
	return kib * 1024 / 1e6
}

// messages returns the call for each instance.
func (w *weighing) messages(f form) (messages [bulkInstances][]byte) {
	for i := range messages {
		params := stack.Args{"id": f.id}
		if !strings.HasSuffix(f.tool, "/read") {
			params["name"] = strings.Repeat("x", max(f.upload, 1))
		}
		tool := "conn:" + strings.Replace(f.tool, "%d", fmt.Sprint(i), 1)
		messages[i] = w.user.message(stack.Args{"tool_id": tool, "params": params, "select": f.selection})
	}
	return messages
}

// answers has 200 large answers come at once, which must all arrive whole.
func (w *weighing) answers(f form) {
	const calls = 200
	w.peaks(fmt.Sprintf("%d x 4 MB, %s", calls, f.name), func() {
		w.bulk.expect(calls)
		messages, ctx := w.messages(f), w.context()
		var group errgroup.Group
		for i := range calls {
			group.Go(func() error { return w.readAll(ctx, messages[i%bulkInstances]) })
		}
		w.check(group.Wait())
	})
}

func (w *weighing) readAll(ctx context.Context, message []byte) error {
	size, err := w.user.post(ctx, message)
	if err == nil && size < 900_000 {
		return fmt.Errorf("an answer has only %d bytes", size)
	}
	return err
}

func (w *weighing) readNothing(ctx context.Context, message []byte) error {
	ctx, cancel := context.WithTimeout(ctx, 25*time.Second)
	defer cancel()
	if response, err := w.user.send(ctx, http.MethodPost, message); err == nil {
		defer response.Body.Close()
	}
	<-ctx.Done()
	return errLeft
}

// flood has ten times as many come. Each must end in a way that the docs name, and other calls must go on.
func (w *weighing) flood(f form, call func(context.Context, []byte) error) {
	const calls = 2000
	var ends sync.Map // outcome to *atomic.Int64
	count := func(outcome string) *atomic.Int64 {
		n, _ := ends.LoadOrStore(outcome, new(atomic.Int64))
		return n.(*atomic.Int64)
	}
	w.peaks(fmt.Sprintf("%d x 4 MB, %s", calls, f.name), func() {
		wave, messages, ctx := w.bulk.expect(calls), w.messages(f), w.context()
		stopBystander := w.bystander(ctx)
		var group errgroup.Group
		for i := range calls {
			group.Go(func() error {
				outcome, err := outcomeOf(call(ctx, messages[i%bulkInstances]))
				count(outcome).Add(1)
				return err
			})
		}
		w.check(group.Wait())
		w.check(stopBystander())
		if arrived, shed := wave.arrived.Load(), count("shed").Load(); strings.HasSuffix(f.tool, "/write") && arrived+shed != calls {
			w.Fatalf("of %d writes, %d were shed, yet %d reached the upstream", calls, shed, arrived)
		}
	})
	counts := map[string]int64{}
	ends.Range(func(outcome, n any) bool {
		counts[outcome.(string)] = n.(*atomic.Int64).Load()
		return true
	})
	var parts []string
	for _, outcome := range slices.Sorted(maps.Keys(counts)) {
		parts = append(parts, fmt.Sprint(counts[outcome], " ", outcome))
	}
	result("  with other calls served meanwhile", "none", "%s", strings.Join(parts, ", "))
}

var errLeft = errors.New("the client left")

func outcomeOf(err error) (string, error) {
	switch {
	case err == nil:
		return "whole", nil
	case errors.Is(err, errLeft):
		return "left", nil
	case errors.Is(err, io.ErrUnexpectedEOF): // a flood can stall a client for long enough
		return "cut off", nil
	case strings.Contains(err.Error(), "Nothing was run"):
		return "shed", nil
	case strings.Contains(err.Error(), "in memory at once"), strings.Contains(err.Error(), "timed out after"):
		return "out of time", nil
	}
	return "failed", err
}

// bystander makes small calls, and another user's large ones, until it is stopped. None may fail.
func (w *weighing) bystander(ctx context.Context) (stop func() error) {
	var stopped atomic.Bool
	var group errgroup.Group
	for _, t := range []target{w.user, w.other} {
		group.Go(func() (err error) {
			for message := t.message(t.Arguments); err == nil && !stopped.Load(); time.Sleep(100 * time.Millisecond) {
				_, err = t.post(ctx, message)
			}
			return err
		})
	}
	return func() error {
		stopped.Store(true)
		if err := group.Wait(); err != nil {
			return fmt.Errorf("a call beside the flood: %w", err)
		}
		return nil
	}
}

// streams opens listening streams on a new gateway, and lets each get its first keep-alive.
func (w *weighing) streams(clients int) {
	w.gateway.Stop(w)
	w.gateway.Start(w).AwaitReady(w)
	listener := w.user
	listener.URL += "/instances/proxied"
	ctx := w.context()
	var open atomic.Int64
	var opening errgroup.Group
	opening.SetLimit(64)
	for range clients {
		opening.Go(func() error {
			response, err := listener.send(ctx, http.MethodGet, nil) //nolint:bodyclose // the end of ctx closes it
			if err != nil {
				return err
			} else if response.StatusCode != http.StatusOK {
				return fmt.Errorf("a stream got %s", response.Status)
			}
			open.Add(1)
			go func() {
				_, _ = io.Copy(io.Discard, response.Body) // however it ends, it is not open
				open.Add(-1)
			}()
			return nil
		})
	}
	w.check(opening.Wait())
	time.Sleep(30 * time.Second)
	peak := w.peakMB(w.gateway)
	w.bounded(peak <= streamsMB && open.Load() == int64(clients), fmt.Sprintf("%d idle streaming clients", clients), "500 MB",
		"gateway %.0f MB, with %d still open", peak, open.Load())
}
