//go:build faults

package faults

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"

	"github.com/wickgate/wickgate/e2e/stack"
)

// lag is what a slow link adds in each direction.
const lag = 150 * time.Millisecond

// links are proxies that fail together.
type links []*toxiproxy.Proxy

func newLink(t *testing.T, target string) *toxiproxy.Proxy {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	link := toxiproxy.NewProxy(server, target, stack.FreeAddress().String(), target)
	check(t, link.Start())
	t.Cleanup(link.Stop)
	return link
}

// A harm is a way for links to fail, until the function that it returns is called.
type harm func(*testing.T, links) (mend func())

// reset closes every connection, and refuses new ones.
func reset(t *testing.T, broken links) func() {
	for _, link := range broken {
		link.Stop()
	}
	return func() {
		for _, link := range broken {
			check(t, link.Start())
		}
	}
}

// blackHole swallows all data, and closes nothing until it is mended.
func blackHole(t *testing.T, broken links) func() {
	return poison(t, broken, "timeout", `{"timeout":0}`)
}

func slow(t *testing.T, broken links) func() {
	return poison(t, broken, "latency", fmt.Sprintf(`{"latency":%d}`, lag.Milliseconds()))
}

func poison(t *testing.T, broken links, toxic, attributes string) func() {
	for _, link := range broken {
		for _, direction := range []string{"upstream", "downstream"} {
			_, err := link.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type":%q,"stream":%q,"attributes":%s}`, toxic, direction, attributes)))
			check(t, err)
		}
	}
	return func() {
		for _, link := range broken {
			link.Toxics.ResetToxics(context.Background())
		}
	}
}
