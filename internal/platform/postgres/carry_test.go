package postgres_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

// passingForLater returns a folder with the programs in bin, whose initdb claims a later version.
func passingForLater(t *testing.T, bin string) string {
	dir, err := os.MkdirTemp("", "aerie-test-") //nolint:usetesting // Postgres may run as a user who cannot enter the test's own folder.
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	must(t, os.Chmod(dir, 0o755))
	for _, program := range []string{"postgres", "pg_dump", "pg_dumpall", "pg_restore"} {
		must(t, os.Symlink(filepath.Join(bin, program), filepath.Join(dir, program)))
	}
	script := fmt.Sprintf("#!/bin/sh\n[ \"$1\" = --version ] && echo 'initdb (PostgreSQL) 99.1' && exit\nexec '%s/initdb' \"$@\"\n", bin)
	must(t, os.WriteFile(filepath.Join(dir, "initdb"), []byte(script), 0o755))
	return dir
}

func TestAPrivateDatabaseIsCarriedOver(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	binaries := pgtest.Binaries()
	binaries.Download.Offline = true
	bin, err := binaries.Dir(t.Context(), 0, silent)
	must(t, err)
	carriesOver(t, bin, passingForLater(t, bin))
}

// carriesOver makes a database with the programs in one folder, and then starts with only those in another.
func carriesOver(t *testing.T, before, after string) {
	dir, logFile := filepath.Join(t.TempDir(), "postgres"), filepath.Join(t.TempDir(), "postgres.log")
	start := func(bin string) (*postgres.Private, error) {
		return postgres.StartPrivate(t.Context(), dir, logFile, offline(t, bin), silent)
	}
	server, err := start(before)
	must(t, err)
	db := open(t, server.URL)
	allowed(t, db.SQL, `CREATE TABLE m (id serial, n int); INSERT INTO m (n) VALUES (7);
		CREATE FUNCTION top() RETURNS int LANGUAGE sql AS 'SELECT max(n) FROM m';
		CREATE MATERIALIZED VIEW v AS SELECT top() WITH NO DATA;
		CREATE FUNCTION humble() RETURNS bool LANGUAGE sql IMMUTABLE AS $$SELECT current_setting('is_superuser') = 'off'$$;
		CREATE TABLE wary (n int CHECK (humble())); INSERT INTO wary VALUES (1)`)
	if db.Major < 17 {
		allowed(t, db.SQL, "REFRESH MATERIALIZED VIEW v")
	}
	filled := db.Major < 17
	db.Close()
	pgtest.Exec(t, server.URL, "CREATE EXTENSION citext", "CREATE ROLE guest", "CREATE SCHEMA own; CREATE TABLE own.t AS SELECT 'É'::citext AS c; GRANT SELECT ON own.t TO guest",
		"CREATE DATABASE second", "ALTER DATABASE second SET work_mem = '5MB'", "ALTER SYSTEM SET lock_timeout = '77s'")
	pgtest.Exec(t, postgres.OnDatabase(server.URL, "second"), "CREATE TABLE s AS SELECT 2 AS n")
	server.Stop()

	t.Log("an export that the data has outgrown is not used")
	must(t, os.Rename(filepath.Join(dir, "export"), filepath.Join(dir, "stale")))
	server, err = start(before)
	must(t, err)
	pgtest.Exec(t, server.URL, "INSERT INTO m (n) VALUES (3)")
	server.Abandon()
	must(t, os.Rename(filepath.Join(dir, "stale"), filepath.Join(dir, "export")))
	_, err = start(after)
	refusal(t, err, change.ErrUnavailable, "its data is untouched")
	server, err = start(before)
	must(t, err)
	server.Stop()

	t.Log("new data that fails its check does not replace the old")
	manifest := filepath.Join(dir, "export", "export.json")
	whole, err := os.ReadFile(manifest)
	must(t, err)
	must(t, os.WriteFile(manifest, []byte(strings.Replace(string(whole), `"public.m":2`, `"public.m":3`, 1)), 0o600))
	_, err = start(after)
	refusal(t, err, change.ErrUnavailable, "public.m came over with a count of 2, and had 3")
	must(t, os.WriteFile(manifest, whole, 0o600))

	t.Log("nor is it lost to a crash between the two renames")
	must(t, os.Rename(filepath.Join(dir, "data"), filepath.Join(dir, postgres.FormerData)))
	server, err = start(after)
	if err != nil {
		t.Fatal(err, change.Hint(err))
	}
	defer server.Abandon()
	assert.Equal(t, server.Bin, after)
	_, err = os.Stat(filepath.Join(dir, postgres.FormerData, "PG_VERSION"))
	must(t, err)
	db = open(t, server.URL)
	defer db.Close()
	is(t, server.URL, "SELECT string_agg(id || ':' || n, ' ' ORDER BY id) || ' ' || nextval('m_id_seq') FROM m", "1:7 2:3 3")
	if filled {
		is(t, server.URL, "SELECT top FROM v", "7")
		allowed(t, db.SQL, "REFRESH MATERIALIZED VIEW v")
	}
	is(t, server.URL, "SELECT convalidated::text FROM pg_constraint WHERE conrelid = 'wary'::regclass AND contype = 'c'", "true")
	is(t, server.URL, "SELECT (c = 'é' AND has_table_privilege('guest', 'own.t', 'SELECT'))::text FROM own.t", "true")
	is(t, postgres.OnDatabase(server.URL, "second"), "SELECT n || current_setting('work_mem') || current_setting('lock_timeout') FROM s", "25MB77s")
	allowed(t, db.Reader, "SELECT * FROM m")
	denied(t, db.SQL, "SELECT * FROM aerie.logins")
}
