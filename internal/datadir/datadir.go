// Package datadir is the folder in which "wickgate up" keeps its state, and in
// which the CLI finds the server and its admin token.
package datadir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// What a folder holds.
const (
	AdminTokenFile = "admin.token"
	MasterKeyFile  = "master.key"
	PostgresFolder = "postgres"
	NATSFolder     = "nats"
	addressFile    = "address"
	lockFile       = "lock"
)

// ErrNotRunning means that no "wickgate up" serves from the folder.
var ErrNotRunning = errors.New(`no "wickgate up" is running`)

// Dir is the path of a data folder.
type Dir string

// Default is the folder used unless another is named.
func Default() string {
	home, _ := os.UserHomeDir() // without one, the folder is relative
	return filepath.Join(home, ".wickgate")
}

// Path returns the path of something in the folder.
func (d Dir) Path(name string) string { return filepath.Join(string(d), name) }

// Address returns the URL of the server that runs on the folder. The address of
// a dead one is not given out: another program may have its port by now.
func (d Dir) Address() (string, error) {
	address, err := d.Read(addressFile)
	if errors.Is(err, fs.ErrNotExist) || err == nil && d.CheckFree() == nil {
		return "", fmt.Errorf("%w on %s", ErrNotRunning, d)
	}
	return address, err
}

// AdminToken returns the token that "wickgate up" made for the first admin.
func (d Dir) AdminToken() (string, error) { return d.Read(AdminTokenFile) }

// HasData reports whether "wickgate up" has started on the folder, or a backup was restored to it.
func (d Dir) HasData() bool { return d.has(NATSFolder) }

// CheckKey returns an error if the folder has data but no master key.
func (d Dir) CheckKey() error {
	if d.HasData() && !d.has(MasterKeyFile) {
		return fmt.Errorf("%s has data but no master key; restore %s, or set WICKGATE_MASTER_KEY to the key that it held", d, d.Path(MasterKeyFile))
	}
	return nil
}

func (d Dir) has(name string) bool {
	_, err := os.Stat(d.Path(name))
	return err == nil
}

// CheckFree returns the error of Lock if a process holds the folder. It changes nothing.
func (d Dir) CheckFree() error {
	lock := flock.New(d.Path(lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, err := lock.TryRLock(); err == nil && !free {
		return d.inUse()
	}
	return nil
}

func (d Dir) inUse() error {
	return fmt.Errorf(`another "wickgate up" is using %s; stop it, or name another folder with --data-dir`, d)
}

// Lock creates the folder if need be, and takes it for this process until release.
func (d Dir) Lock(ctx context.Context) (release func(), err error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, fmt.Errorf("%w; name another folder with --data-dir", err)
	}
	// CheckFree holds the lock for an instant, and a killed process for a little longer.
	ctx, cancel := context.WithTimeout(ctx, 500*time.Millisecond)
	defer cancel()
	lock := flock.New(d.Path(lockFile))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, d.inUse()
	} else if err != nil {
		return nil, fmt.Errorf("%w; start as the folder's owner, or name another with --data-dir", err)
	}
	os.Remove(d.Path(addressFile))
	return func() {
		os.Remove(d.Path(addressFile))
		lock.Close()
	}, nil
}

// Announce records the URL that Address returns. The caller holds the lock.
func (d Dir) Announce(address string) error { return d.write(addressFile, address) }

// Secret returns what a file holds, after filling it from generate if it is missing.
func (d Dir) Secret(name string, generate func() string) (string, error) {
	value, err := d.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		value = generate()
		return value, d.write(name, value)
	}
	return value, err
}

// Read returns a file's text without the white space around it.
func (d Dir) Read(name string) (string, error) {
	content, err := os.ReadFile(d.Path(name))
	return strings.TrimSpace(string(content)), err
}

func (d Dir) write(name, value string) error { return WriteFile(d.Path(name), []byte(value+"\n")) }

// WriteFile returns once the whole file is on disk, readable by its owner only.
func WriteFile(path string, content []byte) error {
	folder := filepath.Dir(path)
	if err := renameio.WriteFile(path, content, 0o600, renameio.WithTempDir(folder)); err != nil {
		return err
	}
	return SyncFolder(folder)
}

// SyncFolder puts the names of a folder's files on disk, which a file's own sync does not.
func SyncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
