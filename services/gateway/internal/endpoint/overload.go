package endpoint

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/services/gateway/internal/calls"
	"github.com/wickgate/wickgate/services/gateway/internal/dispatch"
	"github.com/wickgate/wickgate/services/gateway/internal/wire"
)

const (
	// requestWait is how long a large request or listing waits for memory.
	requestWait = 3 * time.Second
	uploadTime  = time.Minute

	// A client must take each piece of a large answer within stallTimeout, or
	// within crowdedTimeout while other answers wait for its memory.
	pieceBytes     = 512 << 10
	crowdedTimeout = 5 * time.Second
)

// Limits bound what an endpoint takes on.
type Limits struct {
	Streams int
	// Bytes is the budget for large answers. Large requests get half as much again.
	Bytes int64
}

type capacity struct {
	requests, answers *budget.Pool
	maxStreams        int64
	streams           atomic.Int64
}

func newCapacity(limits Limits) *capacity {
	return &capacity{requests: budget.NewPool(limits.Bytes / 2), answers: budget.NewPool(limits.Bytes), maxStreams: int64(limits.Streams)}
}

// shed is the answer to a request of which nothing was run.
func (x *exchange) shed(reason string) *wire.Error {
	calls.ShedHere.Inc()
	x.runner.Tally.Count(x.caller.User, 1)
	x.out.setHeader(echo.HeaderRetryAfter, "2")
	return unavailable(dispatch.Overloaded(reason, "gateways"))
}

// openStream counts a listening stream until closeStream, which is due either way.
func (x *exchange) openStream() *wire.Error {
	if x.capacity.streams.Add(1) > x.capacity.maxStreams {
		return x.shed(fmt.Sprintf("the gateway has the %d open streams that it may", x.capacity.maxStreams))
	}
	return nil
}

func (x *exchange) closeStream() { x.capacity.streams.Add(-1) }

// openHolds lets the caller's request and its answer take memory until releaseHolds.
func (x *exchange) openHolds() {
	owner := budget.Owner{x.caller.User.Id}
	x.upload.Pool, x.upload.Owner = x.capacity.requests, owner
	x.out.room.Pool, x.out.room.Owner = x.capacity.answers, owner
	x.caller.Room = &x.out.room
}

func (x *exchange) releaseHolds() {
	x.upload.Release()
	x.out.room.Release()
}

func (x *exchange) readBody() ([]byte, *wire.Error) {
	body, err := x.readAll()
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return nil, refuse(http.StatusRequestEntityTooLarge, "the request is larger than the limit of 4 MB; send less at a time")
	case errors.Is(err, budget.ErrFull):
		return nil, x.shed(err.Error())
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "the request's body was cut short")
	}
	return body, nil
}

func (x *exchange) readAll() (body []byte, err error) {
	size := x.request.ContentLength
	if size > MaxBody {
		return nil, &http.MaxBytesError{Limit: MaxBody}
	}
	if size >= 0 {
		if err := x.expect(int(size)); err != nil {
			return nil, err
		}
		body = make([]byte, size)
		_, err = io.ReadFull(x.request.Body, body)
		return body, err
	}
	limited := http.MaxBytesReader(x.out.w, x.request.Body, MaxBody)
	if body, err = io.ReadAll(io.LimitReader(limited, budget.Small)); err != nil || len(body) < budget.Small {
		return body, err
	}
	if err := x.expect(MaxBody); err != nil {
		return nil, err
	}
	rest, err := io.ReadAll(limited)
	x.upload.Keep(int64(len(body) + len(rest)))
	return append(body, rest...), err
}

// expect makes room for a body. A large one must then arrive in time; net/http lifts that deadline at its end.
func (x *exchange) expect(size int) error {
	if size <= budget.Small {
		return nil
	}
	err := x.upload.Add(x.request.Context(), size, requestWait)
	_ = http.NewResponseController(x.out.w).SetReadDeadline(time.Now().Add(uploadTime))
	if err != nil {
		// Many clients read no answer until they have sent everything.
		_, _ = io.CopyN(io.Discard, x.request.Body, MaxBody+1)
	}
	return err
}

// write cuts off a client that is too slow for a large body, which frees the body's memory.
func (r *responder) write(body []byte) {
	if len(body) <= budget.Small {
		_, _ = r.w.Write(body)
		return
	}
	control := http.NewResponseController(r.w)
	var mu sync.Mutex
	var watch *time.Timer
	since, done := time.Now(), false
	mu.Lock()
	watch = time.AfterFunc(crowdedTimeout, func() {
		mu.Lock()
		defer mu.Unlock()
		switch stalled := time.Since(since); {
		case done:
		case stalled >= stallTimeout || stalled >= crowdedTimeout && r.room.Pool != nil && r.room.Pool.Waiting() > 0:
			_ = control.SetWriteDeadline(time.Now())
		default:
			watch.Reset(time.Second)
		}
	})
	mu.Unlock()
	defer watch.Stop()
	_ = control.SetWriteDeadline(time.Time{})
	for len(body) > 0 {
		n, err := r.w.Write(body[:min(len(body), pieceBytes)])
		if body = body[n:]; err != nil {
			body = nil
		}
		mu.Lock()
		since, done = time.Now(), len(body) == 0
		mu.Unlock()
	}
}
