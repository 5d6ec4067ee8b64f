package openapi

import (
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/definition"
)

// useOAuth has Wickgate obtain the scheme's tokens, and reports whether it can.
func (s *security) useOAuth(sc *scheme) bool {
	settings := definition.OAuth{Scopes: strings.Join(distinct(sc.scopes), " "), OmitResource: true}
	code, client := flows(sc.node).get("authorizationCode"), flows(sc.node).get("clientCredentials")
	switch issuer, discovers := strings.CutSuffix(sc.str("openIdConnectUrl"), "/.well-known/openid-configuration"); {
	case code.has("tokenUrl") && code.has("authorizationUrl"):
		settings.AuthorizationURL, settings.TokenURL = code.str("authorizationUrl"), code.str("tokenUrl")
	case client.has("tokenUrl"):
		settings.Grant, settings.TokenURL = definition.GrantClient, client.str("tokenUrl")
	case discovers:
		settings.Issuer = s.absolute(issuer)
	default:
		return false
	}
	for _, endpoint := range []*string{&settings.AuthorizationURL, &settings.TokenURL} {
		if *endpoint != "" && !strings.Contains(*endpoint, "//") {
			*endpoint = "/" + strings.TrimPrefix(*endpoint, "/")
		}
	}
	auth := &definition.Auth{Scheme: definition.AuthOAuth, OAuth: &settings}
	configs := []definition.Field{{Key: definition.ConfigClientID, Required: true}, {Key: definition.ConfigClientSecret, Secret: true, Required: settings.Grant != ""}}
	problems := definition.Validate(&definition.Definition{Auth: auth, Configs: configs})
	if s.draft.Definition.Auth != nil || slices.ContainsFunc(problems, func(p definition.Problem) bool { return strings.HasPrefix(p.Path, "auth") }) {
		return false
	}
	s.draft.Definition.Auth = auth
	for _, field := range configs {
		s.addConfig(field)
	}
	s.ask([]string{definition.ConfigClientID, definition.ConfigClientSecret},
		"The API uses OAuth: register a client with it, and set client_id and client_secret. To paste a token instead, import with --auth %s.", PastedToken)
	return true
}
