package definition

import (
	"regexp"
	"strconv"
	"strings"
)

// SealedURLValue stands in an MCP server's URL for a path segment or a parameter's value that is kept as a secret.
const SealedURLValue = "********"

// URLSecret names the secret of a part of the URL.
func URLSecret(name string) string { return "url." + name }

// A URLPart is a path segment or a parameter, spelt as it is in the URL, escapes and all.
type URLPart struct {
	// Name is a parameter's own. A segment is path_key, or after a sealed one path_key_2 and so on.
	Name, Value string
	// After is the URL up to a segment, and empty for a parameter.
	After string
}

var urlPieces = regexp.MustCompile(`(?s)^([^/]*//[^/?#]*)([^?#]*)(\?[^#]*)?(.*)$`)

// EditURL returns the address with the value of each part replaced by what edit gives for it.
func EditURL(address string, edit func(URLPart) string) string {
	m := urlPieces.FindStringSubmatch(address)
	if m == nil {
		return address
	}
	edited, name, sealed := m[1], "path_key", 0
	for _, segment := range strings.Split(m[2], "/")[1:] {
		segment = edit(URLPart{name, segment, edited + "/"})
		if edited += "/" + segment; segment == SealedURLValue {
			sealed++
			name = "path_key_" + strconv.Itoa(sealed+1)
		}
	}
	if m[3] != "" {
		pairs := strings.Split(m[3][1:], "&")
		for i, pair := range pairs {
			if name, value, found := strings.Cut(pair, "="); found {
				pairs[i] = name + "=" + edit(URLPart{Name: name, Value: value})
			}
		}
		edited += "?" + strings.Join(pairs, "&")
	}
	return edited + m[4]
}
