package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/importer"
	"github.com/wickgate/wickgate/internal/spell"
)

// PastedToken, as Options.Auth, makes an OAuth token a secret config that the admin fills.
const PastedToken = "token"

// A kind of security scheme. Of two that serve as many operations, the earlier is chosen.
type kind int

const (
	kindBearer kind = iota
	kindKey
	kindBasic
	kindCertificate
	kindOAuth
	kindUnsupported
)

type scheme struct {
	*node
	name string
	kind kind
	// offered counts the routes that accept the scheme, chosen those that get it, and needed those that can't do without.
	offered, chosen, needed int
	scopes                  []string
	// config is the key of its secret.
	config     string
	credential credential
}

// A credential is the template of a header, query parameter or cookie.
type credential struct{ in, name, value string }

var (
	schemeName = regexp.MustCompile(`^[\w-]{0,40}$`)
	// computedScheme matches the HTTP schemes whose header differs with each request.
	computedScheme = regexp.MustCompile(`digest|negotiate|ntlm|mutual|hoba|scram|hmac|sig|aws|dpop|vapid|^oauth1?$`)
)

func kindOf(n *node) kind {
	switch typ, name := strings.ToLower(n.str("type")), strings.ToLower(n.str("scheme")); {
	case typ == "apikey" && n.str("name") != "":
		return kindKey
	case typ == "basic", typ == "http" && name == "basic":
		return kindBasic
	case typ == "http" && schemeName.MatchString(name) && !computedScheme.MatchString(name):
		return kindBearer
	case typ == "oauth2", typ == "openidconnect":
		return kindOAuth
	case typ == "mutualtls":
		return kindCertificate
	}
	return kindUnsupported
}

type security struct {
	*reader
	schemes []*scheme
	byName  map[string]*scheme
}

// chooseSecurity picks one of each route's alternatives, so that the admin has few secrets to give.
func (r *reader) chooseSecurity(routes, all []*route) error {
	s := &security{reader: r, byName: map[string]*scheme{}}
	declared, _ := r.resolve(cmp.Or(r.root.get("components", "securitySchemes"), r.root.get("securityDefinitions")))
	for name, n := range declared.members() {
		n, _ = r.resolve(n)
		s.byName[name] = &scheme{node: n, name: name, kind: kindOf(n)}
		s.schemes = append(s.schemes, s.byName[name])
	}
	if r.Auth != "" && r.Auth != PastedToken && s.byName[r.Auth] == nil {
		return errors.New(spell.Unknown("security scheme", r.Auth, append(slices.Clone(declared.keys()), PastedToken)))
	}
	alternatives := s.alternatives(all)
	chosen := make([][]*scheme, len(routes))
	for i, rt := range routes {
		chosen[i], rt.err = s.choose(alternatives[rt])
	}
	common := commonCredential(all)
	for _, sc := range s.schemes {
		if sc.chosen > 0 {
			s.configure(sc, len(routes), common != "")
		}
	}
	s.fillCredentials(routes, chosen, common)
	return nil
}

// alternatives lists the security requirements of each route. A description
// that declares schemes and demands none has forgotten to: each is then optional.
func (s *security) alternatives(routes []*route) map[*route][]*node {
	demands := s.root.has("security") || slices.ContainsFunc(routes, func(rt *route) bool { return rt.op.has("security") })
	optional := []*node{object()}
	for _, sc := range s.schemes {
		optional = append(optional, object().set(sc.name, list()))
	}
	all := map[*route][]*node{}
	for _, rt := range routes {
		if all[rt] = cmp.Or(rt.op.get("security"), s.root.get("security")).elements(); !demands {
			all[rt] = optional
		}
		for _, requirement := range all[rt] {
			for _, name := range requirement.keys() {
				if sc := s.byName[name]; sc != nil {
					sc.offered++
				}
			}
		}
	}
	return all
}

// rank orders alternatives: the one asked for, then fixed secrets before OAuth, then the widely accepted.
func (s *security) rank(requirement *node) []int {
	unasked, worst, offered := 1, kindBearer, 0
	for _, name := range requirement.keys() {
		sc := cmp.Or(s.byName[name], &scheme{kind: kindOAuth})
		if name == s.Auth {
			unasked = 0
		}
		worst, offered = max(worst, sc.kind), max(offered, sc.offered)
	}
	return []int{unasked, int(max(worst, kindBasic)), len(requirement.keys()), -offered, int(worst)}
}

func (s *security) choose(alternatives []*node) ([]*scheme, error) {
	named := slices.DeleteFunc(slices.Clone(alternatives), func(n *node) bool { return len(n.keys()) == 0 })
	if len(named) == 0 {
		return nil, nil
	}
	optional := len(named) < len(alternatives)
	best := slices.MinFunc(named, func(a, b *node) int { return slices.Compare(s.rank(a), s.rank(b)) })
	var chosen []*scheme
	for _, name := range best.keys() {
		switch sc := s.byName[name]; {
		case sc == nil:
			s.note("The security scheme %.100q is used and never declared, so nothing is sent for it.", name)
		case sc.kind != kindUnsupported:
			chosen = append(chosen, sc)
		case optional:
			return nil, nil
		default:
			return nil, fmt.Errorf("it needs %.40s authentication, which a templated request can't perform", cmp.Or(sc.str("scheme"), sc.str("type"), name))
		}
	}
	for _, sc := range chosen {
		sc.chosen, sc.scopes = sc.chosen+1, append(sc.scopes, best.get(sc.name).texts()...)
		if !optional {
			sc.needed++
		}
	}
	return chosen, nil
}

// configure adds a scheme's configs. They are required only if most routes
// need them, so that a rare scheme does not hold up the whole instance.
func (s *security) configure(sc *scheme, routes int, tokenIsParameter bool) {
	secret := definition.Field{Secret: true, Required: 2*sc.needed > routes, Desc: prose(sc.str("description"), maxInputText)}
	value := "Bearer {{.cfg.%[1]s}}"
	sc.credential = credential{in: "header", name: "Authorization"}
	switch sc.kind {
	case kindCertificate:
		s.note("The API takes a client certificate: set the instance's tls.cert and tls.key.")
		return
	case kindOAuth:
		if wanted := s.Auth == sc.name || s.Auth != PastedToken && secret.Required && !tokenIsParameter; wanted && s.useOAuth(sc) {
			return
		}
		secret.Key = "access_token"
		s.ask([]string{secret.Key}, "The OAuth token of %.100s is a secret config: obtain one yourself.", sc.name)
	case kindBasic:
		user := s.addConfig(definition.Field{Key: "username", Required: secret.Required})
		secret.Key, value = "password", `Basic {{b64 (printf "%%s:%%s" .cfg.`+user+` .cfg.%[1]s)}}`
	case kindKey:
		secret.Key, value = "api_key", "{{.cfg.%[1]s}}"
		sc.credential = credential{in: cmp.Or(strings.ToLower(sc.str("in")), "header"), name: sc.str("name")}
		secret.Desc = sentences(secret.Desc, prose(fmt.Sprintf("It is the whole value of the %s %s.", sc.credential.in, sc.credential.name), maxNameText))
		if slices.ContainsFunc(s.schemes, func(other *scheme) bool { return other != sc && other.kind == kindKey && other.chosen > 0 }) {
			secret.Key = importer.Key(sc.name, "key")
		}
	default:
		secret.Key = "token"
		if name := sc.str("scheme"); !slices.Contains([]string{"", "bearer", "jwt"}, strings.ToLower(name)) {
			value = strings.ToUpper(name[:1]) + name[1:] + " {{.cfg.%[1]s}}"
		}
	}
	if !secret.Required && sc.kind != kindKey {
		value = "{{if .cfg.%[1]s}}" + value + "{{end}}"
	}
	sc.config = s.addConfig(secret)
	sc.credential.value = fmt.Sprintf(value, sc.config)
}
