package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"

	"github.com/wickgate/wickgate/internal/bundle"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/recipe"
)

// everything is the tag of every instance, which every group has.
const everything = "everything"

// A babbler invents words that, like real ones, follow Zipf's law.
type babbler struct{ *rand.Zipf }

func newBabbler() babbler { return babbler{rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 10, 20000)} }

func (b babbler) text(words int) string {
	text := make([]string, words)
	for i := range text {
		text[i] = fmt.Sprintf("%xq", b.Uint64()*2654435761%(1<<24))
	}
	return strings.Join(text, " ")
}

// catalog invents connectors, named by the prefix and a number, with an instance each.
func (b babbler) catalog(prefix, upstream string, connectors, operations int) (all bundle.Bundle) {
	for c := range connectors {
		def := definition.Definition{
			Key: fmt.Sprint(prefix, c), Name: b.text(1),
			Configs: []definition.Field{{Key: "base_url", Required: true}, {Key: "api_key", Secret: true, Required: true}},
		}
		for o := range operations {
			def.Ops = append(def.Ops, definition.Operation{
				Key: fmt.Sprint("op", o), Name: b.text(3), Description: b.text(25), Destructive: o%10 == 9,
				Inputs: []definition.Field{{Key: "kb", Required: true, Desc: b.text(10)}, {Key: "filter", Desc: b.text(10)}},
				Request: &recipe.Request{
					Method: http.MethodGet, URLTemplate: "{{.cfg.base_url}}/items/{{.in.kb}}?filter={{.in.filter}}",
					Headers: map[string]string{"X-Api-Key": "{{.cfg.api_key}}"},
				},
			})
		}
		all.Connectors = append(all.Connectors, bundle.Connector{Definition: def})
		all.Instances = append(all.Instances, bundle.Instance{
			ID: def.Key, Connector: def.Key, Label: b.text(2), Tags: []string{everything},
			Config: map[string]string{"base_url": upstream, "api_key": mockSecret},
		})
	}
	return all
}

// runnable is how many of an invented connector's operations are not destructive, and so are switched on.
func runnable(operations int) int { return operations - operations/10 }
