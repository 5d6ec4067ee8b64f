// Package web serves the console: the committed build of the sources beside it.
package web

import (
	"bytes"
	"crypto/rand"
	"embed"
	"io/fs"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzhttp"
)

var (
	//go:embed dist/assets
	dist embed.FS
	//go:embed dist/index.html
	page []byte
)

// noncePlaceholder is html.cspNonce of vite.config.ts.
const noncePlaceholder = "CSP_NONCE"

// The nonce is for the style elements that Mantine and CodeMirror add. No script may use it.
const policy = "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-" + noncePlaceholder + "'; " +
	"img-src 'self' data:; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

// The default settings trade size for speed, and these files are fetched once. NewWrapper fails only on a bad option.
var compress, _ = gzhttp.NewWrapper(gzhttp.CompressionLevel(7), gzhttp.EnableZstd(false))

// Handler serves the console's files, and its one page at any other address.
func Handler() http.Handler {
	return compress(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		switch path := r.URL.Path; {
		case strings.HasPrefix(path, "/assets/"):
			serveAsset(w, r)
		case strings.HasPrefix(path, "/api/"), strings.HasPrefix(path, "/.well-known/"), strings.HasPrefix(path+"/", "/mcp/"):
			http.NotFound(w, r) // programs ask here, and would take a page for an answer
		case path == "/metrics":
			http.Error(w, "metrics have a port of their own: set --metrics-listen", http.StatusNotFound)
		case path == "/sse":
			http.Error(w, "MCP clients connect to /mcp, with Streamable HTTP", http.StatusNotFound)
		default:
			servePage(w)
		}
	}))
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := "dist" + r.URL.Path
	if _, err := fs.Stat(dist, name); err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable") // its name holds its hash
	http.ServeFileFS(w, r, dist, name)
}

func servePage(w http.ResponseWriter) {
	nonce := rand.Text()
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Security-Policy", strings.Replace(policy, noncePlaceholder, nonce, 1))
	header.Set("Referrer-Policy", "same-origin")
	_, _ = w.Write(bytes.ReplaceAll(page, []byte(noncePlaceholder), []byte(nonce))) // the browser has left
}
