package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	"github.com/wickgate/wickgate/internal/fakemcp"
)

const (
	mockSecret   = "bench-secret-0f3a7c55d1e9"
	mockAudience = "api://wickgate"
	itemsPerKB   = 16
)

// A mock is every upstream that the features need: an API, MCP servers, an authorization server and an issuer of JWTs.
type mock struct {
	*http.ServeMux
	url string
	key jose.JSONWebKey
}

// answers holds the API's answers, by their size in KB.
var answers = map[int]string{1: itemList(itemsPerKB), 1024: itemList(1024 * itemsPerKB)}

func itemList(n int) string {
	return "[" + joined(n, func(i int) string {
		return fmt.Sprintf(`{"id":%d,"name":"Item number %05d","tags":["new","sale"]}`, 100000+i, i)
	}) + "]"
}

// joined puts commas between n texts.
func joined(n int, text func(i int) string) string { return strings.Join(listOf(n, text), ",") }

func listOf[V any](n int, value func(i int) V) []V {
	values := make([]V, n)
	for i := range values {
		values[i] = value(i)
	}
	return values
}

func (b *bench) startMock() *mock {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	b.check(err)
	m := &mock{ServeMux: http.NewServeMux(), key: jose.JSONWebKey{KeyID: "bench", Algorithm: string(jose.ES256), Key: private}}
	server := httptest.NewServer(m)
	b.Cleanup(server.Close)
	m.url = server.URL
	public, err := m.key.Public().MarshalJSON()
	b.check(err)

	m.answer("GET /keys", func(*http.Request) string { return fmt.Sprintf(`{"keys":[%s]}`, public) })
	m.answer("GET /.well-known/openid-configuration", func(*http.Request) string {
		return fmt.Sprintf(`{"issuer":%q,"jwks_uri":"%[1]s/keys"}`, m.url)
	})
	m.answer("POST /token", func(*http.Request) string {
		return `{"access_token":"` + mockSecret + `","token_type":"Bearer","expires_in":3600}`
	})
	m.guard("GET /items/{kb}", func(r *http.Request) string {
		kb, _ := strconv.Atoi(r.PathValue("kb"))
		return answers[kb]
	})
	m.guard("POST /items", func(r *http.Request) string {
		size, _ := io.Copy(io.Discard, r.Body)
		return fmt.Sprintf(`{"received":%d}`, size)
	})
	m.guard("GET /pages/{last}", func(r *http.Request) string {
		return fmt.Sprintf(`{"items":[{"page":%s,"items":%s}],"more":%t}`, r.FormValue("page"), answers[1], r.FormValue("page") != r.PathValue("last"))
	})
	m.guard("GET /stock", func(*http.Request) string { return `{"count":1}` })
	return m
}

func (m *mock) answer(pattern string, text func(*http.Request) string) {
	m.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, text(r))
	})
}

// guard answers only requests that carry the secret.
func (m *mock) guard(pattern string, text func(*http.Request) string) {
	m.answer(pattern, func(r *http.Request) string {
		if !strings.Contains(r.Header.Get("X-Api-Key")+r.Header.Get("Authorization"), mockSecret) {
			return `{"error":"no key"}`
		}
		return text(r)
	})
}

// mcpServer adds a server whose tools all give one answer, and returns its address.
func (m *mock) mcpServer(name, revision string, tools int, answer string) string {
	server, reply := fakemcp.New(revision), fakemcp.Text("%s", answer)
	for i := range tools {
		server.Tool(fmt.Sprint("tool", i), func(*fakemcp.Call) fakemcp.Reply { return reply })
	}
	m.Handle("/"+name, server)
	return m.url + "/" + name
}

func (m *mock) jwt(email string) (string, error) {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: m.key}, nil)
	if err != nil {
		return "", err
	}
	return jwt.Signed(signer).Claims(map[string]any{
		"iss": m.url, "aud": mockAudience, "sub": email, "email": email, "email_verified": true, "exp": time.Now().Add(time.Hour).Unix(),
	}).Serialize()
}
