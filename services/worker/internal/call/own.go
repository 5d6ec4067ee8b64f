package call

import (
	"errors"

	"github.com/go-json-experiment/json"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/seal"
)

var errNoOwnKey = errors.New("this instance needs a key of your own, and has none that it can use; call again for the link to enter it")

// AccountID names the account that the call uses: its owner's, or else the instance's.
func (c *Call) AccountID() string { return catalog.AccountID(c.Instance.GetId(), c.Owner) }

// OwnKeys are the secrets that a user brought, still sealed.
type OwnKeys struct {
	id      string
	account *pb.Account
}

// OwnKeys returns nil unless the call must use its owner's keys. They come from the
// same snapshot as the instance, which holds only keys that were entered for its origins.
func (c *Call) OwnKeys() *OwnKeys {
	if c.Owner == "" {
		return nil
	}
	if _, signsIn := c.Connector.OAuth(); signsIn {
		return nil
	}
	return &OwnKeys{c.AccountID(), c.Snapshot.Accounts.Get(c.AccountID())}
}

// Generation changes when the user enters other keys.
func (o *OwnKeys) Generation() int64 { return o.account.GetGeneration() }

// Open returns the keys by name.
func (o *OwnKeys) Open(keys *seal.Keys) (values map[string]string, _ error) {
	text, err := keys.Open(o.account.GetSealedToken(), seal.AccountBinding(o.id))
	if err != nil || json.Unmarshal([]byte(text), &values) != nil {
		return nil, errNoOwnKey
	}
	return values, nil
}
