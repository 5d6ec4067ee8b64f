package relay

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"sync"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/egress"
	"github.com/wickgate/wickgate/services/worker/internal/call"
	"github.com/wickgate/wickgate/services/worker/internal/mask"
	"github.com/wickgate/wickgate/services/worker/internal/upstream"
)

// connect returns where a call goes and as whom, and has it mask the server's secrets.
func (r *Relay) connect(c *call.Call) (*upstream.Target, upstream.Caller, error) {
	stored := &credentials{keys: c.Keys, connector: c.Connector, identity: c.Identity, own: c.OwnKeys()}
	caller := upstream.Caller{User: c.Request.UserId, Capabilities: c.Request.Relay.GetCapabilities(), Credentials: stored}
	rows, err := stored.rows()
	if err != nil {
		return nil, caller, err
	}
	stored.first.Store(&rows)
	var hidden []mask.Secret
	for _, row := range rows {
		if row.Secret {
			hidden = append(hidden, mask.Secret{Value: row.Value, Mask: mask.Label(row.Key)})
		}
		if row.place != inHeader {
			if plain, err := url.QueryUnescape(row.Value); err == nil && plain != row.Value {
				hidden = append(hidden, mask.Secret{Value: plain, Mask: mask.Label(row.Key)})
			}
		}
	}
	c.Hide(hidden...)
	if c.Identity != nil {
		if stored.address, err = url.Parse(c.Connector.MCP.URL); err != nil {
			return nil, caller, err
		}
	}
	return r.target(c, rows), caller, nil
}

// targets holds the targets of one version of a connector, by account id.
type targets struct{ sync.Map }

type keptTarget struct {
	transport *egress.Transport
	epoch     int64
	*upstream.Target
}

// target has an ID that a re-sync leaves alone, so that sessions outlast it.
func (r *Relay) target(c *call.Call, rows []headerRow) *upstream.Target {
	kept, _ := catalog.Derive(&c.Connector.Memo, func() (*targets, error) { return new(targets), nil })
	var epoch int64
	if c.Identity != nil {
		epoch = c.Identity.Epoch()
	}
	if stored := c.OwnKeys(); stored != nil {
		epoch = stored.Generation()
	}
	if found, ok := kept.Load(c.AccountID()); ok && found.(keptTarget).transport == c.Transport && found.(keptTarget).epoch == epoch {
		return found.(keptTarget).Target
	}
	key, server, tls := c.Connector.Key, c.Connector.MCP, c.Instance.GetTls()
	sum := sha256.New()
	fmt.Fprintf(sum, "%d%q", epoch, []string{key, c.AccountID(), server.URL, string(server.AuthScheme), tls.GetCaPem(), tls.GetCertPem()})
	for _, row := range rows {
		fmt.Fprintf(sum, "%q%q", row.Key, row.Value)
	}
	target := &upstream.Target{
		ID: string(sum.Sum(nil)), Connector: key, Instance: c.Instance.GetId(), Owner: c.Owner, URL: server.URL, Client: c.Transport.Client(),
		Changed: func(method string) { r.announce(change{key, method}) },
	}
	kept.Store(c.AccountID(), keptTarget{c.Transport, epoch, target})
	return target
}

// open prepares a call that no gateway sent. An empty userID is the system.
func (r *Relay) open(snapshot *catalog.Snapshot, connector *catalog.Connector, draft *pb.Draft, userID, owner string) (*call.Call, error) {
	c := &call.Call{
		// As a draft, it leaves alone what is kept for the instance's calls.
		Request:  &pb.Call{InstanceId: draft.Instance.GetId(), UserId: userID, Draft: draft},
		Snapshot: snapshot, Connector: connector, Instance: draft.Instance, Owner: owner,
	}
	var err error
	if c.Keys, err = r.runner.Keys(snapshot); err != nil {
		return c, err
	}
	return c, r.runner.Open(c)
}
