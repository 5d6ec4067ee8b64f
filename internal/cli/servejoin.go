package cli

import (
	"github.com/wickgate/wickgate/internal/bus"
	"github.com/wickgate/wickgate/internal/fleet"
	"github.com/wickgate/wickgate/internal/httpd"
	"github.com/wickgate/wickgate/internal/mtls"
	"github.com/wickgate/wickgate/internal/version"
)

// fleetFlags are for a service that runs apart from the others.
func (s *serverSettings) fleetFlags() {
	s.flags.DurationVar(&s.drainDelay, "drain-delay", 0, "the `time` for which to go on serving, unready, after SIGTERM, such as 5s")
	s.busFlags()
}

func (s *serverSettings) busFlags() {
	s.flags.StringVar(&s.bus.URL, "nats-url", "nats://127.0.0.1:4222", "the `URLs` of NATS, separated by commas")
	secretFlag(s.flags, &s.bus.Password, "nats-password", "the `password` of this service's NATS user")
	s.flags.StringVar(&s.tls.Cert, "tls-cert", "", "this service's certificate `file`; turns on TLS to NATS and mutual TLS between services")
	s.flags.StringVar(&s.tls.Key, "tls-key", "", "the `file` of the certificate's key")
	s.flags.StringVar(&s.tls.CA, "tls-ca", "", "the `file` of the CA that signed the certificates of the services and NATS")
}

func (s *serverSettings) grpcFlags() {
	s.flags.StringVar(&s.network.Listen, "grpc-listen", "127.0.0.1:0", "the `address` on which the other services reach this one")
	s.flags.StringVar(&s.network.Advertise, "grpc-advertise", "", "the `address` that they dial, if it is another")
}

// join opens the service's port, and says how it reaches the others.
func (s *serverSettings) join(role bus.Role) (_ bus.Config, _ fleet.Network, _ httpd.ServeFunc, err error) {
	if s.bus.TLS, err = mtls.Open(s.tls); s.bus.TLS != nil && role != bus.Control {
		err = s.bus.TLS.CheckName(string(role))
	}
	if err != nil {
		return s.bus, s.network, nil, err
	}
	s.network.TLS = s.bus.TLS
	listener, err := httpd.Listen(s.listen)
	if err != nil {
		return s.bus, s.network, nil, err
	}
	s.log.Info("starting", "service", role, "version", version.String(), "listen", listener.Addr().String())
	return s.bus, s.network, httpd.On(listener).UnreadyOnce(s.signalled).Early(), nil
}
