package schema

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/target/schema/store"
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
	return first(t.Columns, func(c column) bool { return c.Number == number })
}

// Whatever the script has set or left open, the measuring is Aerie's own.
const takeOver = `CLOSE ALL; RESET ALL; RESET ROLE; SET LOCAL search_path = pg_catalog, pg_temp`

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
	if _, err := conn.Exec(ctx, takeOver); err != nil {
		return s, fmt.Errorf("look at the schema: %w", err)
	}
	tables, tablesErr := store.New(conn).Tables(ctx)
	rest, restErr := store.New(conn).Objects(ctx)
	if err := cmp.Or(tablesErr, restErr); err != nil {
		return s, fmt.Errorf("look at the schema: %w", err)
	}
	s.objects = rest.Objects
	if err := errors.Join(json.Unmarshal(tables, &s.tables), json.Unmarshal(rest.Sequences, &s.sequences), json.Unmarshal(rest.MaterializedViews, &s.views)); err != nil {
		return s, err
	}
	if rest.HidesRows {
		return s, &fault{"FORCE ROW LEVEL SECURITY hides rows from the SQL role, so that no script could be rehearsed"}
	}
	for i := range s.tables {
		t := &s.tables[i]
		summed, counted := columns(*t)
		if !counted {
			continue
		}
		names := list(summed, func(c column) string { return c.Name })
		query := fmt.Sprintf("SELECT count(*), coalesce(sum(hashtextextended(ROW(%s)::text, 0)), 0)::text FROM ONLY %s", names, t.Name)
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
	return first(tables, func(t table) bool { return t.OID == oid })
}

// first returns the first item that matches, or the zero value.
func first[T any](items []T, matches func(T) bool) (item T, found bool) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i], true
	}
	return item, false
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
	if err != nil {
		return m, err
	}
	return m, changesRole(ctx, conn)
}
