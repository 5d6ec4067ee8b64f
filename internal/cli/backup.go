package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/internal/datadir"
	"github.com/wickgate/wickgate/services/control"
)

func backupCommands() []*cobra.Command { return []*cobra.Command{backupCommand(), restoreCommand()} }

func backupCommand() *cobra.Command {
	cmd, j := stateCommand("backup FILE", `Write the database and the master key to one encrypted file

Calls and changes go on meanwhile. With control's settings it backs up a cluster,
and otherwise the folder of "wickgate up", running or not. FILE may be -.`,
		`wickgate backup wickgate.backup --passphrase-file passphrase
kubectl exec -i deploy/wickgate-control -- wickgate backup - --passphrase-stdin < passphrase > wickgate.backup`)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := j.prepare(); err != nil {
			return err
		}
		return j.backup(cmd.Context(), args[0])
	}
	return cmd
}

func (j *stateJob) backup(ctx context.Context, path string) error {
	if len(j.passphrase) < minPassphrase {
		return fmt.Errorf("the passphrase guards the master key, so it needs %d or more characters; %s", minPassphrase, makePassphrase)
	}
	if j.inFolder() && !j.folder().HasData() {
		return fmt.Errorf(`%s holds no data; name the folder of "wickgate up" with --data-dir, or give control's settings`, j.dir)
	}
	if _, err := os.Stat(j.folder().Path(datadir.PostgresFolder)); err != nil && j.inFolder() && j.control.DatabaseURL == "" {
		return fmt.Errorf(`%s holds no database; give the --database-url of "wickgate up"`, j.dir)
	}
	var summary control.BackupSummary
	err := j.output(path, func(out io.Writer) error {
		// A backup is most wanted when something is down, so it does without NATS.
		return j.withSite(ctx, func(site control.Site, _ error) (err error) {
			if site.Bus == nil && !j.caughtUp(ctx, site.AdminToken) {
				j.note("warning: NATS is out of reach, so the backup lacks any audit records that still wait there")
			}
			summary, err = control.WriteBackup(ctx, site, out, j.passphrase)
			return err
		})
	})
	if err == nil {
		j.note("Backed up the master key and the database, with %s. It can't be restored without the passphrase.", contents(summary))
	}
	return err
}

// caughtUp asks a running "up" to move all audit records from its NATS to Postgres.
func (j *stateJob) caughtUp(ctx context.Context, adminToken string) bool {
	c := &client{dataDir: j.dir, token: adminToken}
	if !j.inFolder() || c.connect() != nil {
		return false
	}
	page, err := answer(c.api.ListRunsWithResponse(ctx, &adminapi.ListRunsParams{Limit: new(1)}))
	return err == nil && !page.Behind
}

// output gives write a private file, which gets its name only once it is whole and on disk.
func (j *stateJob) output(path string, write func(io.Writer) error) error {
	if path == "-" {
		out := j.cmd.OutOrStdout()
		if isTerminal(out) {
			return errors.New("a backup is binary; send it to a file or a pipe, and run docker compose exec with -T and kubectl exec without -t")
		}
		return write(out)
	}
	exists := fmt.Errorf("%s exists, and a backup overwrites nothing; name another file", path)
	if _, err := os.Lstat(path); err == nil {
		return exists
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return fmt.Errorf("%w; name a file in a folder that you can write to, or - for standard output", err)
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(write(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	// Not every file system has hard links, so the name is taken first and replaced then.
	taken, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return exists
	} else if err != nil {
		return err
	}
	taken.Close()
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	return datadir.SyncFolder(filepath.Dir(path))
}

func contents(summary control.BackupSummary) string {
	if summary.Waiting == 0 {
		return fmt.Sprintf("%d runs", summary.Runs)
	}
	return fmt.Sprintf("%d runs and %d audit batches that waited in NATS", summary.Runs, summary.Waiting)
}

func restoreCommand() *cobra.Command {
	cmd, j := stateCommand("restore FILE", `Fill an empty deployment from a backup

With control's settings it fills a cluster's database, on which control must not
have started yet, and otherwise a new folder for "wickgate up". The secrets are put
under the target's own master key. A failure leaves the target empty. FILE may be -.`,
		`wickgate restore wickgate.backup --passphrase-file passphrase
cat passphrase wickgate.backup | kubectl exec -i deploy/wickgate-control -- wickgate restore - --passphrase-stdin`)
	dryRun := cmd.Flags().Bool("dry-run", false, "only check that the file is whole and that the passphrase opens it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := j.prepare(); err != nil {
			return err
		}
		in := j.stdin
		if args[0] != "-" {
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			in = file
		}
		backup, err := control.OpenBackup(in, j.passphrase)
		if err != nil {
			return err
		}
		if *dryRun {
			return j.check(backup)
		}
		return j.restore(cmd.Context(), backup)
	}
	return cmd
}

func (j *stateJob) check(backup *control.Backup) error {
	summary, err := backup.Check()
	if err == nil {
		j.note("The backup is whole. Wickgate %s took it at %s, on schema %d.", summary.Version, summary.TakenAt.UTC().Format(time.RFC3339), summary.Schema)
	}
	return err
}

func (j *stateJob) restore(ctx context.Context, backup *control.Backup) error {
	fix := "make an empty database, and restore before control starts on it, or start control with --await-restore"
	if j.inFolder() && j.control.DatabaseURL == "" {
		fix = "name a new folder with --data-dir"
	}
	if j.inFolder() && j.folder().CheckFree() != nil {
		return fmt.Errorf(`"wickgate up" runs on %s, and a restore overwrites nothing; name a new folder with --data-dir`, j.dir)
	}
	var summary control.BackupSummary
	err := j.withSite(ctx, func(site control.Site, natsDown error) (err error) {
		if natsDown != nil {
			return fmt.Errorf("NATS does not answer, and a restore must read its catalog's revision; start NATS, and restore again: %w", natsDown)
		}
		if summary, err = backup.Restore(ctx, site); err != nil || !j.inFolder() || summary.AdminToken == "" {
			return err
		}
		_, err = j.folder().Secret(datadir.AdminTokenFile, func() string { return summary.AdminToken })
		return err
	})
	if errors.Is(err, control.ErrNotEmpty) {
		return fmt.Errorf("%w; %s", err, fix)
	} else if err != nil {
		return err
	}
	if len(summary.Skipped) > 0 {
		j.note("warning: left out tables that are not Wickgate's: %s", strings.Join(summary.Skipped, ", "))
	}
	j.note("Restored the backup of %s, with %s.", summary.TakenAt.UTC().Format(time.RFC3339), contents(summary))
	if j.inFolder() {
		j.note("Start it with: wickgate up --data-dir %s", j.dir)
	} else {
		j.note("Its secrets are now under this deployment's own master key, so there is no key to copy. Control can start.")
	}
	return nil
}
