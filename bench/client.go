package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/go-json-experiment/json"

	"github.com/wickgate/wickgate/e2e/stack"
)

// marker ends each answer of loadtest's upstream.
const marker = "end-of-upstream-answer"

// oneUse leaves no idle connection behind to count as a server's memory.
var oneUse = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// context ends with the case.
func (b *bench) context() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	b.Cleanup(cancel)
	return ctx
}

// serve runs an upstream in this process, for the cases that measure no speed of ours.
func (b *bench) serve(handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	b.Cleanup(server.Close)
	return server
}

// send returns once the headers of the answer have come.
func (t target) send(ctx context.Context, method string, body []byte) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, t.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json, text/event-stream")
	for name, value := range t.Headers {
		request.Header.Set(name, value)
	}
	return oneUse.Do(request)
}

func (t target) message(arguments stack.Args) []byte {
	message, _ := json.Marshal(stack.Args{ // plain values
		"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": stack.Args{"name": t.Tool, "arguments": arguments},
	})
	return message
}

// post fails unless the answer has the upstream's marker near its end. It keeps no more of it than that end.
func (t target) post(ctx context.Context, message []byte) (size int64, err error) {
	const kept = 1000
	response, err := t.send(ctx, http.MethodPost, message)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if size, err = io.CopyN(io.Discard, response.Body, max(response.ContentLength-kept, 0)); err != nil {
		return size, err
	}
	end, err := io.ReadAll(response.Body)
	if err == nil && !bytes.Contains(end, []byte(marker)) {
		err = fmt.Errorf("%s: %s", response.Status, end)
	}
	return size + int64(len(end)), err
}
