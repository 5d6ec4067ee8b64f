package bearer

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/google/uuid"
	"google.golang.org/protobuf/proto"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/catalog"
)

// resolve returns the JWT's user, with the tags of the groups that it claims.
func (j *JWT) resolve(snapshot *catalog.Snapshot) (*pb.User, error) {
	provider := j.provider(snapshot)
	if provider == nil {
		return nil, errForeign
	}
	var tags []string
	var mapped bool
	for _, group := range j.claims.Groups(provider.GroupsClaim) {
		if grant := provider.Groups[group]; grant != nil {
			tags, mapped = append(tags, grant.Tags...), true
		}
	}
	known := j.lookUp(snapshot, provider)
	if known == nil {
		if !mapped {
			return nil, errors.New("the JWT names no user here, and no group that is mapped to one of ours; ask an admin")
		}
		id := uuid.NewSHA1(uuid.NameSpaceURL, []byte(provider.Issuer+"#"+j.standard.Subject))
		return &pb.User{Id: id.String(), Email: cmp.Or(j.claims.VerifiedEmail(), j.standIn(provider)), Name: j.claims.Text("name"), Active: true, Tags: tags}, nil
	}
	user := proto.CloneOf(known)
	if user.Identity != nil { // the JWT is newer than the groups of the last sign-in
		user.Tags, user.Roles = user.Identity.OwnTags, user.Identity.OwnRoles
	}
	user.Tags = slices.Concat(user.Tags, tags)
	return user, nil
}

// standIn is the email, in the trail, of a subject that has no verified one.
func (j *JWT) standIn(provider *pb.Provider) string {
	return strings.ToLower(url.QueryEscape(j.standard.Subject)) + "@" + provider.Key + ".invalid"
}

// lookUp lets a JWT act as a user only by their account or a verified email,
// but takes any name in it as enough to shut out a user who is not active.
func (j *JWT) lookUp(snapshot *catalog.Snapshot, provider *pb.Provider) *pb.User {
	// In Okta's access tokens, sub is the login, and uid is the sub of its ID tokens.
	for _, subject := range []string{j.standard.Subject, j.claims.Text("uid")} {
		if user := snapshot.UserByIdentity(provider.Issuer, subject); user != nil {
			return user
		}
	}
	for _, name := range []string{j.standIn(provider), j.standard.Subject, j.claims.Text("email"), j.claims.Text("preferred_username"), j.claims.Text("upn")} {
		if user := snapshot.UserByEmail(strings.ToLower(strings.TrimSpace(name))); user != nil && !user.Active {
			return user
		}
	}
	if user := snapshot.UserByEmail(j.claims.VerifiedEmail()); user.GetIdentity() == nil {
		return user
	}
	return nil
}
