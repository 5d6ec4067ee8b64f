package control_test

import (
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/wickgate/wickgate/internal/adminapi"
)

const (
	toUsers  = "ordinary approver auditor owner stranger admin"
	toOwners = "owner stranger admin"
)

// admitted names, for each set of callers, the routes that let in them and nobody
// else. The owner has the connector that the paths name; the stranger has another.
var admitted = map[string]string{
	"anonymous pending " + toUsers: `
		GET /session, POST /session, DELETE /session, POST /session/link, POST /session/link/check`,
	"pending " + toUsers: `
		GET /me, PUT /me/password`,
	toUsers: `
		GET /me/tools, POST /me/encrypt, POST /me/decrypt, GET /me/workspace, POST /me/workspace, POST /calls,
		GET /approvals,
		GET /connections, GET /consent, POST /consent,
		GET /me/credentials, PUT /me/credentials/{id}, DELETE /me/credentials/{id}, POST /me/credentials/{id}/login, GET /logins/{id},
		GET /tokens, POST /tokens, DELETE /tokens/{id},
		GET /runs, GET /runs/count, GET /runs/export, GET /runs/tail, GET /runs/{id}, POST /runs/{id}/retry`,
	"approver admin": `
		POST /approvals/{id}/approve, POST /approvals/{id}/deny`,
	"auditor admin": `
		GET /runs/stats, GET /runs/verify, GET /runs/head, GET /changes, GET /replicas, GET /checks, GET /providers, GET /webhooks, GET /searches,
		GET /users, GET /users/{user}, GET /users/{user}/tools, GET /users/{user}/verdict,
		GET /groups, GET /groups/{name}, GET /tags, GET /tags/{name}, GET /toolsets, GET /toolsets/{key}`,
	"auditor " + toOwners: `
		GET /export, GET /connectors, GET /instances`,
	"auditor owner admin": `
		GET /connectors/{key}, GET /connectors/{key}/versions, GET /connectors/{key}/versions/{version},
		GET /connectors/{key}/diff, GET /instances/{id}`,
	toOwners: `
		POST /apply, POST /connectors, POST /instances, POST /drafts/validate, POST /drafts/test,
		POST /drafts/edit, POST /drafts/preview, POST /drafts/import, POST /servers/test, POST /logins`,
	"owner admin": `
		PUT /connectors/{key}, DELETE /connectors/{key}, POST /connectors/{key}/reload, POST /connectors/{key}/rollback,
		POST /connectors/{key}/disable, POST /connectors/{key}/enable, POST /connectors/{key}/sync, POST /connectors/{key}/import,
		PUT /instances/{id}, DELETE /instances/{id}, POST /instances/{id}/duplicate, POST /instances/{id}/check,
		DELETE /instances/{id}/account`,
	"admin": `
		POST /keys/rotate, POST /keys/signing/rotate,
		GET /drafts/extract, POST /drafts/extract,
		POST /users, PUT /users/{user}, DELETE /users/{user}, POST /users/{user}/approve, POST /users/{user}/link,
		POST /groups, PUT /groups/{name}, DELETE /groups/{name},
		POST /tags, PUT /tags/{name}, DELETE /tags/{name}, POST /tags/{name}/grant, POST /tags/{name}/revoke,
		POST /providers, PUT /providers/{key}, DELETE /providers/{key},
		POST /webhooks, PUT /webhooks/{key}, DELETE /webhooks/{key},
		POST /toolsets, PUT /toolsets/{key}, DELETE /toolsets/{key}, POST /searches/{id}/phrase, DELETE /searches/{id}`,
}

func describedRoutes(t *testing.T) (routes []string) {
	var spec struct{ Paths map[string]map[string]any }
	if err := yaml.Unmarshal(must(os.ReadFile("../../api/openapi.yaml"))(t), &spec); err != nil || len(spec.Paths) == 0 {
		t.Fatalf("read the API's paths: %v", err)
	}
	for path, methods := range spec.Paths {
		delete(methods, "parameters")
		for method := range methods {
			routes = append(routes, strings.ToUpper(method)+" "+path)
		}
	}
	return routes
}

func TestEveryRouteAdmitsOnlyWhomItShould(t *testing.T) {
	_, api, _ := withShop(t)
	api.write("POST /users", adminapi.UserSpec{Email: "pending@example.com", Admin: true, Roles: []string{"auditor", "owner:shop"}, Status: adminapi.UserStatusPending})
	api.apply(`
groups: [{name: security, roles: [auditor]}]
users:
  - {email: ordinary@example.com}
  - {email: approver@example.com, roles: [approver]}
  - {email: auditor@example.com, groups: [security]}
  - {email: owner@example.com, service: true, roles: ["owner:shop"]}
  - {email: stranger@example.com, roles: ["owner:wiki"]}
  - {email: admin@example.com, admin: true}`)
	names := strings.Fields("anonymous pending " + toUsers)
	callers := map[string]client{"anonymous": {t: t, url: api.url}}
	for _, name := range names[1:] {
		callers[name] = api.as(name + "@example.com")
	}
	want := map[string]string{}
	for who, routes := range admitted {
		for route := range strings.SplitSeq(routes, ",") {
			want[strings.TrimSpace(route)] = who
		}
	}
	for _, route := range describedRoutes(t) {
		request := regexp.MustCompile(`{\w+}`).ReplaceAllString(route, "shop")
		got := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			status, _ := callers[name].send(request, nil)
			if status == http.StatusOK && strings.HasPrefix(route, "DELETE") {
				api.apply(shop)
			}
			return status == http.StatusUnauthorized || status == http.StatusForbidden
		})
		if who, known := want[route]; !known {
			t.Errorf("%s is not in the table; add it under those whom it should admit", route)
		} else if strings.Join(got, " ") != who {
			t.Errorf("%s admits %v, want [%s]", route, got, who)
		}
		delete(want, route)
	}
	equal(t, "routes that the API no longer has", want, nil)
}
