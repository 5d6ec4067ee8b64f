package stack

import "github.com/wickgate/wickgate/internal/mtls/mtlstest"

// selfSigned writes a certificate for every service that is its own CA, and its key.
func selfSigned(t T) (certFile, keyFile string) {
	t.Helper()
	files, err := mtlstest.SelfSigned(tempDir(t), "gateway", "worker")
	check(t, err)
	return files.Cert, files.Key
}
