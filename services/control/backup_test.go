package control_test

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/bus/bustest"
	"github.com/wickgate/wickgate/internal/localpg/pgtest"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/control"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

const passphrase = "the passphrase of these tests"

// elsewhere is another deployment, with a master key of its own, on which control has not started.
func (s *site) elsewhere() *site {
	other := &site{s.t, bustest.Start(s.t), s.cfg}
	other.cfg.DatabaseURL, other.cfg.Masters, other.cfg.Bus = pgtest.URL(s.t), masters(s.t, seal.NewMasterKey()), other.nats.Config(bus.Control)
	return other
}

func (s *site) state() control.Site {
	return control.Site{DatabaseURL: s.cfg.DatabaseURL, Masters: s.cfg.Masters, Bus: bustest.Connect(s.t, s.nats, bus.Control)}
}

func (s *site) backUp() []byte {
	var file bytes.Buffer
	must(control.WriteBackup(s.t.Context(), s.state(), &file, passphrase))(s.t)
	return file.Bytes()
}

func (s *site) restore(file []byte) error {
	backup, err := control.OpenBackup(bytes.NewReader(file), passphrase)
	if err == nil {
		_, err = backup.Restore(s.t.Context(), s.state())
	}
	return err
}

func (s *site) exec(sql string, args ...any) {
	s.t.Helper()
	must(s.db().Exec(s.t.Context(), sql, args...))(s.t)
}

func (s *site) texts(sql string) []string {
	s.t.Helper()
	db := s.db()
	defer db.Close(s.t.Context())
	rows, _ := db.Query(s.t.Context(), sql)
	return must(pgx.CollectRows(rows, pgx.RowTo[string]))(s.t)
}

// rows returns the text of every row, by table.
func (s *site) rows() map[string][]string {
	all := map[string][]string{}
	for _, table := range s.texts(`SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p', 'm') AND NOT relispartition`) {
		all[table] = s.texts(`SELECT tableoid::regclass || ' ' || r::text FROM ` + table + ` r ORDER BY 1`)
	}
	delete(all, "goose_db_version")
	return all
}

func (s *site) shape() []string {
	return s.texts(`
		SELECT format('%s %s %s', relname, relkind, reloptions) FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind <> 'i'
		UNION ALL SELECT format('%s %s', conrelid::regclass, pg_get_constraintdef(oid)) FROM pg_constraint WHERE connamespace = 'public'::regnamespace
		UNION ALL SELECT regexp_replace(indexdef, 'INDEX \w+', '') FROM pg_indexes WHERE schemaname = 'public'
		UNION ALL SELECT format('%s at %s', sequencename, last_value) FROM pg_sequences WHERE sequencename <> 'admin_changes_seq_seq' ORDER BY 1`)
}

// publishRuns hands the audit stream a message for each of n calls, with control up or not.
func (s *site) publishRuns(n int) {
	gateway := bustest.Connect(s.t, s.nats, bus.Gateway)
	for range n {
		id := uuid.Must(uuid.NewV7())
		run := &pb.Run{Id: id[:], Status: pb.RunStatus_RUN_STATUS_SUCCESS, InstanceId: "shop", Source: "mcp", StartedAt: time.Now().UnixMicro()}
		must(gateway.JS.Publish(s.t.Context(), bus.AuditSubjectOf(1), must(proto.Marshal(&pb.RunBatch{Runs: []*pb.Run{run}}))(s.t)))(s.t)
	}
}

func (c client) intactRuns() int64 {
	c.t.Helper()
	report := get[adminapi.TrailReport](c, "/runs/verify")
	equal(c.t, "findings in the trail", report.Findings, nil)
	return report.Runs
}

// otherRows fills the tables that a bundle and a call leave empty.
const otherRows = `
	INSERT INTO servers VALUES ('shop', E'tab\t, line\n, back\\slash, 日本', '\x00ff', now(), NULL, '-infinity', 1);
	INSERT INTO held_tools VALUES ('shop', '');
	INSERT INTO imports VALUES ('shop', '\x5c2e0a');
	INSERT INTO accounts VALUES ('shop', 'shop', '', 1, '', '{"n": 1.10}');
	INSERT INTO logins SELECT id, id, '', id, '', '', now() FROM users;
	INSERT INTO providers VALUES ('idp', '{}', '\.', 1);
	INSERT INTO confirmations SELECT id, '', now() FROM users;
	INSERT INTO passwords SELECT id, '\N' FROM users;
	INSERT INTO sign_in_links SELECT id, id::bytea, now() FROM users;
	INSERT INTO sessions SELECT id::bytea, id FROM users;
	INSERT INTO attempts VALUES ('', 1, now());
	INSERT INTO toolsets VALUES ('set', '{}', 1);
	INSERT INTO searches VALUES (gen_random_uuid(), now(), '', 'q', '{"a,b",NULL}', NULL);
	INSERT INTO connections SELECT id, '', '', '', id::bytea, 1, now() FROM tokens;
	INSERT INTO authorization_codes SELECT id::bytea, id, '{}', now() FROM users;
	INSERT INTO trail_sinks VALUES ('otlp', 'runs', 1, '', now());
	INSERT INTO webhooks VALUES ('hook', '', '', 1);
	INSERT INTO announcements (webhook, approval) VALUES ('hook', 'a');
	INSERT INTO run_tallies VALUES (now(), 'other', 'success', 1, 1);
	INSERT INTO run_counts VALUES (1, now(), 'other', 1, 0, 0);
	INSERT INTO run_latencies VALUES (1, 'other', now(), 1, 1)`

func TestABackupCarriesEveryRowOfEveryTable(t *testing.T) {
	s, api, _ := withShop(t)
	s.recordCall(api, func(run *pb.Run) { run.Response = "\x00\\.\n" })
	api.intactRuns()
	api.stop()
	s.exec(otherRows)
	// A migration that ran under another login leaves a table of that owner.
	s.exec(`ALTER TABLE webhooks OWNER TO pg_monitor`)
	want := s.rows()
	// Another server may write dates in another order.
	s.exec(`DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET DateStyle = ''SQL, DMY''', current_database()); END $$`)
	target := s.elsewhere()
	equal(t, "restore", target.restore(s.backUp()), nil)

	got := target.rows()
	equal(t, "tables", slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
	equal(t, "partitions, constraints, indexes and sequences", target.shape(), s.shape())
	// A restore is itself a change: to the keyring.
	changed, added := map[string]int{"catalog": 1, "outbox": 1}, map[string]int{"admin_changes": 1, "trail_batches": 1}
	for table, rows := range want {
		if len(rows) == 0 {
			t.Errorf("the table %s is empty, so this test can't tell that a backup carries it; add a row to otherRows", table)
		}
		lost := slices.DeleteFunc(slices.Clone(rows), func(row string) bool { return slices.Contains(got[table], row) })
		if len(lost) != changed[table] || len(got[table]) != len(rows)+added[table] {
			t.Errorf("%s has %d rows for %d, and lacks %q", table, len(got[table]), len(rows), lost)
		}
	}
}

func TestABackupHoldsTheRecordsThatWaitInNATSAndNoneTwice(t *testing.T) {
	s, api, _ := withShop(t)
	var stored *pb.Run
	s.recordCall(api, func(run *pb.Run) { stored = run })
	equal(t, "stored", get[adminapi.RunCount](api, "/runs/count").Count, 1)
	s.recordCall(api, func(run *pb.Run) { api.stop(); run.Id = stored.Id }) // as if control died before acknowledging it
	s.publishRuns(3)

	target := s.elsewhere()
	equal(t, "restore", target.restore(s.backUp()), nil)
	equal(t, "runs", target.control().intactRuns(), 4)
	equal(t, "the secret, under the target's master key", target.replica(bus.Worker).secret("shop", "api_key"), shopKey)
}

func TestARestoreBesideANATSThatOutlivedTheDatabase(t *testing.T) {
	s, api, worker := withShop(t)
	file := s.backUp()
	later := api.as("ana@example.com")
	revision := api.write("DELETE /instances/shop", nil).Revision
	api.stop()
	s.publishRuns(2)

	s.cfg.DatabaseURL = pgtest.URL(t)
	s.refusesToStart("wickgate restore")
	equal(t, "restore", s.restore(file), nil)
	api = s.control()
	if api.revision() <= revision {
		t.Errorf("revision %d is used again", api.revision())
	}
	eventually(t, "the worker serves the backup", func() bool { return worker.allows(adminToken, "shop", "get_item") })
	equal(t, "a token from after the backup works", worker.allows(later.token, "shop", "get_item"), false)
	equal(t, "the runs that waited in NATS", api.intactRuns(), 2)
}

func TestADamagedBackupLeavesTheTargetEmptyAndAFullTargetIsRefused(t *testing.T) {
	s, api, _ := withShop(t)
	api.stop()
	// Enough that the damage lies beyond the first tables.
	s.exec(`INSERT INTO webhooks SELECT n, (SELECT string_agg(gen_random_uuid()::text, '') FROM generate_series(1, 100 + n - n)), '', 1 FROM generate_series(1, 200) n`)
	file, target := s.backUp(), s.elsewhere()
	flipped := slices.Clone(file)
	flipped[len(file)-100] ^= 1
	for name, bad := range map[string][]byte{"cut short": file[:len(file)-1], "altered": flipped, "added to": append(slices.Clone(file), '\n')} {
		if err := target.restore(bad); err == nil || !strings.Contains(err.Error(), "damaged or cut short") {
			t.Errorf("%s: %v", name, err)
		}
		equal(t, "tables after a backup that was "+name, target.rows(), nil)
	}
	if _, err := must(control.OpenBackup(bytes.NewReader(flipped), passphrase))(t).Check(); err == nil {
		t.Error("the check passed an altered backup")
	}
	equal(t, "restore", target.restore(file), nil)
	if err := target.restore(file); !errors.Is(err, control.ErrNotEmpty) {
		t.Errorf("a second restore: %v", err)
	}
}

func TestAnOlderBackupIsMigratedAndANewerOneRefused(t *testing.T) {
	s := newSite(t)
	ctx := t.Context()
	db := must(store.Open(ctx, s.cfg.DatabaseURL, s.cfg.Log))(t)
	defer db.Close()
	must(store.StartHistory(ctx, db))(t)
	equal(t, "an early schema", pgx.BeginFunc(ctx, db, func(tx pgx.Tx) error {
		return errors.Join(store.MigrateIn(ctx, tx, 0, 3), store.Advance(ctx, tx, store.Head{Revision: 1, Keyring: must(seal.NewKeyring(s.cfg.Masters))(t)}, nil))
	}), nil)
	s.exec(`INSERT INTO users VALUES ('ana@example.com', 'u1', 'Ana', false, 'approved', '{}', '{}', 1, now()); CREATE TABLE neighbour (n serial)`)

	target := s.elsewhere()
	target.exec(`CREATE TABLE neighbour AS SELECT 7 AS n`)
	equal(t, "restore", target.restore(s.backUp()), nil)
	equal(t, "the user", get[adminapi.User](target.control(), "/users/ana@example.com").ID, "u1")
	equal(t, "another program's table", target.texts(`SELECT n::text FROM neighbour`), []string{"7"})

	s.exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (99999, true)`)
	if err := s.elsewhere().restore(s.backUp()); err == nil || !strings.Contains(err.Error(), "later Wickgate") {
		t.Errorf("a later schema: %v", err)
	}
}

func TestABackupIsOneSnapshotWhileChangesAndCallsGoOn(t *testing.T) {
	s, api, _ := withShop(t)
	// More than any buffer holds, in a table that is copied early.
	s.exec(`INSERT INTO attempts SELECT gen_random_uuid()::text::bytea, n, now() + interval '1 day' FROM generate_series(1, 30000) n`)
	var file bytes.Buffer
	interrupted := false
	must(control.WriteBackup(t.Context(), s.state(), writerFunc(func(p []byte) {
		if file.Write(p); file.Len() > 64<<10 && !interrupted {
			interrupted = true
			api.write("POST /users", adminapi.UserSpec{Email: "late@example.com"})
			s.recordCall(api, nil)
			equal(t, "runs stored meanwhile", get[adminapi.RunCount](api, "/runs/count").Count, 1)
		}
	}), passphrase))(t)

	target := s.elsewhere()
	equal(t, "restore", target.restore(file.Bytes()), nil)
	equal(t, "interrupted", interrupted, true)
	equal(t, "late users", target.texts(`SELECT email FROM users WHERE email LIKE 'late%'`), nil)
	equal(t, "late runs", target.control().intactRuns(), 0)
}

func TestABackupNeedsTheMasterKeyOfItsData(t *testing.T) {
	s, _, _ := withShop(t)
	s.cfg.Masters = masters(t, seal.NewMasterKey())
	if _, err := control.WriteBackup(t.Context(), s.state(), io.Discard, passphrase); !errors.Is(err, seal.ErrWrongMaster) {
		t.Errorf("got %v", err)
	}
}
