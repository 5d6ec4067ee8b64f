// Package mtls is a service's certificate, and the CA by which it knows the others.
package mtls

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync/atomic"
)

// Files are the paths of PEM files. The zero value means no TLS.
type Files struct{ Cert, Key, CA string }

// An Identity follows its files, so that a renewal needs no restart.
type Identity struct {
	files Files
	last  atomic.Pointer[tls.Config]
	stale atomic.Bool
}

// Open checks the files. It returns nil if none is named.
func Open(files Files) (*Identity, error) {
	if files == (Files{}) {
		return nil, nil
	}
	if files.Cert == "" || files.Key == "" || files.CA == "" {
		return nil, errors.New("TLS needs all of --tls-cert, --tls-key and --tls-ca")
	}
	config, err := files.load()
	if err != nil {
		return nil, err
	}
	identity := &Identity{files: files}
	identity.last.Store(config)
	return identity, nil
}

// Config serves either end of one new connection, and must not be changed. While
// the files are unusable, as in the middle of a renewal, it is the last good one.
func (i *Identity) Config() *tls.Config {
	config, err := i.files.load()
	if wasStale := i.stale.Swap(err != nil); err == nil {
		i.last.Store(config)
	} else if !wasStale {
		slog.Warn("keeping the earlier TLS files", "error", err)
	}
	return i.last.Load()
}

func (f Files) load() (*tls.Config, error) {
	pair, err := tls.LoadX509KeyPair(f.Cert, f.Key)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	pem, err := os.ReadFile(f.CA)
	if err != nil {
		return nil, fmt.Errorf("--tls-ca: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("--tls-ca: %s holds no PEM certificate", f.CA)
	}
	return &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: pool, ClientCAs: pool, ClientAuth: tls.RequireAndVerifyClientCert}, nil
}
