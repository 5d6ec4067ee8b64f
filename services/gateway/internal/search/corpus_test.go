//go:build corpus

package search

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/wickgate/wickgate/internal/definition"
)

func rows(t *testing.T, name string) (all []map[string]string) {
	text, err := os.ReadFile(filepath.Join(os.Getenv("WICKGATE_CORPUS"), "search", name))
	if err != nil {
		t.Fatalf("set WICKGATE_CORPUS: %v", err)
	}
	for line := range bytes.Lines(text) {
		var row map[string]string
		if err := json.Unmarshal(line, &row); err != nil {
			t.Fatal(err)
		}
		all = append(all, row)
	}
	return all
}

// The data is the ToolE set of the MetaTool benchmark, by Yue Huang and others (arXiv:2310.03128).
func TestCorpusRecall(t *testing.T) {
	var ops []definition.Operation
	for _, tool := range rows(t, "tools.jsonl") {
		ops = append(ops, definition.Operation{Key: definition.Slug(tool["name"], "tool"), Name: tool["name"], Description: tool["description"]})
	}
	scopes, queries := []Scope{scopeOf(t, "", ops...)}, rows(t, "queries.jsonl")
	index := indexOf(scopes)
	var first, top float64
	for _, query := range queries {
		hits, _ := index.View(scopes).Rank(query["query"], 5)
		if rank := slices.IndexFunc(hits, func(hit Hit) bool { return hit.Operation.Name == query["tool"] }); rank >= 0 {
			if top++; rank == 0 {
				first++
			}
		}
	}
	first, top = first/float64(len(queries)), top/float64(len(queries))
	if t.Logf("recall@1 %.3f, recall@5 %.3f", first, top); first < 0.51 || top < 0.70 {
		t.Error("want at least 0.51 and 0.70")
	}
}
