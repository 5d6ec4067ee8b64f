package upstream_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/fakemcp"
	"github.com/wickgate/wickgate/services/worker/internal/upstream"
)

func answering(status int, contentType, body string) fakemcp.Handler {
	return func(c *fakemcp.Call) fakemcp.Reply {
		c.Writer.Header().Set("Content-Type", contentType)
		c.Writer.WriteHeader(status)
		fmt.Fprint(c.Writer, strings.ReplaceAll(body, "ID", c.ID()))
		return fakemcp.Reply{}
	}
}

func TestBadAnswersAreClearErrorsAndNeverResent(t *testing.T) {
	for name, c := range map[string]struct {
		handler fakemcp.Handler
		want    string
		unknown bool
	}{
		"html":      {answering(200, "text/html", "<p>Sign in"), `"text/html" in place of JSON`, true},
		"cut JSON":  {answering(200, "application/json", `{"id":ID,"res`), "not a JSON-RPC message", true},
		"other id":  {answering(200, "application/json", `{"id":999,"result":{}}`), "not the response", true},
		"no result": {answering(200, "application/json", `{"id":ID,"result":7}`), "neither a result", true},
		"no answer": {answering(200, "text/event-stream", ": hi\n\n"), "without an answer", true},
		"no resume": {answering(200, "text/event-stream", "id: 1\nretry: 1\ndata:\n\n"), "could not resume", true},
		"dropped":   {func(*fakemcp.Call) fakemcp.Reply { panic(http.ErrAbortHandler) }, "closed the connection", true},
		"busy":      {answering(503, "text/plain", "later"), "HTTP 503: later", false},
		"bad input": {answering(400, "text/plain", "bad date"), "HTTP 400: bad date", false},
		"own words": {answering(400, "text/plain", "charged, but the checkout session is closed"), "HTTP 400: charged", false},
		"no record": {answering(404, "application/json", `{"id":ID,"error":{"code":-32602,"message":"no such order"}}`), "no such order", false},
	} {
		t.Run(name, func(t *testing.T) {
			s := fakemcp.New(fakemcp.Legacy)
			s.Tool("bad", c.handler)
			s.Tool("ping", pong)
			r := newRig(t, withoutGET(s), upstream.Config{})
			_, err := r.pool.Do(t.Context(), r.target, toolCall("ana", "bad"))
			r.wantError(err, c.want)
			if errors.Is(err, egress.ErrUnknownOutcome) != c.unknown || s.Count("tools/call") != 1 {
				t.Errorf("sent %d times, with the error %v", s.Count("tools/call"), err)
			}
			r.content(toolCall("ana", "ping"))
		})
	}
}

func TestA400ForAnUnknownSessionStartsANewOne(t *testing.T) {
	for _, body := range []string{
		`{"error":{"code":-32000,"message":"Bad Request: No valid session ID provided"}}`,
		`{"error":{"code":-32600,"message":"Bad Request: Missing session ID"}}`,
		"Invalid or missing session ID", "Invalid session ID\n", "session not found", `{"error":"Session has expired."}`,
	} {
		s := fakemcp.New(fakemcp.Legacy)
		s.Tool("ping", func(c *fakemcp.Call) fakemcp.Reply {
			if s.Count("initialize") > 1 {
				return pong(c)
			}
			c.Writer.WriteHeader(http.StatusBadRequest)
			fmt.Fprint(c.Writer, body)
			return fakemcp.Reply{}
		})
		newRig(t, s, upstream.Config{}).content(toolCall("ana", "ping"))
	}
}

func withoutGET(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			http.NotFound(w, r)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func TestEventsAreReadAsTheyAreWritten(t *testing.T) {
	s := fakemcp.New(fakemcp.Modern)
	s.Tool("get", answering(200, "Text/Event-Stream; charset=utf-8",
		"\ufeffdata:\r\n\r\n: hi\r\n\r\nevent: ping\r\ndata: x\r\n\r\ndata:{\"id\":ID,\r\ndata: \"result\":{\"content\":[]}}"))
	if got := newRig(t, s, upstream.Config{}).content(toolCall("ana", "get")); got != "[]" {
		t.Errorf("content = %s", got)
	}
}

func TestM6LongLineIsDeliveredOrRefusedForItsSize(t *testing.T) {
	text := strings.Repeat("x", 2<<20)
	s := fakemcp.New(fakemcp.Legacy)
	s.Tool("json", func(*fakemcp.Call) fakemcp.Reply { return fakemcp.Text("%s", text) })
	s.Tool("stream", func(c *fakemcp.Call) fakemcp.Reply { c.Log("info", "soon"); return fakemcp.Text("%s", text) })
	roomy, tight := newRig(t, s, upstream.Config{}), newRig(t, s, upstream.Config{MaxMessage: 1 << 20})
	for _, tool := range []string{"json", "stream"} {
		if !strings.Contains(roomy.content(toolCall("ana", tool)), text) {
			t.Errorf("%s: the text was cut", tool)
		}
		_, err := tight.pool.Do(t.Context(), tight.target, toolCall("ana", tool))
		tight.wantError(err, "larger than the limit of 1048576 bytes")
	}
}

func TestListsWithoutEndAreRefused(t *testing.T) {
	for want, page := range map[string]string{
		"same cursor twice": `{"tools":[],"nextCursor":""}`,
		"within 2000 pages": `{"tools":[],"nextCursor":"ID"}`,
		"10000 tools":       `{"tools":[{}` + strings.Repeat(",{}", 999) + `],"nextCursor":"ID"}`,
		"without an array":  `{"tools":7}`,
		"an array of tools": `{"tools":null}`,
		"list without an":   `{}`,
		"nothing is a tool": `{"tools":[1,"a",null,{}]}`,
		"is not a string":   `{"tools":[{"name":"a"}],"nextCursor":2}`,
	} {
		s := fakemcp.New(fakemcp.Modern)
		s.Handle("tools/list", answering(200, "application/json", `{"id":ID,"result":`+page+`}`))
		r := newRig(t, s, upstream.Config{})
		_, err := r.pool.List(t.Context(), r.target, as(""))
		r.wantError(err, want)
	}
}

func TestAnEmptyCursorIsFollowedUnlessItStartsTheListOver(t *testing.T) {
	for second, want := range map[string]string{
		`{"tools":[{"name":"a"}],"nextCursor":""}`: `[{"name":"a"}]`,
		`{"tools":[{"name":"b"}]}`:                 `[{"name":"a"} {"name":"b"}]`,
	} {
		s := fakemcp.New(fakemcp.Modern)
		s.Handle("tools/list", func(c *fakemcp.Call) fakemcp.Reply {
			if c.Params.Get("cursor") != nil {
				return fakemcp.Result("%s", second)
			}
			return fakemcp.Result(`{"tools":[{"name":"a"}],"nextCursor":""}`)
		})
		r := newRig(t, s, upstream.Config{})
		if listing, err := r.pool.List(t.Context(), r.target, as("")); err != nil || fmt.Sprint(listing.Tools) != want {
			t.Errorf("tools = %s, %v; want %s", listing.Tools, err, want)
		}
	}
}

func TestStalledWriteHasAnUnknownOutcome(t *testing.T) {
	eachRevision(t, func(r *rig, s *fakemcp.Server) {
		ctx, cancel := context.WithCancelCause(r.Context())
		s.Tool("stall", func(c *fakemcp.Call) fakemcp.Reply {
			c.Notify("notifications/x", "{}")
			time.AfterFunc(time.Millisecond, func() { cancel(context.DeadlineExceeded) })
			<-c.Context.Done()
			return fakemcp.Reply{}
		})
		_, err := r.pool.Do(ctx, r.target, toolCall("ana", "stall"))
		if !errors.Is(err, egress.ErrUnknownOutcome) || !errors.Is(err, context.DeadlineExceeded) {
			r.Errorf("error = %v", err)
		}
	})
}

func TestAWebPageIsNotAnMCPServer(t *testing.T) {
	r := newRig(t, http.NotFoundHandler(), upstream.Config{})
	_, err := r.pool.List(t.Context(), r.target, as(""))
	r.wantError(err, "Streamable HTTP endpoint")
}
