package control_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/wickgate/wickgate/internal/adminapi"
)

const petsAPI = `
openapi: 3.0.3
servers: [{url: 'https://pets.example.com'}]
security: [{key: []}]
components: {securitySchemes: {key: {type: apiKey, in: header, name: X-Key}}}
paths:
  /pets:
    get: {operationId: list, summary: List pets, tags: [pets], parameters: [{name: q, in: query}]}
    post: {operationId: add, summary: Add a pet}
  /pets/{id}:
    get: {operationId: show, summary: Show a pet}
    delete: {operationId: remove, summary: Remove a pet}
`

// draftPets imports petsAPI with some of its text replaced.
func (c client) draftPets(replacements ...string) adminapi.Definition {
	source := adminapi.ImportSource{Format: "openapi", Key: "pets", Text: strings.NewReplacer(replacements...).Replace(petsAPI)}
	return expect[adminapi.ImportedDraft](c, http.StatusOK, "POST /drafts/import", source).Definition
}

func (c client) importPets(req adminapi.Import) (differences, conflicts []string) {
	result := expect[adminapi.ImportOutcome](c, http.StatusOK, "POST /connectors/pets/import", req)
	for _, d := range result.Differences {
		differences = append(differences, d.Path)
	}
	for _, d := range result.Conflicts {
		conflicts = append(conflicts, d.Path)
	}
	return differences, conflicts
}

// editedPets saves petsAPI as the console does, after edits in the review form.
func editedPets(t *testing.T, edit func(*adminapi.Definition)) client {
	c := newSite(t).control()
	def := c.draftPets()
	edit(&def)
	c.write("POST /connectors", adminapi.NewConnector{Definition: def, Imported: c.draftPets()})
	return c
}

func (c client) pets() (ops []string) {
	for _, op := range get[adminapi.Connector](c, "/connectors/pets").Definition.Ops {
		ops = append(ops, fmt.Sprintf("%s %q %d %s %s", op.Key, op.Description, len(op.Inputs), strings.TrimPrefix(op.Request.URLTemplate, "{{.cfg.base_url}}"), op.Request.Headers["X-Key"]))
	}
	return ops
}

func TestImportingAgainTakesTheSourcesChangesAndKeepsEdits(t *testing.T) {
	c := editedPets(t, func(def *adminapi.Definition) {
		def.Ops[0].Description, def.Ops[2].Description = "Mine", "Mine too"
		def.Ops = def.Ops[:3]
	})
	next := adminapi.Import{DryRun: true, Definition: c.draftPets(
		"{name: q, in: query}", "{name: q, in: query}, {name: n, in: query}",
		"post: {operationId: add, summary: Add a pet}", "put: {operationId: swap, summary: Swap}",
		"Show a pet", "Show one", "Remove a pet", "Remove one",
	)}
	before := c.pets()
	differences, conflicts := c.importPets(next)
	equal(t, "differences", differences, []string{"ops.add", "ops.list.inputs.n", "ops.list.request.url_template", "ops.show.name", "ops.swap"})
	equal(t, "conflicts", conflicts, []string{"ops.show.description"})
	equal(t, "after a dry run", c.pets(), before)

	next.DryRun, next.Version = false, 7
	c.refused(http.StatusConflict, "POST /connectors/pets/import", next, "not 7")
	next.Version = 1
	c.importPets(next)
	equal(t, "merged", c.pets(), []string{
		`list "Mine" 2 /pets?q={{.in.q}}&n={{.in.n}} {{.cfg.api_key}}`, `show "Mine too" 1 /pets/{{.in.id}} {{.cfg.api_key}}`, `swap "Swap" 0 /pets {{.cfg.api_key}}`,
	})
	next.Version = 0
	differences, conflicts = c.importPets(next)
	equal(t, "the same again", append(differences, conflicts...), nil)

	next.Replace = true
	c.importPets(next)
	equal(t, "replaced", c.pets()[3], `remove "Remove one" 1 /pets/{{.in.id}} {{.cfg.api_key}}`)
}

func TestImportingAgainFollowsRenamesAndKeepsARequestWithItsInputs(t *testing.T) {
	c := editedPets(t, func(def *adminapi.Definition) {
		def.Ops[1].Key = "create"
		def.Ops[2].Request.URLTemplate += "?full=1"
		equal(t, "renames", []error{def.RenameConfig("api_key", "secret"), def.Ops[0].RenameInput("q", "words")}, []error{nil, nil})
	})
	_, conflicts := c.importPets(adminapi.Import{Definition: c.draftPets("/pets:", "/animals:", "{id}", "{pet}")})
	equal(t, "conflicts", conflicts, []string{"ops.show.request.url_template"})
	equal(t, "merged", c.pets(), []string{
		`list "List pets" 1 /animals?q={{.in.words}} {{.cfg.secret}}`, `create "Add a pet" 0 /animals {{.cfg.secret}}`,
		`show "Show a pet" 1 /pets/{{.in.id}}?full=1 {{.cfg.secret}}`, `remove "Remove a pet" 1 /pets/{{.in.pet}} {{.cfg.secret}}`,
	})
}

func TestImportingAPartOrAnotherAPIRemovesNothing(t *testing.T) {
	c := newSite(t).control()
	c.importPets(adminapi.Import{Definition: c.draftPets(), Values: map[string]string{"base_url": "https://pets.example.com"}, Config: map[string]string{"base_url": "https://mine.example.com"}})
	part := c.draftPets("List pets", "Find pets")
	part.Ops = part.Ops[:1]
	differences, _ := c.importPets(adminapi.Import{Definition: part, Partial: true, Values: map[string]string{"base_url": "https://pets.example.com"}})
	equal(t, "differences", differences, []string{"ops.list.description", "ops.list.name"})
	equal(t, "base_url", c.instance("pets").Spec.Config["base_url"], "https://mine.example.com")

	part.Ops[0].Key = "other"
	c.refused(http.StatusConflict, "POST /connectors/pets/import", adminapi.Import{Definition: part}, "none of these operations")
}

func TestImportingAgainKeepsWhatWasSkippedAndRemovesWhatHasGone(t *testing.T) {
	c := editedPets(t, func(*adminapi.Definition) {})
	again := func(broken, with string) (removed []string, warning string) {
		text := strings.NewReplacer("    post: {operationId: add, summary: Add a pet}\n", "", broken, with).Replace(petsAPI)
		draft := expect[adminapi.ImportedDraft](c, http.StatusOK, "POST /drafts/import", adminapi.ImportSource{Format: "openapi", Key: "pets", Text: text})
		result := expect[adminapi.ImportOutcome](c, http.StatusOK, "POST /connectors/pets/import", adminapi.Import{Definition: draft.Definition, Skipped: draft.Skipped, DryRun: true})
		for _, d := range result.Differences {
			removed = append(removed, d.Path)
		}
		return removed, result.Outcome.Warnings[0].Message
	}
	removed, warning := again("summary: Show a pet", "parameters: [{$ref: '#/nowhere'}]")
	equal(t, "with a skipped operation", append(removed, warning), []string{"ops.add", "these operations were skipped, and stay as they are: show"})
	removed, warning = again("{operationId: show, summary: Show a pet}", "{$ref: '#/nowhere'}")
	equal(t, "with one that has no key", removed, nil)
	equal(t, warning, strings.HasSuffix(warning, "among the skipped: add, show"), true)
}

func TestADraftComesFromAPasteOrAURL(t *testing.T) {
	c := newSite(t).control()
	docs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, strings.Replace(petsAPI, "https://pets.example.com", "/v1", 1))
	}))
	defer docs.Close()
	draft := expect[adminapi.ImportedDraft](c, http.StatusOK, "POST /drafts/import", adminapi.ImportSource{Format: "openapi", Key: "pets", URL: docs.URL, Methods: []string{"delete"}})
	equal(t, "rows", draft.Operations, []adminapi.ImportedOperation{{Key: "remove", Name: "Remove a pet", Method: "DELETE", Path: "/pets/{id}", Destructive: true}})
	equal(t, "values", draft.Values, map[string]string{"base_url": docs.URL + "/v1"})

	draft = expect[adminapi.ImportedDraft](c, http.StatusOK, "POST /drafts/import", adminapi.ImportSource{Format: "curl", Key: "shop", Data: []byte("curl https://shop.example/items?q=1")})
	equal(t, "path", draft.Operations[0].Path, "/items")
	c.refused(http.StatusBadRequest, "POST /drafts/import", adminapi.ImportSource{Format: "har", Key: "shop", Text: "{}", URL: docs.URL}, "only one")
}

func TestAnotherFolderOfACollectionTakesNoOperationsKey(t *testing.T) {
	c := newSite(t).control()
	const collection = `{"info": {"name": "Pets"}, "item": [
		{"name": "cats", "item": [{"name": "List", "request": "https://pets.example.com/cats"}]},
		{"name": "dogs", "item": [{"name": "List", "request": "https://pets.example.com/dogs"}]}]}`
	for _, folders := range [][]string{{"dogs"}, {"cats"}, nil} {
		draft := expect[adminapi.ImportedDraft](c, http.StatusOK, "POST /drafts/import", adminapi.ImportSource{Format: "postman", Key: "pets", Text: collection, Tags: folders})
		c.importPets(adminapi.Import{Definition: draft.Definition, Partial: folders != nil})
	}
	ops := c.pets()
	slices.Sort(ops)
	equal(t, "operations", ops, []string{`list "GET /dogs" 0 /dogs `, `list_2 "GET /cats" 0 /cats `})
}
