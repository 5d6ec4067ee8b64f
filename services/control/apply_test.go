package control_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/recipe"
)

func TestApplyIsServedWhenItReturns(t *testing.T) {
	s := newSite(t)
	api, worker := s.control(), s.replica(bus.Worker)
	outcome := api.apply(shop)
	equal(t, "changes", changesOf(outcome), []string{
		"created connector shop", "created instance shop", "created group support", "created user ana@example.com", "created user bo@example.com",
	})
	equal(t, "lagging", outcome.Lagging, nil)
	equal(t, "served revision", int64(worker.Latest().Revision), outcome.Revision)
	equal(t, "secret", worker.secret("shop", "api_key"), shopKey)
	equal(t, "plain config", worker.Latest().Instances["shop"].Config, map[string]string{"base_url": "https://shop.example", "region": "north"})

	again := api.apply(shop)
	equal(t, "changes of a second apply", changesOf(again), nil)
	equal(t, "its revision", again.Revision, outcome.Revision)
}

func TestDryRunReportsChangesAndMakesNone(t *testing.T) {
	api := newSite(t).control()
	before := api.revision()
	for _, misspelt := range []string{"dryrun=true", "dry_run"} {
		api.refused(http.StatusBadRequest, "POST /apply?"+misspelt, shop, "dry_run")
	}
	dry := api.write("POST /apply?dry_run=true", shop)
	equal(t, "revision", api.revision(), before)
	equal(t, "connectors", get[[]adminapi.ConnectorSummary](api, "/connectors"), nil)
	equal(t, "changes", dry.Changes, api.apply(shop).Changes)
}

func TestBadBundleIsRefusedAtItsPathAndChangesNothing(t *testing.T) {
	_, api, _ := withShop(t)
	before := api.revision()
	for text, path := range map[string]string{
		strings.Replace(shopConnector, "key: drop_item", "key: Drop Item", 1):              "connectors[0].ops[1].key",
		strings.Replace(shopConnector, ".cfg.api_key", ".cfg.api_keyy", 1):                 "connectors[0].ops[0].request.headers.X-Api-Key",
		strings.Replace(shopConnector, "category: Sales", "source: go", 1):                 "connectors[0].source",
		`instances: [{id: b, connector: shpo}]`:                                            "instances[0].connector",
		`instances: [{id: "a/b", connector: shop}]`:                                        "instances[0].id",
		`instances: [{id: b, connector: shop}, {id: b, connector: shop}]`:                  "instances[1].id",
		`instances: [{id: b, connector: shop, config: {apikey: x}}]`:                       "instances[0].config.apikey",
		`instances: [{id: b, connector: shop, config: {api_key: {env: HOME}}}]`:            "instances[0].config.api_key",
		`instances: [{id: b, connector: shop, config: {api_key: {file: ./key.txt}}}]`:      "instances[0].config.api_key",
		`instances: [{id: b, connector: shop, config: {base_url: shop.example}}]`:          "instances[0].config.base_url",
		`instances: [{id: b, connector: shop, ops: {drop_itme: {admin_only: true}}}]`:      "instances[0].ops.drop_itme",
		`instances: [{id: b, connector: shop, timeout_seconds: 9000}]`:                     "instances[0].timeout_seconds",
		`instances: [{id: b, connector: shop, colour: red}]`:                               "instances[0]",
		`{instances: [{id: b, connector: shop}], users: [{email: nobody}]}`:                "users[0].email",
		`{groups: [{name: g}], users: [{email: c@example.com}, {email: C@Example.com}]}`:   "users[1].email",
		`{groups: [{name: g, tags: [""]}]}`:                                                "groups[0].tags[0]",
		`{tags: [{name: "custom:shop", kind: category}], users: [{email: c@example.com}]}`: "tags[0].kind",
	} {
		equal(t, text, pathsOf(api.refused(http.StatusBadRequest, "POST /apply", text, "").Problems), []string{path})
	}
	api.refused(http.StatusBadRequest, "POST /apply", `{"users":[{"email":"c@example.com","name":"a\u0000b"}]}`, "NUL")
	equal(t, "revision", api.revision(), before)
	equal(t, "instances", len(get[[]adminapi.Instance](api, "/instances")), 1)
}

func TestEveryRepeatedEntryIsNamedAtOnce(t *testing.T) {
	failure := newSite(t).control().refused(http.StatusBadRequest, "POST /apply", shopConnector+`
instances: [{id: a, connector: shop}, {id: a, connector: shop}, {id: a, connector: shop}]
users: [{email: c@example.com}, {email: C@example.com}]
groups: [{name: g}, {name: g}]
`, "keep one of the two")
	equal(t, "paths", pathsOf(failure.Problems), []string{"instances[1].id", "instances[2].id", "users[1].email", "groups[1].name"})
}

func TestInstanceWithoutRequiredConfigIsSavedAsNeedingSetup(t *testing.T) {
	_, api, _ := withShop(t)
	outcome := api.apply(`instances: [{id: eu, connector: shop, config: {base_url: "https://eu.example"}}]`)
	equal(t, "warnings", pathsOf(outcome.Warnings), []string{"instances[0].config"})
	eu := api.instance("eu")
	equal(t, "status", eu.Status, adminapi.InstanceStatusNeedsSetup)
	equal(t, "missing", eu.MissingKeys, []string{"api_key"})
	equal(t, "verdict", api.reason("admin@localhost", "eu", "get_item"), "needs-setup")
}

func TestPruneDeletesOnlyInTheSectionsPresent(t *testing.T) {
	_, api, worker := withShop(t)
	bo := api.as("bo@example.com")
	api.write("POST /users", adminapi.UserSpec{Email: "new@example.com", Status: adminapi.UserStatusPending})

	outcome := api.write("POST /apply?prune=true", `users: [{email: ana@example.com, groups: [support]}]`)
	equal(t, "changes", changesOf(outcome), []string{"deleted user bo@example.com"})
	equal(t, "the warning that the admin stays", pathsOf(outcome.Warnings), []string{"users"})
	bo.refused(http.StatusUnauthorized, "GET /me", nil, "token")
	equal(t, "served tokens", len(slices.Collect(worker.Latest().Tokens.All())), 1)

	api.refused(http.StatusBadRequest, "POST /apply?prune=true", `{connectors: [], instances: [{id: shop, connector: shop}]}`, "pruned")
	api.refused(http.StatusBadRequest, "POST /apply?prune=true", `{groups: [], users: [{email: ana@example.com, groups: [support]}]}`, "pruned")
	outcome = api.write("POST /apply?prune=true", `{connectors: [], groups: []}`)
	equal(t, "changes", changesOf(outcome), []string{
		"deleted instance shop", "deleted connector shop", "updated user ana@example.com", "deleted group support",
	})
	equal(t, "served", len(worker.Latest().Connectors)+len(worker.Latest().Instances), 0)
}

func TestExportOfOneConnectorHasItsInstancesAndNoSecret(t *testing.T) {
	_, api, _ := withShop(t)
	api.apply(strings.ReplaceAll(shopConnector, "shop", "other") + "instances: [{id: other, connector: other}]")
	exported := get[bundle.Bundle](api, "/export?connector=shop")
	equal(t, "sections", []int{len(exported.Connectors), len(exported.Users), len(exported.Groups)}, []int{1, 0, 0})
	equal(t, "instances", exported.Instances, []bundle.Instance{{
		ID: "shop", Connector: "shop", Tags: []string{"custom:shop"}, Config: map[string]string{"base_url": "https://shop.example", "region": "north"},
	}})
	api.refused(http.StatusNotFound, "GET /export?connector=none", nil, "no connector")
}

func TestRawJSONKeepsItsDigitsAndOrder(t *testing.T) {
	api := newSite(t).control()
	const schema = `{"type":"object","properties":{"z":{"maximum":9007199254740993},"a":{"minimum":1.10}}}`
	api.apply(strings.Replace(shopConnector, "inputs: [{key: id, required: true}]", `inputs: [{key: id, required: true, schema: `+schema+`}]`, 1))
	equal(t, "schema", string(get[adminapi.Connector](api, "/connectors/shop").Definition.Ops[0].Inputs[0].Schema), schema)
}

func TestExportThenApplyChangesNothing(t *testing.T) {
	api := newSite(t).control()
	api.write("POST /users", adminapi.UserSpec{Email: "waits@example.com", Status: adminapi.UserStatusPending})
	// Each case builds on the last, so the exports also cover what edits leave behind.
	rapid.Check(t, func(t *rapid.T) {
		api := api
		api.t = t
		b := drawBundle(t)
		api.write(fmt.Sprintf("POST /apply?prune=%t", rapid.Bool().Draw(t, "prune")), b)
		if def := b.Connectors[0].Definition; rapid.Bool().Draw(t, "leave an edit waiting") {
			def.Description += " Edited."
			seen := get[adminapi.Connector](api, "/connectors/"+def.Key).Summary.Version
			api.write(fmt.Sprintf("PUT /connectors/%s?version=%d", def.Key, seen), def)
		}
		before := api.revision()
		exported := get[bundle.Bundle](api, "/export")
		outcome := api.write("POST /apply?prune=true", string(must(bundle.YAML(exported, nil))(t)))
		equal(t, "changes", outcome.Changes, nil)
		equal(t, "revision", outcome.Revision, before)
	})
}

func drawBundle(t *rapid.T) bundle.Bundle {
	flag := func(name string) bool { return rapid.Bool().Draw(t, name) }
	pick := func(name string, from ...string) string { return rapid.SampledFrom(from).Draw(t, name) }
	text := func(name string) string {
		return pick(name, "", "plain", "007", "true", " <a>&\"é\"\n", "null", "1.10")
	}
	some := func(name string, from ...string) []string {
		return rapid.SliceOfN(rapid.SampledFrom(from), 0, 3).Draw(t, name)
	}

	op, optional := pick("op", "read", "list"), pick("config", "region", "tenant")
	def := definition.Definition{
		Key: pick("key", "a", "b"), Name: "Name", Description: text("description"), Category: pick("category", "", "Sales"),
		Configs: []definition.Field{{Key: "token", Secret: flag("token is secret"), Required: true}, {Key: optional, Secret: flag("secret")}},
		Ops: []definition.Operation{{
			Key: op, Name: "Op", Description: "Does it.", Destructive: flag("destructive"),
			Inputs:  []definition.Field{{Key: "n", Widget: definition.WidgetNumber, Example: jsontext.Value(pick("example", "1.10", "9007199254740993", "1e3"))}},
			Request: &recipe.Request{Method: http.MethodGet, URLTemplate: "https://api.example/?n={{.in.n}}"},
		}},
	}
	instance := bundle.Instance{
		ID: def.Key + pick("instance", "1", "2"), Connector: def.Key, Label: text("label"), Note: text("note"), Disabled: flag("instance off"),
		Config: map[string]string{"token": text("token"), optional: text("value")},
		Ops:    map[string]bundle.OpSwitch{op: {Enabled: rapid.Ptr(rapid.Bool(), true).Draw(t, "enabled"), AdminOnly: flag("admin only")}},
	}
	if flag("own tags") {
		instance.Tags = append([]string{}, some("instance tags", "red", "blue", "custom:a")...)
	}
	group := pick("group", "support", "Équipe 2")
	return bundle.Bundle{
		Connectors: []bundle.Connector{{Definition: def, Disabled: flag("connector off")}},
		Instances:  []bundle.Instance{instance},
		Groups:     []bundle.Group{{Name: group, Tags: some("group tags", "red", "custom:b")}},
		Users: []bundle.User{{
			Email: pick("email", "ana@example.com", "Bo@Example.com"), Name: text("name"), Admin: flag("admin"), Disabled: new(flag("user off")),
			Groups: some("groups", group), Tags: some("user tags", "red", "green"),
		}},
		Tags: []bundle.Tag{{Name: pick("tag", "red", "blue", "spare"), Kind: pick("kind", "", "filter", "group", "category"), Description: text("about")}},
	}
}
