package execute

import (
	"fmt"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/internal/sdk/module"
	"github.com/wickgate/wickgate/internal/seal"
	"github.com/wickgate/wickgate/services/worker/internal/call"
)

// A route is the transport of one version of an instance. It is kept so that
// connections with TLS settings of their own are reused.
type route struct {
	instance  *pb.Instance
	connector *catalog.Connector
	transport *egress.Transport
}

func (r *Runner) transport(c *call.Call) (*egress.Transport, error) {
	transport, err := r.baseTransport(c)
	if err != nil || c.Request.Clone == nil {
		return transport, err
	}
	return transport.WithoutCertificate(), nil
}

func (r *Runner) baseTransport(c *call.Call) (*egress.Transport, error) {
	if kept := r.keptTransport(c); kept != nil {
		return kept, nil
	}
	if c.Instance == nil || c.Request.Draft != nil {
		return r.newTransport(c)
	}
	// Calls that race to a new version must not each make connections of their own.
	r.routing.Lock()
	defer r.routing.Unlock()
	if kept := r.keptTransport(c); kept != nil {
		return kept, nil
	}
	transport, err := r.newTransport(c)
	if err == nil {
		r.routes.Store(c.Instance.Id, &route{c.Instance, c.Connector, transport})
	}
	return transport, err
}

func (r *Runner) keptTransport(c *call.Call) *egress.Transport {
	if kept, ok := r.routes.Load(c.Instance.GetId()); ok {
		if kept := kept.(*route); kept.instance == c.Instance && kept.connector == c.Connector {
			return kept.transport
		}
	}
	return nil
}

// newTransport trusts what an admin saved, and nothing of a clone.
func (r *Runner) newTransport(c *call.Call) (*egress.Transport, error) {
	config, err := readConfig(c.Connector.Definition, c.Instance, c.Keys)
	if err != nil {
		return nil, err
	}
	tls := c.Instance.GetTls()
	policy := egress.Policy{Trusted: c.Connector.Origins(config), CAPEM: tls.GetCaPem(), CertPEM: tls.GetCertPem()}
	if c.Connector.Source == definition.SourceGo {
		policy.Trusted = module.Trusted(config)
	}
	if reach := c.Connector.Entry.GetReach(); reach != nil {
		policy.Delegated, policy.Vouched = true, reach.Vouched
	}
	if sealed := tls.GetSealedKey(); sealed != "" {
		if policy.KeyPEM, err = c.Keys.Open(sealed, seal.TLSKeyBinding(c.Instance.Id)); err != nil {
			return nil, fmt.Errorf("the client key can't be opened, so enter it again: %w", err)
		}
	}
	return r.Guard.Transport(policy)
}

// forgetRoutes drops the routes of instances that have changed or gone.
func (r *Runner) forgetRoutes(snapshot *catalog.Snapshot) {
	r.routes.Range(func(id, kept any) bool {
		if snapshot.Instances[id.(string)] != kept.(*route).instance {
			r.routes.Delete(id)
		}
		return true
	})
}
