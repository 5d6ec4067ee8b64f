package httpd

import (
	"net"
	"net/http"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// An edge tries another replica when a connection is refused, but can't once it has
// sent a POST. So a stopping server answers every connection that it has let in,
// which neither closing a listener nor http.Server.Shutdown does.

const admitPatience = 2 * time.Second

// closePort waits for a moment when no connection is queued for Accept.
func closePort(listener net.Listener, deadline time.Time) {
	defer listener.Close()
	socket, ok := listener.(syscall.Conn)
	if !ok {
		return
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) { // fails only if the port is closed already
		for queue := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}; time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			if waiting, err := unix.Poll(queue, 0); waiting == 0 && err == nil {
				break
			}
		}
		// On Linux this takes effect now. Close first waits for the goroutine in Accept.
		_ = unix.Shutdown(int(fd), unix.SHUT_RDWR)
	})
}

// newcomers are the connections that have yet to get their first answer.
type newcomers struct{ conns sync.Map }

func (n *newcomers) track(conn net.Conn, state http.ConnState) {
	if state == http.StateNew {
		n.conns.Store(conn, nil)
	} else if state != http.StateActive {
		n.conns.Delete(conn)
	}
}

func (n *newcomers) await(deadline time.Time) {
	for conn := range n.conns.Range {
		for waiting := true; waiting && time.Now().Before(deadline); _, waiting = n.conns.Load(conn) {
			time.Sleep(time.Millisecond)
		}
	}
}
