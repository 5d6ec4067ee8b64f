// Package wick imports the JSON of a wick custom connector, whose operations are in groups.
package wick

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/importer"
)

type meta struct {
	Category     string `json:"category"`
	HealthOp     string `json:"health_op"`
	HealthExpect string `json:"health_expect"`
}

// A connector is what wick's form saves, or its row in wick's database.
type connector struct {
	meta
	Key                string             `json:"key"`
	Name               string             `json:"name"`
	Description        string             `json:"description"`
	Icon               string             `json:"icon"`
	Source             definition.Source  `json:"source"`
	SourceMeta         meta               `json:"source_meta"`
	Single             bool               `json:"single"`
	SingleInstance     bool               `json:"single_instance"`
	AllowSessionConfig bool               `json:"allow_session_config"`
	Configs            []definition.Field `json:"configs"`
	Groups             []group            `json:"ops"`
}

type group struct {
	Title string                 `json:"title"`
	Ops   []definition.Operation `json:"ops"`
	// Key is set only if the list is flat, and this is an operation.
	Key string `json:"key"`
}

// Import returns the draft of the connector, with the operations that pick
// selects. An operation's tag is its group's title.
func Import(data []byte, key string, pick importer.Filter) (*importer.Draft, error) {
	var c connector
	if err := importer.ReadJSON(data, &c); err != nil {
		return nil, err
	}
	switch {
	case c.Source == definition.SourceMCP:
		return nil, errors.New("the connector proxies an MCP server, whose address is not in this file: register the server itself")
	case len(c.Groups) == 0:
		return nil, errors.New(`the file is not a wick connector: it needs "ops", a list of groups of operations`)
	case slices.ContainsFunc(c.Groups, func(g group) bool { return g.Key != "" && g.Ops == nil }):
		return nil, errors.New(`"ops" is a flat list, not wick's groups: put it in a bundle and apply that, or wrap it as [{"title": "", "ops": [...]}]`)
	}
	draft := &importer.Draft{Definition: c.definition(key), Values: map[string]string{}}
	def := &draft.Definition
	for _, g := range c.Groups {
		for _, op := range g.Ops {
			op.Category, op.Name = g.Title, cmp.Or(op.Name, importer.Title(op.Key))
			op.Description = cmp.Or(op.Description, op.Name)
			if op.Request == nil {
				draft.Skipped = append(draft.Skipped, importer.Skipped{Operation: op.Key, Key: op.Key, Reason: "it has no request: for an MCP tool, register its server"})
			} else if pick.Match(op.Request.Method, route(op.Request.URLTemplate), []string{g.Title}) {
				op.Request.Method = strings.ToUpper(op.Request.Method)
				acceptAnyJSON(&op)
				def.Ops = append(def.Ops, op)
			}
		}
	}
	liftValues(draft)
	if dropInvalid(draft); len(def.Ops) == 0 {
		return nil, draft.NothingImported(pick)
	}
	if def.HealthOp != "" && !slices.ContainsFunc(def.Ops, func(op definition.Operation) bool { return op.Key == def.HealthOp }) {
		def.HealthOp, def.HealthExpect = "", ""
		draft.Notes = append(draft.Notes, "The health check is left out, as its operation was not imported.")
	}
	if err := definition.Validate(def).Err(); err != nil {
		return nil, err
	}
	return draft, nil
}

func (c *connector) definition(key string) definition.Definition {
	key = cmp.Or(key, c.Key)
	return definition.Definition{
		Key: key, Name: cmp.Or(c.Name, importer.Title(key)), Description: importer.Redact(c.Description), Icon: c.Icon,
		Source: cmp.Or(c.Source, definition.SourceManual), Category: cmp.Or(c.Category, c.SourceMeta.Category),
		Single: c.Single || c.SingleInstance, AllowSessionConfig: c.AllowSessionConfig, Configs: c.Configs,
		HealthOp: cmp.Or(c.HealthOp, c.SourceMeta.HealthOp), HealthExpect: cmp.Or(c.HealthExpect, c.SourceMeta.HealthExpect),
	}
}

var (
	pathOfURL = regexp.MustCompile(`^(?:\w+://)?[^/]*([^?]*)`)
	action    = regexp.MustCompile(`\{\{[^{}]*\.(?:in|cfg)\.(\w+)[^{}]*\}\}`)
	jsonValue = regexp.MustCompile(`"\s*:\s*\{\{\s*\.in\.(\w+)\s*\}\}`)
)

func route(urlTemplate string) string {
	return action.ReplaceAllString(pathOfURL.FindStringSubmatch(urlTemplate)[1], "{$1}")
}

// acceptAnyJSON opens the type of a text input that stands unquoted in a JSON
// body, since wick passes objects and numbers that way.
func acceptAnyJSON(op *definition.Operation) {
	unquoted := map[string]bool{}
	for _, m := range jsonValue.FindAllStringSubmatch(op.Request.BodyTemplate, -1) {
		unquoted[m[1]] = true
	}
	for i := range op.Inputs {
		f := &op.Inputs[i]
		isText := f.Widget == "" || f.Widget == definition.WidgetText || f.Widget == definition.WidgetTextarea
		if unquoted[f.Key] && isText && (f.Default == "" || jsontext.Value(f.Default).IsValid()) {
			f.Schema = jsontext.Value("{}")
		}
	}
}

// dropInvalid moves each operation that has a fault of its own to the skipped ones.
func dropInvalid(draft *importer.Draft) {
	seen := map[string]bool{}
	def := &draft.Definition
	def.Ops = slices.DeleteFunc(def.Ops, func(op definition.Operation) bool {
		err := importer.CheckOperation(op, def.Configs)
		if err == nil && seen[op.Key] {
			err = errors.New("an earlier operation has the same key")
		}
		if err != nil {
			draft.Skipped = append(draft.Skipped, importer.Skipped{Operation: op.Key, Key: op.Key, Reason: err.Error()})
			return true
		}
		seen[op.Key] = true
		return false
	})
}
