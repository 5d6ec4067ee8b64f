package catalog

import (
	"fmt"
	"maps"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

func userEntry(user *pb.User, removed bool) *pb.Entry {
	return &pb.Entry{Removed: removed, Value: &pb.Entry_User{User: user}}
}

func TestEverySnapshotKeepsItsOwnUsersUnderAllTheirNames(t *testing.T) {
	names := []string{"a", "b", "c", "d"}
	rapid.Check(t, func(t *rapid.T) {
		snapshots, models := []*Snapshot{{}}, []map[string]*pb.User{{}}
		for i := range 5 {
			var entries []*pb.Entry
			model, emails := maps.Clone(models[i]), rapid.Permutation(names).Draw(t, "emails")
			for n, id := range rapid.Permutation(names).Draw(t, "ids") {
				if rapid.Bool().Draw(t, "removed") {
					delete(model, id)
					entries = append(entries, userEntry(&pb.User{Id: id}, true))
				} else {
					model[id] = &pb.User{Id: id, Email: emails[n], Identity: &pb.Identity{Issuer: "corp", Subject: emails[n]}}
					entries = append(entries, userEntry(model[id], false))
				}
			}
			next, _ := snapshots[i].Apply(&pb.Change{Entries: entries})
			snapshots, models = append(snapshots, next), append(models, model)
		}
		for i, s := range snapshots {
			byEmail := map[string]*pb.User{}
			for _, user := range models[i] {
				byEmail[user.Email] = user
			}
			for _, name := range names {
				if s.Users.Get(name) != models[i][name] || s.UserByEmail(name) != byEmail[name] || s.UserByIdentity("corp", name) != byEmail[name] {
					t.Fatalf("snapshot %d is wrong about %q", i, name)
				}
			}
			if got := len(slices.Collect(s.Users.All())); got != len(models[i]) {
				t.Fatalf("snapshot %d has %d users, want %d", i, got, len(models[i]))
			}
		}
	})
}

func TestWhatIsDerivedFromTheToolsLastsUntilTheyMayDiffer(t *testing.T) {
	account := func(id string, removed bool) *pb.Entry {
		return &pb.Entry{Removed: removed, Value: &pb.Entry_Account{Account: &pb.Account{Id: id}}}
	}
	s := new(Snapshot)
	for _, c := range []struct {
		what  string
		entry *pb.Entry
		lasts bool
	}{
		{"a connector", &pb.Entry{Value: &pb.Entry_Definition{Definition: &pb.Definition{Key: "shop", Json: []byte("{}")}}}, false},
		{"an instance", &pb.Entry{Value: &pb.Entry_Instance{Instance: &pb.Instance{Id: "shop"}}}, false},
		{"a toolset", &pb.Entry{Value: &pb.Entry_Toolset{Toolset: &pb.Toolset{Key: "desk"}}}, false},
		{"a user", userEntry(&pb.User{Id: "ana"}, false), true},
		{"a user's own account", account(AccountID("shop", "ana"), false), true},
		{"connecting the instance", account("shop", false), false},
		{"renewing its token", account("shop", false), true},
		{"disconnecting it", account("shop", true), false},
	} {
		next, err := s.Apply(&pb.Change{Entries: []*pb.Entry{c.entry}})
		if err != nil || (next.Tools == s.Tools) != c.lasts {
			t.Fatalf("%s: want it to last: %v; error: %v", c.what, c.lasts, err)
		}
		s = next
	}
}

func TestChangingOneUserDoesNotCopyTheOthers(t *testing.T) {
	const users, changes = 10_000, 100
	all := new(pb.Change)
	for i := range users {
		all.Entries = append(all.Entries, userEntry(&pb.User{Id: fmt.Sprint(i), Email: fmt.Sprint(i)}, false))
	}
	s, _ := new(Snapshot).Apply(all)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for i := range changes {
		s, _ = s.Apply(&pb.Change{Entries: all.Entries[i : i+1]})
	}
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / changes; each > 4*users {
		t.Errorf("a change allocates %d bytes", each)
	}
}
