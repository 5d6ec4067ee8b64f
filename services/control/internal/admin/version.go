package admin

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/wickgate/wickgate/internal/catalog"
	"github.com/wickgate/wickgate/internal/definition"
	"github.com/wickgate/wickgate/services/control/internal/store"
)

// A version is a definition with the JSON that it is stored and published as.
type version struct {
	*definition.Definition
	text []byte
	ops  map[string]*definition.Operation
}

func newVersion(def *definition.Definition, text []byte) *version {
	v := &version{def, text, make(map[string]*definition.Operation, len(def.Ops))}
	for i := range def.Ops {
		v.ops[def.Ops[i].Key] = &def.Ops[i]
	}
	return v
}

func versionOf(def *definition.Definition) *version { return newVersion(def, encode(def)) }

func decodeVersion(text []byte) (*version, error) {
	def := new(definition.Definition)
	if err := json.Unmarshal(text, def); err != nil {
		return nil, err
	}
	return newVersion(def, text), nil
}

// operation returns nil for an unknown key.
func (v *version) operation(key string) *definition.Operation { return v.ops[key] }

// config returns nil for an unknown key.
func (v *version) config(key string) *definition.Field {
	if i := slices.IndexFunc(v.Configs, func(f definition.Field) bool { return f.Key == key }); i >= 0 {
		return &v.Configs[i]
	}
	return nil
}

func (v *version) isSecret(key string) bool {
	field := v.config(key)
	return key == store.TLSKey || field != nil && field.IsSecret()
}

func loadVersion(ctx context.Context, db store.DB, key string, number int64) (*version, error) {
	text, err := store.Definition(ctx, db, key, number)
	if err != nil {
		return nil, err
	}
	return decodeVersion(text)
}

// servedVersions returns the served versions of those keys that exist.
func servedVersions(ctx context.Context, db store.DB, keys []string) (map[string]*version, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	texts, err := store.ServedDefinitions(ctx, db, set(keys))
	if err != nil {
		return nil, err
	}
	served := make(map[string]*version, len(texts))
	for key, text := range texts {
		if served[key], err = decodeVersion(text); err != nil {
			return nil, err
		}
	}
	return served, nil
}

// servedVersionsFrom is servedVersions for one who only reads them. It decodes none that the snapshot has.
func servedVersionsFrom(ctx context.Context, db store.DB, snapshot *catalog.Snapshot, keys []string) (map[string]*version, error) {
	connectors, err := store.Connectors.Find(ctx, db, set(keys))
	if err != nil {
		return nil, err
	}
	served := make(map[string]*version, len(connectors))
	for key, c := range connectors {
		if known := snapshot.Connectors[key]; known != nil && known.Entry.Version == c.ServedVersion {
			served[key] = newVersion(known.Definition, nil)
		} else if served[key], err = loadVersion(ctx, db, key, c.ServedVersion); err != nil {
			return nil, err
		}
	}
	return served, nil
}
