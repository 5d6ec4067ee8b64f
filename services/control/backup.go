package control

import (
	"context"
	"errors"
	"io"
	"time"

	"golang.org/x/time/rate"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/services/control/internal/backup"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// Backups are made and restored beside control, never through its API.
type (
	// A Site is where a deployment keeps its state.
	Site = backup.Site
	// A Backup is one that can be restored or checked.
	Backup = backup.Reader
	// A BackupSummary says what a backup holds.
	BackupSummary = backup.Summary
)

// ErrNotEmpty is why a restore refuses a database.
var ErrNotEmpty = backup.ErrNotEmpty

// WriteBackup writes one consistent snapshot of a site, with its master key, encrypted.
func WriteBackup(ctx context.Context, site Site, out io.Writer, passphrase string) (BackupSummary, error) {
	return backup.Write(ctx, site, out, passphrase)
}

// OpenBackup checks the passphrase and the format.
func OpenBackup(in io.Reader, passphrase string) (*Backup, error) { return backup.Open(in, passphrase) }

var errDatabaseLost = errors.New(`the database is empty, but NATS holds the catalog of a deployment. ` +
	`Correct WICKGATE_DATABASE_URL, or fill the database with "wickgate restore"; to start afresh, delete the data of NATS too`)

// awaitData returns once the database has data, or may be set up anew. Doing that
// to one that was lost would replace the catalog that gateways still serve with an empty one.
func (cfg Config) awaitData(ctx context.Context, conn *bus.Conn) error {
	db, err := store.Open(ctx, cfg.DatabaseURL, cfg.Log)
	if err != nil {
		return err
	}
	defer db.Close()
	reminder := rate.Sometimes{Interval: 30 * time.Second}
	for {
		if schema, err := store.SchemaVersion(ctx, db); err != nil || schema > 0 {
			return err
		}
		if cfg.AwaitRestore {
			reminder.Do(func() { cfg.Log.Warn(`the database is empty; waiting for "wickgate restore"`) })
		} else if published, err := catalog.Published(ctx, conn); err != nil {
			reminder.Do(func() { cfg.Log.Warn("waiting for JetStream", "error", err) })
		} else if published == 0 {
			return nil
		} else if schema, err := store.SchemaVersion(ctx, db); err != nil || schema > 0 {
			return err // another replica has just set it up
		} else {
			return errDatabaseLost
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(250 * time.Millisecond):
		}
	}
}
