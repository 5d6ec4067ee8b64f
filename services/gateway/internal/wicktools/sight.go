package wicktools

import (
	"context"
	"sync"

	"github.com/wickgate/wickgate/internal/access"
	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/services/gateway/internal/calls"
	"github.com/wickgate/wickgate/services/gateway/internal/search"
	"github.com/wickgate/wickgate/services/gateway/internal/workspace"
)

// keptSights bounds their memory: each takes some 200 KB if it has 1,000 instances.
const keptSights = 64

// A sight is what a caller can search. The view has a scope for each target.
type sight struct {
	targets []calls.Target
	*search.View
}

// sights keeps those of recent callers, by their likeness.
type sights struct {
	mu     sync.Mutex
	byKind map[string]sight
}

func (s *server) sight(ctx context.Context, sessionID string) (sight, error) {
	clones, err := s.runner.Workspaces.Clones(ctx, s.caller.Workspace(sessionID))
	if err != nil {
		return sight{}, err
	}
	kind, shared := access.Likeness(s.caller.User)
	if !shared || len(clones) > 0 {
		return s.newSight(clones), nil
	}
	kept, _ := catalog.Derive(s.caller.Snapshot.Tools, func() (*sights, error) { return &sights{byKind: map[string]sight{}}, nil })
	kept.mu.Lock()
	seen, known := kept.byKind[kind]
	kept.mu.Unlock()
	if !known {
		seen = s.newSight(nil)
		kept.put(kind, seen)
	}
	return seen, nil
}

func (s *server) newSight(clones []*workspace.Clone) sight {
	targets := s.caller.Visible(clones)
	scopes := make([]search.Scope, len(targets))
	for i, t := range targets {
		scopes[i] = search.Scope{Connector: t.Connector, Label: t.Instance.Label, Denied: s.caller.Denied(t)}
	}
	return sight{targets, s.indexer.Of(s.caller.Snapshot).View(scopes)}
}

func (k *sights) put(kind string, seen sight) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for other := range k.byKind {
		if len(k.byKind) < keptSights {
			break
		}
		delete(k.byKind, other)
	}
	k.byKind[kind] = seen
}
