package upstream

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/rawjson"
	"github.com/wickgate/wickgate/services/worker/internal/answer"
)

const (
	maxErrorBody = 64 << 10
	// drainTime is how long a stream may take to end after its answer, so that its connection is kept.
	drainTime = 10 * time.Millisecond
	receipt   = `{"id":""}`
)

// A tap lies under mcp-go's transport, which frames requests, carries the
// session, resumes streams and says goodbye. Left to read answers, that
// transport would round numbers, drop statuses and challenges, and mix the
// notifications of all calls. So the tap reads them, and hands it a receipt.
type tap struct{ s *session }

func (t tap) RoundTrip(req *http.Request) (*http.Response, error) {
	x, ok := req.Context().Value(exchangeKey{}).(*exchange)
	if !ok {
		return t.s.do(req, t.s.latestCredentials(), false)
	}
	resuming := req.Method == http.MethodGet
	x.setAccepted(true)
	resp, err := t.s.do(req, x.req.Credentials, x.req.Write && !resuming)
	if err != nil {
		if resuming {
			// A refusal here says nothing of the request, which must not be sent again.
			err = badAnswer("could not resume its stream: %v", err)
		}
		x.setAccepted(resuming || errors.Is(err, egress.ErrUnknownOutcome))
		x.settle(nil, err)
		return nil, err
	}
	defer resp.Body.Close()
	cursor, err := t.read(x, resp)
	if err != nil {
		x.settle(nil, err)
		return nil, err
	}
	body := receipt
	switch {
	case !x.settled():
		body = cursor
	case resuming:
		body = "data: " + receipt + "\n\n"
	default:
		resp.Header["Content-Type"] = []string{"application/json"}
	}
	return &http.Response{StatusCode: http.StatusOK, Header: resp.Header, Body: io.NopCloser(strings.NewReader(body))}, nil
}

// read gives x the messages of resp, and returns the event that says where a stream can resume.
func (t tap) read(x *exchange, resp *http.Response) (cursor string, err error) {
	limit := t.s.pool.cfg.MaxMessage
	switch kind := mediaType(resp); kind {
	case "application/json":
		body, err := x.readAnswer(resp, limit)
		if err == nil {
			err = x.receive(body)
		}
		if err == nil && !x.settled() {
			err = badAnswer("answered with JSON that is not the response to the request")
		}
		return "", err
	case "text/event-stream":
		events := newEventReader(resp.Body, limit)
		defer events.close()
		events.ctx, events.room = x.ctx, x.req.Room
		for !x.settled() {
			x.req.Room.Keep(0) // the event before was passed on
			data, err := events.next()
			if errors.Is(err, io.EOF) {
				return events.cursor(), nil
			} else if err != nil {
				return "", err
			}
			if err := x.receive(data); err != nil {
				return "", err
			}
		}
		defer time.AfterFunc(drainTime, func() { resp.Body.Close() }).Stop()
		_, _ = io.Copy(io.Discard, resp.Body)
		return "", nil
	default:
		return "", badAnswer("answered HTTP %d with %q in place of JSON or an event stream; check that the URL is an MCP endpoint", resp.StatusCode, kind)
	}
}

func mediaType(resp *http.Response) string {
	kind, _, _ := strings.Cut(resp.Header.Get("Content-Type"), ";")
	return strings.ToLower(strings.TrimSpace(kind))
}

// readAnswer is readBody once there is room for the body.
func (x *exchange) readAnswer(resp *http.Response, limit int) ([]byte, error) {
	if resp.ContentLength < 0 {
		resp.Body = x.req.Room.Meter(x.ctx, resp.Body, limit)
	} else if err := x.req.Room.Need(x.ctx, min(int(resp.ContentLength), limit)); err != nil {
		return nil, err
	}
	return readBody(resp, limit)
}

func readBody(resp *http.Response, limit int) ([]byte, error) {
	if resp.ContentLength > int64(limit) {
		return nil, tooLarge(limit)
	}
	body := bytes.NewBuffer(make([]byte, 0, max(resp.ContentLength, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(io.LimitReader(resp.Body, int64(limit)+1)); err != nil {
		return nil, fmt.Errorf("the MCP server's answer broke off: %w", err)
	}
	if body.Len() > limit {
		return nil, tooLarge(limit)
	}
	return body.Bytes(), nil
}

// do sends req with credentials. An answer outside 2xx is a *StatusError.
func (s *session) do(req *http.Request, credentials Credentials, write bool) (*http.Response, error) {
	out := req.WithContext(egress.MarkWrite(req.Context(), write))
	for challenged := false; ; challenged = true {
		out.URL = s.endpoint
		if err := credentials.Authorize(out); err != nil {
			return nil, err
		}
		resp, err := s.roundTrip(out, write)
		if err != nil {
			return nil, answer.Explain(req.Context(), s.endpoint, err)
		}
		if resp.StatusCode/100 == 2 {
			return resp, nil
		}
		body, _ := readBody(resp, maxErrorBody)
		resp.Body.Close()
		refusal := &StatusError{resp.StatusCode, resp.Header, body, ParseRPCError(rawjson.Members(body).Get("error"))}
		if resp.StatusCode != http.StatusUnauthorized && resp.StatusCode != http.StatusForbidden {
			return nil, refusal
		}
		if again, err := credentials.Challenged(req.Context(), resp, challenged); err != nil {
			return nil, fmt.Errorf("%w: %w", err, refusal)
		} else if !again || challenged {
			return nil, refusal
		}
		if out = out.Clone(out.Context()); out.GetBody != nil {
			out.Body, _ = out.GetBody()
		}
	}
}

// roundTrip follows redirects only for reads. The handshake is one, and keeps
// the address that it ends at for the writes to come.
func (s *session) roundTrip(req *http.Request, write bool) (*http.Response, error) {
	if write {
		return s.target.Client.Transport.RoundTrip(req)
	}
	resp, err := s.target.Client.Do(req)
	if err == nil && s.lastID.Load() == 1 && s.info.ProtocolVersion == "" && resp.Request.Response != nil && !egress.LeftOrigin(resp.Request) {
		s.endpoint = resp.Request.URL
	}
	return resp, err
}

// newRequest starts a request of the legacy session that mcp-go's transport has no method for.
func (s *session) newRequest(ctx context.Context, method string, body []byte) *http.Request {
	req, _ := http.NewRequestWithContext(ctx, method, s.target.URL, bytes.NewReader(body)) // The handshake parsed the URL.
	req.Header.Set("Accept", "application/json, text/event-stream")
	req.Header.Set(mcp.HeaderProtocolVersion, s.info.ProtocolVersion)
	if id := s.transport.GetSessionId(); id != "" {
		req.Header.Set(transport.HeaderKeySessionID, id)
	}
	if body != nil {
		req.Header.Set("Content-Type", "application/json")
	}
	return req
}

// post sends a notification or a response.
func (s *session) post(credentials Credentials, message []byte) error {
	ctx, cancel := context.WithTimeout(s.ctx, asideTimeout)
	defer cancel()
	resp, err := s.do(s.newRequest(ctx, http.MethodPost, message), credentials, false)
	if err != nil {
		return err
	}
	_, _ = readBody(resp, maxErrorBody)
	return resp.Body.Close()
}
