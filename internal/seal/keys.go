// Package seal encrypts secrets. There are two layers of keys: a master key,
// which never enters the database, wraps the data keys, which seal the values.
// So rotating the master key leaves what users and the audit trail hold readable.
package seal

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hpke"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

// ErrWrongMaster means that the keyring was wrapped by a master key that is not at hand.
var ErrWrongMaster = errors.New("wrong master key")

// ErrNoMaster means that no master key could be read.
var ErrNoMaster = errors.New("no master key")

// Keys is an unlocked keyring. Only control and workers have one.
type Keys struct {
	data []dataKey // oldest first
}

type dataKey struct {
	secret  []byte
	aead    cipher.AEAD
	private hpke.PrivateKey
}

// NewKeyring makes the first keyring of a deployment.
func NewKeyring(masters *Masters) (*pb.Keyring, error) { return new(Keys).Rotate(masters) }

// Unlock opens a keyring with whichever master key wrapped it.
func Unlock(masters *Masters, ring *pb.Keyring) (*Keys, error) {
	key, err := masters.find(ring.GetMasterId())
	if err != nil {
		return nil, err
	}
	wrapper := derivedAEAD(key, "", "wrap")
	keys := new(Keys)
	for _, wrapped := range ring.GetWrappedKeys() {
		secret, err := wrapper.Open(nil, nil, wrapped, nil)
		if err != nil {
			return nil, fmt.Errorf("the keyring is damaged: %w", err)
		}
		keys.data = append(keys.data, newDataKey(secret))
	}
	return keys, nil
}

// Rotate returns a keyring with a new data key beside the old ones, all wrapped
// by the first master key.
func (k *Keys) Rotate(masters *Masters) (*pb.Keyring, error) {
	return (&Keys{append(slices.Clip(k.data), newDataKey(randomKey()))}).Wrap(masters)
}

// Wrap returns a keyring of these data keys, wrapped by the first master key.
func (k *Keys) Wrap(masters *Masters) (*pb.Keyring, error) {
	all, err := masters.read()
	if err != nil {
		return nil, err
	}
	wrapper := derivedAEAD(all[0], "", "wrap")
	ring := &pb.Keyring{MasterId: all[0].id(), PublicKey: k.newest().private.PublicKey().Bytes()}
	for _, key := range k.data {
		ring.WrappedKeys = append(ring.WrappedKeys, wrapper.Seal(nil, nil, key.secret, nil))
	}
	return ring, nil
}

// TrailKey signs the audit trail. It comes from the first data key, which every rotation keeps.
func (k *Keys) TrailKey() []byte { return derive(k.data[0].secret, "", "trail") }

func (k *Keys) newest() dataKey { return k.data[len(k.data)-1] }

func newDataKey(secret []byte) dataKey {
	return dataKey{
		secret:  secret,
		aead:    derivedAEAD(secret, "", "value"),
		private: must(kem.DeriveKeyPair(derive(secret, "", "public"))),
	}
}

func derive(secret []byte, salt, purpose string) []byte {
	return must(hkdf.Key(sha256.New, secret, []byte(salt), "wickgate "+purpose, keySize))
}

func derivedAEAD(secret []byte, salt, purpose string) cipher.AEAD {
	return must(cipher.NewGCMWithRandomNonce(must(aes.NewCipher(derive(secret, salt, purpose)))))
}

// must is for calls that fail only on a key of the wrong size.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
