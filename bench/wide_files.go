package main

import (
	"fmt"
	"net/http"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/bundle"
)

const fewOperations, manyOperations = "10 operations", "2,000 operations"

var importFeatures = []feature{
	{"import curl", "10 fields", "200 fields", func(s *site) step {
		fields := s.pick(10, 200)
		body := joined(fields, func(i int) string { return fmt.Sprintf(`"%s":"value"`, word(i)) })
		return s.command(`curl https://api.example.com/things -H 'Authorization: Bearer `+mockSecret+`' --json '{`+body+`}'`, "import curl - --key imported", word(fields-1))
	}},
	{"import openapi", fewOperations, manyOperations, importing("openapi", openAPIFile, openAPIPath)},
	{"import postman", fewOperations, manyOperations, importing("postman",
		`{"info":{"name":"Things","schema":"https://schema.getpostman.com/json/collection/v2.1.0/collection.json"},"item":[%s]}`,
		`{"name":"Add %[1]s","request":{"method":"POST","url":"https://api.example.com/%[1]s/:id?expand=owner",
			"header":[{"key":"Content-Type","value":"application/json"}],"body":{"mode":"raw","raw":"{\"name\":\"candle\",\"price\":3}"}}}`)},
	{"import har", fewOperations, manyOperations, importing("har", `{"log":{"version":"1.2","entries":[%s]}}`,
		`{"request":{"method":"POST","url":"https://api.example.com/%[1]s/42?expand=owner","headers":[{"name":"Content-Type","value":"application/json"}],
			"postData":{"mimeType":"application/json","text":"{\"name\":\"candle\",\"price\":3}"}},
			"response":{"status":200,"content":{"mimeType":"application/json"}}}`)},
	{"import wick", fewOperations, manyOperations, importing("wick", `{"key":"things","name":"Things","ops":[{"title":"Things","ops":[%s]}]}`,
		`{"key":"get_%[1]s","name":"Get %[1]s","description":"Return one.","inputs":[{"key":"id","required":true}],
			"request":{"method":"GET","url_template":"https://api.example.com/%[1]s/{{.in.id}}"}}`)},
	{"import openapi --apply, then delete", fewOperations, manyOperations, func(s *site) step {
		operations := s.pick(10, 2000)
		add := s.command(sourceFile(openAPIFile, openAPIPath, operations), "import openapi - --key imported --apply -o json")
		return s.expect(func() string { return add.do() + s.api(http.MethodDelete, "/connectors/imported", "") }, `"created"`, `"deleted"`)
	}},
}

const (
	openAPIFile = `{"openapi":"3.0.3","info":{"title":"Things","version":"1"},"servers":[{"url":"https://api.example.com"}],"paths":{%s},
		"components":{"schemas":{"Thing":{"type":"object","required":["name"],"properties":{"name":{"type":"string"},"price":{"type":"number"},
			"owner":{"type":"object","properties":{"email":{"type":"string"},"roles":{"type":"array","items":{"type":"string"}}}}}}}}}`
	openAPIPath = `"/%[1]s/{id}":{"put":{"operationId":"put_%[1]s","summary":"Replace one of the %[1]s.","responses":{"200":{"description":"Done."}},
		"parameters":[{"name":"id","in":"path","required":true,"schema":{"type":"string"}},{"name":"expand","in":"query","schema":{"type":"string"}}],
		"requestBody":{"content":{"application/json":{"schema":{"$ref":"#/components/schemas/Thing"}}}}}}`
)

// word is the nth of some names that no importer takes for an id.
func word(n int) string { return fmt.Sprintf("thing%c%c%cs", 'a'+n/676, 'a'+n/26%26, 'a'+n%26) }

func sourceFile(file, entry string, operations int) string {
	return fmt.Sprintf(file, joined(operations, func(i int) string { return fmt.Sprintf(entry, word(i)) }))
}

func importing(format, file, entry string) func(*site) step {
	return func(s *site) step {
		operations := s.pick(10, 2000)
		return s.command(sourceFile(file, entry, operations), "import "+format+" - --key imported", "/"+word(0), "/"+word(operations-1))
	}
}

const smallBundle, largeBundle = "10 operations, 10 users", "2,000 operations, 1,000 users"

var bundleFeatures = []feature{
	{"export a connector", fewOperations, manyOperations, func(s *site) step {
		id, _ := s.addInstance()
		return s.command("", "export "+id, fmt.Sprintf("key: op%d\n", s.pick(10, 2000)-1))
	}},
	{"export everything", smallCatalog + ", " + fewUsers, largeCatalog + ", " + manyUsers, func(s *site) step {
		return s.command("", "export", "key: "+s.lastConnector(), email(s.users-1))
	}},
	{"apply, dry run", smallBundle, largeBundle, func(s *site) step {
		return s.command(s.newBundle(), "apply -f - --dry-run -o json", `"created"`, `"dry_run": true`)
	}},
	{"apply, unchanged", smallBundle, largeBundle, func(s *site) step {
		file := s.newBundle()
		s.stack.Apply(s, file)
		return s.command(file, "apply -f - -o json", `"changes": []`)
	}},
	{"apply, all new", smallBundle, largeBundle, func(s *site) step {
		var file string
		return s.expect(func() string { return s.stack.Pipe(s, file, "apply", "-f", "-", "-o", "json") }, `"created"`, `"lagging": []`).
			after(func() { file = s.newBundle() })
	}},
}

// newBundle returns the YAML of connectors and users that the site lacks.
func (s *site) newBundle() string {
	prefix := stack.Unique("new") + "x"
	all := s.words.catalog(prefix, s.mock.url, s.pick(1, 20), s.pick(10, 100))
	all.Users = listOf(s.pick(10, 1000), func(i int) bundle.User { return bundle.User{Email: prefix + email(i), Tags: []string{everything}} })
	text, err := bundle.YAML(all, nil)
	s.check(err)
	return string(text)
}
