package admin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/services/control/internal/fault"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

const (
	hintLength = len(access.TokenPrefix) + 4
	// These bound what one user can add to every replica's catalog.
	maxLiveTokens  = 1000
	keptDeadTokens = 100
)

func hashToken(secret string) []byte {
	hash := access.HashToken(secret)
	return hash[:]
}

func live(t *store.Token, now time.Time) bool {
	return t.RevokedAt == nil && (t.ExpiresAt == nil || now.Before(*t.ExpiresAt))
}

// Authenticate returns who acts with a bearer token. They may not be active.
func (a *Admin) Authenticate(ctx context.Context, bearer, ip string) (by Actor, err error) {
	token, err := store.TokenHashed(ctx, a.DB, hashToken(bearer))
	if err != nil {
		return by, err
	}
	if token == nil || !live(token, time.Now()) {
		return by, fault.Unauthenticated("the token is unknown, revoked or expired; use another, or ask an admin for one")
	}
	user, err := store.UserNamed(ctx, a.DB, token.UserID)
	// The server's own token is the way to repair a provider.
	if err == nil && user.Lapsed() && !token.Configured {
		err = fault.Unauthenticated("the identity provider has not confirmed %s lately; sign in to the console, and the token works again", user.Email)
	}
	return Actor{User: user, IP: ip, Narrowed: token.ReadOnly || token.Toolset != "", Until: token.ExpiresAt}, err
}

// DescribeToken returns a token as the API shows it.
func DescribeToken(t *store.Token, owner string) adminapi.Token {
	described := adminapi.Token{ID: t.ID, User: owner, Name: t.Name, Hint: t.Hint, ReadOnly: t.ReadOnly, Toolset: t.Toolset, CreatedAt: t.CreatedAt}
	if t.ExpiresAt != nil {
		described.ExpiresAt = *t.ExpiresAt
	}
	if t.RevokedAt != nil {
		described.RevokedAt = *t.RevokedAt
	}
	return described
}

// TokenOwner returns the user whose tokens a request reads: the one named, or else the caller.
func TokenOwner(ctx context.Context, db store.DB, by Actor, name string) (*store.User, error) {
	return ownerNamed(ctx, db, by, name, by.May().Has(access.Auditor))
}

func ownerNamed(ctx context.Context, db store.DB, by Actor, name string, mayNameOthers bool) (*store.User, error) {
	if name = normalEmail(name); name == "" || name == by.Email {
		name = by.ID
	}
	if name != by.ID && !mayNameOthers {
		return nil, fault.Forbidden("only an admin may manage another user's tokens")
	}
	return store.UserNamed(ctx, db, name)
}

// CreateToken makes a token. Its secret is in the answer and nowhere else.
func (a *Admin) CreateToken(ctx context.Context, by Actor, req adminapi.NewToken) (issued adminapi.IssuedToken, err error) {
	if err := a.checkNarrowing(ctx, by, req.Toolset); err != nil {
		return issued, err
	}
	issued.Secret = access.NewToken()
	issued.Outcome, err = a.change(ctx, by, func(e *edit) error {
		owner, err := ownerNamed(ctx, e.tx, by, req.User, by.Admin)
		if err != nil {
			return err
		}
		token := &store.Token{Hash: hashToken(issued.Secret), Name: req.Name, Hint: issued.Secret[:hintLength], ReadOnly: req.ReadOnly, Toolset: req.Toolset}
		e.checkLength("name", req.Name, maxName)
		if !req.ExpiresAt.IsZero() {
			// Gateways count in whole seconds.
			if token.ExpiresAt = new(req.ExpiresAt.Truncate(time.Second)); !token.ExpiresAt.After(e.now) {
				e.refuse("expires_at", "that time has passed; give a later one, or none for a token that does not expire")
			}
		}
		// Otherwise whoever holds a token could renew it for ever.
		if owner.ID == by.ID && by.Until != nil && (token.ExpiresAt == nil || token.ExpiresAt.After(*by.Until)) {
			token.ExpiresAt = by.Until
			e.warn("expires_at", "the token expires with the one that made it, at %s; for a longer life, make it in the console or ask an admin", by.Until.UTC().Format(time.RFC3339))
		}
		if !owner.Active() {
			e.warn("user", "%s is %s, so the token does nothing until they are approved", owner.Email, owner.Status)
		}
		err = inOrder(e.refusal, func() error { return e.roomForToken(owner) }, func() error { return e.addToken(token, owner) })
		issued.Token = DescribeToken(token, owner.Email)
		return err
	})
	return issued, err
}

// roomForToken also forgets the owner's oldest dead tokens, since an expired one is still in the catalog.
func (e *edit) roomForToken(owner *store.User) error {
	tokens, err := store.TokensOf(e.ctx, e.tx, owner.ID)
	if err != nil {
		return err
	}
	// The configured token must be remembered to stay revoked.
	dead := slices.DeleteFunc(slices.Clone(tokens), func(t *store.Token) bool { return live(t, e.now) || t.Configured })
	if len(tokens)-len(dead) >= maxLiveTokens {
		return fault.Conflict("%s has %d live tokens, which is the limit; revoke one first", owner.Email, maxLiveTokens)
	}
	forgotten := dead[:max(len(dead)-keptDeadTokens, 0)]
	for _, token := range forgotten {
		e.unstageToken(token)
	}
	return store.Tokens.Delete(e.ctx, e.tx, pluck(forgotten, func(t *store.Token) string { return t.ID })...)
}

func (e *edit) addToken(token *store.Token, owner *store.User) error {
	token.ID, token.UserID, token.CreatedAt = uuid.Must(uuid.NewV7()).String(), owner.ID, e.now
	e.stageToken(token, nil)
	e.record(adminapi.KindToken, token.ID, adminapi.ActionCreated, tokenDetails(token, owner))
	return store.Tokens.Put(e.ctx, e.tx, token)
}

func tokenDetails(token *store.Token, owner *store.User) string {
	if token.Name == "" {
		return "of " + owner.Email
	}
	return fmt.Sprintf("%q of %s", token.Name, owner.Email)
}

// RevokeToken ends a token. To a user who is no admin, another's token does not exist.
func (a *Admin) RevokeToken(ctx context.Context, by Actor, id string) (adminapi.Outcome, error) {
	return a.change(ctx, by, func(e *edit) error {
		token, err := store.Tokens.Get(ctx, e.tx, id)
		if err != nil {
			return err
		}
		if token.UserID != by.ID && !by.Admin {
			return store.Tokens.NotFound(id)
		}
		return e.revokeToken(token)
	})
}

func (e *edit) revokeToken(token *store.Token, why ...string) error {
	owner, err := store.UserNamed(e.ctx, e.tx, token.UserID)
	if err != nil {
		return err
	}
	if token.RevokedAt == nil {
		token.RevokedAt = &e.now
		e.unstageToken(token)
		e.record(adminapi.KindToken, token.ID, adminapi.ActionRevoked, append([]string{tokenDetails(token, owner)}, why...)...)
	}
	return store.Tokens.Put(e.ctx, e.tx, token)
}

func (e *edit) stageToken(token *store.Token, verifyKey []byte) {
	entry := &pb.Token{
		Hash: token.Hash, Id: token.ID, UserId: token.UserID, ReadOnly: token.ReadOnly, Toolset: token.Toolset, Audience: token.Audience, VerifyKey: verifyKey,
	}
	if token.ExpiresAt != nil {
		entry.ExpiresAt = token.ExpiresAt.Unix()
	}
	e.stage(&pb.Entry{Value: &pb.Entry_Token{Token: entry}})
}

func (e *edit) unstageToken(token *store.Token) {
	e.stage(&pb.Entry{Removed: true, Value: &pb.Entry_Token{Token: &pb.Token{Hash: token.Hash}}})
}
