// Package postman imports Postman collections of versions 2.0 and 2.1. It runs no script.
package postman

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/importer"
)

// Import returns the draft of a connector with an operation for each request
// that pick selects. A request's tags are its folders.
func Import(data []byte, key string, pick importer.Filter) (*importer.Draft, error) {
	var c collection
	if err := importer.ReadJSON(data, &c); err != nil {
		return nil, err
	}
	if c.Wrapped != nil {
		c = *c.Wrapped
	}
	if c.Items == nil {
		return nil, errors.New("the file is not a Postman collection of version 2.0 or 2.1: in Postman, choose Export and Collection v2.1")
	}
	r := &reader{draft: &importer.Builder{Pick: pick, Definition: definition.Definition{
		Key: key, Source: definition.SourcePostman, Name: c.Info.Name, Description: string(c.Info.Description),
	}}}
	r.walk(&c.item, scope{})
	if r.scripts > 0 {
		r.draft.Note("Scripts are never run, and the collection has %d. What they would set or sign must come from a config or an input.", r.scripts)
	}
	return r.draft.Draft()
}

type reader struct {
	draft   *importer.Builder
	scripts int
	// keys holds the key of each variable, by its name and value.
	keys      map[[2]string]string
	takenKeys importer.Keys
	// expanded counts the bytes that variables have expanded to.
	expanded int
}

// A scope is what an item inherits from its folders.
type scope struct {
	folders  []string
	auth     auth
	keepBody bool
	// variables holds each folder's variables, innermost last.
	variables []map[string]row
}

func (r *reader) walk(it *item, in scope) {
	in.auth, in.keepBody = it.Auth.or(in.auth), in.keepBody || it.Behavior.KeepBody
	in.variables = append(slices.Clip(in.variables), r.declare(it.Variables))
	for _, event := range it.Events {
		if !event.Disabled && strings.TrimSpace(event.Script.Exec.join("")) != "" {
			r.scripts++
		}
	}
	if len(it.Request) > 0 {
		r.add(it, in)
	}
	if it.Name != "" {
		in.folders = append(slices.Clip(in.folders), string(it.Name))
	}
	for i := range it.Items {
		r.walk(&it.Items[i], in)
	}
}

func (r *reader) add(it *item, in scope) {
	out := &importer.Request{Name: string(it.Name), Folders: in.folders, Docs: map[string]string{}, Sketch: true}
	var source request
	err := errors.New("the request does not follow the collection format: open it in Postman and export again")
	if unmarshal(it.Request, &source) == nil {
		out.Description = string(cmp.Or(source.Description, it.Description))
		err = (&conversion{reader: r, scope: in, out: out}).convert(&source)
	}
	switch {
	case err == nil:
		r.draft.Add(out)
	case r.draft.Picks(out):
		name := strings.TrimSpace(importer.Redact(out.Name))
		r.draft.Skip(cmp.Or(name, "unnamed request"), importer.Key(name, ""), err)
	}
}
