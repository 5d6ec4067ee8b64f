package bearer

import (
	"crypto/ed25519"
	"fmt"
	"log/slog"
	"net/url"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/catalog"
)

func TestMemoryIsBoundedAndForgetsWhatHasExpired(t *testing.T) {
	var m memory[int]
	now := time.Now()
	for i := range maxRemembered + 1 {
		m.put(fmt.Sprint(i), i, now.Add(time.Minute))
	}
	newest := fmt.Sprint(maxRemembered)
	_, oldestKept := m.get("0", now)
	_, newestKept := m.get(newest, now)
	_, expiredKept := m.get(newest, now.Add(time.Minute))
	if oldestKept || !newestKept || expiredKept {
		t.Errorf("kept the oldest: %v, the newest: %v, an expired one: %v", oldestKept, newestKept, expiredKept)
	}
}

// BenchmarkAuthenticate is what each call pays: the check of its header, and the second look at admission.
func BenchmarkAuthenticate(b *testing.B) {
	const issuer = "https://login.example.com"
	public, private, _ := ed25519.GenerateKey(nil)
	plain, narrowed, soon := access.HashToken("plain"), access.HashToken("narrowed"), time.Now().Add(time.Hour)
	token := func(t *pb.Token) *pb.Entry { return &pb.Entry{Value: &pb.Entry_Token{Token: t}} }
	snapshot, _ := new(catalog.Snapshot).Apply(&pb.Change{Entries: []*pb.Entry{
		{Value: &pb.Entry_User{User: &pb.User{Id: "ana", Email: "ana@example.com", Active: true, Tags: []string{"a", "b"}}}},
		{Value: &pb.Entry_Provider{Provider: &pb.Provider{Key: "corp", Issuer: issuer, Audience: "gate", Groups: map[string]*pb.Grant{"Sales": {}}}}},
		token(&pb.Token{Hash: plain[:], UserId: "ana"}),
		token(&pb.Token{Hash: narrowed[:], UserId: "ana", ReadOnly: true}),
		token(&pb.Token{Hash: public, UserId: "ana", VerifyKey: public, Audience: "https://gate.example.com/mcp"}),
	}})
	a, keys := New(&url.URL{Scheme: "https", Host: "gate.example.com"}, nil, slog.Default()), new(keySet)
	keys.current.Store(&fetchedKeys{[]jose.JSONWebKey{{Key: public}}, time.Now()})
	a.keys.Store(issuer, keys)
	signer, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: private}, nil)
	signed, _ := jwt.Signed(signer).Claims(map[string]any{"iss": issuer, "aud": "gate", "sub": "7", "exp": soon.Unix(), "groups": "Sales"}).Serialize()

	for name, text := range map[string]string{"token": "plain", "narrowed": "narrowed", "oauth": access.Sign(private, public, soon), "jwt": signed} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if c, err := a.Authenticate(b.Context(), snapshot, text, "/mcp"); err != nil || c.In(snapshot).User == nil {
					b.Fatal("refused:", err)
				}
			}
		})
	}
}
