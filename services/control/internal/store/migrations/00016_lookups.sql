-- +goose Up

-- After a large apply, these kept their entries in a list until the next vacuum, and Postgres
-- read every user rather than that list. They are read far more often than written.
ALTER INDEX users_groups_idx SET (fastupdate = off);
ALTER INDEX users_tags_idx SET (fastupdate = off);
ALTER INDEX users_expr_idx SET (fastupdate = off);
ALTER INDEX instances_tags_idx SET (fastupdate = off);

-- Every change reads these.
CREATE INDEX ON connectors (key) WHERE vouched IS NOT NULL;
