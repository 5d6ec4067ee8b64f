//go:build faults

package faults

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/bus"
)

var streams = []string{bus.AuditStream, bus.CatalogStream, bus.StateStream, bus.ApprovalStream}

// A cluster is NATS, as its operator sees it.
type cluster struct {
	*stack.NATSCluster
	// routesOf holds the routes from and to each node.
	routesOf [natsNodes]links
	routes   links
}

// quiet keeps stack from printing logs, since a phase that fails saves its own.
type quiet struct{ *testing.T }

func (quiet) Logf(string, ...any) {}

func startCluster(t *testing.T) *cluster {
	c := &cluster{}
	c.NATSCluster = stack.StartNATS(quiet{t}, stack.NATSOptions{Nodes: natsNodes, Via: func(from, to int, address string) string {
		route := newLink(t, address)
		c.routes, c.routesOf[from], c.routesOf[to] = append(c.routes, route), append(c.routesOf[from], route), append(c.routesOf[to], route)
		return route.Listen
	}})
	return c
}

// ask makes a request of JetStream through one node.
func (c *cluster) ask(node int, request func(context.Context, jetstream.JetStream) error) error {
	conn, err := nats.Connect(c.Nodes[node].URL, nats.UserInfo("control", c.Passwords["control"]))
	if err != nil {
		return err
	}
	defer conn.Close()
	js, err := jetstream.New(conn)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	return request(ctx, js)
}

// info describes a stream as one node sees it, or is nil.
func (c *cluster) info(node int, name string) (info *jetstream.StreamInfo) {
	_ = c.ask(node, func(ctx context.Context, js jetstream.JetStream) error {
		stream, err := js.Stream(ctx, name)
		if err == nil {
			info = stream.CachedInfo()
		}
		return err
	})
	return info
}

// leader is the node that leads a stream, as another sees it, or -1.
func (c *cluster) leader(seenFrom int, stream string) int {
	info := c.info(seenFrom, stream)
	return slices.IndexFunc(c.Nodes, func(node *stack.Process) bool { return info != nil && node.Name == info.Cluster.Leader })
}

// promote makes a node the leader of every stream, which is the worst one to lose.
func (c *cluster) promote(t *testing.T, node int) {
	for _, stream := range streams {
		stack.Await(t, c.Nodes[node].Name+" to lead "+stream, func() bool {
			leader := c.leader(node, stream)
			if leader >= 0 && leader != node {
				_ = c.ask(node, func(ctx context.Context, js jetstream.JetStream) error { // it is asked again
					_, err := js.Conn().RequestWithContext(ctx, "$JS.API.STREAM.LEADER.STEPDOWN."+stream, fmt.Appendf(nil, `{"placement":{"preferred":%q}}`, c.Nodes[node].Name))
					return err
				})
				time.Sleep(100 * time.Millisecond)
			}
			return leader == node
		})
	}
}

// awaitSuccessors waits until other nodes lead every stream.
func (c *cluster) awaitSuccessors(t *testing.T, lost int) {
	for _, stream := range streams {
		stack.Await(t, "a new leader of "+stream, func() bool {
			leader := c.leader((lost+1)%natsNodes, stream)
			return leader >= 0 && leader != lost
		})
	}
}

// nodeOfAGateway is a node to which a gateway is connected.
func (c *cluster) nodeOfAGateway(t *testing.T) (node int) {
	stack.Await(t, "a gateway to connect", func() bool {
		node = slices.IndexFunc(c.Monitors, func(monitor string) bool {
			response, err := http.Get(monitor + "/connz")
			check(t, err)
			defer response.Body.Close()
			clients, err := io.ReadAll(response.Body)
			check(t, err)
			return strings.Contains(string(clients), "wickgate gateway")
		})
		return node >= 0
	})
	return node
}

// backlog is how many messages wait in the audit stream.
func (c *cluster) backlog() uint64 {
	if info := c.info(0, bus.AuditStream); info != nil {
		return info.State.Msgs
	}
	return 0
}
