// Package mask replaces secrets in whatever comes back from an upstream,
// however the upstream spelled them.
//
// A secret is first expanded to its forms: its parts, cases and base64
// alignments. Each form is then matched character by character, where any
// character may be under several layers of JSON, URL or XML escaping.
package mask

import (
	"bytes"
	"errors"
	"slices"
	"strings"
)

// MinLength is the length from which a secret is masked wherever it appears.
// A shorter one would eat ordinary data, so in a body it is masked only as a
// whole string value.
const MinLength = 6

// ErrTooCostly means that a text came so close to a secret, so often, that the search was given up.
var ErrTooCostly = errors.New("the answer was withheld because it could not be checked for secrets in reasonable time; a long, repetitive secret causes this")

// A Secret is a value to hide, and what to show in its place.
// Mask must need no escaping in JSON.
type Secret struct{ Value, Mask string }

// Label returns a mask that names a secret and can't be turned back into it.
func Label(name string) string { return "[masked:" + name + "]" }

// A Masker hides a fixed set of secrets. It is safe for concurrent use, and a
// nil Masker hides nothing.
type Masker struct {
	secrets []Secret
	needles []needle
	short   []Secret // forms that count only as a whole value
	index   index
}

// A needle is one form of a secret.
type needle struct {
	text, mask string
	base64     bool // may be broken across lines
	edges      edges
}

// New returns a Masker for secrets. Where two match the same text, the earlier one's mask shows.
func New(secrets ...Secret) *Masker {
	if len(secrets) == 0 {
		return nil
	}
	m := &Masker{secrets: secrets, needles: make([]needle, 0, 10*len(secrets))}
	for _, secret := range secrets {
		for _, part := range parts(secret.Value) {
			m.addForms(part, secret.Mask)
		}
	}
	m.index.build(m.needles)
	return m
}

// With returns a Masker for m's secrets and more.
func (m *Masker) With(more ...Secret) *Masker {
	if len(more) == 0 {
		return m
	}
	if m == nil {
		return New(more...)
	}
	return New(slices.Concat(m.secrets, more)...)
}

// HasShort reports whether a secret is under MinLength.
func (m *Masker) HasShort() bool { return m != nil && len(m.short) > 0 }

// Body masks a text. Valid JSON stays valid. With nothing to hide, it returns body itself.
func (m *Masker) Body(body []byte) ([]byte, error) {
	if m == nil {
		return body, nil
	}
	spans, err := m.find(body)
	if err != nil {
		return nil, err
	}
	if len(spans) == 0 && len(m.short) == 0 {
		return body, nil
	}
	if inJSON, ok := m.fitToJSON(body, spans); ok {
		return replace(body, inJSON), nil
	}
	if mask, ok := m.wholeValue(bytes.TrimSpace(body)); ok {
		return []byte(mask), nil
	}
	return replace(body, spans), nil
}

// Holds reports whether binary data has a secret in it, or could not be checked.
func (m *Masker) Holds(data []byte) bool {
	if m == nil {
		return false
	}
	spans, err := m.find(data)
	if _, whole := m.wholeValue(data); err != nil || len(spans) > 0 || whole {
		return true
	}
	// Without its zero bytes, ASCII in UTF-16 is plain.
	return bytes.IndexByte(data, 0) >= 0 && m.Holds(bytes.ReplaceAll(data, []byte{0}, nil))
}

// Text masks a message, such as an error or a trace. Nobody relies on it as
// data, so a short secret is masked too, wherever it stands as a word.
func (m *Masker) Text(text string) string {
	if m == nil || text == "" {
		return text
	}
	data := []byte(text)
	spans, err := m.find(data)
	if err != nil {
		return err.Error()
	}
	for _, short := range m.short {
		spans = appendWords(spans, text, short)
	}
	spans = merge(spans)
	if len(spans) == 0 {
		return text
	}
	if inJSON, ok := m.fitToJSON(data, spans); ok {
		spans = inJSON
	}
	return string(replace(data, spans))
}

// appendWords adds the places where secret is not part of a longer word.
func appendWords(spans []span, text string, secret Secret) []span {
	for from := 0; ; {
		i := strings.Index(text[from:], secret.Value)
		if i < 0 {
			return spans
		}
		start := from + i
		from = start + len(secret.Value)
		afterEscape := start >= 3 && text[start-3] == '%' || start >= 2 && text[start-2] == '\\'
		if (start == 0 || !isAlnum(text[start-1]) || afterEscape) && (from == len(text) || !isAlnum(text[from])) {
			spans = append(spans, span{start, from, secret.Mask})
		}
	}
}

func isAlnum(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func (m *Masker) wholeValue(value []byte) (mask string, ok bool) {
	for _, short := range m.short {
		if string(value) == short.Value {
			return short.Mask, true
		}
	}
	return "", false
}

// A span is a stretch of text, and what replaces it.
type span struct {
	start, end int
	mask       string
}

// merge sorts spans and joins those that overlap.
func merge(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int {
		if a.start != b.start {
			return a.start - b.start
		}
		return b.end - a.end
	})
	out := spans[:0]
	for _, s := range spans {
		if last := len(out) - 1; last >= 0 && s.start < out[last].end {
			out[last].end = max(out[last].end, s.end)
		} else {
			out = append(out, s)
		}
	}
	return out
}

func replace(text []byte, spans []span) []byte {
	if len(spans) == 0 {
		return text
	}
	out, done := make([]byte, 0, len(text)+len(spans[0].mask)), 0
	for _, s := range spans {
		out = append(append(out, text[done:s.start]...), s.mask...)
		done = s.end
	}
	return append(out, text[done:]...)
}
