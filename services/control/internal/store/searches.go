package store

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	pb "github.com/wickgate/wickgate/api/proto/wickgate/v1"
	"github.com/wickgate/wickgate/internal/adminapi"
	"github.com/wickgate/wickgate/services/control/internal/fault"
)

const (
	// followWithin is how soon after a search a run counts as its choice.
	followWithin = 5 * time.Minute
	keptSearches = 10_000
	keepSearches = 30 * 24 * time.Hour
	listedMisses = 500
)

// AddSearches stores searches whose sequel is not known yet.
func AddSearches(ctx context.Context, db DB, searches []*pb.Search) error {
	var batch pgx.Batch
	for _, s := range searches {
		if id, err := uuid.FromBytes(s.Id); err == nil {
			batch.Queue(`INSERT INTO searches (id, at, user_id, query, hits) VALUES ($1, $2, $3, $4, coalesce($5::text[], '{}')) ON CONFLICT DO NOTHING`,
				[16]byte(id), time.Unix(id.Time().UnixTime()), s.UserId, s.Query, s.Hits)
		}
	}
	return send(ctx, db, &batch)
}

// SettleSearches pairs each search with the first run that its user made after
// it, and drops those that teach nothing, and the oldest.
func SettleSearches(ctx context.Context, db DB) error {
	var batch pgx.Batch
	batch.Queue(`
		UPDATE searches SET ran = sequel.ran FROM (
			SELECT s.id, CASE
				WHEN next.started_at < s.at + $1::interval AND next.status <> 'denied' AND next.connector <> '' THEN 'conn:' || next.instance_id || '/' || next.operation
				WHEN next.started_at IS NOT NULL OR s.at + 2 * $1::interval < now() THEN '' END AS ran
			FROM searches s
			LEFT JOIN LATERAL (
				SELECT * FROM runs WHERE hashtext(user_id) = hashtext(s.user_id) AND user_id = s.user_id AND id > s.id AND source = 'mcp'
				ORDER BY id NULLS FIRST LIMIT 1) next ON true
			WHERE s.ran IS NULL) sequel
		WHERE searches.id = sequel.id AND sequel.ran IS NOT NULL`, followWithin)
	batch.Queue(`
		DELETE FROM searches WHERE ran = hits[1] OR ran = '' AND hits <> '{}' OR at < now() - $1::interval
			OR id <= (SELECT id FROM searches ORDER BY id DESC OFFSET $2 LIMIT 1)`, keepSearches, keptSearches)
	return send(ctx, db, &batch)
}

// Misses lists the searches to learn from, the same ones as one, the commonest first.
func Misses(ctx context.Context, db DB) ([]adminapi.Miss, error) {
	rows, _ := db.Query(ctx, `
		SELECT max(id::text) AS id, min(query) AS query, coalesce(ran, '') AS tool_id, count(*) AS times, max(at) AS last_at,
			bool_and(hits = '{}') AS found_nothing, coalesce(min(array_position(hits, ran)), 0) AS rank
		FROM searches WHERE hits = '{}' OR ran <> hits[1] AND ran <> ''
		GROUP BY lower(query), 3 ORDER BY times DESC, last_at DESC LIMIT $1`, listedMisses)
	return pgx.CollectRows(rows, pgx.RowToStructByName[adminapi.Miss])
}

// TakeMiss removes a search and those with the same words, and returns the words.
func TakeMiss(ctx context.Context, db DB, id string) (query string, err error) {
	err = db.QueryRow(ctx, `
		WITH taken AS (SELECT query FROM searches WHERE id::text = $1),
			gone AS (DELETE FROM searches USING taken WHERE lower(searches.query) = lower(taken.query))
		SELECT query FROM taken`, id).Scan(&query)
	if errors.Is(err, pgx.ErrNoRows) {
		err = fault.NotFound("there is no search %q; someone may have dealt with it", id)
	}
	return query, err
}
