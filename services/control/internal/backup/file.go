// Package backup copies a deployment's state to one encrypted stream, and from
// there into an empty database. It uses no program of Postgres's, and holds
// nothing in memory that grows with the history.
package backup

import (
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/textproto"
	"time"

	"filippo.io/age"
	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"
)

// format changes when an older Wickgate could no longer read the parts.
const format = 1

// A backup is MIME parts, compressed with zstd and encrypted with age, which
// also detects damage and a missing end. The parts come in this order.
const (
	headerPart   = "header"
	auditPart    = "audit" // one for each message that waited in JetStream
	manifestPart = "manifest"
	tablePart    = "table" // one for each of the manifest's tables, in COPY's text format

	kindField   = "Kind"
	storedField = "Stored"
)

const (
	// workFactor takes 64 MB. age's own takes 256, which a container of control may not have to spare.
	workFactor  = 16
	windowBytes = 1 << 20
)

type header struct {
	Format  int    `json:"format"`
	Version string `json:"wickgate"`
}

// A manifest describes one snapshot of the database.
type manifest struct {
	TakenAt    time.Time  `json:"taken_at"`
	Schema     int64      `json:"schema"`
	MasterKey  string     `json:"master_key"`
	AdminToken string     `json:"admin_token,omitempty"`
	Tables     []table    `json:"tables"`
	Sequences  []sequence `json:"sequences"`
}

type writer struct {
	parts      *multipart.Writer
	compressed *zstd.Encoder
	encrypted  io.WriteCloser
}

func newWriter(out io.Writer, passphrase string) (*writer, error) {
	recipient, err := age.NewScryptRecipient(passphrase)
	if err != nil {
		return nil, err
	}
	recipient.SetWorkFactor(workFactor)
	w := new(writer)
	if w.encrypted, err = age.Encrypt(out, recipient); err != nil {
		return nil, err
	}
	if w.compressed, err = zstd.NewWriter(w.encrypted, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(windowBytes)); err != nil {
		return nil, err
	}
	w.parts = multipart.NewWriter(w.compressed)
	_, err = fmt.Fprintf(w.compressed, "%s\r\n", w.parts.Boundary())
	return w, err
}

func (w *writer) part(kind string) (io.Writer, error) {
	return w.parts.CreatePart(textproto.MIMEHeader{kindField: {kind}})
}

func (w *writer) json(kind string, value any) error {
	part, err := w.part(kind)
	if err != nil {
		return err
	}
	return json.MarshalWrite(part, value)
}

func (w *writer) audit(message []byte, stored time.Time) error {
	part, err := w.parts.CreatePart(textproto.MIMEHeader{kindField: {auditPart}, storedField: {stored.Format(time.RFC3339Nano)}})
	if err == nil {
		_, err = part.Write(message)
	}
	return err
}

// finish marks the backup as whole. One that failed must never get here.
func (w *writer) finish() error {
	for _, layer := range []io.Closer{w.parts, w.compressed, w.encrypted} {
		if err := layer.Close(); err != nil {
			return err
		}
	}
	return nil
}

// A Reader is a backup whose passphrase and format have been checked. It can be read once.
type Reader struct {
	header header
	plain  *watched
	parts  *multipart.Reader
}

// Open reads the beginning of a backup.
func Open(in io.Reader, passphrase string) (*Reader, error) {
	identity, err := age.NewScryptIdentity(passphrase)
	if err != nil {
		return nil, err
	}
	decrypted, err := age.Decrypt(in, identity)
	if errors.Is(err, age.ErrIncorrectIdentity) {
		return nil, errors.New("the passphrase does not open this backup; give the one that it was made with")
	} else if err != nil {
		// The parser's error quotes the input, which may be a passphrase.
		return nil, errors.New(`this is not a whole file from "wickgate backup"; it must be copied as bytes, through no terminal`)
	}
	plain, err := zstd.NewReader(decrypted, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	r := &Reader{plain: &watched{Reader: plain}}
	var boundary string
	if _, err := fmt.Fscanln(r.plain, &boundary); err != nil {
		return nil, damaged(err)
	}
	r.parts = multipart.NewReader(r.plain, boundary)
	part, err := r.next(headerPart)
	if err == nil {
		err = json.UnmarshalRead(part, &r.header)
	}
	if err != nil {
		return nil, damaged(err)
	}
	if r.header.Format != format {
		return nil, r.tooNew()
	}
	return r, nil
}

func (r *Reader) tooNew() error {
	return fmt.Errorf("this backup is from a later Wickgate, %s; restore it with that version or a newer one", r.header.Version)
}

func (r *Reader) next(kind string) (*multipart.Part, error) {
	part, err := r.parts.NextRawPart()
	if err == nil && part.Header.Get(kindField) != kind {
		err = fmt.Errorf("a part of kind %q stands where the %s should", part.Header.Get(kindField), kind)
	}
	return part, err
}

// manifest hands over the audit messages that come before it.
func (r *Reader) manifest(audit func(message []byte, stored time.Time) error) (m manifest, _ error) {
	for {
		part, err := r.parts.NextRawPart()
		if err != nil {
			return m, err
		}
		if part.Header.Get(kindField) == manifestPart {
			err := json.UnmarshalRead(part, &m)
			return m, err
		}
		stored, timeErr := time.Parse(time.RFC3339Nano, part.Header.Get(storedField))
		message, err := io.ReadAll(part)
		if err := errors.Join(timeErr, err); err != nil {
			return m, err
		}
		if err := audit(message, stored); err != nil {
			return m, err
		}
	}
}

// finish reads to the end, where age tells whether that is the end that was written.
func (r *Reader) finish() error {
	_, err := io.Copy(io.Discard, r.plain)
	return err
}

// blame prefers damage to the file over whatever failed because of it.
func (r *Reader) blame(err error) error {
	if err != nil && r.plain.err != nil {
		return damaged(r.plain.err)
	}
	return err
}

func damaged(cause error) error {
	return fmt.Errorf("the backup is damaged or cut short (%w); use another copy", cause)
}

// A watched reader remembers that it failed.
type watched struct {
	io.Reader
	err error
}

func (w *watched) Read(p []byte) (int, error) {
	if w.err != nil {
		return 0, w.err
	}
	n, err := w.Reader.Read(p)
	if !errors.Is(err, io.EOF) {
		w.err = err
	}
	return n, err
}
