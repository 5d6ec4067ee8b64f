package stack

import (
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
)

// A NATSCluster is one or more NATS processes on deploy/nats.conf.
type NATSCluster struct {
	Nodes []*Process
	// Monitors holds the URL of each node's monitoring port.
	Monitors []string
	// Passwords has one for each role.
	Passwords map[string]string
}

// NATSOptions change NATS from a single node without TLS.
type NATSOptions struct {
	// Nodes is 1 if zero.
	Nodes int
	// Args are given to every node.
	Args []string
	// Via, if set, returns the address through which one node reaches another's route port.
	Via func(from, to int, address string) string
}

// StartNATS returns once JetStream works on every node.
func StartNATS(t T, options NATSOptions) *NATSCluster {
	t.Helper()
	c, dir := &NATSCluster{Passwords: map[string]string{}}, tempDir(t)
	var env []string
	for _, role := range []string{"control", "gateway", "worker"} {
		c.Passwords[role] = "wg" + rand.Text()
		env = append(env, "WICKGATE_NATS_"+strings.ToUpper(role)+"_PASSWORD="+c.Passwords[role])
	}
	for i, routing := range options.routing() {
		name, address, monitor := fmt.Sprint("nats-", i), FreeAddress(), FreeAddress()
		args := []string{
			Build(t, "github.com/nats-io/nats-server/v2"), "-c", filepath.Join(Root(t), "deploy/nats.conf"), "-n", name,
			"-sd", filepath.Join(dir, name), "-a", address.IP.String(), "-p", strconv.Itoa(address.Port), "-m", strconv.Itoa(monitor.Port),
		}
		c.Monitors = append(c.Monitors, "http://"+monitor.String())
		c.Nodes = append(c.Nodes, Launch(t, &Process{Name: name, URL: "nats://" + address.String(), Args: append(append(args, routing...), options.Args...), Env: env}))
	}
	for i := range c.Nodes {
		c.AwaitHealthy(t, i)
	}
	return c
}

// routing returns the arguments with which each node finds the others.
func (o NATSOptions) routing() [][]string {
	if o.Nodes <= 1 {
		return [][]string{nil}
	}
	args, login := make([][]string, o.Nodes), "nats://route:"+rand.Text()+"@"
	addresses := make([]string, o.Nodes)
	for i := range addresses {
		addresses[i] = FreeAddress().String()
	}
	for from := range args {
		var routes []string
		for to, address := range addresses {
			if to == from {
				continue
			} else if o.Via != nil {
				address = o.Via(from, to, address)
			}
			routes = append(routes, login+address)
		}
		args[from] = []string{"--cluster_name", "wickgate", "--cluster", login + addresses[from], "--no_advertise", "--routes", strings.Join(routes, ",")}
		if o.Via != nil {
			// Nodes pass each other's addresses on, and the true one would lead around Via's.
			args[from] = append(args[from], "--cluster_advertise", FreeAddress().String())
		}
	}
	return args
}

// AwaitHealthy waits until a node has caught up with the others, on every stream that it holds.
func (c *NATSCluster) AwaitHealthy(t T, node int) {
	t.Helper()
	c.Nodes[node].awaitURL(t, c.Monitors[node]+"/healthz")
}

// URL lists every node, as --nats-url takes them.
func (c *NATSCluster) URL() string {
	var urls []string
	for _, node := range c.Nodes {
		urls = append(urls, node.URL)
	}
	return strings.Join(urls, ",")
}
