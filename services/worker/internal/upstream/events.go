package upstream

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/wickgate/wickgate/internal/budget"
)

var streamBuffers = sync.Pool{New: func() any { return bufio.NewReader(nil) }}

// An eventReader reads a stream of server-sent events.
type eventReader struct {
	in        *bufio.Reader
	limit     int
	id, retry string
	// A large event waits for room, if that is set, until ctx ends.
	room *budget.Hold
	ctx  context.Context
}

func newEventReader(r io.Reader, limit int) *eventReader {
	in := streamBuffers.Get().(*bufio.Reader)
	in.Reset(r)
	return &eventReader{in: in, limit: limit}
}

func (r *eventReader) close() {
	r.in.Reset(nil)
	streamBuffers.Put(r.in)
}

// cursor returns an event that holds only what a client needs to resume.
func (r *eventReader) cursor() string { return "id: " + r.id + "\nretry: " + r.retry + "\n\n" }

// next returns the data of the next message event that has any, or io.EOF.
func (r *eventReader) next() ([]byte, error) {
	var data []byte
	message := true
	for {
		line, err := r.line(len(data))
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "data":
			if data == nil {
				data = value
			} else {
				data = append(append(data, '\n'), value...)
			}
		case "event":
			message = len(value) == 0 || string(value) == "message"
		case "id":
			r.id = string(value)
		case "retry":
			r.retry = string(value)
		}
		switch {
		case len(data) > r.limit:
			return nil, tooLarge(r.limit)
		case len(line) > 0 && err == nil:
		case message && len(bytes.TrimSpace(data)) > 0:
			return data, nil
		case err != nil:
			return nil, err
		default:
			data, message = nil, true
		}
	}
}

// line returns a line that is the caller's to keep, of an event that has so many bytes already.
func (r *eventReader) line(before int) (line []byte, err error) {
	for err = bufio.ErrBufferFull; errors.Is(err, bufio.ErrBufferFull); {
		if before+len(line) > budget.Small {
			if err := r.room.Need(r.ctx, r.limit); err != nil {
				return nil, err
			}
		}
		if len(line) > budget.Small && cap(line)-len(line) < r.in.Size() {
			// append would grow it by a quarter, and leave five times its size as garbage.
			line = append(make([]byte, 0, min(4*len(line), r.limit+2*r.in.Size())), line...)
		}
		var part []byte
		part, err = r.in.ReadSlice('\n')
		if line = append(line, part...); len(line) > r.limit+len("data: \r\n") {
			return nil, tooLarge(r.limit)
		}
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fmt.Errorf("the MCP server's stream broke off: %w", err)
	}
	return bytes.TrimRight(bytes.TrimPrefix(line, []byte("\ufeff")), "\r\n"), err
}
