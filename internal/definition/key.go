package definition

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// MaxKeyLength is the longest that a connector's or field's key may be. Model
// APIs refuse longer property names.
const MaxKeyLength = 64

const maxOperationKeyLength = 128

var (
	connectorKey = regexp.MustCompile(`^[a-z][a-z0-9_-]*$`)
	fieldKey     = regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
)

// IsKey reports whether a connector could have this key.
func IsKey(key string) bool { return len(key) <= MaxKeyLength && connectorKey.MatchString(key) }

// IsOperationKey reports whether an operation could have this key.
func IsOperationKey(key string) bool {
	return len(key) <= maxOperationKeyLength && fieldKey.MatchString(key)
}

// Tag names the filter tag that guards a connector's instances by default.
func Tag(key string) string { return "custom:" + key }

// SnakeCase spells a name in lower case with underscores: APIBaseURL becomes
// api_base_url, and X-Request-ID x_request_id. Accents are dropped, and any
// other character that is no ASCII letter or digit parts two words.
func SnakeCase(name string) string {
	letters := []rune(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r):
			return ' '
		}
		return r
	}, norm.NFD.String(name)))
	var words strings.Builder
	for i, r := range letters {
		if i > 0 && unicode.IsUpper(r) {
			beforeLower := i+1 < len(letters) && unicode.IsLower(letters[i+1])
			if unicode.IsLower(letters[i-1]) || beforeLower {
				words.WriteByte(' ')
			}
		}
		words.WriteRune(unicode.ToLower(r))
	}
	return strings.Join(strings.Fields(words.String()), "_")
}

// Slug makes a valid field or operation key of any name. The fallback, itself
// a key, stands in for a name with no letters and precedes a leading digit.
func Slug(name, fallback string) string {
	key := SnakeCase(name)
	if !fieldKey.MatchString(key) {
		key = fallback + "_" + key
	}
	return strings.TrimRight(key[:min(len(key), MaxKeyLength)], "_")
}
