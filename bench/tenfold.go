package main

import (
	"fmt"
	"time"

	"github.com/wickgate/wickgate/e2e/stack"
)

// probeOperations is the size of the connector that is changed, whatever the size of the others.
const probeOperations = 20

// How many times its usual cost a thing may take at ten times the size. The same allows for noise.
const (
	same   = 1.1
	double = 2.0
)

var growths = []struct {
	name  string
	bound float64
	step  func(*site) step
}{
	{"call", same, (*site).plainCall},
	{"call with a JWT", same, (*site).jwtCall},
	{"wick_search", double, (*site).search},
	{"wick_list", double, (*site).list},
	{"change a connector", double, (*site).probeChange},
	{"change a secret", double, (*site).secretChange},
	{"change a user", double, (*site).userChange},
	{"change a group of 50", double, (*site).groupChange},
	{"grant and revoke a tag", double, (*site).tagChange},
	{"make and revoke a token", double, (*site).tokenChange},
	{"first search after a connector's change", double, firstAfter((*site).probeChange, (*site).search)},
	{"first call after a connector's change", double, firstAfter((*site).probeChange, (*site).plainCall)},
	{"first search after a user's change", double, firstAfter((*site).userChange, (*site).search)},
	{"first call with a JWT after a user's change", double, firstAfter((*site).userChange, (*site).jwtCall)},
}

func (s *site) probeChange() step { return s.connectorChange(probeOperations) }

func firstAfter(change, use func(*site) step) func(*site) step {
	return func(s *site) step {
		changing, using := change(s), use(s)
		return using.after(func() {
			if using.before != nil {
				using.before()
			}
			changing.time()
		})
	}
}

// tenfold compares a cluster of a usual size with three that are ten times as large, each in one way.
func (b *bench) tenfold() {
	var sites []*site
	for _, z := range []size{{100, 20, 1000, 1000}, {1000, 20, 1000, 1000}, {100, 200, 1000, 1000}, {100, 20, 10_000, 10_000}} {
		sites = append(sites, b.newSite(stack.Cluster, stack.Options{}, z))
	}
	printHeading("What", "100 connectors of 20 operations, 1,000 users", "1,000 connectors", "200 operations each", "10,000 users", "Bound")
	for _, g := range growths {
		if !b.rows.MatchString(g.name) {
			continue
		}
		medians := b.compare(b.duration/3, listOf(len(sites), func(i int) step { return g.step(sites[i]) })...)
		cells := []string{g.name, millis(medians[0])}
		for _, ms := range medians[1:] {
			cells = append(cells, fmt.Sprintf("%.2fx%s", ms/medians[0], over(ms/medians[0], g.bound)))
		}
		printRow(append(cells, fmt.Sprintf("%gx", g.bound))...)
	}
	fmt.Println()
	sites[1].gatewayStart()
	sites[2].gatewayStart()
}

// over marks a figure that is past its bound.
func over(figure, bound float64) string {
	if figure > bound {
		return " **over**"
	}
	return ""
}

// gatewayStart times a further gateway until it is ready, and until it has answered a search.
func (s *site) gatewayStart() {
	began := time.Now()
	gateway := s.stack.LaunchGateway(s).AwaitReady(s)
	ready := time.Since(began)
	s.gateway = gateway.URL
	s.search().time()
	result(fmt.Sprintf("A gateway starts on %d connectors of %d", s.connectors, s.operations), "2 s, 300 MB",
		"%.2f s; first search at %.2f s; %.0f MB", ready.Seconds(), time.Since(began).Seconds(), s.residentMB(gateway))
}
