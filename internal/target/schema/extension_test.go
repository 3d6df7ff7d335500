package schema

import (
	"testing"

	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres/pgtest"
)

func TestTrustedExtensionsCanBeInstalledAndDropped(t *testing.T) {
	assert.Slow(t)
	target, url := newTarget(t)
	state := func() string {
		return pgtest.Query(t, url, `SELECT string_agg(extname, ' ' ORDER BY extname), has_database_privilege(current_database() || '_sql', current_database(), 'CREATE') FROM pg_extension`)
	}
	before := state()
	plan, said := planOf(t, target, `CREATE SCHEMA IF NOT EXISTS public; CREATE EXTENSION IF NOT EXISTS pg_trgm; CREATE EXTENSION citext;
		create extension "uuid-ossp" with schema public; CREATE TABLE people (mail citext, id uuid DEFAULT uuid_generate_v4())`)
	assert.Contains(t, said, "+    mail public.citext")
	assert.Equal(t, state(), before)
	if err := apply(t, target, 1, plan); err != nil {
		t.Fatal(err)
	}
	assert.Contains(t, state(), "citext pg_trgm plpgsql uuid-ossp", "|f")

	plan, _ = planOf(t, target, `DROP TABLE people; DROP EXTENSION citext, "uuid-ossp"`)
	if err := apply(t, target, 2, plan); err != nil {
		t.Fatal(err)
	}
	assert.Equal(t, state(), before)
}

func TestWhatOnlyAnAdministratorMayDo(t *testing.T) {
	target, _ := newTarget(t)
	for script, want := range map[string]string{
		"CREATE EXTENSION file_fdw":                                     "only one that Postgres trusts",
		"CREATE EXTENSION citext SCHEMA pg_catalog":                     "only in public",
		"CREATE SCHEMA health":                                          "give the tables a prefix there, such as health_. For another schema, the owner can run it in: aerie psql --admin",
		"CREATE EXTENSION citext; DO $$BEGIN CREATE SCHEMA more; END$$": "permission denied for database",
		"DO $$BEGIN CREATE EXTENSION citext; END$$":                     "permission denied to create extension",
	} {
		_, said := planOf(t, target, script)
		assert.Contains(t, said, "error sql", want)
	}
}

func TestDroppingAMaterializedViewIsDestructive(t *testing.T) {
	assert.Slow(t)
	target, _ := newTarget(t)
	if _, err := target.DB.SQL.Exec(t.Context(), "CREATE VIEW plain AS SELECT 1 AS n; CREATE MATERIALIZED VIEW totals AS SELECT n FROM plain"); err != nil {
		t.Fatal(err)
	}
	for script, want := range map[string]bool{
		"DROP MATERIALIZED VIEW totals": true,
		"DROP VIEW plain CASCADE":       true,
		"DROP MATERIALIZED VIEW totals; CREATE MATERIALIZED VIEW totals AS SELECT n FROM plain": true,
		"ALTER MATERIALIZED VIEW totals RENAME TO sums; REFRESH MATERIALIZED VIEW sums":         false,
	} {
		if plan, said := planOf(t, target, script); plan.Destructive != want {
			t.Errorf("%s: destructive is %v: %s", script, plan.Destructive, said)
		}
	}
}
