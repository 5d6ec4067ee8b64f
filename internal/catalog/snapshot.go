// Package catalog carries what is served from control to every gateway and
// worker. Postgres is the truth; JetStream holds a copy, as one snapshot and the
// changes since, so that replicas start and run without control.
package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
)

// A Snapshot is the catalog at one revision. Nothing in it is ever changed, so
// a call that loads it once finishes on it.
type Snapshot struct {
	Revision   uint64
	Connectors map[string]*Connector
	Instances  map[string]*pb.Instance
	Users      Directory[pb.User]
	// Toolsets have their tools in order of instance and operation.
	Toolsets  map[string]*pb.Toolset
	Providers map[string]*pb.Provider
	// Tokens is keyed by the bytes of the hash.
	Tokens   Directory[pb.Token]
	Keyring  *pb.Keyring
	Accounts Directory[pb.Account]
	Signer   *pb.Signer
	// Memo is for this revision. Tools lasts for as long as any one user would see the same
	// tools: until a connector, an instance or a toolset changes, or an instance gains or loses its account.
	Memo
	Tools *Memo

	usersByName Directory[pb.User]
}

// EntryKey identifies an entry, removed or not.
func EntryKey(entry *pb.Entry) string {
	switch value := entry.GetValue().(type) {
	case *pb.Entry_Definition:
		return "definition/" + value.Definition.GetKey()
	case *pb.Entry_Instance:
		return "instance/" + value.Instance.GetId()
	case *pb.Entry_Toolset:
		return "toolset/" + value.Toolset.GetKey()
	case *pb.Entry_Provider:
		return "provider/" + value.Provider.GetKey()
	case *pb.Entry_User:
		return "user/" + value.User.GetId()
	case *pb.Entry_Token:
		return "token/" + hex.EncodeToString(value.Token.GetHash())
	case *pb.Entry_Keyring:
		return "keyring"
	case *pb.Entry_Account:
		return "account/" + value.Account.GetId()
	case *pb.Entry_Signer:
		return "signer"
	}
	return ""
}

// Digest identifies the JSON of a definition.
func Digest(definitionJSON []byte) string {
	sum := sha256.Sum256(definitionJSON)
	return hex.EncodeToString(sum[:16])
}

// Apply returns the snapshot that follows s. It shares all that the change leaves alone.
func (s *Snapshot) Apply(change *pb.Change) (*Snapshot, error) {
	base := s
	if change.Snapshot {
		base = new(Snapshot)
	}
	var (
		connectors = copyOnWrite[*Connector]{entries: base.Connectors}
		instances  = copyOnWrite[*pb.Instance]{entries: base.Instances}
		toolsets   = copyOnWrite[*pb.Toolset]{entries: base.Toolsets}
		users      = usersEdit{directoryEdit[pb.User]{Directory: base.Users}, directoryEdit[pb.User]{Directory: base.usersByName}}
		providers  = copyOnWrite[*pb.Provider]{entries: base.Providers}
		tokens     = directoryEdit[pb.Token]{Directory: base.Tokens}
		keyring    = base.Keyring
		accounts   = directoryEdit[pb.Account]{Directory: base.Accounts}
		signer     = base.Signer
		tools      = base.Tools
	)
	for _, entry := range change.Entries {
		switch value := entry.Value.(type) {
		case *pb.Entry_Definition:
			connector, err := s.compile(value.Definition, entry.Removed)
			if err != nil {
				return nil, fmt.Errorf("connector %s: %w", value.Definition.Key, err)
			}
			connectors.put(value.Definition.Key, connector, entry.Removed)
		case *pb.Entry_Instance:
			instances.put(value.Instance.Id, value.Instance, entry.Removed)
		case *pb.Entry_Toolset:
			slices.SortFunc(value.Toolset.Tools, func(a, b *pb.ToolsetTool) int {
				return cmp.Or(cmp.Compare(a.InstanceId, b.InstanceId), cmp.Compare(a.Operation, b.Operation))
			})
			toolsets.put(value.Toolset.Key, value.Toolset, entry.Removed)
		case *pb.Entry_Provider:
			providers.put(value.Provider.Key, value.Provider, entry.Removed)
		case *pb.Entry_User:
			users.put(value.User, entry.Removed)
		case *pb.Entry_Token:
			tokens.put(string(value.Token.Hash), value.Token, entry.Removed)
		case *pb.Entry_Keyring:
			keyring = value.Keyring
		case *pb.Entry_Account:
			if id := value.Account.Id; base.Instances[id] != nil && (base.Accounts.Get(id) == nil) != entry.Removed {
				tools = nil
			}
			accounts.put(value.Account.Id, value.Account, entry.Removed)
		case *pb.Entry_Signer:
			signer = value.Signer
		}
	}
	if tools == nil || connectors.copied || instances.copied || toolsets.copied {
		tools = new(Memo)
	}
	return &Snapshot{
		Revision:   change.Revision,
		Connectors: connectors.entries,
		Instances:  instances.entries,
		Toolsets:   toolsets.entries,
		Users:      users.byID.Directory,
		Providers:  providers.entries,
		Tokens:     tokens.Directory,
		Keyring:    keyring,
		Accounts:   accounts.Directory,
		Signer:     signer,
		Tools:      tools,

		usersByName: users.byName.Directory,
	}, nil
}

type copyOnWrite[V any] struct {
	entries map[string]V
	copied  bool
}

func (m *copyOnWrite[V]) put(key string, value V, remove bool) {
	if !m.copied {
		m.entries, m.copied = maps.Clone(m.entries), true
		if m.entries == nil {
			m.entries = map[string]V{}
		}
	}
	if remove {
		delete(m.entries, key)
	} else {
		m.entries[key] = value
	}
}
