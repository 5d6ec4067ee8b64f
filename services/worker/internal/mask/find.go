package mask

import (
	"bytes"
	"encoding/binary"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

const (
	gramSize = 4
	gramBits = 14
	maxHead  = 32
	// The search of a text may take this many steps for each of its bytes.
	stepsPerByte = 16
	minSteps     = 4 << 20
	forkSteps    = 256
	maxDead      = 1 << 14
)

// An index finds where a needle may start, without looking at most of a text.
// It knows each needle's head: its first bytes, the same number for all.
type index struct {
	head   int
	grams  [1 << gramBits / 64]uint64 // every gramSize bytes of every head
	bytes  [256]bool                  // every byte of every head
	starts [256]bool                  // the first byte of every head
	wide   bool                       // whether a head is more than ASCII
}

// build also sorts needles, so that those with one prefix can be looked up.
func (x *index) build(needles []needle) {
	slices.SortStableFunc(needles, func(a, b needle) int { return strings.Compare(a.text, b.text) })
	x.head = maxHead
	for _, n := range needles {
		x.head = min(x.head, len(n.text))
	}
	for _, n := range needles {
		x.starts[n.text[0]] = true
		var gram uint32
		for i := range x.head {
			x.bytes[n.text[i]] = true
			x.wide = x.wide || n.text[i] >= utf8.RuneSelf
			gram = gram>>8 | uint32(n.text[i])<<24
			if h := hash(gram); i >= gramSize-1 {
				x.grams[h/64] |= 1 << (h % 64)
			}
		}
	}
	x.bytes['+'] = x.bytes['+'] || x.bytes[' ']
}

func hash(gram uint32) uint32 { return gram * 0x9e3779b1 >> (32 - gramBits) }

func (x *index) hasGram(text []byte) bool {
	h := hash(binary.LittleEndian.Uint32(text))
	return x.grams[h/64]&(1<<(h%64)) != 0
}

// A search looks for a Masker's needles in one text.
type search struct {
	*Masker
	text  []byte
	spans []span
	steps int            // left to spend
	dead  map[place]bool // forks that led nowhere
}

// A place is a needle's byte and the text's, in the middle of a match.
type place struct {
	needle *needle
	i, at  int
}

// find returns the places of m's needles in text, in order and disjoint. A
// needle's head is either there as it is, or has a first escape or line break.
func (m *Masker) find(text []byte) ([]span, error) {
	if len(m.needles) == 0 {
		return nil, nil
	}
	s := search{Masker: m, text: text, steps: minSteps + stepsPerByte*len(text)}
	s.findPlainHeads()
	for _, c := range []byte("\\%&\r\n+") {
		if c == '+' && !m.index.bytes[' '] {
			continue
		}
		for at := 0; s.steps > 0; at++ {
			i := bytes.IndexByte(text[at:], c)
			if i < 0 {
				break
			}
			at += i
			s.tryEscape(at)
		}
	}
	if s.steps <= 0 {
		return nil, ErrTooCostly
	}
	return merge(s.spans), nil
}

// findPlainHeads samples the text just often enough to land once in every head.
func (s *search) findPlainHeads() {
	x, text := &s.index, s.text
	stride := x.head - gramSize + 1
	for at := 0; at+gramSize <= len(text); at += stride {
		if !x.hasGram(text[at:]) {
			continue
		}
		for start := max(at-stride+1, 0); start <= min(at, len(text)-x.head); start++ {
			if x.starts[text[start]] {
				s.tryAll(text[start:start+x.head], start, false)
			}
		}
		if s.steps <= 0 {
			return
		}
	}
}

// tryEscape tries each needle whose head could have its first escape at at.
func (s *search) tryEscape(at int) {
	// Many servers write all text that is not Latin as \uXXXX, which no ASCII secret has.
	if rest := s.text[at:]; !s.index.wide && len(rest) > 2 && rest[0] == '\\' && rest[1] == 'u' && hexDigit(rune(rest[2])) > 0 {
		return
	}
	// JSON inside a JSON string, as in an MCP result, is full of these.
	if rest := s.text[at:]; !s.index.bytes['"'] && len(rest) > 1 && rest[0] == '\\' && rest[1] == '"' {
		return
	}
	var buf [maxLayers + 1]char
	for _, c := range readings(buf[:0], s.text, at) {
		if c.isLineBreak() {
			s.tryLineBreak(at)
		}
		first := c.firstByte()
		if !s.index.bytes[first] {
			continue
		}
		if c.end > at+1 {
			s.tryAround(at, first)
		}
		if first == '+' {
			s.tryAround(at, ' ')
		}
	}
}

// tryAround tries each needle that has c at at, and is plain before it.
func (s *search) tryAround(at int, c byte) {
	var buf [maxHead]byte
	if s.index.starts[c] {
		s.tryAll(append(buf[:0], c), at, false)
	}
	for start := max(at-s.index.head+1, 0); start < at; start++ {
		if s.index.starts[s.text[start]] {
			s.tryAll(append(append(buf[:0], s.text[start:at]...), c), start, false)
		}
	}
}

// tryLineBreak tries each base64 needle that is plain before at.
func (s *search) tryLineBreak(at int) {
	longest := gramSize - 1
	if at >= gramSize && s.index.hasGram(s.text[at-gramSize:]) {
		longest = s.index.head - 1
	}
	for start := max(at-longest, 0); start < at; start++ {
		if s.index.starts[s.text[start]] {
			s.tryAll(s.text[start:at], start, true)
		}
	}
}

// tryAll tries, at start, the needles that begin with prefix.
func (s *search) tryAll(prefix []byte, start int, onlyBase64 bool) {
	s.steps--
	i := sort.Search(len(s.needles), func(i int) bool { return s.needles[i].text >= string(prefix) })
	for ; i < len(s.needles) && s.needles[i].text[:len(prefix)] == string(prefix) && s.steps > 0; i++ {
		if s.steps--; s.needles[i].base64 || !onlyBase64 {
			s.try(&s.needles[i], start)
		}
	}
}

func (s *search) try(n *needle, start int) {
	if len(s.dead) > maxDead {
		s.dead = nil
	}
	end := s.match(n, 0, start)
	if end < 0 {
		return
	}
	if n.edges.before {
		start = edgeBefore(s.text, start)
	}
	if n.edges.after {
		end = edgeAfter(s.text, end)
	}
	// A run of overlapping matches stays one span, so that memory follows the text.
	if last := len(s.spans) - 1; last >= 0 && s.spans[last].mask == n.mask && start < s.spans[last].end && end > s.spans[last].start {
		s.spans[last].start, s.spans[last].end = min(start, s.spans[last].start), max(end, s.spans[last].end)
		return
	}
	s.spans = append(s.spans, span{start, end, n.mask})
}

// match returns where n, from its byte i on, ends if it starts at at, or -1.
func (s *search) match(n *needle, i, at int) int {
	for i < len(n.text) {
		if s.steps--; at >= len(s.text) || s.steps <= 0 {
			return -1
		}
		if c := s.text[at]; c == n.text[i] && !(char{value: rune(c)}).startsEscape() {
			i, at = i+1, at+1
			continue
		}
		var buf [maxLayers + 1]char
		var ways [maxLayers + 1]place
		count := 0
		for _, c := range readings(buf[:0], s.text, at) {
			if size := c.sizeIn(n.text[i:]); size > 0 || n.base64 && i > 0 && c.isLineBreak() {
				ways[count] = place{n, i + size, c.end}
				count++
			}
		}
		if count != 1 {
			return s.fork(ways[:count])
		}
		i, at = ways[0].i, ways[0].at
	}
	return at
}

// fork follows each way to read an ambiguous character, such as the % of %25, longest first.
func (s *search) fork(ways []place) int {
	for k := len(ways) - 1; k >= 0; k-- {
		way := ways[k]
		if s.dead[way] {
			continue
		}
		if end := s.match(way.needle, way.i, way.at); end >= 0 {
			return end
		}
		if s.dead == nil {
			s.dead = map[place]bool{}
		}
		s.dead[way] = true
		s.steps -= forkSteps // bounds the map as well as the time
	}
	return -1
}
