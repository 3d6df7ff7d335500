package schema

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// restorer writes the script that puts back what a destructive script took, and tries it.
// It has a session of its own on the rehearsal's copy, in which temporary tables stand in
// for the saved ones.
type restorer struct {
	conn   *pgx.Conn
	tables []savedTable
	// types has the oid of each type that exists after the destructive script.
	types []string

	// The script is before, then all of writes as one statement, then after. Foreign keys are
	// checked at the end of a statement, so the order of the tables does not matter.
	before, writes, after []string
	// checks are queries that each return true if a table has its saved rows again.
	checks []string
}

// newRestorer keeps the rows that are at stake. It is called before the destructive script runs.
func newRestorer(ctx context.Context, conn *pgx.Conn, effects []effect, id int64) (*restorer, error) {
	r := &restorer{conn: conn}
	return r, pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		now, err := look(ctx, conn, noColumns)
		if err != nil {
			return err
		}
		r.tables = atStake(now.tables, effects, id)
		for _, t := range r.tables {
			columns := list(t.Columns, func(c column) string { return fmt.Sprintf("%s::%s AS %[1]s", c.Name, c.PlainType) })
			if _, err := tx.Exec(ctx, fmt.Sprintf("CREATE TEMP TABLE %s AS SELECT %s FROM ONLY %s", t.side, columns, t.Name)); err != nil {
				return fmt.Errorf("keep the rows of %s: %w", t.Name, err)
			}
		}
		return nil
	})
}

// script returns a psql script that was seen to bring every saved row back, or "" if there is none.
// It is called after the destructive script has run, and leaves the copy as it finds it.
func (r *restorer) script(ctx context.Context, now []table, effects []effect, rowsFile string, limit time.Duration) (string, error) {
	if _, err := r.conn.Exec(ctx, fmt.Sprint("SET statement_timeout = ", max(limit.Milliseconds(), 1))); err != nil {
		return "", err
	}
	statements, err := r.try(ctx, now, effects)
	if _, refused := errors.AsType[*pgconn.PgError](err); err != nil && (!refused || serverFault(err)) {
		return "", fmt.Errorf("try putting the saved rows back: %w", err)
	}
	if statements == "" {
		return "", nil
	}
	load := fmt.Sprintf("SELECT to_regclass('%s') IS NULL AS missing \\gset\n\\if :missing\n\\ir %s\n\\endif\n\n",
		strings.ReplaceAll(r.tables[0].side, "'", "''"), filepath.Base(rowsFile))
	return scriptHead + load + statements, nil
}

func (r *restorer) try(ctx context.Context, now []table, effects []effect) (string, error) {
	tx, err := r.conn.Begin(ctx)
	if err != nil {
		return "", err
	}
	defer tx.Rollback(ctx) //nolint:errcheck // the copy is thrown away
	if err := tx.QueryRow(ctx, "SELECT ARRAY(SELECT oid::bigint::text FROM pg_catalog.pg_type)").Scan(&r.types); err != nil {
		return "", err
	}
	for _, was := range r.tables {
		e, affected := first(effects, func(e effect) bool { return e.Table == was.Name })
		if !affected {
			continue
		}
		if err := r.addTable(ctx, was, now, e); err != nil {
			return "", err
		}
	}
	if len(r.writes) == 0 {
		return "", nil
	}
	for i, write := range r.writes {
		r.writes[i] = fmt.Sprintf("step_%d AS (\n  %s)", i+1, write)
	}
	together := "WITH " + strings.Join(r.writes, ",\n") + "\nSELECT 'restored' AS result"
	statements := strings.Join(slices.Concat(r.before, []string{together, "SET CONSTRAINTS ALL IMMEDIATE"}, r.after), ";\n") + ";\n"
	if _, err := tx.Exec(ctx, statements); err != nil {
		return "", err
	}
	for _, check := range r.checks {
		var whole bool
		if err := tx.QueryRow(ctx, check).Scan(&whole); err != nil {
			return "", err
		}
		if !whole {
			return "", nil
		}
	}
	return statements, nil
}

// columnPair is a saved column, and the live one that takes its values.
type columnPair struct {
	saved, live column
	// missing says that the live one has to be made first.
	missing bool
}

func savedName(p columnPair) string  { return "saved." + p.saved.Name }
func liveName(p columnPair) string   { return "live." + p.live.Name }
func savedValue(p columnPair) string { return savedName(p) + "::" + p.live.Type }

// addTable adds the statements for one table.
func (r *restorer) addTable(ctx context.Context, was savedTable, now []table, e effect) error {
	live, exists := find(now, was.OID)
	if !exists { // It may have been dropped and made again.
		live, _ = first(now, func(t table) bool { return t.Name == was.Name })
	}
	if live.Name == "" {
		live.Name = was.Name
		r.before = append(r.before, fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s ()", live.Name))
	}
	pairs := r.addColumns(was.table, live)
	// A trigger such as one that sets updated_at would change the rows on their way back.
	for _, trigger := range live.Triggers {
		r.before = append(r.before, fmt.Sprintf("ALTER TABLE %s DISABLE TRIGGER %s", live.Name, trigger))
		r.after = append(r.after, fmt.Sprintf("ALTER TABLE %s ENABLE TRIGGER %s", live.Name, trigger))
	}
	r.checks = append(r.checks, fmt.Sprintf("SELECT NOT EXISTS (SELECT %s FROM %s saved EXCEPT ALL SELECT %s FROM ONLY %s live)\n"+
		"AND (SELECT count(*) FROM ONLY %[4]s) <= (SELECT count(*) FROM %[2]s) + %[5]d", rowText(pairs, savedName), was.side, rowText(pairs, liveName), live.Name, e.Added))

	pairs = slices.DeleteFunc(pairs, func(p columnPair) bool { return p.live.Generated })
	key := pairs
	if exists && !e.Emptied {
		var err error
		if key, err = r.key(ctx, was.side, live.Name, pairs, e.Added); err != nil {
			return err
		}
		if len(key) == 0 { // nothing tells which row was which, and the check will fail
			return nil
		}
		if err := r.addUpdate(ctx, was.side, live.Name, pairs, key); err != nil {
			return err
		}
	}
	if e.Lost > 0 || e.Dropped || e.Emptied {
		r.writes = append(r.writes, fmt.Sprintf("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE\n  SELECT %s\n  FROM %s\n  WHERE NOT EXISTS (SELECT FROM %s WHERE %s)",
			live.Name, list(pairs, func(p columnPair) string { return p.live.Name }), list(pairs, savedValue), savedRows(was.side, key), liveRows(live.Name, key), sameRow))
	}
	return nil
}

// addColumns gives the live table each saved column again, with its old type if that still exists.
func (r *restorer) addColumns(was, live table) (pairs []columnPair) {
	for _, saved := range was.Columns {
		now, exists := live.column(saved.Number)
		if !exists || live.OID != was.OID {
			now, exists = first(live.Columns, func(c column) bool { return c.Name == saved.Name })
		}
		oldType := saved.Type
		if !slices.Contains(r.types, saved.TypeOID) {
			oldType = saved.PlainType
		}
		switch {
		case !exists:
			r.before = append(r.before, fmt.Sprintf("ALTER TABLE %s ADD COLUMN IF NOT EXISTS %s %s", live.Name, saved.Name, oldType))
		case now.Type != oldType:
			r.before = append(r.before, fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s TYPE %s USING %[2]s::%[3]s", live.Name, now.Name, oldType))
		}
		now.Name, now.Type = cmp.Or(now.Name, saved.Name), oldType
		pairs = append(pairs, columnPair{saved: saved, live: now, missing: !exists})
	}
	return pairs
}

// key finds the columns by which a saved row is told from the others: the primary key if the
// script left its values alone, and else every column that it left alone. It returns none if
// those could lead to a row that is written later being taken for a saved one and overwritten.
func (r *restorer) key(ctx context.Context, side, live string, pairs []columnPair, added int64) ([]columnPair, error) {
	present := slices.DeleteFunc(slices.Clone(pairs), func(p columnPair) bool { return p.missing })
	primary := slices.DeleteFunc(slices.Clone(pairs), func(p columnPair) bool { return !p.saved.Primary })
	leftAlone := func(columns ...columnPair) (alone bool, err error) {
		err = r.conn.QueryRow(ctx, fmt.Sprintf("SELECT count(*) <= %d FROM (SELECT %s FROM ONLY %s live EXCEPT ALL SELECT %s FROM %s saved) changed",
			added, rowText(columns, liveName), live, rowText(columns, savedName), side)).Scan(&alone)
		return alone, err
	}
	if len(primary) > 0 && !slices.ContainsFunc(primary, func(p columnPair) bool { return p.missing }) {
		alone, err := leftAlone(primary...)
		if err != nil {
			return nil, err
		}
		if alone {
			return primary, nil
		}
	}
	var key []columnPair
	for _, p := range present {
		alone, err := leftAlone(p)
		if err != nil {
			return nil, err
		}
		if alone {
			key = append(key, p)
		}
	}
	if len(key) == len(present) {
		return key, nil
	}
	var unique bool
	err := r.conn.QueryRow(ctx, fmt.Sprintf("SELECT count(DISTINCT %s) = count(*) FROM %s saved", rowText(key, savedName), side)).Scan(&unique)
	if !unique {
		return nil, err
	}
	return key, nil
}

// addUpdate writes back only the columns that the script changed, so later edits of others stay.
func (r *restorer) addUpdate(ctx context.Context, side, live string, pairs, key []columnPair) error {
	matches := fmt.Sprintf("%s JOIN %s ON %s", savedRows(side, key), liveRows(live, key), sameRow)
	var changed []columnPair
	for _, p := range pairs {
		differs := p.missing
		if !differs {
			query := fmt.Sprintf("SELECT EXISTS (SELECT FROM %s JOIN ONLY %s live ON live.ctid = aerie_place WHERE %s::text IS DISTINCT FROM %s::text)", matches, live, liveName(p), savedName(p))
			if err := r.conn.QueryRow(ctx, query).Scan(&differs); err != nil {
				return err
			}
		}
		if differs {
			changed = append(changed, p)
		}
	}
	if len(changed) > 0 {
		r.writes = append(r.writes, fmt.Sprintf("UPDATE ONLY %s live SET %s\n  FROM %s\n  WHERE live.ctid = aerie_place AND %s <> %s", live,
			list(changed, func(p columnPair) string { return p.live.Name + " = " + savedValue(p) }), matches, rowText(changed, liveName), rowText(changed, savedName)))
	}
	return nil
}

// Rows are compared as text, which every type has. Those with an equal key are paired in order.
const sameRow = "saved.aerie_key = found.aerie_key AND saved.aerie_nth = found.aerie_nth"

func savedRows(side string, key []columnPair) string {
	return fmt.Sprintf("(SELECT *, %s AS aerie_key, row_number() OVER (PARTITION BY %[1]s ORDER BY ctid) AS aerie_nth FROM %s saved) saved", rowText(key, savedName), side)
}

func liveRows(live string, key []columnPair) string {
	return fmt.Sprintf("(SELECT ctid AS aerie_place, %s AS aerie_key, row_number() OVER (PARTITION BY %[1]s ORDER BY ctid) AS aerie_nth FROM ONLY %s live) found", rowText(key, liveName), live)
}

func rowText(columns []columnPair, name func(columnPair) string) string {
	return "ROW(" + list(columns, name) + ")::text"
}

// list writes each item, with commas between them.
func list[T any](items []T, write func(T) string) string {
	written := make([]string, len(items))
	for i, item := range items {
		written[i] = write(item)
	}
	return strings.Join(written, ", ")
}
