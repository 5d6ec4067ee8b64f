package httpd_test

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"testing"

	"github.com/wickgate/wickgate/internal/httpd"
)

// A proxy may try another replica after a refused connection, but not after it has sent a POST.
func TestEveryConnectionMadeBeforeTheStopIsAnswered(t *testing.T) {
	listener, err := httpd.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var queued []net.Conn
	for range 50 {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		fmt.Fprint(conn, "POST / HTTP/1.1\r\nHost: wickgate\r\n\r\n")
		queued = append(queued, conn)
	}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	if err := httpd.On(listener)(stopped, http.NotFoundHandler()); err != nil {
		t.Fatal(err)
	}
	for i, conn := range queued {
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			t.Fatalf("connection %d: %v", i, err)
		}
		response.Body.Close()
	}
	if conn, err := net.Dial("tcp", listener.Addr().String()); err == nil {
		conn.Close()
		t.Error("the port is still open")
	}
}
