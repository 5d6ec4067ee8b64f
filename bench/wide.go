package main

import (
	"slices"

	"github.com/wickgate/wickgate/e2e/stack"
)

// A feature is a row of the wide table. Its step takes the inputs that site.pick chooses, which small and large describe.
type feature struct {
	name, small, large string
	step               func(*site) step
}

// How the two sites differ.
const (
	smallCatalog, largeCatalog = "200 operations", "20,000 operations"
	fewUsers, manyUsers        = "100 users", "10,000 users"
)

// wide times every feature on a small site and on a large one, in turns.
func (b *bench) wide() {
	// The trail goes first, since every call adds to it.
	features := slices.DeleteFunc(slices.Concat(trailFeatures, toolFeatures, callFeatures, adminFeatures, importFeatures, bundleFeatures),
		func(f feature) bool { return !b.rows.MatchString(f.name) })
	if len(features) == 0 {
		b.Fatalf("no row of the case wide matches %q", b.rows)
	}
	options := stack.Options{Binary: stack.Build(b, "./examples/warehouse")}
	small := b.newSite(stack.Up, options, size{connectors: 10, operations: 20, users: 100, tokens: 10})
	large := b.newSite(stack.Up, options, size{connectors: 200, operations: 100, users: 10_000, tokens: 1000})
	large.large = true
	printHeading("Feature", "Small", "Median", "Large", "Median")
	for _, f := range features {
		medians := b.compare(b.duration/8, f.step(small), f.step(large))
		printRow(f.name, f.small, millis(medians[0]), f.large, millis(medians[1]))
	}
}
