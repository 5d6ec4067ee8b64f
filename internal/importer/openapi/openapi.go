// Package openapi imports OpenAPI 3.0 and 3.1 and Swagger 2.0 descriptions. It
// takes what is clear from one that is slightly invalid, and lists the rest.
package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/importer"
)

const (
	maxNotes = 30
	// maxDefinition leaves room in a bundle for what is not counted.
	maxDefinition = bundle.MaxSize * 3 / 4
)

// Options are all optional.
type Options struct {
	Pick importer.Filter
	// Location is where the description came from. Relative servers and references start there.
	Location *url.URL
	// Fetch reads a file that the description refers to. Without it, none is read.
	Fetch func(*url.URL) ([]byte, error)
	// Auth names the security scheme to prefer, or is PastedToken.
	Auth string
	// Progress is told how many of the picked operations are done.
	Progress func(done, total int)
}

type reader struct {
	Options
	files
	root    *node
	swagger bool
	draft   importer.Draft
	// omitted counts the notes past maxNotes.
	omitted int

	generous, thrifty *converter
	shared            shared
	parents           map[*node]*node
	configKeys        importer.Keys
	// size counts the bytes of the definition so far.
	size int
}

// Import returns the draft of a connector with the operations that opts pick.
func Import(data []byte, key string, opts Options) (*importer.Draft, error) {
	r, err := newReader(data, opts)
	if err != nil {
		return nil, err
	}
	def := &r.draft.Definition
	def.Key, def.Source = key, definition.SourceOpenAPI
	def.Name = cmp.Or(prose(r.root.str("info", "title"), maxNameText), importer.Title(key))
	def.Description = importer.Redact(prose(cmp.Or(r.root.str("info", "summary"), r.root.str("info", "description")), maxInputText))

	all := r.routes()
	routes := slices.DeleteFunc(slices.Clone(all), func(rt *route) bool { return !rt.pickedBy(r.Pick) })
	routes = r.usable(routes)
	r.chooseServers(routes)
	if err := r.chooseSecurity(routes, all); err != nil {
		return nil, err
	}
	routes = r.usable(routes)
	for i, rt := range routes {
		if r.size > maxDefinition {
			break
		}
		def.Ops = append(def.Ops, r.operation(rt))
		if r.Progress != nil {
			r.Progress(i+1, len(routes))
		}
	}
	if def.Defs = r.defs(); r.size > maxDefinition {
		return nil, fmt.Errorf("the connector would be over the limit of %d MB: pick fewer operations, by tag or path", maxDefinition>>20)
	}
	if err := r.dropInvalid(routes); err != nil {
		return nil, err
	}
	if r.omitted > 0 {
		r.draft.Notes = append(r.draft.Notes, fmt.Sprintf("There are %d more notes like these.", r.omitted))
	}
	return &r.draft, nil
}

func newReader(data []byte, opts Options) (*reader, error) {
	opts.Location = cmp.Or(opts.Location, &url.URL{})
	main, err := parse(data, opts.Location)
	if err != nil {
		return nil, err
	}
	root := main.root
	switch version := cmp.Or(root.str("openapi"), root.str("swagger")); {
	case root.has("item"):
		return nil, errors.New("the file is a Postman collection: import it as postman")
	case version == "" && !root.has("paths"):
		return nil, errors.New("the file is not an OpenAPI 3 or Swagger 2.0 description: it has no openapi or swagger field at the top")
	case version != "" && version[0] != '2' && version[0] != '3':
		return nil, fmt.Errorf("version %.20q is not supported: convert the description to OpenAPI 3 or Swagger 2.0", version)
	}
	r := &reader{
		Options: opts, root: root,
		swagger: root.has("swagger") || !root.has("openapi") && root.has("definitions", "host"),
		files:   files{fetch: opts.Fetch, loaded: map[string]*file{opts.Location.String(): main}},
		shared:  shared{refs: map[*node]*node{}, listed: map[*node]bool{}},
		parents: map[*node]*node{},
	}
	r.draft.Values = map[string]string{}
	r.generous, r.thrifty = r.newConverter(inlineBudget), r.newConverter(alwaysInline)
	if len(root.get("webhooks").keys()) > 0 {
		r.note("Webhooks are left out: the API sends them, and a tool can't.")
	}
	return r, nil
}

func (r *reader) note(format string, args ...any) {
	switch note := fmt.Sprintf(format, args...); {
	case slices.Contains(r.draft.Notes, note):
	case len(r.draft.Notes) < maxNotes:
		r.draft.Notes = append(r.draft.Notes, note)
	default:
		r.omitted++
	}
}

// ask is note, for one that is answered by giving the configs values.
func (r *reader) ask(configs []string, format string, args ...any) {
	r.note("%s", r.draft.Ask(fmt.Sprintf(format, args...), configs...))
}

func (r *reader) skip(rt *route, reason string) {
	skipped := importer.Skipped{Operation: prose(rt.method+" "+rt.path, maxNestedText), Reason: reason}
	if rt.op.is('{') { // or else its operationId could not be read
		skipped.Key = rt.key
	}
	r.draft.Skipped = append(r.draft.Skipped, skipped)
}

// usable skips the routes that have a fault, and returns the rest.
func (r *reader) usable(routes []*route) []*route {
	return slices.DeleteFunc(routes, func(rt *route) bool {
		if rt.err != nil {
			r.skip(rt, rt.err.Error())
		}
		return rt.err != nil
	})
}

// addConfig returns the key that the config gets.
func (r *reader) addConfig(field definition.Field) string {
	field.Key = r.configKeys.Take(field.Key)
	r.draft.Definition.Configs = append(r.draft.Definition.Configs, field)
	return field.Key
}

// dropInvalid skips the operations that the validator refuses. They are in the order of routes.
func (r *reader) dropInvalid(routes []*route) error {
	def := &r.draft.Definition
	refused := map[int]string{}
	var others definition.Problems
	for _, problem := range definition.Validate(def) {
		var i int
		if _, err := fmt.Sscanf(problem.Path, "ops[%d]", &i); err == nil {
			_, place, _ := strings.Cut(problem.Path, "].")
			refused[i] = cmp.Or(refused[i], place+": "+problem.Message)
		} else if name, ok := strings.CutPrefix(problem.Path, "defs."); ok {
			def.Defs[name] = jsontext.Value("{}")
			r.note("The schema %s %s; any value is accepted in its place.", name, problem.Message)
		} else {
			others = append(others, problem)
		}
	}
	kept := def.Ops[:0]
	for i, op := range def.Ops {
		if reason := refused[i]; reason != "" {
			r.skip(routes[i], reason)
		} else {
			kept = append(kept, op)
		}
	}
	if def.Ops = kept; len(kept) == 0 {
		return r.draft.NothingImported(r.Pick)
	}
	return others.Err()
}
