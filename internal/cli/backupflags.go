package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/spf13/cobra"

	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/datadir"
	"github.com/wickgate/wickgate/internal/mtls"
	"github.com/wickgate/wickgate/internal/up"
	"github.com/wickgate/wickgate/services/control"
)

const (
	minPassphrase  = 16
	makePassphrase = "make one with: openssl rand -hex 32"
	natsPatience   = 10 * time.Second
	// backupIntro is the first line of every file that age has encrypted.
	backupIntro = "age-encryption.org/v1\n"
)

// A stateJob is a backup or a restore. It reaches the state as control or "up" would, by their settings.
type stateJob struct {
	serverSettings
	cmd               *cobra.Command
	note              func(format string, args ...any)
	dir, mirror       string
	passphrase        string
	passphraseOnStdin bool
	stdin             io.Reader
}

func stateCommand(use, about, example string) (*cobra.Command, *stateJob) {
	cmd := new(client).offline(use, about, example, nil)
	j := &stateJob{cmd: cmd, note: (&client{cmd: cmd}).note, serverSettings: serverSettings{flags: cmd.Flags(), logLevel: "warn", logFormat: "text"}}
	j.flags.SortFlags = false
	secretFlag(j.flags, &j.passphrase, "passphrase", "the `text` that encrypts the backup")
	j.flags.BoolVar(&j.passphraseOnStdin, "passphrase-stdin", false, "read the passphrase from the first line of standard input")
	j.flags.StringVar(&j.dir, "data-dir", datadir.Default(), "the `folder` of \"wickgate up\"")
	j.flags.StringVar(&j.mirror, "postgres-mirror", "", "as for \"wickgate up\": where to download Postgres from, as a `URL`")
	secretFlag(j.flags, &j.control.DatabaseURL, "database-url", "the database's `URL`, if it is not in the folder")
	secretFlag(j.flags, &j.control.AdminToken, "admin-token", "the first admin's `token`, if it is not in the folder")
	j.masterKeyFlags()
	j.busFlags()
	return cmd, j
}

func (j *stateJob) prepare() (err error) {
	if j.dir, err = filepath.Abs(j.dir); err != nil {
		return err
	}
	if j.stdin = j.cmd.InOrStdin(); j.passphraseOnStdin {
		j.passphrase, j.stdin = cutPassphrase(j.stdin)
	}
	if j.passphrase = strings.TrimSpace(strings.TrimPrefix(j.passphrase, "\ufeff")); j.passphrase == "" {
		return errors.New("no passphrase: give --passphrase-file, --passphrase-stdin (kubectl exec needs -i) or WICKGATE_PASSPHRASE; " + makePassphrase)
	}
	if strings.Contains(j.passphrase, "\n") {
		return errors.New("the passphrase must be one line")
	}
	return j.resolve(j.cmd.ErrOrStderr())
}

// cutPassphrase reads what "cat passphrase backup" gives, however the first file ends.
func cutPassphrase(in io.Reader) (passphrase string, rest io.Reader) {
	buffered := bufio.NewReader(in)
	line, _ := buffered.ReadSlice('\n') // no line is no passphrase
	passphrase, joined := strings.CutSuffix(string(line), backupIntro)
	if joined {
		return passphrase, io.MultiReader(strings.NewReader(backupIntro), buffered)
	}
	return passphrase, &afterBlankLines{Reader: buffered}
}

type afterBlankLines struct {
	*bufio.Reader
	begun bool
}

func (r *afterBlankLines) Read(p []byte) (int, error) {
	for !r.begun {
		if next, _ := r.Peek(1); strings.TrimSpace(string(next)) != "" || len(next) == 0 {
			r.begun = true
		} else {
			_, _ = r.Discard(1) // it was just seen
		}
	}
	return r.Reader.Read(p)
}

func (j *stateJob) folder() datadir.Dir { return datadir.Dir(j.dir) }

// inFolder reports whether the deployment is an "up", which has a NATS of its own.
func (j *stateJob) inFolder() bool {
	return j.bus.Password == "" && (j.control.DatabaseURL == "" || j.flags.Changed("data-dir") || j.folder().HasData())
}

// withSite tells use why a cluster's NATS did not answer, if so. The site then has no Bus.
func (j *stateJob) withSite(ctx context.Context, use func(site control.Site, natsDown error) error) (err error) {
	if j.inFolder() {
		cfg := up.Config{Dir: j.folder(), PostgresMirror: j.mirror, Control: j.controlConfig(), Log: j.log}
		return up.WithSite(ctx, cfg, func(site control.Site) error { return use(site, nil) })
	}
	if err := j.require("database-url", "master-key"); err != nil {
		return err
	}
	site := control.Site{DatabaseURL: j.control.DatabaseURL, Masters: j.masters, AdminToken: j.control.AdminToken}
	if j.bus.Password == "" {
		return use(site, nil)
	}
	if j.bus.TLS, err = mtls.Open(j.tls); err != nil {
		return err
	}
	connecting, cancel := context.WithTimeout(ctx, natsPatience)
	defer cancel()
	conn, err := bus.Connect(connecting, j.bus, bus.Control, j.log)
	if err == nil {
		defer conn.Close()
		// A node that has lost its majority still takes connections.
		_, err = conn.Stream(connecting, bus.AuditStream)
	} else if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	if err != nil && !errors.Is(err, jetstream.ErrStreamNotFound) {
		return use(site, err)
	}
	site.Bus = conn
	return use(site, nil)
}
