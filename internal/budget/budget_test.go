package budget

import (
	"context"
	"errors"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

const mb = 1 << 20

// fill takes the whole pool and all the passes that one owner can have.
func fill(t *testing.T, p *Pool, owner string) (holds []*Hold) {
	for {
		h := &Hold{Pool: p, Owner: Owner{owner}}
		if h.Add(t.Context(), mb, 0) != nil {
			return holds
		}
		holds = append(holds, h)
	}
}

func TestAFullPoolPassesSmallHoldsAndOtherOwners(t *testing.T) {
	p := NewPool(3 * mb)
	if got := len(fill(t, p, "ana")); got != 3+passesOfOne {
		t.Errorf("one owner holds %d MB", got)
	}
	if err := (&Hold{Pool: p, Owner: Owner{"ana"}}).Add(t.Context(), Small, 0); err != nil {
		t.Errorf("a small hold: %v", err)
	}
	if bo, cy := len(fill(t, p, "bo")), len(fill(t, p, "cy")); bo != passes-passesOfOne || cy != 0 {
		t.Errorf("the next owners hold %d and %d MB", bo, cy)
	}
}

func TestTheOwnerWhoHoldsLeastGoesNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(3 * mb)
		held := fill(t, p, "ana")
		fill(t, p, "bo")
		served := make(chan string, 2)
		for _, owner := range []string{"ana", "cy"} {
			go func() {
				if (&Hold{Pool: p, Owner: Owner{owner}}).Need(t.Context(), mb) == nil {
					served <- owner
				}
			}()
			synctest.Wait()
		}
		held[len(held)-1].Release()
		if synctest.Wait(); len(served) != 1 || <-served != "cy" {
			t.Error("the newcomer was not the one to be served")
		}
	})
}

func TestAMeteredBodyWaitsOnlyOnceItIsLarge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewPool(mb)
		fill(t, p, "ana")
		for size, want := range map[int]error{Small: nil, 2 * Small: ErrFull} {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			h := &Hold{Pool: p, Owner: Owner{"ana"}}
			data, err := io.ReadAll(h.Meter(ctx, io.NopCloser(strings.NewReader(strings.Repeat("x", size))), mb))
			if cancel(); !errors.Is(err, want) || len(data) > Small+1 {
				t.Errorf("%d bytes: read %d, %v", size, len(data), err)
			}
		}
	})
}

func TestHoldsThatGrowAllFinishWithinTheBoundAndLeaveNothing(t *testing.T) {
	const steps, largest = 4, mb
	rapid.Check(t, func(rt *rapid.T) {
		p := NewPool(rapid.Int64Range(1, 8*mb).Draw(rt, "size"))
		var calls sync.WaitGroup
		for i, adds := range rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, largest), 1, steps), 1, 60).Draw(rt, "calls") {
			calls.Go(func() {
				h := &Hold{Pool: p, Owner: Owner{string(rune('a' + i%3))}}
				impatient := i%5 == 0
				var parts sync.WaitGroup
				for _, n := range adds {
					parts.Go(func() {
						patience := time.Minute
						if impatient {
							patience = 0
						}
						err := h.Add(t.Context(), n, patience)
						p.mu.Lock()
						defer p.mu.Unlock()
						if err != nil && !impatient || p.used > p.size+passes*steps*largest || p.passes > passes {
							t.Errorf("%d bytes and %d passes are out: %v", p.used, p.passes, err)
						}
					})
				}
				if i%7 != 0 { // the others leave while they wait
					parts.Wait()
					h.Keep(int64(adds[0]))
				}
				h.Release()
				parts.Wait()
			})
		}
		calls.Wait()
		if p.used != 0 || p.passes != 0 || p.Waiting() != 0 || len(p.accounts) != 0 {
			rt.Fatalf("left over: %+v", p)
		}
	})
}
