package stack

import (
	"context"
	"crypto/rand"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/wickgate/wickgate/internal/datadir"
	"github.com/wickgate/wickgate/internal/localpg"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/internal/up"
)

// A Stack is a running Wickgate.
type Stack struct {
	// URL is the one address that users see.
	URL string
	// Token is the first admin's.
	Token string
	// Dir is the data folder.
	Dir string

	// Up is set for "wickgate up", and the other parts for a cluster.
	Up                *Process
	Control, NATS     *Process
	Gateways, Workers []*Process
	Postgres          *localpg.Server
	// Bus has every node of NATS, of which NATS is the first.
	Bus *NATSCluster

	options     Options
	masterKey   string
	postgresCfg localpg.Config
}

// Options change a stack from the default settings.
type Options struct {
	// Binary is a wickgate command with connectors of its own; see [Build].
	Binary string
	// Env is given to every service, as "WICKGATE_NAME=value".
	Env []string
	// Gateways, Workers and NATSNodes size a cluster. Zero means one.
	Gateways, Workers, NATSNodes int
	// TLS has a cluster's services use mutual TLS, to NATS and to each other.
	TLS bool
}

func newStack(t T, options Options) *Stack {
	t.Helper()
	if options.Binary == "" {
		options.Binary = Binary(t)
	}
	return &Stack{Dir: filepath.Join(tempDir(t), "data"), options: options}
}

// Up starts "wickgate up" on a new folder.
func Up(t T, options Options) *Stack {
	t.Helper()
	s := newStack(t, options)
	s.Up = s.launch(t, "up", "WICKGATE_DATA_DIR="+s.Dir).AwaitReady(t)
	s.URL = s.Up.URL
	var err error
	s.Token, err = datadir.Dir(s.Dir).AdminToken()
	check(t, err)
	return s
}

// Cluster starts Postgres, NATS, control, gateways and workers, each as a process
// with only its own secrets, behind an edge that takes the gateways in turn.
func Cluster(t T, options Options) *Stack {
	t.Helper()
	s := newStack(t, options)
	edge, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	s.URL, s.Token, s.masterKey = "http://"+edge.Addr().String(), rand.Text()+rand.Text(), seal.NewMasterKey()

	s.startNATS(t)
	s.postgresCfg = localpg.Config{Dir: filepath.Join(s.Dir, "postgres"), Port: FreeAddress().Port}
	s.StartPostgres(t)
	t.Cleanup(func() { _ = s.Postgres.Stop() }) // a test may have killed it
	s.Control = s.launchService(t, "control", "WICKGATE_PUBLIC_URL="+s.URL, "WICKGATE_DATABASE_URL="+s.Postgres.URL,
		"WICKGATE_MASTER_KEY="+s.masterKey, "WICKGATE_ADMIN_TOKEN="+s.Token, "WICKGATE_NATS_REPLICAS="+strconv.Itoa(len(s.Bus.Nodes)))
	for range max(options.Workers, 1) {
		s.Workers = append(s.Workers, s.LaunchWorker(t))
	}
	for range max(options.Gateways, 1) {
		s.Gateways = append(s.Gateways, s.LaunchGateway(t))
	}
	s.serveEdge(t, edge)
	for _, service := range s.Services() {
		service.AwaitReady(t)
	}
	return s
}

// SharedUp is one "wickgate up" for all tests.
func SharedUp(t T) *Stack {
	t.Helper()
	return Shared(t, "up", func(t T) *Stack { return Up(t, Options{Env: []string{WithMetrics}}) }).watch(t)
}

// SharedCluster is one cluster, of two gateways and two workers, for all tests.
func SharedCluster(t T) *Stack {
	t.Helper()
	return Shared(t, "cluster", func(t T) *Stack { return Cluster(t, Options{Gateways: 2, Workers: 2, Env: []string{WithMetrics}}) }).watch(t)
}

func (s *Stack) watch(t T) *Stack {
	for _, service := range s.Services() {
		service.showLogOnFailure(t)
	}
	return s
}

// Services lists the Wickgate processes that the stack started with.
func (s *Stack) Services() []*Process {
	if s.Up != nil {
		return []*Process{s.Up}
	}
	return slices.Concat([]*Process{s.Control}, s.Workers, s.Gateways)
}

// LaunchGateway adds a gateway to a cluster until the test ends. The edge does not use it.
func (s *Stack) LaunchGateway(t T) *Process {
	t.Helper()
	return s.launchService(t, "gateway", "WICKGATE_PUBLIC_URL="+s.URL)
}

// LaunchWorker adds a worker to a cluster until the test ends.
func (s *Stack) LaunchWorker(t T) *Process {
	t.Helper()
	return s.launchService(t, "worker", "WICKGATE_MASTER_KEY="+s.masterKey)
}

// StartPostgres starts a cluster's Postgres again, on the same port.
func (s *Stack) StartPostgres(t T) {
	t.Helper()
	server, err := localpg.Start(context.Background(), s.postgresCfg)
	check(t, err)
	s.Postgres = server
}

func (s *Stack) launchService(t T, role string, env ...string) *Process {
	t.Helper()
	return s.launch(t, role, append(env, "WICKGATE_NATS_URL="+s.Bus.URL(), "WICKGATE_NATS_PASSWORD="+s.Bus.Passwords[role])...)
}

func (s *Stack) launch(t T, command string, env ...string) *Process {
	t.Helper()
	address := FreeAddress().String()
	return Launch(t, &Process{
		Name: command + " on " + address,
		URL:  "http://" + address,
		Args: []string{s.options.Binary, command},
		Env:  slices.Concat(env, []string{"WICKGATE_LISTEN=" + address}, s.options.Env),
	})
}

func (s *Stack) startNATS(t T) {
	t.Helper()
	options := NATSOptions{Nodes: s.options.NATSNodes}
	if s.options.TLS {
		cert, key := selfSigned(t)
		options.Args = []string{"--tlsverify", "--tlscert", cert, "--tlskey", key, "--tlscacert", cert}
		s.options.Env = append([]string{"WICKGATE_TLS_CERT=" + cert, "WICKGATE_TLS_KEY=" + key, "WICKGATE_TLS_CA=" + cert}, s.options.Env...)
	}
	s.Bus = StartNATS(t, options)
	s.NATS = s.Bus.Nodes[0]
}

func (s *Stack) serveEdge(t T, listener net.Listener) {
	var turn atomic.Int64
	server := &http.Server{Handler: Proxy(func(r *httputil.ProxyRequest) {
		target := s.Control
		if up.ForGateway(r.In.URL.Path) {
			target = s.Gateways[int(turn.Add(1))%len(s.Gateways)]
		}
		r.Out.URL.Scheme, r.Out.URL.Host, _ = strings.Cut(target.URL, "://")
		r.SetXForwarded()
	})}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	t.Cleanup(func() { server.Close() })
}

// Proxy is a reverse proxy that can carry streams. Left half duplex, it would
// cut an answer that began before it had read the request to its very end.
func Proxy(rewrite func(*httputil.ProxyRequest)) http.Handler {
	proxy := &httputil.ReverseProxy{Rewrite: rewrite, ErrorLog: log.New(io.Discard, "", 0)}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex() // HTTP/1 has it
		proxy.ServeHTTP(w, r)
	})
}
