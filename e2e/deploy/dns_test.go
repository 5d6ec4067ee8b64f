//go:build deploy

package deploy

import (
	"net"
	"net/netip"
	"strings"
	"sync"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

// A nameServer lists the running replicas of each service, as Docker's does.
type nameServer struct {
	net.PacketConn
	replicas sync.Map // from a netip.Addr to its service
}

func startNameServer(t *testing.T) *nameServer {
	s := &nameServer{PacketConn: must(net.ListenPacket("udp", "127.0.0.1:0"))}
	t.Cleanup(func() { s.Close() })
	go func() {
		for packet := make([]byte, 1500); ; {
			n, from, err := s.ReadFrom(packet)
			if err != nil {
				return
			}
			var query dnsmessage.Message
			if query.Unpack(packet[:n]) == nil && len(query.Questions) == 1 {
				_, _ = s.WriteTo(must(s.answer(query).Pack()), from) // the resolver asks again
			}
		}
	}()
	return s
}

func (s *nameServer) answer(query dnsmessage.Message) *dnsmessage.Message {
	question := query.Questions[0]
	reply := &dnsmessage.Message{Header: dnsmessage.Header{ID: query.ID, Response: true, Authoritative: true}, Questions: query.Questions}
	for address, service := range s.replicas.Range {
		if name, _, _ := strings.Cut(question.Name.String(), "."); name == service && question.Type == dnsmessage.TypeA {
			reply.Answers = append(reply.Answers, dnsmessage.Resource{
				Header: dnsmessage.ResourceHeader{Name: question.Name, Class: question.Class},
				Body:   &dnsmessage.AResource{A: address.(netip.Addr).As4()},
			})
		}
	}
	return reply
}
