package importer

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/wickgate/wickgate/internal/definition"
)

// An address is a URL in pieces. net/url would refuse its references, and re-encode it.
type address struct{ scheme, user, host, path, query string }

var urlPieces = regexp.MustCompile(`(?s)^(?:([A-Za-z][A-Za-z0-9+.-]*|\x{FDD0}\w+\x{FDD2}|\x{FDD1}\w+\x{FDD2})://)?(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?`)

// address takes the request's URL apart, once the origin's variables have the values that the source gives.
func (b *Builder) address(r *Request) address {
	raw := strings.TrimSpace(r.URL)
	at := urlPieces.FindStringSubmatchIndex(raw)
	fill := func(text string) string {
		return reference.ReplaceAllStringFunc(text, func(ref string) string {
			return cmp.Or(strings.TrimSuffix(b.bindings[keyOf(ref)].Value, "/"), ref)
		})
	}
	schemeEnd := max(at[3], 0)
	m := urlPieces.FindStringSubmatch(fill(raw[:schemeEnd]) + raw[schemeEnd:at[6]] + fill(raw[at[6]:at[7]]) + raw[at[7]:])
	a := address{scheme: strings.ToLower(m[1]), user: m[2], host: m[3], path: m[4], query: m[5]}
	// In {{baseUrl}}users, the variable is the whole origin.
	if ref := reference.FindString(a.host); a.scheme == "" && ref != "" && strings.HasPrefix(a.host, ref) {
		if rest := a.host[len(ref):]; wordSegment.MatchString(rest) {
			a.host, a.path = ref, "/"+rest+a.path
		}
	}
	return a
}

// baseURL returns the template of the request's origin.
func (s *split) baseURL() (string, error) {
	a := s.address
	switch {
	case a.scheme != "" && a.scheme != "http" && a.scheme != "https" && !HasReference(a.scheme):
		return "", fmt.Errorf("the URL's scheme is %s: only the http and https protocols can be imported", a.scheme)
	case a.host == "":
		return "", errors.New("the URL has no host: write it in full, as in https://api.example.com/items")
	case a.scheme != "":
		s.origin = a.scheme + "://" + a.host
	case HasReference(a.host):
		s.origin = a.host
	default:
		s.origin = "http://" + a.host
		s.note("%s", s.draft.Ask("A URL has no scheme, so http:// is assumed. Change the config if the API uses https://.", s.configs.origin(s.origin)))
	}
	if parsed, err := url.Parse(s.origin); !HasReference(s.origin) && (err != nil || parsed.Hostname() == "") {
		return "", errors.New("the URL's host or port is not valid: check it for stray spaces, quotes and brackets")
	}
	return "{{" + s.config(s.configs.origin(s.origin)) + "}}", nil
}

// mainOrigin gives base_url to an origin.
func (c *configs) mainOrigin(origin string) {
	c.keyOf[[2]string{BaseURLKey, origin}] = BaseURLKey
	c.setOrigin(BaseURLKey, origin)
}

// origin returns the key of the config that holds an origin.
func (c *configs) origin(origin string) string {
	id := [2]string{BaseURLKey, origin}
	if c.keyOf[id] == "" {
		_, host, _ := strings.Cut(origin, "//")
		c.keyOf[id] = c.keys.Take(c.prefix + Key(BaseURLKey+"_"+Readable(cmp.Or(host, origin)), ""))
		c.setOrigin(c.keyOf[id], origin)
	}
	return c.keyOf[id]
}

func (c *configs) setOrigin(key, origin string) {
	c.fields[key] = &definition.Field{Key: key, Widget: definition.WidgetURL}
	if HasReference(origin) {
		c.fields[key].Desc = "The address that the source calls " + Readable(origin) + "."
	} else {
		c.values[key] = origin
	}
}
