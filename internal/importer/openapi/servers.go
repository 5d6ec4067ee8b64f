package openapi

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/importer"
)

// chooseServers gives base_url to the server of most routes, and a config of its own to each other.
func (r *reader) chooseServers(routes []*route) {
	addresses, uses, main := make([]string, len(routes)), map[string]int{}, ""
	for i, rt := range routes {
		addresses[i] = r.server(rt)
		if uses[addresses[i]]++; uses[addresses[i]] > uses[main] {
			main = addresses[i]
		}
	}
	keys := map[string]string{main: r.addServer(importer.BaseURLKey, main)}
	for i, address := range addresses {
		if keys[address] == "" {
			_, name, _ := strings.Cut(address, "//")
			keys[address] = r.addServer(importer.Key(importer.BaseURLKey+" "+cmp.Or(name, address), "server"), address)
		}
		routes[i].baseURL = keys[address]
	}
}

func (r *reader) addServer(key, address string) string {
	field := definition.Field{Key: key, Widget: definition.WidgetURL, Required: true}
	if u, err := url.Parse(address); err == nil && isWeb(u) && !strings.Contains(address, "{") {
		key = r.addConfig(field)
		r.draft.Values[key] = address
		return key
	}
	example := prose(address, maxNestedText)
	if !strings.Contains(example, "//") {
		example = "https://HOST" + example
	}
	field.Desc = "The API's address, as in " + example
	key = r.addConfig(field)
	r.ask([]string{key}, "The description does not give the server's whole address. Set %s, as in %s.", key, example)
	return key
}

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" }

// server returns a route's base URL. It stays a path if the description's own location is not on the web.
func (r *reader) server(rt *route) string {
	if r.swagger {
		return r.absolute(r.swaggerServer(rt))
	}
	general := r.serverURLs(r.root)
	for _, owner := range []*node{rt.op, rt.item} {
		if own := r.serverURLs(owner); len(own) > 0 && (len(general) == 0 || !slices.Contains(own, general[0])) {
			return own[0]
		}
	}
	return append(general, r.absolute(""))[0]
}

// serverURLs lists an object's servers, with their variables at their defaults.
func (r *reader) serverURLs(owner *node) []string {
	const considered = 20
	var addresses []string
	servers := owner.get("servers").elements()
	for _, server := range servers[:min(len(servers), considered)] {
		addresses = append(addresses, r.absolute(placeholder.ReplaceAllStringFunc(cmp.Or(server.str("url"), server.text), func(blank string) string {
			if value := server.get("variables", blank[1:len(blank)-1], "default"); value != nil {
				return value.text
			}
			return blank
		})))
	}
	return addresses
}

// absolute resolves an address against the description's own, and drops any credentials.
func (r *reader) absolute(address string) string {
	address = strings.TrimSpace(address)
	if host, _, _ := strings.Cut(address, "/"); strings.Contains(strings.Trim(host, "."), ".") {
		address = "//" + address // a host with no scheme
	}
	u, err := url.Parse(cmp.Or(address, "/"))
	switch {
	case err != nil || strings.Contains(address, "{"):
		return importer.Redact(address)
	case isWeb(r.Location):
		u = r.Location.ResolveReference(u)
	case u.Host != "":
		u.Scheme = cmp.Or(u.Scheme, "https")
	default:
		u = (&url.URL{Path: "/"}).ResolveReference(u)
	}
	u.User, u.Fragment = nil, ""
	return strings.TrimRight(u.String(), "/")
}
