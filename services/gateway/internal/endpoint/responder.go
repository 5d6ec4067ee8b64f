package endpoint

import (
	"bytes"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/labstack/echo/v4"

	"github.com/wickgate/wickgate/internal/budget"
	"github.com/wickgate/wickgate/services/gateway/internal/wire"
)

const (
	// stallTimeout frees a stream whose client has stopped reading.
	stallTimeout = 30 * time.Second
	// largestPooled keeps a rare huge answer from pinning its buffer.
	largestPooled = 1 << 20
)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// A responder answers with plain JSON, unless something has to be said before
// the reply: then it turns into an event stream. A write can fail only because
// the client has left, so its error is of no use.
type responder struct {
	w    http.ResponseWriter
	room budget.Hold

	mu        sync.Mutex // the calls of a batch share the responder
	streaming bool
	// quiet keeps a stream open through proxies while, say, a person fills in a form.
	quiet *time.Timer
	ended bool
}

func acceptsStream(request *http.Request) bool {
	return strings.Contains(request.Header.Get(echo.HeaderAccept), "text/event-stream")
}

func (r *responder) setHeader(name, value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.w.Header().Set(name, value)
}

func (r *responder) accept() { r.w.WriteHeader(http.StatusAccepted) }

func (r *responder) reply(id jsontext.Value, reply wire.Reply, revision wire.Revision) {
	status := http.StatusOK
	if failure, ok := reply.(*wire.Error); ok && failure.Status != 0 {
		status = failure.Status
	}
	buffer := buffers.Get().(*[]byte)
	*buffer = wire.AppendResponse((*buffer)[:0], id, reply, revision)
	r.finish(status, *buffer)
	if cap(*buffer) <= largestPooled {
		buffers.Put(buffer)
	}
}

func (r *responder) replyAll(responses [][]byte) {
	if len(responses) == 0 {
		r.accept()
		return
	}
	r.finish(http.StatusOK, append(append([]byte{'['}, bytes.Join(responses, []byte{','})...), ']'))
}

func (r *responder) finish(status int, body []byte) {
	if r.streaming {
		r.notify(body)
		return
	}
	header := r.w.Header()
	header[echo.HeaderContentType] = []string{echo.MIMEApplicationJSON}
	header[echo.HeaderContentLength] = []string{strconv.Itoa(len(body))}
	r.w.WriteHeader(status)
	r.write(body)
}

// notify sends one message as an event.
func (r *responder) notify(message []byte) {
	// Relayed JSON may be spread over lines. A line break can only be white space in it.
	if bytes.ContainsAny(message, "\r\n") {
		message = bytes.ReplaceAll(bytes.ReplaceAll(message, []byte("\r"), nil), []byte("\n"), nil)
	}
	r.stream([]byte("event: message\ndata: "), message, []byte("\n\n"))
}

func (r *responder) keepAlive() { r.stream([]byte(":\n\n")) }

// end must be called before the handler returns.
func (r *responder) end() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended = true; r.quiet != nil {
		r.quiet.Stop()
	}
}

func (r *responder) stream(pieces ...[]byte) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ended {
		return
	}
	if r.streaming {
		r.quiet.Reset(keepAliveEvery)
	} else {
		r.streaming, r.quiet = true, time.AfterFunc(keepAliveEvery, r.keepAlive)
		header := r.w.Header()
		header.Set(echo.HeaderContentType, "text/event-stream")
		header.Set(echo.HeaderCacheControl, "no-store")
		header.Set("X-Accel-Buffering", "no")
		r.w.WriteHeader(http.StatusOK)
	}
	control := http.NewResponseController(r.w)
	for _, piece := range pieces {
		_ = control.SetWriteDeadline(time.Now().Add(stallTimeout))
		r.write(piece)
	}
	_ = control.Flush()
	_ = control.SetWriteDeadline(time.Time{})
}
