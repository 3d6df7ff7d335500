package adoption

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change/text"
	"aerie/internal/daily/adoption/store"
	"aerie/internal/platform/postgres"
)

// table is one table on the copy, and what has been done to it there.
type table struct {
	postgres.Table
	pool *pgxpool.Pool
	need Need

	columns []column
	// hasView says that Aerie's own view reads it, which stands in the way of a new type.
	hasView bool
}

type column = store.ColumnsRow

func (t *table) read(ctx context.Context) (err error) {
	if t.columns, err = store.New(t.pool).Columns(ctx, store.ColumnsParams{TableName: t.Name, Definitions: t.Columns}); err != nil {
		return err
	}
	return t.pool.QueryRow(ctx, `SELECT coalesce(strpos($2, quote_literal(obj_description(to_regclass('public.' || nullif($1, '')), 'pg_class'))) > 0, false)`,
		t.View, t.CreateView).Scan(&t.hasView)
}

func (t *table) column(name string) (column, bool) {
	i := slices.IndexFunc(t.columns, func(c column) bool { return c.Name == name })
	if i < 0 {
		return column{}, false
	}
	return t.columns[i], true
}

// fit changes the table until the trial passes, and records each change in t.need.
func (t *table) fit(ctx context.Context, trial Trial) error {
	if err := t.read(ctx); err != nil {
		return err
	}
	for _, definition := range t.Columns {
		name, _, _ := strings.Cut(definition, " ")
		if _, has := t.column(name); !has {
			t.apply(ctx, fix{sql: t.alter("ADD COLUMN " + definition), safe: true}, nil)
		}
	}
	for tried := 0; ; tried++ {
		refusal := trial.Write(ctx, t.pool)
		if refusal == nil {
			return nil
		}
		if err := t.read(ctx); err != nil {
			return err
		}
		mended := tried < mostFixes && slices.ContainsFunc(t.fixes(refusal), func(f fix) bool { return t.apply(ctx, f, refusal) })
		if !mended {
			return t.setAside(ctx, trial, refusal)
		}
	}
}

// apply reports whether a fix is new and ran. One that fails leaves the copy as it was.
func (t *table) apply(ctx context.Context, f fix, refusal error) bool {
	if slices.Contains(t.need.Safe, f.sql) || slices.Contains(t.need.Fix, f.sql) || t.exec(ctx, f.sql) != nil {
		return false
	}
	switch {
	case !f.safe:
		t.need.Fix, t.need.Conflicts = append(t.need.Fix, f.sql), append(t.need.Conflicts, words(refusal))
	case len(t.need.Fix) > 0: // It may work only after those before it.
		t.need.Fix = append(t.need.Fix, f.sql)
	default:
		t.need.Safe = append(t.need.Safe, f.sql)
	}
	return true
}

// exec also ends the pool's session, whose prepared statements have the old types.
func (t *table) exec(ctx context.Context, script string) error {
	defer t.pool.Reset()
	_, err := t.pool.Exec(ctx, script)
	return err
}

// setAside is the fix that needs nothing of the table. It replaces all that were found before.
func (t *table) setAside(ctx context.Context, trial Trial, refusal error) error {
	var aside string
	err := t.pool.QueryRow(ctx, `SELECT name FROM generate_series(1, 100) n, concat($1::text, '_own', nullif(n, 1)) name
		WHERE to_regclass(name) IS NULL AND to_regtype(name) IS NULL ORDER BY n LIMIT 1`, t.Name).Scan(&aside)
	if err != nil {
		return err
	}
	script := []string{fmt.Sprintf("ALTER TABLE IF EXISTS public.%s RENAME TO %s;", t.Name, aside)}
	if t.hasView {
		script = append(script, fmt.Sprintf("DROP VIEW public.%s;", t.View))
	}
	t.need = Need{Table: t.Name, Conflicts: []string{words(refusal)}, Fix: script, SetAside: true}
	if err := t.exec(ctx, strings.Join(script, "\n")+t.Create); err != nil {
		return errors.Join(refusal, err)
	}
	return trial.Write(ctx, t.pool)
}

// words leaves out the hint of Aerie's that a write adds, and a detail of Postgres's, which may quote a row.
func words(refusal error) string {
	if said, ok := errors.AsType[*pgconn.PgError](refusal); ok {
		return text.Line(said.Message, 200)
	}
	for errors.Unwrap(refusal) != nil {
		refusal = errors.Unwrap(refusal)
	}
	return text.Line(refusal.Error(), 200)
}
