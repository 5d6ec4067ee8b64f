package mask

import (
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A piece of a secret is itself a secret from these lengths on. Shorter ones,
// such as the "en-US" of a cookie string, are mostly ordinary data.
const (
	minPiece    = 8
	minURLPiece = 16
)

var authSchemes = []string{"bearer", "basic", "token", "apikey", "api-key", "key", "bot", "ssws", "oauth"}

// parts returns a secret and the pieces of it that an upstream may echo alone.
func parts(secret string) []string {
	secret = strings.TrimSpace(secret)
	if secret == "" {
		return nil
	}
	out := []string{secret}
	if !strings.ContainsAny(secret, " =:%") {
		return out
	}
	if scheme, token, ok := strings.Cut(secret, " "); ok && slices.Contains(authSchemes, strings.ToLower(scheme)) {
		token = strings.TrimSpace(token)
		out = append(out, token)
		if login, err := base64.StdEncoding.DecodeString(token); err == nil && strings.EqualFold(scheme, "basic") {
			out = append(append(out, string(login)), loginParts(string(login))...)
		}
	} else if u, err := url.Parse(secret); err == nil && u.Host != "" {
		out = append(out, urlParts(u)...)
	} else if !strings.Contains(secret, " ") {
		out = append(out, loginParts(secret)...)
	} else if len(token) >= minURLPiece && !strings.ContainsAny(token, " =") {
		out = append(out, token) // under a scheme of the vendor's own
	}
	out = append(out, pairParts(secret)...)
	for _, part := range out {
		if decoded, err := url.PathUnescape(part); err == nil && decoded != part {
			out = append(out, decoded)
		}
	}
	return out
}

// loginParts splits user:password. Some APIs put their key in the user's place.
func loginParts(login string) []string {
	user, password, ok := strings.Cut(login, ":")
	var out []string
	if len(password) >= MinLength {
		out = append(out, password)
	}
	if ok && (password == "" || len(user) >= minURLPiece && !strings.Contains(user, "@")) {
		out = append(out, user)
	}
	return out
}

// urlParts splits a secret URL, such as a webhook's or a database's.
func urlParts(u *url.URL) []string {
	var out []string
	if password, ok := u.User.Password(); ok {
		out = loginParts(u.User.Username() + ":" + password)
	}
	pieces := append(strings.Split(u.Path, "/"), u.Path)
	for _, values := range u.Query() {
		pieces = append(pieces, values...)
	}
	return append(out, slices.DeleteFunc(pieces, func(p string) bool { return len(p) < minURLPiece })...)
}

// pairParts splits a cookie string, or any other list of name=value.
func pairParts(list string) []string {
	var out []string
	for pair := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ';' || r == '&' || r == ',' }) {
		pair = strings.TrimSpace(pair)
		_, value, ok := strings.Cut(pair, "=")
		if value = strings.Trim(value, `"`); len(value) >= minPiece {
			out = append(out, value)
		} else if ok && len(pair) >= MinLength {
			out = append(out, pair)
		}
	}
	return out
}

// addForms adds the spellings of part that matching escapes doesn't cover.
func (m *Masker) addForms(part, mask string) {
	if part == "" {
		return
	}
	cases := [...]string{part, strings.ToLower(part), strings.ToUpper(part)}
	if len(part) < MinLength {
		data := []byte(part)
		for _, form := range append(cases[:], url.QueryEscape(part), url.PathEscape(part),
			base64.StdEncoding.EncodeToString(data), base64.URLEncoding.EncodeToString(data)) {
			m.short = append(m.short, Secret{form, mask})
		}
		return
	}
	first := len(m.needles)
	add := func(text string, isBase64 bool, mixed edges) {
		known := slices.ContainsFunc(m.needles[first:], func(n needle) bool { return n.text == text })
		if !known && len(text) >= MinLength {
			m.needles = append(m.needles, needle{text, mask, isBase64, mixed})
		}
	}
	for _, form := range cases {
		add(form, false, edges{})
	}
	addBase64(part, add)
	// An upstream may wrap the escaped secret in base64: a cursor, or a JWT's claims.
	if escaped := url.QueryEscape(part); escaped != part {
		addBase64(escaped, add)
		if quoted, err := jsontext.AppendQuote(nil, part); err == nil && len(quoted) != len(part)+2 {
			addBase64(string(quoted[1:len(quoted)-1]), add)
		}
	}
}

var toURLAlphabet = strings.NewReplacer("+", "-", "/", "_")

// addBase64 adds, for each alignment, the characters that depend on text alone.
func addBase64(text string, add func(form string, isBase64 bool, mixed edges)) {
	padded := append(make([]byte, 2, 128), text...)
	both := func(form string, mixed edges) {
		add(form, true, mixed)
		add(toURLAlphabet.Replace(form), true, mixed)
	}
	for shift := range 3 {
		encoded := base64.StdEncoding.EncodeToString(padded[2-shift:])
		both(encoded[(shift*8+5)/6:(shift+len(text))*8/6], edges{before: shift > 0, after: (shift+len(text))%3 > 0})
		if shift == 0 {
			both(encoded, edges{}) // leaves no stray tail when the secret was encoded alone
		}
	}
}

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{4,}={0,2}`)

// Learn returns a Masker that also hides what a template made of m's secrets
// in sent, a part of a request: hex, or the base64 of a short or altered secret.
func (m *Masker) Learn(sent string) *Masker {
	if m == nil {
		return nil
	}
	var more []Secret
	for _, secret := range m.secrets {
		if form := hex.EncodeToString([]byte(secret.Value)); strings.Contains(strings.ToLower(sent), form) {
			more = append(more, Secret{form, secret.Mask})
		}
	}
	for _, run := range base64Run.FindAllString(sent, -1) {
		decoded, err := base64.StdEncoding.DecodeString(run)
		if err == nil && m.Text(string(decoded)) != string(decoded) && !m.Holds([]byte(run)) {
			more = append(more, Secret{run, Label("base64")})
		}
	}
	return m.With(more...)
}

// Cut returns a Masker that also hides the first characters of each secret, for each of lengths.
func (m *Masker) Cut(lengths []int) *Masker {
	if m == nil {
		return nil
	}
	var more []Secret
	for _, length := range lengths {
		for _, secret := range m.secrets {
			if runes := []rune(secret.Value); length < len(runes) {
				more = append(more, Secret{string(runes[:length]), secret.Mask})
			}
		}
	}
	return m.With(more...)
}
