package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/definition"
)

// A Builder turns the requests of one source into a draft. Set its fields, add
// the requests, and call Draft once.
type Builder struct {
	// Definition holds the key and source, and the name and description if the source has them.
	Definition definition.Definition
	// Pick selects among the requests, whose tags are their folders.
	Pick Filter

	draft    Draft
	requests []*Request
	bindings map[string]Binding
	noted    map[string]bool
	// known and finder recognize the source's credentials wherever they recur.
	known   map[string]string
	finder  *strings.Replacer
	configs *configs
}

// Bind records what the source says about a Variable or Placeholder.
func (b *Builder) Bind(name string, bound Binding) {
	if b.bindings == nil {
		b.bindings = map[string]Binding{}
	}
	b.bindings[Key(name, "var")] = bound
}

// Add adds a request as an operation, unless Pick leaves it out.
func (b *Builder) Add(r *Request) {
	if b.Picks(r) {
		b.requests = append(b.requests, r)
	}
}

// Picks reports whether Pick selects the request.
func (b *Builder) Picks(r *Request) bool {
	path := reference.ReplaceAllStringFunc(b.address(r).path, func(ref string) string { return "{" + keyOf(ref) + "}" })
	return b.Pick.Match(r.Method, path, r.Folders)
}

// Skip lists an operation that can't be imported, with its key if that is known. No argument may hold a secret.
func (b *Builder) Skip(operation, key string, reason error) {
	b.draft.Skipped = append(b.draft.Skipped, Skipped{Operation: operation, Reason: reason.Error(), Key: key})
}

// Note tells the admin something, once. It may not hold a secret.
func (b *Builder) Note(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	if b.noted == nil {
		b.noted = map[string]bool{}
	}
	if !b.noted[note] {
		b.noted[note] = true
		b.draft.Notes = append(b.draft.Notes, note)
	}
}

// Draft splits the requests into configs and inputs. It fails if none gives a valid operation.
func (b *Builder) Draft() (*Draft, error) {
	b.survey()
	def := b.Definition
	var opKeys Keys
	var kept []*split
	for _, r := range b.requests {
		s := b.newSplit(r)
		err := s.run()
		if s.describe(); err == nil {
			err = s.validate()
		}
		if err != nil {
			b.Skip(s.op.Name, s.op.Key, errors.New(s.redact(err.Error())))
			continue
		}
		s.op.Key = opKeys.Take(s.op.Key)
		def.Ops, kept = append(def.Ops, s.op), append(kept, s)
		for _, note := range s.notes {
			b.Note("%s", note)
		}
	}
	if len(kept) == 0 {
		return nil, b.draft.NothingImported(b.Pick)
	}
	def.Configs = b.usedConfigs(kept)
	def.Name = cmp.Or(kept[0].redact(def.Name), Title(def.Key))
	def.Description = kept[0].redact(def.Description)
	b.draft.Definition = def
	if err := definition.Validate(&def).Err(); err != nil {
		return nil, err
	}
	return &b.draft, nil
}

// survey splits every request once and keeps only what it learns: the
// credentials, the variables, and the main origin, which gets base_url.
func (b *Builder) survey() {
	if b.bindings == nil {
		b.bindings = map[string]Binding{}
	}
	b.configs, b.finder = newConfigs(b.bindings), secretFinder(nil)
	b.configs.prefix = "surveyed_"
	uses, main := map[string]int{}, ""
	variables := map[string]bool{}
	for _, r := range b.requests {
		s := b.newSplit(r)
		if s.run() != nil {
			continue
		}
		if uses[s.origin]++; uses[s.origin] > uses[main] {
			main = s.origin
		}
		for _, key := range s.used {
			variables[key] = true
		}
	}
	for _, key := range b.configs.keyOf {
		delete(variables, key)
	}
	b.known = b.configs.secrets()
	b.configs, b.finder = newConfigs(b.bindings), secretFinder(b.known)
	for _, key := range slices.Sorted(maps.Keys(variables)) {
		b.configs.keys.Take(key)
	}
	b.configs.mainOrigin(main)
}

// usedConfigs returns the configs that the operations use, and records their
// values. One that has no value is required only if most operations need it, so
// that a rarely used variable does not hold up the whole instance.
func (b *Builder) usedConfigs(ops []*split) []definition.Field {
	uses := map[string]int{}
	var keys, unset []string
	for _, s := range ops {
		for _, key := range s.used {
			if uses[key]++; uses[key] == 1 {
				keys = append(keys, key)
			}
		}
	}
	if i := slices.Index(keys, BaseURLKey); i > 0 {
		keys = slices.Insert(slices.Delete(keys, i, i+1), 0, BaseURLKey)
	}
	b.draft.Values = map[string]string{}
	var fields []definition.Field
	for _, key := range keys {
		field, value := *b.configs.fields[key], b.configs.values[key]
		field.Required = value != "" || key == BaseURLKey || 2*uses[key] > len(ops)
		fields = append(fields, field)
		if value == "" {
			unset = append(unset, key)
		} else {
			b.draft.Values[key] = value
		}
	}
	if len(unset) > 0 {
		b.Note("%s", b.draft.Ask(unsetNote(unset), unset...))
	}
	return fields
}
