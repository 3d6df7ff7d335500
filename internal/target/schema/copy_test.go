package schema

import (
	"testing"

	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestFunctionsThatNameNoSchemaDoNotBreakLaterScripts(t *testing.T) {
	assert.Slow(t)
	target, url := newTarget(t)
	plan, said := planOf(t, target, `create table m (n int); create function top() returns int language sql as 'select max(n) from m';
		create materialized view v as select top() with no data;`)
	assert.Lacks(t, said, "error")
	assert.Equal(t, apply(t, target, 1, plan), nil)
	if target.DB.Major < 17 { // Later versions themselves refuse to fill it.
		_, err := target.DB.SQL.Exec(t.Context(), "REFRESH MATERIALIZED VIEW v")
		assert.Equal(t, err, nil)
	}
	_, said = planOf(t, target, "INSERT INTO m VALUES (1)")
	assert.Contains(t, said, "m: 1 row added")

	t.Log("nor does a constraint that reads a table which is loaded later, or that old rows no longer meet")
	_, err := target.DB.SQL.Exec(t.Context(), `INSERT INTO m VALUES (5); CREATE TABLE a (n int CHECK (n <= coalesce(top(), 0))); INSERT INTO a VALUES (5); UPDATE m SET n = 1`)
	assert.Equal(t, err, nil)
	plan, said = planOf(t, target, "ALTER TABLE a ADD COLUMN b int")
	assert.Contains(t, said, "+    b integer")
	assert.Lacks(t, said, "search_path")
	assert.Equal(t, apply(t, target, 2, plan), nil)
	assert.Equal(t, pgtest.Query(t, url, "SELECT n, b FROM public.a"), "5|")
}

func TestACastDoesNotBreakLaterScripts(t *testing.T) {
	assert.Slow(t)
	target, url := newTarget(t)
	plan, said := planOf(t, target, "create type mood as enum('1'); create cast (mood as int) with inout; create view vv as select '1'::mood::int as n")
	assert.Lacks(t, said, "error")
	assert.Equal(t, apply(t, target, 1, plan), nil)

	t.Log("nor does one that only an administrator can make")
	pgtest.Exec(t, url, "CREATE CAST (date AS bigint) WITH INOUT")
	plan, said = planOf(t, target, "CREATE TABLE later AS SELECT n + '1'::mood::int AS n FROM vv")
	assert.Lacks(t, said, "error")
	assert.Equal(t, apply(t, target, 2, plan), nil)
	assert.Equal(t, pgtest.Query(t, url, "TABLE public.later"), "2")
}

func TestAScriptAfterWhichNoBackupWouldRestoreIsRefused(t *testing.T) {
	target, _ := newTarget(t)
	for script, want := range map[string]string{
		`CREATE FUNCTION f(i int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT i'; CREATE UNIQUE INDEX ON notes (f(id));
		 CREATE OR REPLACE FUNCTION f(i int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT 1'`: "could not create unique index",
		`CREATE MATERIALIZED VIEW share AS SELECT 1 / count(*) FROM tags; DELETE FROM tags`:                                "the query of the materialized view share fails",
		`CREATE DOMAIN needed AS int NOT NULL; CREATE TABLE gaps (n needed); INSERT INTO gaps SELECT (SELECT n FROM gaps)`: "does not allow null values",
	} {
		_, said := planOf(t, target, script)
		assert.Contains(t, said, "a backup of the database would not restore", want)
	}
}
