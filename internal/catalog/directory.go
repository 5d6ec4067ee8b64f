package catalog

import (
	"hash/maphash"
	"iter"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

const directoryParts = 256

var directorySeed = maphash.MakeSeed()

// A Directory holds what there is one of for each user. It is a map in many
// parts, so that a change copies only one. The zero value is empty.
type Directory[V any] struct {
	parts *[directoryParts]map[string]*V
}

func partOf(key string) uint64 { return maphash.String(directorySeed, key) % directoryParts }

// Get returns nil for an unknown key.
func (d Directory[V]) Get(key string) *V {
	if d.parts == nil {
		return nil
	}
	return d.parts[partOf(key)][key]
}

// All yields the values in no order.
func (d Directory[V]) All() iter.Seq[*V] {
	return func(yield func(*V) bool) {
		for i := 0; d.parts != nil && i < directoryParts; i++ {
			for _, value := range d.parts[i] {
				if !yield(value) {
					return
				}
			}
		}
	}
}

// A directoryEdit is a Directory that is being changed. The one that it began as stays the same.
type directoryEdit[V any] struct {
	Directory[V]
	copied map[uint64]bool
}

func (e *directoryEdit[V]) put(key string, value *V, remove bool) {
	if e.copied == nil {
		parts := new([directoryParts]map[string]*V)
		if e.parts != nil {
			*parts = *e.parts
		}
		e.parts, e.copied = parts, map[uint64]bool{}
	}
	n := partOf(key)
	part := copyOnWrite[*V]{e.parts[n], e.copied[n]}
	part.put(key, value, remove)
	e.parts[n], e.copied[n] = part.entries, true
}

// A usersEdit keeps the users, and the index of their other names, in step.
type usersEdit struct{ byID, byName directoryEdit[pb.User] }

func (e *usersEdit) put(user *pb.User, remove bool) {
	for _, name := range namesOf(e.byID.Get(user.Id)) {
		// Entries come in any order, so another user may have taken the name already.
		if e.byName.Get(name).GetId() == user.Id {
			e.byName.put(name, nil, true)
		}
	}
	if e.byID.put(user.Id, user, remove); !remove {
		for _, name := range namesOf(user) {
			e.byName.put(name, user, false)
		}
	}
}

func namesOf(user *pb.User) (names []string) {
	if user != nil {
		names = append(names, emailName(user.Email))
	}
	if id := user.GetIdentity(); id != nil {
		names = append(names, identityName(id.Issuer, id.Subject))
	}
	return names
}

func emailName(email string) string { return "email " + email }

// An issuer is a URL, so it has no space.
func identityName(issuer, subject string) string { return "identity " + issuer + " " + subject }

// UserByEmail takes an email in lower case, and returns nil if no user has it.
func (s *Snapshot) UserByEmail(email string) *pb.User { return s.usersByName.Get(emailName(email)) }

// UserByIdentity returns the user with that account at an identity provider, or nil.
func (s *Snapshot) UserByIdentity(issuer, subject string) *pb.User {
	return s.usersByName.Get(identityName(issuer, subject))
}
