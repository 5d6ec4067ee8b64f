//go:build faults

package faults

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/localpg"
	"github.com/wickgate/wickgate/internal/seal"
)

const (
	natsNodes = 3
	// roomyAudit is the audit stream's limit, but for the phase that fills it.
	roomyAudit = "WICKGATE_AUDIT_STREAM_MB=512"
)

// A rig is the deployment. Every link between its parts passes through a proxy.
type rig struct {
	*stack.Stack
	owner *testing.T

	nats              *cluster
	postgres          *localpg.Server
	postgresConfig    localpg.Config
	control           *service
	gateways, workers []*service
	// The spares start only while control is down.
	spareGateway, spareWorker *service
	edge                      *stack.Process
	upstream                  *upstream

	toPostgres, toUpstream links
	masterKey              string
	insider, outsider      stack.User
	// notFound is what the outsider would hear if the tool did not exist.
	notFound string
}

// A service is a Wickgate process and its links.
type service struct {
	*stack.Process
	toNATS links
	// toGRPC is how the others reach a gateway or worker.
	toGRPC links
}

func newRig(t *testing.T) *rig {
	edge := stack.FreeAddress()
	r := &rig{Stack: stack.Attach(t, "", "http://"+edge.String(), rand.Text()+rand.Text()), owner: t, masterKey: seal.NewMasterKey()}
	r.nats, r.upstream = startCluster(t), startUpstream(t)
	r.toUpstream = links{newLink(t, r.upstream.address)}
	r.postgresConfig = localpg.Config{Dir: filepath.Join(r.Dir, "postgres"), Port: stack.FreeAddress().Port}
	r.startPostgres(t)
	t.Cleanup(func() { _ = r.postgres.Stop() }) // a failed phase may have left it dead

	r.control = r.newService("control", "WICKGATE_DATABASE_URL="+r.linkPostgres(t), "WICKGATE_MASTER_KEY="+r.masterKey,
		"WICKGATE_ADMIN_TOKEN="+r.Token, fmt.Sprint("WICKGATE_NATS_REPLICAS=", natsNodes), roomyAudit)
	worker := func() *service { return r.newService("worker", "WICKGATE_MASTER_KEY="+r.masterKey) }
	gateway := func() *service { return r.newService("gateway", "WICKGATE_DRAIN_DELAY=3s") }
	r.workers, r.spareWorker = []*service{worker(), worker(), worker()}, worker()
	r.gateways, r.spareGateway = []*service{gateway(), gateway()}, gateway()
	// The services must wait for NATS to have enough nodes for their streams.
	late := r.nats.Nodes[natsNodes-1]
	late.Stop(t)
	for _, s := range r.services() {
		r.launch(s)
	}
	r.control.AwaitPath(t, "/healthz")
	time.Sleep(2 * time.Second)
	late.Start(t)
	r.edge = startEdge(t, edge.String(), r.control, append(slices.Clone(r.gateways), r.spareGateway))
	r.awaitHealthy(t)
	r.openShop(t)
	return r
}

func (r *rig) newService(role string, env ...string) *service {
	address := stack.FreeAddress().String()
	s := &service{Process: &stack.Process{Name: role + " on " + address, URL: "http://" + address, Args: []string{stack.Binary(r.owner), role}}}
	var urls []string
	for _, node := range r.nats.Nodes {
		link := newLink(r.owner, strings.TrimPrefix(node.URL, "nats://"))
		s.toNATS, urls = append(s.toNATS, link), append(urls, "nats://"+link.Listen)
	}
	if role != "control" {
		grpc := stack.FreeAddress().String()
		s.toGRPC = links{newLink(r.owner, grpc)}
		env = append(env, "WICKGATE_GRPC_LISTEN="+grpc, "WICKGATE_GRPC_ADVERTISE="+s.toGRPC[0].Listen)
	}
	s.Env = slices.Concat(env, []string{
		"WICKGATE_LISTEN=" + address, "WICKGATE_PUBLIC_URL=" + r.URL,
		"WICKGATE_NATS_URL=" + strings.Join(urls, ","), "WICKGATE_NATS_PASSWORD=" + r.nats.Passwords[role],
	})
	return s
}

// launch starts a service for the first time. It outlives the phase.
func (r *rig) launch(s *service) *service {
	s.Start(r.owner)
	r.owner.Cleanup(s.Kill)
	return s
}

func (r *rig) services() []*service {
	return slices.Concat([]*service{r.control}, r.workers, r.gateways)
}

func (r *rig) startPostgres(t *testing.T) {
	var err error
	r.postgres, err = localpg.Start(context.Background(), r.postgresConfig)
	check(t, err)
}

// linkPostgres returns the database's URL through a proxy.
func (r *rig) linkPostgres(t *testing.T) string {
	database, err := url.Parse(r.postgres.URL)
	check(t, err)
	r.toPostgres = links{newLink(t, database.Host)}
	database.Host = r.toPostgres[0].Listen
	return database.String()
}

func (r *rig) awaitHealthy(t *testing.T) {
	for node := range r.nats.Nodes {
		r.nats.AwaitHealthy(t, node)
	}
	for _, s := range r.services() {
		s.AwaitReady(t)
	}
	for _, gateway := range r.gateways {
		r.awaitInEdge(t, gateway)
	}
}

func (r *rig) processes() []*stack.Process {
	all := slices.Concat(r.nats.Nodes, []*stack.Process{r.edge})
	for _, s := range append(r.services(), r.spareGateway, r.spareWorker) {
		all = append(all, s.Process)
	}
	return all
}

// showLogsOnFailure keeps what each process logs during a phase that fails.
func (r *rig) showLogsOnFailure(t *testing.T) {
	from := map[*stack.Process]int{}
	for _, p := range r.processes() {
		from[p] = len(p.Log())
	}
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		file, err := os.CreateTemp("", "wickgate-faults-*.log")
		check(t, err)
		defer file.Close()
		for _, p := range r.processes() {
			fmt.Fprintf(file, "=== %s\n%s", p.Name, p.Log()[from[p]:])
		}
		t.Logf("the logs of this phase are in %s", file.Name())
	})
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
