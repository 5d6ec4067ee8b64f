// Package mtlstest makes certificates for tests.
package mtlstest

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/wickgate/wickgate/internal/mtls"
)

// SelfSigned writes a certificate for loopback and the roles, which is its own CA.
// It replaces an earlier one in the folder.
func SelfSigned(dir string, roles ...string) (mtls.Files, error) {
	files := mtls.Files{Cert: filepath.Join(dir, "cert.pem"), Key: filepath.Join(dir, "key.pem"), CA: filepath.Join(dir, "cert.pem")}
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(24 * time.Hour)}
	for _, role := range roles {
		template.DNSNames = append(template.DNSNames, mtls.NameOf(role))
	}
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return files, err
	}
	cert, certErr := x509.CreateCertificate(rand.Reader, template, template, public, private)
	key, keyErr := x509.MarshalPKCS8PrivateKey(private)
	return files, errors.Join(certErr, keyErr,
		os.WriteFile(files.Cert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), 0o600),
		os.WriteFile(files.Key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
}
