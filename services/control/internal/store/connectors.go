package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/services/control/internal/fault"
)

// A Connector says which versions of a definition are the newest and the served.
type Connector struct {
	Key string
	// Builtin marks a connector that is compiled into workers.
	Builtin       bool
	Disabled      bool
	Version       int64
	ServedVersion int64
	UpdatedAt     time.Time
	// Secrets are those of an MCP server, sealed.
	Secrets map[string]string
}

// Connectors is keyed by key.
var Connectors = Table[Connector]{
	noun: "connector", name: "connectors",
	columns: "key, builtin, disabled, version, served_version, updated_at, secrets",
	fields: func(c *Connector) []any {
		return []any{&c.Key, &c.Builtin, &c.Disabled, &c.Version, &c.ServedVersion, &c.UpdatedAt, &c.Secrets}
	},
}

// A Version is one saved state of a definition. It never changes.
type Version struct {
	Connector string
	Version   int64
	Digest    string
	// Summary has only the fields that come from the definition.
	Summary    adminapi.ConnectorSummary
	Definition []byte
	CreatedBy  string
}

// NextVersion takes a number that the key has never had.
func NextVersion(ctx context.Context, db DB, key string) (version int64, err error) {
	err = db.QueryRow(ctx, `
		INSERT INTO version_counters VALUES ($1, 1)
		ON CONFLICT (connector) DO UPDATE SET version = version_counters.version + 1
		RETURNING version`, key).Scan(&version)
	return version, err
}

// AddVersion saves a version of a connector that exists.
func AddVersion(ctx context.Context, db DB, v *Version) error {
	_, err := db.Exec(ctx, `
		INSERT INTO versions (connector, version, digest, summary, definition, created_at, created_by)
		VALUES ($1, $2, $3, $4, $5, now(), $6)`,
		v.Connector, v.Version, v.Digest, v.Summary, v.Definition, v.CreatedBy)
	return err
}

// ForgetVersions deletes all but the newest few of the versions that one author made, and never the served one.
func ForgetVersions(ctx context.Context, db DB, c *Connector, author string, keep int) error {
	_, err := db.Exec(ctx, `
		DELETE FROM versions WHERE connector = $1 AND version <> $2 AND version IN (
			SELECT version FROM versions WHERE connector = $1 AND created_by = $3 ORDER BY version DESC OFFSET $4)`,
		c.Key, c.ServedVersion, author, keep)
	return err
}

// Definition returns the JSON of one version.
func Definition(ctx context.Context, db DB, key string, version int64) (text []byte, err error) {
	err = db.QueryRow(ctx, `SELECT definition FROM versions WHERE connector = $1 AND version = $2`, key, version).Scan(&text)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, fault.NotFound("connector %q has no version %d", key, version)
	}
	return text, err
}

// ServedDefinitions returns the JSON of the served versions of those keys that exist.
func ServedDefinitions(ctx context.Context, db DB, keys []string) (map[string][]byte, error) {
	rows, _ := db.Query(ctx, `
		SELECT c.key, v.definition FROM connectors c
		JOIN versions v ON v.connector = c.key AND v.version = c.served_version
		WHERE c.key = ANY($1)`, keys)
	served := map[string][]byte{}
	var key string
	var text []byte
	_, err := pgx.ForEachRow(rows, []any{&key, &text}, func() error {
		served[key] = text
		return nil
	})
	return served, err
}

// Digests lists the digests of a connector's versions, newest first.
func Digests(ctx context.Context, db DB, key string) ([]string, error) {
	rows, _ := db.Query(ctx, `SELECT digest FROM versions WHERE connector = $1 ORDER BY version DESC`, key)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// Versions lists a connector's versions, newest first.
func Versions(ctx context.Context, db DB, key string) ([]adminapi.Version, error) {
	rows, _ := db.Query(ctx, `
		SELECT v.version, v.version = c.served_version AS served, v.created_at, v.created_by
		FROM versions v JOIN connectors c ON c.key = v.connector
		WHERE c.key = $1 ORDER BY v.version DESC`, key)
	versions, err := pgx.CollectRows(rows, pgx.RowToStructByName[adminapi.Version])
	if err == nil && len(versions) == 0 {
		return nil, Connectors.NotFound(key)
	}
	return versions, err
}

// Summaries describes the connector with that key, or all if it is empty.
func Summaries(ctx context.Context, db DB, key string) ([]adminapi.ConnectorSummary, error) {
	rows, _ := db.Query(ctx, `
		SELECT v.summary, c.disabled, c.version, c.served_version, c.updated_at,
			(SELECT count(*) FROM instances WHERE connector = c.key), s.reason, s.skipped, s.checked_at
		FROM connectors c JOIN versions v ON v.connector = c.key AND v.version = c.version
		LEFT JOIN servers s ON s.connector = c.key
		WHERE $1 IN ('', c.key) ORDER BY c.key`, key)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (s adminapi.ConnectorSummary, err error) {
		var server serverColumns
		err = row.Scan(&s, &s.Disabled, &s.Version, &s.ServedVersion, &s.UpdatedAt, &s.Instances, &server.reason, &server.skipped, &server.checkedAt)
		if err != nil {
			return s, err
		}
		s.NeedsReload = s.Version != s.ServedVersion
		s.Server, err = server.read()
		return s, err
	})
}
