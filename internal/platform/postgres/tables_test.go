package postgres_test

import (
	"strings"
	"testing"

	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

func missing(t *testing.T, db *postgres.DB) string {
	t.Helper()
	script, err := db.MissingColumns(t.Context())
	must(t, err)
	return script
}

func TestMissingColumnsRebuildWhatAerieUses(t *testing.T) {
	t.Parallel()
	admin := pgtest.Database(t)
	db := open(t, admin)
	is(t, admin, "SELECT count(obj_description(oid, 'pg_class')) FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'", "10")
	if script := missing(t, db); script != "" {
		t.Fatalf("new tables lack:\n%s", script)
	}
	var used []string
	for table, columns := range postgres.UsedColumns() {
		for _, column := range columns {
			used = append(used, "'"+table+"."+column+"'")
		}
	}
	types := "SELECT table_name, column_name, udt_name FROM information_schema.columns WHERE table_schema = 'public' AND table_name || '.' || column_name IN (" +
		strings.Join(used, ",") + ") ORDER BY 1, 2"
	want := pgtest.Query(t, admin, types)
	for table := range postgres.UsedColumns() {
		allowed(t, db.SQL, "DROP TABLE "+table+" CASCADE", "CREATE TABLE "+table+" AS SELECT 'kept' AS mine")
	}
	allowed(t, db.SQL, missing(t, db))
	is(t, admin, types, want)
	is(t, admin, "SELECT mine, completed FROM tasks", "kept|")
}

func TestAStartLeavesWhatExists(t *testing.T) {
	t.Parallel()
	admin := pgtest.Database(t)
	pgtest.Exec(t, admin, "CREATE TABLE stories (mine int)", "CREATE VIEW tasks AS SELECT 1 AS mine", "CREATE TYPE sync_state AS ENUM ('a')",
		"CREATE TABLE corrections_log (mine int)")
	if script := missing(t, open(t, admin)); script != "" {
		t.Errorf("got a script for tables that the SQL role cannot alter:\n%s", script)
	}
	is(t, admin, "SELECT relnatts, relhasindex, obj_description(oid, 'pg_class'), relowner = current_user::regrole FROM pg_class WHERE relname = 'stories'", "1|f||t")
	is(t, admin, "SELECT count(*) FROM task_edges", "0")
}
