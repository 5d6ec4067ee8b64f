package rest

import (
	"regexp"
	"slices"
	"strings"
)

// The parts of a Link header, as RFC 8288 has them.
var (
	linkValue = regexp.MustCompile(`<([^>]*)>((?:"(?:[^"\\]|\\.)*"|[^",<])*)`)
	linkParam = regexp.MustCompile(`;\s*([^\s;=]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^\s;]*)`)
)

func nextLink(headers []string) string {
	for _, link := range linkValue.FindAllStringSubmatch(strings.Join(headers, ","), -1) {
		for _, param := range linkParam.FindAllStringSubmatch(strings.ToLower(link[2]), -1) {
			if param[1] == "rel" && slices.Contains(strings.Fields(strings.Trim(param[2], `"`)), "next") {
				return link[1]
			}
		}
	}
	return ""
}
