package mask

import "strings"

// edges says which neighbours of a base64 needle mix bits of the secret with those of other data.
type edges struct{ before, after bool }

const (
	// maxEscape is more than the bytes of one character under every layer of the usual escapes.
	maxEscape = 16
	// maxEdgeReads passes a CR and an LF.
	maxEdgeReads = 3
)

func (c char) isBase64() bool {
	return 0 <= c.value && c.value < 0x80 && (isAlnum(byte(c.value)) || strings.ContainsRune("+/-_", c.value))
}

// edgeAfter returns the end of the base64 character that follows end, or end if none does.
func edgeAfter(text []byte, end int) int {
	for at, reads := end, 0; at < len(text) && reads < maxEdgeReads; reads++ {
		c := unescaped(text, at)
		if c.isBase64() {
			return c.end
		}
		if !c.isLineBreak() {
			break
		}
		at = c.end
	}
	return end
}

// edgeBefore returns the start of the base64 character that precedes start, or start if none does.
func edgeBefore(text []byte, start int) int {
	for end, reads := start, 0; end > 0 && reads < maxEdgeReads; reads++ {
		at := max(end-maxEscape, 0)
		for at < end-1 && unescaped(text, at).end != end {
			at++
		}
		c := unescaped(text, at)
		if c.isBase64() {
			return at
		}
		if !c.isLineBreak() {
			break
		}
		end = at
	}
	return start
}

// unescaped reads the character at at through all its layers.
func unescaped(text []byte, at int) char {
	var buf [maxLayers + 1]char
	all := readings(buf[:0], text, at)
	return all[len(all)-1]
}
