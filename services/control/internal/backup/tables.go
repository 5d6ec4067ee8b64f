package backup

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/wickgate/wickgate/services/control/internal/store"
)

// exactText makes COPY's text mean the same on every server, and lifts the limits
// that a server may set for ordinary requests.
const exactText = `
	SET LOCAL client_encoding = 'UTF8'; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres;
	SET LOCAL TimeZone = 'UTC'; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex;
	SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0`

// ours selects what stands beside the table catalog, and has its owner or can be read:
// a later login may have made some. Asking Postgres means that no new table can be forgotten.
const ours = `
	WITH ours AS (
		SELECT c.* FROM pg_class c JOIN pg_class anchor USING (relnamespace)
		WHERE anchor.oid = 'catalog'::regclass AND c.relname NOT LIKE 'goose\_db\_version%'
			AND (c.relowner = anchor.relowner OR has_table_privilege(c.oid, 'SELECT')))`

type table struct {
	Name       string      `json:"name"`
	Columns    []string    `json:"columns"`
	Partitions []partition `json:"partitions,omitempty"`
}

// A partition is one that control added, such as a day of runs.
type partition struct {
	Name    string   `json:"name"`
	Bounds  string   `json:"bounds"`
	Options []string `json:"options,omitempty"`
}

type sequence struct {
	Name string `json:"name"`
	Last int64  `json:"last"`
}

func listTables(ctx context.Context, db store.DB) ([]table, error) {
	rows, _ := db.Query(ctx, ours+`
		SELECT relname::text,
			ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum),
			(SELECT json_agg(json_build_object('name', p.relname, 'bounds', pg_get_expr(p.relpartbound, p.oid), 'options', p.reloptions))
				FROM pg_inherits JOIN pg_class p ON p.oid = inhrelid WHERE inhparent = t.oid AND pg_get_expr(p.relpartbound, p.oid) <> 'DEFAULT')
		FROM ours t WHERE relkind IN ('r', 'p') AND NOT relispartition ORDER BY relname`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[table])
}

func listSequences(ctx context.Context, db store.DB) ([]sequence, error) {
	rows, _ := db.Query(ctx, ours+`
		SELECT relname::text, last_value FROM ours JOIN pg_sequences ON sequencename = relname AND quote_ident(schemaname) = relnamespace::regnamespace::text
		WHERE last_value IS NOT NULL ORDER BY relname`)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[sequence])
}

func quote(names ...string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = pgx.Identifier{name}.Sanitize()
	}
	return strings.Join(quoted, ", ")
}

func namesOf(tables []table) (names []string) {
	for _, t := range tables {
		names = append(names, t.Name)
	}
	return names
}

func (t table) copyTo(ctx context.Context, tx pgx.Tx, out io.Writer) (rows int64, err error) {
	tag, err := tx.Conn().PgConn().CopyTo(ctx, out, fmt.Sprintf(`COPY (SELECT %s FROM %s) TO STDOUT`, quote(t.Columns...), quote(t.Name)))
	return tag.RowsAffected(), err
}

// copyFrom replaces the rows that a migration put in.
func (t table) copyFrom(ctx context.Context, tx pgx.Tx, in io.Reader) (rows int64, err error) {
	if _, err := tx.Exec(ctx, `DELETE FROM `+quote(t.Name)); err != nil {
		return 0, err
	}
	for _, p := range t.Partitions {
		if err := p.create(ctx, tx, t.Name); err != nil {
			return 0, err
		}
	}
	tag, err := tx.Conn().PgConn().CopyFrom(ctx, in, fmt.Sprintf(`COPY %s (%s) FROM STDIN`, quote(t.Name), quote(t.Columns...)))
	return tag.RowsAffected(), err
}

// partitionClause keeps a backup from bringing SQL of its own.
var partitionClause = regexp.MustCompile(`^FOR VALUES FROM \('[\w-]+'\) TO \('[\w-]+'\)( WITH \(\w+=[\w.]+(, \w+=[\w.]+)*\))?$`)

func (p partition) create(ctx context.Context, tx pgx.Tx, parent string) error {
	clause := p.Bounds
	if len(p.Options) > 0 {
		clause += " WITH (" + strings.Join(p.Options, ", ") + ")"
	}
	if !partitionClause.MatchString(clause) {
		return fmt.Errorf("the partition %q is not one that Wickgate makes", p.Name)
	}
	_, err := tx.Exec(ctx, fmt.Sprintf(`CREATE TABLE %s PARTITION OF %s %s`, quote(p.Name), quote(parent), clause))
	return err
}

// withoutForeignKeys lets load fill the tables in any order, and checks the keys afterwards.
func withoutForeignKeys(ctx context.Context, tx pgx.Tx, tables []string, load func() error) error {
	var drop, add string
	err := tx.QueryRow(ctx, ours+`
		SELECT coalesce(string_agg(format('ALTER TABLE %I DROP CONSTRAINT %I;', relname, conname), ''), ''),
			coalesce(string_agg(format('ALTER TABLE %I ADD CONSTRAINT %I %s;', relname, conname, pg_get_constraintdef(k.oid)), ''), '')
		FROM ours JOIN pg_constraint k ON conrelid = ours.oid WHERE contype = 'f' AND conparentid = 0 AND relname = ANY($1)`, tables).Scan(&drop, &add)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, drop); err != nil {
		return err
	}
	if err := load(); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, add)
	return err
}
