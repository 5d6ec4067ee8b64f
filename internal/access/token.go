package access

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
)

// TokenPrefix starts every token that Wickgate makes.
const TokenPrefix = "wick_pat_"

// NewToken returns the text of a new bearer token.
func NewToken() string {
	random := make([]byte, 16)
	rand.Read(random)
	return TokenPrefix + hex.EncodeToString(random)
}

// HashToken is the only form in which a bearer token is kept.
func HashToken(token string) [sha256.Size]byte { return sha256.Sum256([]byte(token)) }

// Authenticate finds a bearer token and its user. Both are nil if the token is unknown,
// revoked, expired or lapsed. The user may be inactive, which every verdict refuses.
func Authenticate(snapshot *catalog.Snapshot, bearer string, now time.Time) (*pb.User, *pb.Token) {
	hash := HashToken(bearer)
	return Holder(snapshot, hash[:], now)
}

// Holder is Authenticate for a token whose hash is known. The user carries the token's scope.
func Holder(snapshot *catalog.Snapshot, hash []byte, now time.Time) (*pb.User, *pb.Token) {
	token := snapshot.Tokens.Get(string(hash))
	user := snapshot.Users.Get(token.GetUserId())
	switch {
	case token == nil || user == nil || token.ExpiresAt != 0 && now.Unix() >= token.ExpiresAt:
		return nil, nil
	case user.Identity != nil && now.UnixMilli() >= user.Identity.LapsesAt:
		return nil, nil
	case token.ReadOnly || token.Toolset != "":
		user = proto.CloneOf(user)
		user.Scope = &pb.Scope{ReadOnly: token.ReadOnly, ToolsetOnly: token.Toolset != "", Tools: snapshot.Toolsets[token.Toolset].GetTools()}
	}
	return user, token
}
