package mtls_test

import (
	"errors"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/wickgate/wickgate/internal/mtls"
	"github.com/wickgate/wickgate/internal/mtls/mtlstest"
)

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

// dialWorker shakes hands as a gateway does with a worker, at an address that no certificate holds.
func dialWorker(t *testing.T, client, server *mtls.Identity) error {
	t.Helper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	near, far := must(net.Dial("tcp", listener.Addr().String())), must(listener.Accept())
	defer near.Close()
	defer far.Close()
	served := make(chan error)
	go func() {
		_, _, err := server.GRPC("worker").ServerHandshake(far)
		served <- err
	}()
	_, _, err := client.GRPC("worker").ClientHandshake(t.Context(), "pod.invalid:8710", near)
	return errors.Join(err, <-served)
}

func TestAServerIsKnownByItsRoleAndNotItsAddress(t *testing.T) {
	worker := must(mtls.Open(must(mtlstest.SelfSigned(t.TempDir(), "worker"))))
	if err := dialWorker(t, worker, worker); err != nil {
		t.Errorf("a worker's certificate: %v", err)
	}
	gateway := must(mtls.Open(must(mtlstest.SelfSigned(t.TempDir(), "gateway"))))
	if err := dialWorker(t, gateway, gateway); err == nil || !strings.Contains(err.Error(), "not wickgate-worker") {
		t.Errorf("a gateway's certificate passed for a worker's: %v", err)
	}
}

func TestRenewedFilesAreUsedWithoutARestart(t *testing.T) {
	dir := t.TempDir()
	files := must(mtlstest.SelfSigned(dir, "worker"))
	running := must(mtls.Open(files))
	first := running.Config().Certificates[0].Leaf

	must(mtlstest.SelfSigned(dir, "worker"))
	renewed := must(mtls.Open(files))
	if err := errors.Join(dialWorker(t, running, renewed), dialWorker(t, renewed, running)); err != nil {
		t.Errorf("after a new CA and certificate: %v", err)
	}
	if running.Config().Certificates[0].Leaf.Equal(first) {
		t.Error("the first certificate is still in use")
	}

	must(0, os.Truncate(files.Key, 0))
	if err := dialWorker(t, running, renewed); err != nil {
		t.Errorf("with a half-written key: %v", err)
	}
	if _, err := mtls.Open(files); err == nil {
		t.Error("an empty key was accepted at the start")
	}
}

func TestAnotherCAsClientIsRefused(t *testing.T) {
	ours, theirs := must(mtlstest.SelfSigned(t.TempDir(), "worker")), must(mtlstest.SelfSigned(t.TempDir(), "gateway"))
	theirs.CA = ours.CA
	if dialWorker(t, must(mtls.Open(theirs)), must(mtls.Open(ours))) == nil {
		t.Error("the handshake succeeded")
	}
}
