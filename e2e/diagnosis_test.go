//go:build recovery

package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wickgate/wickgate/e2e/stack"
	"github.com/wickgate/wickgate/internal/mtls/mtlstest"
	"github.com/wickgate/wickgate/internal/seal"
)

func awaitFindings(t *testing.T, s *stack.Stack, findings ...string) {
	t.Helper()
	var lines []string
	defer func() { wantFindings(t, lines, findings...) }()
	stack.Await(t, "doctor's findings", func() bool {
		if lines != nil {
			time.Sleep(time.Second / 2) // each look starts a process
		}
		lines = diagnose(t, s)
		return !slices.ContainsFunc(findings, func(finding string) bool { return !finds(lines, finding) })
	})
}

func settingOf(p *stack.Process, name string) (last string) {
	for _, setting := range p.Env {
		if value, ok := strings.CutPrefix(setting, name+"="); ok {
			last = value
		}
	}
	return last
}

func TestRecoveryDoctorFollowsAKeyRotationAndBadSettings(t *testing.T) {
	t.Parallel()
	s := stack.Cluster(t, stack.Options{})
	nowhere := "http://" + stack.FreeAddress().String()
	s.Apply(t, `
connectors: [{key: gone, name: Gone, mcp: {url: "`+nowhere+`/mcp"}}]
instances: [{id: blank, connector: httprest}]`)
	both := "WICKGATE_MASTER_KEY=" + seal.NewMasterKey() + "," + settingOf(s.Control, "WICKGATE_MASTER_KEY")
	restartWith(t, s.Control, both, "WICKGATE_SIEM_JSONL_URL="+nowhere).AwaitReady(t)
	awaitFindings(t, s, "warning master key ~ not held by worker-", "failed siem ~ behind", "warning instances ~ blank (base_url)", "warning mcp servers ~ gone")

	restartWith(t, s.Workers[0], both).AwaitReady(t)
	awaitFindings(t, s, "warning master key ~ unfinished | run: wickgate key rotate")
	s.CLI(t, "key", "rotate")
	awaitFindings(t, s, "warning master key ~ remove every other key")

	const plain = "WICKGATE_PUBLIC_URL=http://wickgate.example"
	restartWith(t, s.Gateways[0], plain).AwaitReady(t)
	awaitFindings(t, s, "failed public url ~ but a gateway has")
	restartWith(t, s.Control, plain).AwaitReady(t)
	awaitFindings(t, s, "failed public url ~ not HTTPS")
}

func TestRecoveryDoctorSeesAnAuditThatIsHeldUp(t *testing.T) {
	t.Parallel()
	s := stack.Cluster(t, stack.Options{})
	shop, db := newShop(t, s), connectSQL(t, s)
	if _, err := db.Exec(t.Context(), `BEGIN; LOCK TABLE runs IN SHARE MODE`); err != nil {
		t.Fatal(err)
	}
	stack.Connect(t, s.URL+"/mcp", s.Token).Succeed(t, shop.read, item("held up"))
	awaitFindings(t, s, "warning audit ~ wait for Postgres")
	db.Close(t.Context())
	awaitFindings(t, s, "ok audit: 0 records")
}

func TestRecoveryDoctorSeesBrokenLinksAndRefusedLogins(t *testing.T) {
	t.Parallel()
	s := stack.Cluster(t, stack.Options{TLS: true})
	wantReadiness := func(p *stack.Process, words string) {
		stack.Await(t, p.Name+" to say: "+words, func() bool {
			return strings.Contains(s.Run(t, stack.Command{Args: []string{"ready", "--listen", strings.TrimPrefix(p.URL, "http://")}}).Stderr, words)
		})
	}
	worker := s.Workers[0]
	restartWith(t, worker, "WICKGATE_GRPC_ADVERTISE="+stack.FreeAddress().String()).AwaitReady(t)
	awaitFindings(t, s, "failed links: control can't reach worker- ~ refused", "failed links: gateway- ~ refused", "ok replicas")
	wantReadiness(s.Gateways[0], "a worker is running, but")
	restartWith(t, worker, "WICKGATE_GRPC_ADVERTISE=").AwaitReady(t)
	awaitFindings(t, s, "ok links")

	// New files for the services, of which NATS has not been told.
	folder := filepath.Dir(settingOf(worker, "WICKGATE_TLS_CERT"))
	if _, err := mtlstest.SelfSigned(folder, "gateway"); err != nil {
		t.Fatal(err)
	}
	wantRefusal(t, s, worker, "WICKGATE_METRICS_LISTEN=", "must hold the DNS name wickgate-worker")
	awaitFindings(t, s, "failed nats ~ SIGHUP")

	execSQL(t, s, `ALTER USER CURRENT_USER PASSWORD 'another'`, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND backend_type = 'client backend'`)
	awaitFindings(t, s, "failed postgres ~ refuses control's login")
	wantReadiness(s.Control, "refuses control's login")
}

func TestRecoveryDoctorNamesEachPartThatIsDown(t *testing.T) {
	t.Parallel()
	s := stack.Cluster(t, stack.Options{NATSNodes: 3})
	awaitFindings(t, s, append(allWell, "ok nats ~ servers: 3")...)

	// One node is set up by hand, without the sync.
	config, err := os.ReadFile(filepath.Join(stack.Root(t), "deploy/nats.conf"))
	lax, node := filepath.Join(t.TempDir(), "nats.conf"), s.Bus.Nodes[2]
	if err := errors.Join(err, os.WriteFile(lax, []byte(strings.Replace(string(config), "sync_interval: always", "", 1)), 0o600)); err != nil {
		t.Fatal(err)
	}
	node.Kill()
	awaitFindings(t, s, "warning streams ~ on nats-2 is out of date", "warning nats ~ 2 of 3")
	node.Args[slices.Index(node.Args, "-c")+1] = lax
	node.Start(t)
	awaitFindings(t, s, "failed nats: nats-2 ~ sync_interval", "ok streams")

	s.Workers[0].Stop(t)
	awaitFindings(t, s, "failed replicas ~ no worker")
	s.Gateways[0].Stop(t)
	awaitFindings(t, s, "failed replicas ~ no gateway", "failed routes ~ start a gateway")
	execSQL(t, s, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)`,
		`ALTER SYSTEM SET default_transaction_read_only = on`, `SELECT pg_reload_conf()`)
	awaitFindings(t, s, "failed postgres ~ read-only", "warning postgres ~ finish the upgrade")
	for _, node := range s.Bus.Nodes {
		node.Kill()
	}
	awaitFindings(t, s, "failed nats ~ can't reach NATS")
	if err := s.Postgres.Stop(); err != nil {
		t.Fatal(err)
	}
	awaitFindings(t, s, "failed postgres ~ start Postgres")
	s.Control.Kill()
	awaitFindings(t, s, "failed routes ~ start control")
}
