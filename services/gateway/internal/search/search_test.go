package search

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
)

func scopeOf(t testing.TB, label string, ops ...definition.Operation) Scope {
	text, _ := json.Marshal(definition.Definition{Ops: ops})
	connector, err := catalog.NewConnector(&pb.Definition{Json: text})
	if err != nil {
		t.Fatal(err)
	}
	return Scope{Connector: connector, Label: label}
}

func snapshotOf(scopes []Scope) *catalog.Snapshot {
	snapshot := &catalog.Snapshot{Connectors: map[string]*catalog.Connector{}, Tools: new(catalog.Memo)}
	for i, scope := range scopes {
		snapshot.Connectors[fmt.Sprint(i)] = scope.Connector
	}
	return snapshot
}

func indexOf(scopes []Scope) *Index { return new(Indexer).Of(snapshotOf(scopes)) }

func rank(query string, limit int, scopes ...Scope) ([]Hit, int) {
	return indexOf(scopes).View(scopes).Rank(query, limit)
}

func TestTheBestHitComesFirst(t *testing.T) {
	scope := scopeOf(t, "",
		definition.Operation{Key: "list_invoices", Description: "List the invoices of a customer."},
		definition.Operation{Key: "refund", Description: "Return the money of a charge.", Phrases: []string{"they want to be paid back"}},
		definition.Operation{Key: "track", Description: "Show a shipment.", Inputs: []definition.Field{{Key: "barcode"}}},
		definition.Operation{Key: "sync", Name: "GitHubSync", Description: "Copy a repository, and mail an invoice for it."},
		definition.Operation{Key: "weather", Description: "天気予報を返す"},
	)
	for query, want := range map[string]string{
		"invoice":           "list_invoices",
		"refunding charges": "refund",
		"paid back":         "refund",
		"barcode":           "track",
		"shipm":             "track",
		"git hub":           "sync",
		"GITHUB":            "sync",
		"明日の天気":             "weather",
		"the of a":          "",
		"zeppelin":          "",
	} {
		var got string
		if hits, _ := rank(query, 1, scope); len(hits) > 0 {
			got = hits[0].Operation.Key
		}
		if got != want {
			t.Errorf("%q finds %q; want %q", query, got, want)
		}
	}
}

func TestManyInputsDoNotSinkAnOperation(t *testing.T) {
	wide := definition.Operation{Key: "create_customer"}
	for i := range 60 {
		wide.Inputs = append(wide.Inputs, definition.Field{Key: fmt.Sprint("field", i)})
	}
	scope := scopeOf(t, "", definition.Operation{Key: "create_customer_tax_id"}, wide)
	if hits, _ := rank("create a customer", 1, scope); hits[0].Operation.Key != wide.Key {
		t.Errorf("the best hit is %s", hits[0].Operation.Key)
	}
}

func TestALabelChoosesBetweenInstances(t *testing.T) {
	op := definition.Operation{Key: "list_orders"}
	hits, total := rank("orders in europe", 5, scopeOf(t, "Shop America", op), scopeOf(t, "Shop Europe", op))
	if total != 2 || hits[0].Scope != 1 {
		t.Errorf("got %v of %d", hits, total)
	}
}

func TestOperationsThatTheCallerMayNotRunChangeNothing(t *testing.T) {
	visible := []definition.Operation{{Key: "a", Description: "salary report"}, {Key: "b", Description: "merger report"}}
	with := scopeOf(t, "", append(slices.Clone(visible), definition.Operation{Key: "hidden", Description: "salary"})...)
	with.Denied = []int{len(visible)}
	ranking := func(scope Scope) (keys string) {
		hits, total := rank("salary merger", 5, scope)
		for _, hit := range hits {
			keys += hit.Operation.Key
		}
		return fmt.Sprint(keys, total)
	}
	if got, want := ranking(with), ranking(scopeOf(t, "", visible...)); got != want {
		t.Errorf("got %s; want %s", got, want)
	}
}

func TestAnIndexThatFollowedChangesRanksLikeANewOne(t *testing.T) {
	text := rapid.StringMatching(`(red|green|blue|finance|financial)( (red|green|blue|invoice)){0,4}`)
	rapid.Check(t, func(rt *rapid.T) {
		var (
			indexer Indexer
			scopes  []Scope
		)
		for range 20 {
			ops := make([]definition.Operation, rapid.IntRange(0, 12).Draw(rt, "operations"))
			for i := range ops {
				ops[i] = definition.Operation{Key: fmt.Sprint("op", i), Description: text.Draw(rt, "description")}
			}
			at := rapid.IntRange(0, len(scopes)).Draw(rt, "at")
			scopes = slices.Replace(scopes, at, rapid.IntRange(at, min(at+2, len(scopes))).Draw(rt, "end"), scopeOf(t, "", ops...))
			index, query := indexer.Of(snapshotOf(scopes)), text.Draw(rt, "query")
			got, total := index.View(scopes).Rank(query, 5)
			if want, wantTotal := rank(query, 5, scopes...); !slices.Equal(got, want) || total != wantTotal {
				rt.Fatalf("got %v of %d, want %v of %d", got, total, want, wantTotal)
			}
			if fresh := len(indexOf(scopes).lengths); len(index.lengths) > 2*fresh {
				rt.Fatalf("%d places for %d operations", len(index.lengths), fresh)
			}
		}
	})
}

// BenchmarkRank searches invented operations whose words follow Zipf's law.
func BenchmarkRank(b *testing.B) {
	for _, size := range []struct{ connectors, ops int }{{2, 1000}, {20, 1000}, {100, 20}, {1000, 20}} {
		b.Run(fmt.Sprintf("%dx%d", size.connectors, size.ops), func(b *testing.B) {
			zipf := rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 10, 20000)
			text := func(n int) string {
				words := make([]string, n)
				for i := range words {
					words[i] = fmt.Sprintf("%xq", zipf.Uint64()*2654435761%(1<<24))
				}
				return strings.Join(words, " ")
			}
			var scopes []Scope
			for range size.connectors {
				ops := make([]definition.Operation, size.ops)
				for i := range ops {
					ops[i] = definition.Operation{Key: fmt.Sprint("op", i), Name: text(3), Description: text(25), Inputs: []definition.Field{{Desc: text(20)}}}
				}
				scopes = append(scopes, scopeOf(b, "", ops...))
			}
			view := indexOf(scopes).View(scopes)
			queries := make([]string, 1000)
			for i := range queries {
				queries[i] = text(8)
			}
			for i := 0; b.Loop(); i++ {
				view.Rank(queries[i%len(queries)], 5)
			}
		})
	}
}
