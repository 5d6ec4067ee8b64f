package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/internal/version"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

const (
	connectTimeout = 30 * time.Second
	runsTable      = "runs"
)

// A Site is where a deployment keeps its state.
type Site struct {
	DatabaseURL string
	Masters     *seal.Masters
	// Bus is nil if NATS is out of reach.
	Bus *bus.Conn
	// AdminToken, if set, goes into the backup: the database has only its hash.
	AdminToken string
}

// A Summary says what a backup holds.
type Summary struct {
	TakenAt time.Time
	Version string
	Schema  int64
	Runs    int64
	// Waiting counts the audit messages that were still in JetStream.
	Waiting    int
	AdminToken string
	// Skipped names the tables in a backup that are not Wickgate's.
	Skipped []string
}

func (s Site) open(ctx context.Context) (*pgxpool.Pool, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return store.Open(ctx, s.DatabaseURL, slog.Default())
}

// Write changes nothing at the site, whose schema may be of any version.
func Write(ctx context.Context, site Site, out io.Writer, passphrase string) (Summary, error) {
	summary := Summary{Version: version.String()}
	db, err := site.open(ctx)
	if err != nil {
		return summary, err
	}
	defer db.Close()
	if schema, err := store.SchemaVersion(ctx, db); err != nil {
		return summary, err
	} else if schema == 0 {
		return summary, errors.New("this database holds no Wickgate data; check WICKGATE_DATABASE_URL")
	}
	w, err := newWriter(out, passphrase)
	if err != nil {
		return summary, err
	}
	if err := w.json(headerPart, header{format, summary.Version}); err != nil {
		return summary, err
	}
	// A record leaves the stream only once it is in Postgres, so reading in this order misses none.
	if site.Bus != nil {
		if summary.Waiting, err = writeAudit(ctx, site.Bus.JS, w); err != nil {
			return summary, fmt.Errorf("read the audit records that wait in NATS: %w", err)
		}
	}
	if err := inSnapshot(ctx, db, func(tx pgx.Tx) error { return site.writeTables(ctx, tx, w, &summary) }); err != nil {
		return summary, err
	}
	return summary, w.finish()
}

func writeAudit(ctx context.Context, js jetstream.JetStream, w *writer) (count int, err error) {
	stream, err := js.Stream(ctx, bus.AuditStream)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	state := stream.CachedInfo().State
	for seq := max(state.FirstSeq, 1); seq <= state.LastSeq; count++ {
		msg, err := stream.GetMsg(ctx, seq, jetstream.WithGetMsgSubject(bus.AuditSubjects)) // the next that is left
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			break
		} else if err != nil {
			return count, err
		}
		if err := w.audit(msg.Data, msg.Time); err != nil {
			return count, err
		}
		seq = msg.Sequence + 1
	}
	return count, nil
}

// inSnapshot locks the tables before it takes the snapshot, since one does not
// hide a migration, nor a partition that is dropped.
func inSnapshot(ctx context.Context, db *pgxpool.Pool, read func(pgx.Tx) error) error {
	tables, err := listTables(ctx, db)
	if err != nil {
		return err
	}
	return store.View(ctx, db, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, exactText+`; LOCK TABLE `+quote(namesOf(tables)...)+` IN ACCESS SHARE MODE`); err != nil {
			return err
		}
		return read(tx)
	})
}

func (s Site) writeTables(ctx context.Context, tx pgx.Tx, w *writer, summary *Summary) error {
	m, err := s.describe(ctx, tx)
	if err != nil {
		return err
	}
	summary.TakenAt, summary.Schema = m.TakenAt, m.Schema
	if err := w.json(manifestPart, m); err != nil {
		return err
	}
	for _, t := range m.Tables {
		part, err := w.part(tablePart)
		if err != nil {
			return err
		}
		rows, err := t.copyTo(ctx, tx, part)
		if err != nil {
			return fmt.Errorf("copy the table %s: %w", t.Name, err)
		}
		if t.Name == runsTable {
			summary.Runs = rows
		}
	}
	return nil
}

func (s Site) describe(ctx context.Context, tx pgx.Tx) (m manifest, err error) {
	m.AdminToken = s.AdminToken
	if m.TakenAt, err = store.Now(ctx, tx); err != nil {
		return m, err
	}
	head, err := store.ReadHead(ctx, tx)
	if err != nil {
		return m, err
	}
	if head.Revision == 0 {
		return m, errors.New("control has not finished its first start on this database, so there is nothing to back up")
	}
	if m.MasterKey, err = s.Masters.Export(head.Keyring.MasterId); err != nil {
		return m, err
	}
	if m.Schema, err = store.SchemaVersion(ctx, tx); err != nil {
		return m, err
	}
	if m.Tables, err = listTables(ctx, tx); err != nil {
		return m, err
	}
	m.Sequences, err = listSequences(ctx, tx)
	return m, err
}
