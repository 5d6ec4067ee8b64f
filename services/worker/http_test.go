package worker_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/seal"
)

const limit = 4 << 20

// echo answers with the key, the path and query, and the body.
func echo(w http.ResponseWriter, r *http.Request) {
	fmt.Fprintf(w, "%s %s %s", r.Header.Get("X-Api-Key"), r.URL.RequestURI(), must(io.ReadAll(r.Body)))
}

func TestAnAnswerIsTextOrTheVeryBytes(t *testing.T) {
	r := newRig(t).start()
	const png = "\x89PNG\r\n\x1a\n\x00\xff"
	for _, tt := range []struct {
		name              string
		status            int
		contentType, body string
		want, wantBinary  string // the text, or the media type
	}{
		{"P1 no content is a short success", 204, "application/json", "", `{"ok":true,"status":204}`, ""},
		{"P2 plain text", 200, "text/plain", "pong", "pong", ""},
		{"P3 an array", 200, "application/json", `[{"n":1}]`, `[{"n":1}]`, ""},
		{"P5 an image", 200, "image/png", png, png, "image/png"},
		{"numbers, order and space survive", 201, "application/json", `{"z": 9007199254740993, "a":1.10} `, `{"z": 9007199254740993, "a":1.10} `, ""},
		{"broken JSON", 200, "application/json", `{"a":`, `{"a":`, ""},
		{"an image that is valid UTF-8", 200, "image/gif", "GIF89a", "GIF89a", "image/gif"},
		{"an image with no type", 200, "", png, png, "image/png"},
		{"text under a generic type", 200, "application/octet-stream", "a,b\n", "a,b\n", ""},
		{"control bytes under a generic type", 200, "application/octet-stream", "\x00\x01", "\x00\x01", "application/octet-stream"},
		{"Latin-1", 200, "text/plain; charset=ISO-8859-1", "caf\xe9", "café", ""},
		{"Shift JIS", 200, `text/csv; charset="Shift_JIS"`, "\x93\xfa\x96\x7b", "日本", ""},
		{"UTF-16", 200, "application/json; charset=utf-16", "\xfe\xff\x00[\x00]", "[]", ""},
		{"not the UTF-8 that it claims", 200, "text/plain; charset=utf-8", "caf\xe9", "caf\xe9", "text/plain"},
		{"not the Shift JIS that it claims", 200, "text/plain; charset=shift_jis", "a\x93", "a\x93", "text/plain"},
		{"exactly the limit", 200, "text/plain", strings.Repeat("x", limit), strings.Repeat("x", limit), ""},
	} {
		r.serve(request("GET", "/"), answering(tt.status, tt.body, "Content-Type", tt.contentType))
		t.Run(tt.name, func(t *testing.T) {
			result := r.call("{}")
			wantBody(t, result, tt.want)
			binary := result.Kind == pb.BodyKind_BODY_KIND_BINARY
			if int(result.HttpStatus) != tt.status || binary != (tt.wantBinary != "") || binary && result.MediaType != tt.wantBinary {
				t.Errorf("got HTTP %d, %v, %s", result.HttpStatus, result.Kind, result.MediaType)
			}
		})
	}
}

func TestP4ARejectionIsAnErrorWithStatusAndReason(t *testing.T) {
	r := newRig(t).start()
	r.serve(request("POST", "/"), answering(409, `{"reason":"already paid"}`+strings.Repeat("é", 5000)))
	for range 2 {
		result := r.call("{}")
		wantError(t, result, failure, "HTTP 409 Conflict", "already paid", "cut from 10025 bytes")
		if result.HttpStatus != http.StatusConflict {
			t.Errorf("got HTTP %d", result.HttpStatus)
		}
	}
}

func TestP6AnEncodedAnswerIsDecodedAndLimitedByItsDecodedSize(t *testing.T) {
	r := newRig(t).start()
	const ownHeader = `"request":{"method":"GET","url_template":"{{.cfg.base_url}}/","headers":{"Accept-Encoding":"gzip, deflate, br, zstd"}}`
	for _, tt := range []struct {
		op, encoding string
		writer       func(io.Writer) io.WriteCloser
	}{
		{request("GET", "/"), "gzip", func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }},
		{ownHeader, "gzip", func(w io.Writer) io.WriteCloser { return gzip.NewWriter(w) }},
		{ownHeader, "deflate", func(w io.Writer) io.WriteCloser { return zlib.NewWriter(w) }},
		{ownHeader, "deflate", func(w io.Writer) io.WriteCloser { return must(flate.NewWriter(w, 1)) }},
		{ownHeader, "br", func(w io.Writer) io.WriteCloser { return brotli.NewWriterLevel(w, 1) }},
		{ownHeader, "zstd", func(w io.Writer) io.WriteCloser { return must(zstd.NewWriter(w)) }},
	} {
		encoded := func(text string) string {
			var out bytes.Buffer
			w := tt.writer(&out)
			must(io.WriteString(w, text))
			r.check(w.Close())
			return out.String()
		}
		r.serve(tt.op, answering(200, encoded(`{"key":"`+apiKey+`"}`), "Content-Encoding", tt.encoding))
		wantBody(t, r.call("{}"), `{"key":"`+masked+`"}`)
		r.serve(tt.op, answering(200, encoded(strings.Repeat(" ", limit+1)), "Content-Encoding", tt.encoding))
		wantError(t, r.call("{}"), failure, "4 MB limit")
	}
	r.serve(ownHeader, answering(200, "???", "Content-Encoding", "compress"))
	wantError(t, r.call("{}"), failure, "compress", "Accept-Encoding")
}

func TestP7AnAnswerIsWholeOrAnError(t *testing.T) {
	r := newRig(t).start()
	r.serve(request("POST", "/"), answering(200, `"`+strings.Repeat("x", limit)+`"`))
	wantError(t, r.call("{}"), failure, "4 MB limit", "accepted the request")
	r.serve(request("GET", "/"), answering(200, "half", "Content-Length", "8"))
	wantError(t, r.call("{}"), failure, "could not be read to the end")
}

func TestH6AWriteWhoseConnectionDropsIsUnknownAndSentOnce(t *testing.T) {
	r := newRig(t).start()
	for _, op := range []string{request("POST", "/"), request("DELETE", "/"), `"destructive":true,` + request("GET", "/")} {
		var seen atomic.Int32
		r.serve(op, func(http.ResponseWriter, *http.Request) {
			if seen.Add(1) > 1 { // the first leaves a connection to reuse
				panic(http.ErrAbortHandler)
			}
		})
		r.call("{}")
		wantError(t, r.call("{}"), unknown, "outcome is unknown", "not sent again")
		if seen.Load() != 2 {
			t.Errorf("%s: the upstream got %d requests for 2 calls", op, seen.Load())
		}
	}
}

func TestARedirectedWrite(t *testing.T) {
	r := newRig(t).start()
	r.serve(request("POST", "/"), answering(307, "", "Location", "/v2"))
	wantError(t, r.call("{}"), failure, "HTTP 307", "to /v2", "never sent twice")
	r.serve(request("POST", "/"), func(w http.ResponseWriter, req *http.Request) {
		if req.Method == http.MethodPost {
			http.Redirect(w, req, "/receipt", http.StatusSeeOther)
		} else {
			http.NotFound(w, req)
		}
	})
	wantError(t, r.call("{}"), unknown, "took the request", "HTTP 404")
}

func TestAnUpstreamThatIsDownOrSlowGetsACauseAndAFix(t *testing.T) {
	r := newRig(t).start()
	server := r.serve(request("POST", "/?key={{.cfg.api_key}}"), echo)
	r.save(r.instance("shop", strings.Replace(server.URL, "http:", "https:", 1)))
	wantError(t, r.call("{}"), failure, "does not speak TLS", "use http://")
	r.save(r.instance("shop", server.URL))
	server.Close()
	wantError(t, r.call("{}"), failure, "connection refused", "check that the upstream is running")

	handler, _, _ := stalling()
	slow := r.instance("shop", r.serve(request("GET", "/"), handler).URL)
	wantError(t, r.begin(&pb.Call{TimeoutMs: 20}).result(), failure, "timed out after 20ms", "timeout_ms")
	slow.TimeoutSeconds = 1
	r.save(slow)
	wantError(t, r.begin(&pb.Call{TimeoutMs: 60_000}).result(), failure, "timed out after 1s", "instance's timeout")
}

func TestAnInstanceBringsItsCAAndClientCertificate(t *testing.T) {
	r := newRig(t).start()
	server := httptest.NewUnstartedServer(answering(200, "hello"))
	server.TLS, server.Config.ErrorLog = &tls.Config{ClientAuth: tls.RequireAnyClientCert}, log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	cert := string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey))})
	r.defineJSON(shop(request("GET", "/")), 1)
	with := func(settings *pb.ClientTLS) *pb.Result {
		instance := r.instance("shop", server.URL)
		instance.Tls = settings
		r.save(instance)
		return r.call("{}")
	}
	wantError(t, with(nil), failure, "unknown authority", "add that CA")
	wantBody(t, with(&pb.ClientTLS{CaPem: cert, CertPem: cert, SealedKey: r.keys.Seal(string(key), seal.TLSKeyBinding("main"))}), "hello")
	wantError(t, r.begin(&pb.Call{Clone: r.clone(server.URL)}).result(), failure, "no answer")
}

func TestCallsThatRaceToANewInstanceShareItsConnections(t *testing.T) {
	const calls = 32
	r := newRig(t).start()
	var connections atomic.Int64
	var together sync.WaitGroup
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		together.Done()
		together.Wait()
		fmt.Fprint(w, "hello")
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.StartTLS()
	defer server.Close()
	r.defineJSON(shop(request("GET", "/")), 1)
	instance := r.instance("shop", server.URL)
	// Many certificates take long enough to read for calls to overlap.
	instance.Tls = &pb.ClientTLS{CaPem: strings.Repeat(string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})), 500)}
	r.save(instance)
	for range 2 {
		together.Add(calls)
		var burst []pending
		for range calls {
			burst = append(burst, r.begin(&pb.Call{}))
		}
		for _, call := range burst {
			wantBody(t, call.result(), "hello")
		}
	}
	if opened := connections.Load(); opened != calls {
		t.Errorf("two bursts of %d calls opened %d connections", calls, opened)
	}
}
