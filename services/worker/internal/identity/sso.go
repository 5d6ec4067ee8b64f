package identity

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/internal/seal"
)

const (
	userHeader        = "X-Wick-User"
	defaultTTLSeconds = 300
)

// systemUser is who lists and watches a server when no person has asked.
var systemUser = &pb.User{Id: "system:sync", Email: "sync@wickgate.invalid", Name: "Wickgate sync", Active: true}

type claims struct {
	Subject  string   `json:"sub"`
	Email    string   `json:"email"`
	Name     string   `json:"name"`
	Groups   []string `json:"groups"`
	Audience string   `json:"aud"`
	Issuer   string   `json:"iss"`
	IssuedAt int64    `json:"iat"`
	Expiry   int64    `json:"exp"`
}

// An sso signs a new token for each request, from the newest catalog.
type sso struct {
	source   *Source
	settings definition.SSO
	userID   string
	hider
}

func (s *sso) Authorize(_ context.Context, target *url.URL, header http.Header) error {
	snapshot, user := s.source.Catalog.Latest(), systemUser
	if s.userID != "" {
		user = snapshot.Users.Get(s.userID)
	}
	if !user.GetActive() {
		return errors.New("the sso scheme signs only for active users who have an account here; sign in to the console once, or ask an admin")
	}
	signer, err := catalog.Derive(&snapshot.Memo, func() (jose.Signer, error) { return s.source.newSigner(snapshot) })
	if err != nil {
		return fmt.Errorf("the key that signs %s can't be opened: %w", userHeader, err)
	}
	now := time.Now().Unix()
	token, err := sign(signer, claims{
		Subject: user.Id, Email: user.Email, Name: user.Name, Groups: user.Tags, Audience: cmp.Or(s.settings.Audience, target.Host),
		Issuer: snapshot.Signer.Issuer, IssuedAt: now, Expiry: now + int64(cmp.Or(s.settings.TTLSeconds, defaultTTLSeconds)),
	})
	if err != nil {
		return err
	}
	// With it, the caller could go to the upstream past the switches and the audit.
	s.hide(token)
	header.Set(userHeader, token)
	return nil
}

func (*sso) Challenged(context.Context, *http.Response, bool) (bool, error) { return false, nil }

func (*sso) Epoch() int64 { return 0 }

func (s *Source) newSigner(snapshot *catalog.Snapshot) (jose.Signer, error) {
	keys, err := s.Keys(snapshot)
	if err != nil {
		return nil, err
	}
	id := snapshot.Signer.GetKeyId()
	seed, err := keys.Open(snapshot.Signer.GetSealedKey(), seal.SigningBinding(id))
	if err != nil {
		return nil, err
	}
	key := jose.JSONWebKey{Key: ed25519.NewKeyFromSeed([]byte(seed)), KeyID: id}
	return jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: key}, new(jose.SignerOptions).WithType("JWT"))
}

func sign(signer jose.Signer, c claims) (string, error) {
	payload, err := json.Marshal(c)
	if err != nil {
		return "", err
	}
	signed, err := signer.Sign(payload)
	if err != nil {
		return "", err
	}
	return signed.CompactSerialize()
}
