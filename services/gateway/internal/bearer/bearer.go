// Package bearer finds the user behind an Authorization header: a token of the
// catalog, an OAuth access token, or a JWT of the company's own issuer. It needs
// nothing from control.
package bearer

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"sync"
	"time"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/egress"
)

var errUnknown = errors.New("the token is unknown, expired or revoked, or its user must sign in again; make a new one with: wickgate token create")

// An Authenticator checks bearer tokens.
type Authenticator struct {
	origin, publicURL string
	egress            *egress.Guard
	log               *slog.Logger

	signed memory[access.Signed]
	jwts   memory[*JWT]
	// keys holds a *keySet for each issuer.
	keys sync.Map
}

// New returns the Authenticator of the endpoints under a public URL.
func New(public *url.URL, guard *egress.Guard, log *slog.Logger) *Authenticator {
	return &Authenticator{origin: public.Scheme + "://" + public.Host, publicURL: public.String(), egress: guard, log: log}
}

// A Credential is who a request comes from. With neither Token nor JWT, control vouches for the user.
type Credential struct {
	// User carries what the token narrows or the JWT adds, and may be inactive.
	User  *pb.User
	Token *pb.Token
	JWT   *JWT
}

// In returns the credential as a catalog has it. Its User is nil if it no longer holds.
func (c Credential) In(snapshot *catalog.Snapshot) Credential {
	switch {
	case c.Token != nil:
		c.User, c.Token = access.Holder(snapshot, c.Token.Hash, time.Now())
	case c.JWT != nil:
		c.User, _ = c.JWT.user(snapshot)
	default:
		c.User = snapshot.Users.Get(c.User.GetId())
	}
	return c
}

// Authenticate checks a token that was sent to a path. Its errors are for the caller.
func (a *Authenticator) Authenticate(ctx context.Context, snapshot *catalog.Snapshot, text, path string) (c Credential, err error) {
	now := time.Now()
	if c.User, c.Token = access.Authenticate(snapshot, text, now); c.User != nil {
		return c, nil
	}
	switch {
	case strings.HasPrefix(text, access.SignedPrefix):
		return a.accessToken(snapshot, text, path, now)
	case len(snapshot.Providers) > 0 && strings.Count(text, ".") == 2:
		if c.JWT, err = a.jwt(ctx, snapshot, text, now); err == nil {
			c.User, err = c.JWT.user(snapshot)
		}
		return c, err
	}
	return c, errUnknown
}

func (a *Authenticator) accessToken(snapshot *catalog.Snapshot, text, path string, now time.Time) (c Credential, err error) {
	signed, known := a.signed.get(text, now)
	if !known {
		var ok bool
		if signed, ok = access.ParseSigned(text); !ok || !now.Before(signed.Expires) || !signed.By(snapshot.Tokens.Get(string(signed.Handle)).GetVerifyKey()) {
			return c, errUnknown
		}
		a.signed.put(text, signed, signed.Expires)
	}
	if c.User, c.Token = access.Holder(snapshot, signed.Handle, now); c.User == nil {
		return c, errUnknown
	}
	// A token for /mcp reaches every tool anyway, so it is good at the paths under it.
	if at, ours := strings.CutPrefix(c.Token.Audience, a.publicURL); !ours || at != "/mcp" && at != strings.TrimSuffix(path, "/") {
		return Credential{}, fmt.Errorf("the token is for %s; connect to this address by itself", c.Token.Audience)
	}
	return c, nil
}
