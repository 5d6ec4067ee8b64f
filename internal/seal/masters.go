package seal

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"unicode"

	"github.com/wickgate/wickgate/internal/datadir"
)

const keySize = 32

// Masters is where the master keys come from: one or more of 64 hex digits,
// separated by commas or white space. The first is the one to rotate to. A file
// is read at each use, so that a key can be added without a restart.
type Masters struct {
	value   string
	path    string
	managed bool
}

type master []byte

// id names a key without revealing it.
func (m master) id() string {
	sum := sha256.Sum256(append([]byte("wickgate master id"), m...))
	return hex.EncodeToString(sum[:6])
}

// MastersFromValue takes the keys from a setting.
func MastersFromValue(value string) (*Masters, error) { return checked(&Masters{value: value}) }

// MastersFromFile takes the keys from a file that an operator keeps.
func MastersFromFile(path string) (*Masters, error) { return checked(&Masters{path: path}) }

// ManagedMasters keeps the keys in a file of Wickgate's own, made if it is missing.
func ManagedMasters(path string) (*Masters, error) {
	m := &Masters{path: path, managed: true}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := m.write(randomKey()); err != nil {
			return nil, err
		}
	}
	return checked(m)
}

// NewMasterKey returns a fresh key in the form that Masters reads.
func NewMasterKey() string { return hex.EncodeToString(randomKey()) }

func checked(m *Masters) (*Masters, error) {
	if _, err := m.read(); err != nil {
		return nil, err
	}
	return m, nil
}

// Managed reports whether AddNew and KeepOnly may be used.
func (m *Masters) Managed() bool { return m.managed }

// IDs names the keys, the one to rotate to first.
func (m *Masters) IDs() ([]string, error) {
	keys, err := m.read()
	ids := make([]string, len(keys))
	for i, key := range keys {
		ids[i] = key.id()
	}
	return ids, err
}

// AddNew puts a fresh key first in a managed file.
func (m *Masters) AddNew() error {
	keys, err := m.read()
	if err != nil {
		return err
	}
	return m.write(append([]master{randomKey()}, keys...)...)
}

// KeepOnly drops every other key from a managed file.
func (m *Masters) KeepOnly(id string) error {
	key, err := m.find(id)
	if err != nil {
		return err
	}
	return m.write(key)
}

// Export returns one key in the form that Masters reads. It is for a backup alone.
func (m *Masters) Export(id string) (string, error) {
	key, err := m.find(id)
	return hex.EncodeToString(key), err
}

func (m *Masters) find(id string) (master, error) {
	keys, err := m.read()
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if key.id() == id {
			return key, nil
		}
	}
	return nil, fmt.Errorf("%w: the stored secrets need key %s, but this process has key %s; give it the key of the last rotation or restore, or else the one that the data was created with",
		ErrWrongMaster, id, keys[0].id())
}

func (m *Masters) read() ([]master, error) {
	text := m.value
	if m.path != "" {
		content, err := os.ReadFile(m.path)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrNoMaster, err)
		}
		text = string(content)
	}
	var keys []master
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		key, err := hex.DecodeString(word)
		if err != nil || len(key) != keySize {
			return nil, fmt.Errorf("%w: one must be 64 hex digits; make one with: openssl rand -hex 32", ErrNoMaster)
		}
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil, fmt.Errorf("%w: set WICKGATE_MASTER_KEY or WICKGATE_MASTER_KEY_FILE", ErrNoMaster)
	}
	return keys, nil
}

func (m *Masters) write(keys ...master) error {
	if !m.managed {
		return errors.New("the master key is not managed by Wickgate")
	}
	var text []byte
	for _, key := range keys {
		text = append(hex.AppendEncode(text, key), '\n')
	}
	return datadir.WriteFile(m.path, text)
}

func randomKey() []byte {
	key := make([]byte, keySize)
	rand.Read(key)
	return key
}
