//go:build deploy

package deploy

import (
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/localpg"
)

type composeService struct {
	Image       string
	Command     []string
	Environment map[string]*string
	Volumes     []struct{ Type, Source, Target string }
	Ports       []struct{ HostIP, Published string }
	Networks    map[string]any
}

var anyCase = json.MatchCaseInsensitiveNames(true)

// composeServices are as Compose itself resolves them.
func composeServices(t *testing.T, env ...string) map[string]composeService {
	var project struct{ Services map[string]composeService }
	config := run(t, env, "docker-compose", "--env-file", os.DevNull, "-f", "deploy/compose.yaml", "config", "--format", "json")
	must(0, json.Unmarshal([]byte(config), &project, anyCase))
	return project.Services
}

// A composeProject runs services as processes, each replica on a loopback address of its own.
type composeProject struct {
	*testing.T
	services map[string]composeService
	// volumes holds a folder for each named volume.
	volumes string
	// network is what all containers see. Replicas share httpPort, as the edge expects.
	network       places
	httpPort, url string
	names         *nameServer
	lastAddress   netip.Addr
	loaded        bool
}

func newComposeProject(t *testing.T, env ...string) *composeProject {
	edge := stack.FreeAddress().String()
	return &composeProject{
		T: t, services: composeServices(t, append(env, "WICKGATE_LISTEN="+edge, "WICKGATE_PUBLIC_URL=http://"+edge)...), volumes: tempDir(t),
		network:  places{"nats:4222": "127.0.0.1:" + freePort(), "postgres:5432": "127.0.0.1:" + freePort()},
		httpPort: freePort(), url: "http://" + edge, names: startNameServer(t), lastAddress: netip.MustParseAddr("127.0.87.0"),
	}
}

// create gives a container a root folder that holds its mounts and nothing else.
func (p *composeProject) create(name string, own places) *container {
	service, root := p.services[name], tempDir(p)
	c := &container{command: service.Command, places: maps.Clone(p.network)}
	maps.Copy(c.places, own)
	if strings.HasPrefix(service.Image, "wickgate:") {
		c.command, c.env = slices.Concat(theImage(p).entrypoint, c.command), slices.Clone(theImage(p).env)
	}
	for variable, value := range service.Environment {
		if value != nil {
			c.env = append(c.env, variable+"="+*value)
		}
	}
	c.places["/secrets"] = root + "/secrets"
	for _, mount := range service.Volumes {
		target := filepath.Join(root, mount.Target)
		c.places[mount.Target] = target
		if mount.Type == "bind" {
			write(target, own.apply(read(mount.Source)))
			continue
		}
		volume := filepath.Join(p.volumes, mount.Source)
		must(0, os.MkdirAll(volume, 0o700))
		must(0, os.MkdirAll(filepath.Dir(target), 0o700))
		must(0, os.Symlink(volume, target))
	}
	return c
}

func (p *composeProject) makeSecrets(env ...string) (files map[string]string) {
	secrets := p.create("secrets", nil)
	secrets.env = append(secrets.env, env...)
	run(p, nil, secrets.line(p, secrets.command)...)
	files = map[string]string{}
	for _, path := range must(filepath.Glob(p.volumes + "/*/*")) {
		files[strings.TrimPrefix(path, p.volumes+"/")] = strings.TrimSpace(read(path))
	}
	return files
}

// startPostgres stands in for the image: its user and database, with the password of its file.
func (p *composeProject) startPostgres() {
	port := int(netip.MustParseAddrPort(p.network["postgres:5432"]).Port())
	server := must(localpg.Start(p.Context(), localpg.Config{Dir: filepath.Join(tempDir(p), "data"), Port: port, Throwaway: true}))
	p.Cleanup(func() { _ = server.Stop() })
	conn := must(pgx.Connect(p.Context(), server.URL))
	defer conn.Close(p.Context())
	env := p.services["postgres"].Environment
	user, password := *env["POSTGRES_USER"], read(p.create("postgres", nil).places.apply(*env["POSTGRES_PASSWORD_FILE"]))
	must(conn.Exec(p.Context(), "CREATE DATABASE "+user))
	must(conn.Exec(p.Context(), "ALTER ROLE "+user+" PASSWORD '"+strings.TrimSpace(password)+"'"))

	address := filepath.Join(p.volumes, "control-secrets/database-url")
	write(address, p.network.apply(read(address)))
}

func (p *composeProject) startNATS() {
	host, port, _ := strings.Cut(p.network["nats:4222"], ":")
	p.create("nats", places{"nats-server ": "nats-server -a " + host + " -p " + port + " "}).start(p, "nats")
}

func (p *composeProject) startEdge() {
	published := p.services["edge"].Ports[0]
	edge := p.create("edge", places{
		":8700 {": ":" + published.Published + " {\nbind " + published.HostIP,
		" 8700 {": " " + p.httpPort + " {\nresolvers " + p.names.LocalAddr().String(),
	})
	edge.start(p, "edge")
}

// scaleUp starts one more replica. As with Docker, its name resolves before it is ready.
func (p *composeProject) scaleUp(name string) (replica *container, stop func()) {
	p.lastAddress = p.lastAddress.Next()
	address, own := p.lastAddress, places{}
	own.listen(8700, address.String()+":"+p.httpPort)
	own.listen(8710, address.String()+":"+freePort())
	own.listen(8720, address.String()+":"+freePort())
	p.names.replicas.Store(address, name)
	if p.loaded {
		time.Sleep(1200 * time.Millisecond) // the worst case: the edge knows of it before its first moment
	}
	replica = p.create(name, own).start(p, name+" on "+address.String())
	return replica, func() {
		replica.Stop(p)
		p.names.replicas.Delete(address)
	}
}

func (p *composeProject) healthy(replica *container) bool {
	_, err := try(p, nil, replica.line(p, theImage(p).healthCheck)...)
	return err == nil
}

func (p *composeProject) awaitHealthy(replicas ...*container) {
	p.Helper()
	for _, replica := range replicas {
		awaitOK(p.T, replica.url(8700)+"/readyz")
		if !p.healthy(replica) {
			p.Errorf("%s is ready, and fails its health check", replica.Name)
		}
		if _, metrics := get(replica.url(8720) + "/metrics"); !strings.Contains(metrics, "wickgate_") {
			p.Errorf("%s has no metrics: %.100q", replica.Name, metrics)
		}
	}
}
