package importer

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// HoldsCredential reports whether a value shows by itself that it is confidential:
// it has a well-known kind of token, or is a URL with a login or a key.
func HoldsCredential(value string) bool {
	if tokenShape.MatchString(value) {
		return true
	}
	address, err := url.Parse(value)
	if err != nil || address.Host == "" {
		return false
	}
	for name, values := range address.Query() {
		if IsCredential(name, values[0]) {
			return true
		}
	}
	after := address.Host + "/"
	for _, segment := range segments(address.EscapedPath()) {
		if IsPathCredential(segment, after) {
			return true
		}
		after += segment + "/"
	}
	return address.User != nil
}

// IsPathCredential reports whether a path segment is a key by its shape, or by the part of the URL that it comes after.
func IsPathCredential(segment, after string) bool {
	segment = unescape(segment)
	return tokenShape.MatchString(segment) || botToken.MatchString(segment) ||
		looksRandom(segment) && (tokenContext.MatchString(after) || keyPlace.MatchString(after) && !uuidSegment.MatchString(segment))
}

// MayBePathCredential also takes for a key what could be an id.
func MayBePathCredential(segment string) bool {
	segment = unescape(segment)
	return looksRandom(segment) || announcesKey(segment)
}

var (
	longRun = regexp.MustCompile(`[A-Za-z0-9]{16,}`)
	anyUUID = regexp.MustCompile(strings.Trim(uuidSegment.String(), "^$"))
)

// looksRandom is false for names such as orders-2024-archive.
func looksRandom(text string) bool {
	isRandom := func(run string) bool { return isOpaque(run, 16) || len(run) >= 24 && randomCase.MatchString(run) }
	return anyUUID.MatchString(text) || isOpaque(text, 16) && randomCase.MatchString(text) ||
		slices.ContainsFunc(longRun.FindAllString(text, -1), isRandom)
}
