//go:build recovery

package control_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/wickgate/wickgate/internal/bus"
)

// startPgBouncer puts two server connections, in transaction mode, in front of a database.
func startPgBouncer(t *testing.T, databaseURL string) string {
	db := must(pgconn.ParseConfig(databaseURL))(t)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	address := listener.Addr().(*net.TCPAddr)
	listener.Close()
	settings := fmt.Sprintf(`[databases]
pooled = host=%s port=%d dbname=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
log_connections = 0
log_disconnections = 0
`, db.Host, db.Port, db.Database, db.User, db.Password, address.Port)
	if os.Geteuid() == 0 {
		settings += "user = nobody\n"
	}
	file := filepath.Join(t.TempDir(), "pgbouncer.ini")
	equal(t, "write the settings", os.WriteFile(file, []byte(settings), 0o600), nil)
	cmd := exec.Command("pgbouncer", file)
	cmd.Stderr = t.Output()
	if err := cmd.Start(); err != nil {
		t.Fatalf("%v; install it with apt-get or brew", err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	return fmt.Sprintf("postgres://%s@%s/pooled?sslmode=disable", db.User, address)
}

func TestRecoveryH1ThreeReplicasBehindPgBouncer(t *testing.T) {
	s := newSite(t)
	s.checkThreeReplicas(startPgBouncer(t, s.cfg.DatabaseURL))
}

func TestRecoveryOfABackupBehindPgBouncer(t *testing.T) {
	s := newSite(t)
	target := s.elsewhere()
	s.cfg.DatabaseURL, target.cfg.DatabaseURL = startPgBouncer(t, s.cfg.DatabaseURL), startPgBouncer(t, target.cfg.DatabaseURL)
	api := s.control()
	api.apply(shop)
	s.publishRuns(5)
	equal(t, "restore", target.restore(s.backUp()), nil)
	equal(t, "runs", target.control().intactRuns(), 5)
	equal(t, "the secret", target.replica(bus.Worker).secret("shop", "api_key"), shopKey)
}
