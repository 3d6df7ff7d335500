package schema

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// table is one table as a script's own transaction sees it.
type table struct {
	OID     int64    `json:"oid"`
	Name    string   `json:"name"`
	File    int64    `json:"file"`
	Columns []column `json:"columns"`
	// Parents are the tables whose changes cascade to this one.
	Parents []int64 `json:"parents"`
	// Triggers are the owner's triggers that are enabled.
	Triggers []string `json:"triggers"`
	// The counts are this transaction's. Written says that it took the lock for writing rows.
	Inserted int64 `json:"inserted"`
	Updated  int64 `json:"updated"`
	Deleted  int64 `json:"deleted"`
	Written  bool  `json:"written"`

	// rows and sum describe its content, if it was counted.
	rows int64
	sum  string
}

type column struct {
	Number int    `json:"number"`
	Name   string `json:"name"`
	// Shape is its type and whether it may be null. Version changes with any ALTER of it.
	Shape   string `json:"shape"`
	Version string `json:"version"`
	Type    string `json:"type"`
	TypeOID string `json:"type_oid"`
	// PlainType is its type if that is one of Postgres's own, and else text.
	PlainType string `json:"plain_type"`
	// Required says that an INSERT must give it.
	Required bool `json:"required"`
	// Primary says that it is part of the primary key.
	Primary   bool `json:"primary"`
	Generated bool `json:"generated"`
}

func (t table) column(number int) (column, bool) {
	i := slices.IndexFunc(t.Columns, func(c column) bool { return c.Number == number })
	if i < 0 {
		return column{}, false
	}
	return t.Columns[i], true
}

// Whatever the script has set or left open, the measuring is Aerie's own.
const takeOver = `CLOSE ALL; RESET ALL; RESET ROLE; SET LOCAL search_path = pg_catalog, pg_temp`

const listTables = `
SELECT coalesce(json_agg(t ORDER BY name), '[]') FROM (
    SELECT c.oid::bigint, c.oid::regclass::text AS name, c.relfilenode::bigint AS file,
        (SELECT json_agg(json_build_object('number', attnum, 'name', quote_ident(attname), 'version', a.xmin::text,
                    'shape', format_type(atttypid, atttypmod) || attnotnull,
                    'plain_type', CASE WHEN atttypid < 16384 AND atttypid::regtype::text !~ '^reg' THEN format_type(atttypid, atttypmod) ELSE 'text' END,
                    'type', format_type(atttypid, atttypmod), 'type_oid', atttypid::text, 'generated', attgenerated <> '',
                    'primary', EXISTS (SELECT FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p' AND attnum = ANY (conkey)),
                    'required', attnotnull AND NOT atthasdef AND attidentity = '') ORDER BY attnum)
         FROM pg_attribute a WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns,
        ARRAY(SELECT confrelid::bigint FROM pg_constraint WHERE conrelid = c.oid
              AND (confdeltype IN ('c', 'n', 'd') OR confupdtype IN ('c', 'n', 'd'))) AS parents,
        ARRAY(SELECT quote_ident(tgname) FROM pg_trigger WHERE tgrelid = c.oid AND tgenabled = 'O' AND NOT tgisinternal) AS triggers,
        pg_stat_get_xact_tuples_inserted(c.oid) AS inserted, pg_stat_get_xact_tuples_updated(c.oid) AS updated,
        pg_stat_get_xact_tuples_deleted(c.oid) AS deleted,
        c.oid IN (SELECT relation FROM pg_locks WHERE pid = pg_backend_pid() AND mode = 'RowExclusiveLock' AND relation IS NOT NULL) AS written
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p') AND c.relpersistence <> 't' AND nspname NOT IN ('pg_catalog', 'information_schema', 'aerie')
) t`

// The objects of public by name, in words that a dump and a restore leave as they are.
const listObjects = `
WITH own AS (SELECT oid, relname, relkind, relforcerowsecurity FROM pg_class WHERE relnamespace = 'public'::regnamespace)
SELECT ARRAY(
    SELECT format('relation %I of kind %s', relname, relkind) FROM own
    UNION ALL SELECT format('column %I.%I %s %s', relname, attname, format_type(atttypid, atttypmod), attnotnull)
        FROM own JOIN pg_attribute ON attrelid = own.oid WHERE attnum > 0 AND NOT attisdropped AND relkind IN ('r', 'p', 'v', 'm')
    UNION ALL SELECT format('constraint %I on %I', conname, relname) FROM own JOIN pg_constraint ON conrelid = own.oid
    UNION ALL SELECT format('trigger %I on %I %s', tgname, relname, tgenabled) FROM own JOIN pg_trigger ON tgrelid = own.oid AND NOT tgisinternal
    UNION ALL SELECT format('rule %I on %I', rulename, relname) FROM own JOIN pg_rewrite ON ev_class = own.oid
    UNION ALL SELECT format('function %s %s', oid::regprocedure, hashtext(prosrc)) FROM pg_proc WHERE pronamespace = 'public'::regnamespace),
  (SELECT coalesce(json_object_agg(relname, coalesce(pg_sequence_last_value(oid), 0)), '{}') FROM own
   WHERE CASE WHEN relkind = 'S' THEN has_sequence_privilege(oid, 'SELECT') END),
  (SELECT coalesce(json_object_agg(oid::bigint, relname), '{}') FROM own WHERE relkind = 'm'),
  EXISTS (SELECT FROM own WHERE relforcerowsecurity)`

// snapshot is the database at one point of a transaction.
type snapshot struct {
	tables    []table
	objects   []string
	sequences map[string]int64
	// views names the materialized views, by their oids.
	views map[int64]string
}

// look takes a snapshot, and counts the tables for which columns returns some.
func look(ctx context.Context, conn *pgx.Conn, columns func(table) ([]column, bool)) (s snapshot, err error) {
	var hidesRows bool
	if _, err = conn.Exec(ctx, takeOver); err == nil {
		err = conn.QueryRow(ctx, listTables).Scan(&s.tables)
	}
	if err == nil {
		err = conn.QueryRow(ctx, listObjects).Scan(&s.objects, &s.sequences, &s.views, &hidesRows)
	}
	if err != nil {
		return s, fmt.Errorf("look at the schema: %w", err)
	}
	if hidesRows {
		return s, &fault{"FORCE ROW LEVEL SECURITY hides rows from the SQL role, so that no script could be rehearsed"}
	}
	for i := range s.tables {
		t := &s.tables[i]
		summed, counted := columns(*t)
		if !counted {
			continue
		}
		var names []string
		for _, c := range summed {
			names = append(names, c.Name)
		}
		query := fmt.Sprintf("SELECT count(*), coalesce(sum(hashtextextended(ROW(%s)::text, 0)), 0)::text FROM ONLY %s", strings.Join(names, ", "), t.Name)
		if err := conn.QueryRow(ctx, query).Scan(&t.rows, &t.sum); err != nil {
			return s, fmt.Errorf("count the rows of %s: %w", t.Name, err)
		}
	}
	_, err = conn.Exec(ctx, "RESET search_path")
	return s, err
}

// noColumns makes look count no table.
func noColumns(table) ([]column, bool) { return nil, false }

func find(tables []table, oid int64) (table, bool) {
	i := slices.IndexFunc(tables, func(t table) bool { return t.OID == oid })
	if i < 0 {
		return table{}, false
	}
	return tables[i], true
}

// measured is a script's run, with the tables before and after it.
type measured struct {
	before, after snapshot
	took          time.Duration
}

// measure runs the script in conn's open transaction, which it leaves open. The tables
// that counted names have their content compared, on the columns that they had before.
func measure(ctx context.Context, conn *pgx.Conn, s script, limit time.Duration, counted func(name string) bool) (m measured, err error) {
	if m.before, err = look(ctx, conn, func(t table) ([]column, bool) { return t.Columns, counted(t.Name) }); err != nil {
		return m, err
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	began := time.Now()
	if s.concurrent {
		_, err = conn.Exec(ctx, "COMMIT")
	}
	if err == nil {
		err = s.run(limited, conn.PgConn())
	}
	if err == nil && s.concurrent {
		_, err = conn.Exec(ctx, "BEGIN")
	}
	if err == nil { // deferred triggers and constraints are the script's too
		_, err = conn.Exec(limited, "SET CONSTRAINTS ALL IMMEDIATE")
		err = s.explain(err, len(s.source))
	}
	if m.took = time.Since(began); errors.Is(limited.Err(), context.DeadlineExceeded) && ctx.Err() == nil {
		return m, &fault{fmt.Sprintf("it ran past the time limit of %s; do less at a time, or ask the owner to raise schema.timeout", limit)}
	}
	if err != nil {
		return m, err
	}
	m.after, err = look(ctx, conn, func(t table) (kept []column, _ bool) {
		was, _ := find(m.before.tables, t.OID)
		for _, c := range was.Columns {
			if now, ok := t.column(c.Number); ok {
				kept = append(kept, now)
			}
		}
		return kept, was.sum != ""
	})
	return m, err
}
