package openapi

import (
	"slices"
	"strings"
)

func isJSON(media string) bool { return jsonMedia.MatchString(media) }

func isText(media string) bool {
	return textMedia.MatchString(media) && !strings.Contains(media, "/vnd.openxml")
}

func essence(media string) string {
	media, _, _ = strings.Cut(media, ";")
	return strings.ToLower(strings.TrimSpace(media))
}

// chooseMedia picks, of the ways to send a body, the one that a model can best write.
func chooseMedia(content *node) (string, *node) {
	if len(content.keys()) == 0 {
		return "", nil
	}
	rank := func(media string) int {
		name := essence(media)
		return slices.Index([]bool{
			name == mediaJSON, name == "application/merge-patch+json", isJSON(media),
			name == mediaForm, name == mediaMultipart, name == "*/*", !strings.Contains(name, "*"), true,
		}, true)
	}
	media := slices.MinFunc(content.keys(), func(a, b string) int { return rank(a) - rank(b) })
	return media, content.get(media)
}
