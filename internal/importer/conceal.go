package importer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/definition"
)

// conceal returns a named value with a Variable in place of each credential in it.
func (s *split) conceal(name, value string) string {
	if IsCredential(name, value) || value != "" && slices.Contains(s.Credentials, name) {
		return s.credential(name, value)
	}
	return s.concealWithin(value, same)
}

// concealWithin is conceal for text with no name. decode gives a credential's value from its spelling.
func (s *split) concealWithin(text string, decode func(string) string) string {
	text = ReplaceCredentials(text, func(name, value string) string { return s.credential(name, decode(value)) })
	return rewrite(reference, text,
		func(plain string) string { return s.replaceKnown(plain, s.secret) },
		func(ref string) string {
			if s.configs.isSecret(keyOf(ref)) {
				return asVariable(ref)
			}
			return ref
		})
}

// replaceKnown replaces the credentials that were found elsewhere in the source.
func (s *split) replaceKnown(text string, hide func(name, value string) string) string {
	if strings.Contains(text, "\x00") {
		pieces := strings.Split(text, "\x00")
		for i, piece := range pieces {
			pieces[i] = s.replaceKnown(piece, hide)
		}
		return strings.Join(pieces, "\x00")
	}
	pieces := strings.Split(s.finder.Replace(text), "\x00")
	for i := 1; i < len(pieces); i += 2 {
		pieces[i] = hide(s.known[pieces[i]], pieces[i])
	}
	return strings.Join(pieces, "")
}

// redact makes text safe to show in a description or a note.
func (s *split) redact(text string) string {
	return Readable(s.replaceKnown(Redact(text), func(_, _ string) string { return "[secret]" }))
}

// credential returns value, which is a credential or is built around one, as references to secret configs.
func (s *split) credential(name, value string) string {
	s.authenticated = true
	value = markCredentialBlanks(value)
	if !HasReference(value) {
		return s.secret(name, value)
	}
	return rewrite(reference, value, func(plain string) string {
		plain = ReplaceCredentials(plain, s.secret)
		return rewrite(reference, plain, func(rest string) string {
			return tokenRun.ReplaceAllStringFunc(rest, func(run string) string {
				if isOpaque(run, 12) {
					return s.secret(name, run)
				}
				return run
			})
		}, same)
	}, func(ref string) string {
		s.configs.markSecret(keyOf(ref))
		return asVariable(ref)
	})
}

// secret returns a reference to the secret config that holds value.
func (s *split) secret(name, value string) string {
	if _, seen := s.configs.found[value]; !seen {
		s.configs.found[value] = name
	}
	key := Key(strings.TrimPrefix(definition.SnakeCase(name), "x_"), "secret")
	ref := s.configs.add(definition.Field{Key: key, Secret: true}, value, value)
	if standIn.MatchString(value) {
		s.note("%s", s.draft.Ask("The value of "+keyOf(ref)+" looks like a stand-in: set the real credential.", keyOf(ref)))
	}
	return ref
}

// basicAuth returns the template of the Authorization header for "name:password".
func (s *split) basicAuth(user string) string {
	name, password, hasPassword := strings.Cut(user, ":")
	name = markCredentialBlanks(name)
	text := ""
	switch {
	case !hasPassword && isReference(name):
		text = s.credential("credentials", name)
	case !hasPassword:
		text = s.userName(name, false) + ":" + s.credential("password", Variable("password"))
	case password == "":
		text = s.userName(name, true) + ":"
	case len(password) == 1, password == "api_token", password == "x-oauth-basic":
		// APIs that take a key as the user name ask for such a filler.
		text = s.userName(name, true) + ":" + s.credential("password", password)
	default:
		text = s.userName(name, false) + ":" + s.credential("password", password)
	}
	var args string
	format := rewrite(reference, text,
		func(plain string) string { return strings.ReplaceAll(plain, "%", "%%") },
		func(ref string) string {
			args += " " + s.config(keyOf(ref))
			return "%s"
		})
	return fmt.Sprintf("Basic {{b64 (printf %q%s)}}", format, args)
}

func (s *split) userName(name string, isKey bool) string {
	switch {
	case name == "":
		return ""
	case isKey:
		return s.credential("api_key", name)
	case HasReference(name):
		return s.concealWithin(name, same)
	case isOpaque(name, 12), keyHint.MatchString(name), tokenShape.MatchString(name), s.known[name] != "":
		return s.credential("username", name)
	}
	return s.configs.add(definition.Field{Key: "username"}, name, name)
}
