package backup

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"aerie/internal/change"
	"aerie/internal/platform/assert"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err, change.Hint(err))
	}
}

func newHome(t *testing.T, database string) Options {
	return Options{Home: homedir.Home(filepath.Join(t.TempDir(), "home")), Environ: []string{"AERIE_DATABASE__URL=" + database}, Log: slog.New(slog.DiscardHandler)}
}

// livedIn returns a home whose settings name the database, after the statements have changed that.
func livedIn(t *testing.T, database string, statements ...string) (Options, string) {
	t.Helper()
	o := newHome(t, "")
	db, err := postgres.Open(t.Context(), database, o.Log)
	must(t, err)
	db.Close()
	pgtest.Exec(t, database, "SET search_path = public; "+strings.Join(statements, "; "))
	must(t, os.MkdirAll(o.Home.Path("sample", "os", "empty"), 0o700))
	must(t, os.Symlink("empty", o.Home.Path("sample", "os", "link")))
	must(t, os.WriteFile(o.Home.Path("wiki-ingest.ledger"), []byte("a note"), 0o600))
	must(t, os.WriteFile(o.Home.Path("address"), []byte(database), 0o600))
	must(t, os.WriteFile(o.Home.Settings(), []byte("roots: [{name: os, path: sample/os}]\ndatabase: {url: 'file:address'}\n"), 0o600))
	return o, database
}

func backedUp(t *testing.T, statements ...string) (file, database string) {
	t.Helper()
	o, database := livedIn(t, pgtest.Migrated(t), statements...)
	file = filepath.Join(t.TempDir(), "backup")
	_, err := Write(t.Context(), o, file, false)
	must(t, err)
	return file, database
}

// unchecked is backedUp with no trial, as the first releases wrote a backup.
func unchecked(t *testing.T, statements ...string) string {
	t.Helper()
	o, database := livedIn(t, pgtest.Migrated(t), statements...)
	conn, err := postgres.Attach(t.Context(), database)
	must(t, err)
	defer conn.Close(t.Context())
	f, err := os.Create(filepath.Join(t.TempDir(), "backup"))
	must(t, err)
	defer f.Close()
	w := &writer{zip: zip.NewWriter(f), manifest: manifest{Format: format, Files: map[string]fs.FileMode{}}}
	_, err = o.addDatabase(t.Context(), w, conn)
	must(t, errors.Join(err, w.addFile(os.DirFS(string(o.Home)), settingsName), w.finish()))
	return f.Name()
}

// unrestorable leaves a unique index that its rows no longer fit.
const unrestorable = `CREATE TABLE twins AS SELECT generate_series(1, 2) AS n;
	CREATE FUNCTION same(i int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT i'; CREATE UNIQUE INDEX ON twins (same(n));
	CREATE OR REPLACE FUNCTION same(i int) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT 1'`

// ownedDatabase is an empty database, and the login of an owner who is no superuser.
func ownedDatabase(t *testing.T, rights string) string {
	t.Helper()
	database := pgtest.Database(t)
	u, err := url.Parse(database)
	must(t, err)
	name := u.Path[1:]
	pgtest.Exec(t, database, fmt.Sprintf("CREATE ROLE %s_owner LOGIN %s PASSWORD 'secret'; ALTER DATABASE %[1]s OWNER TO %[1]s_owner", name, rights))
	u.User = url.UserPassword(name+"_owner", "secret")
	return u.String()
}

func expect(t *testing.T, database, query, want string) {
	t.Helper()
	conn, err := postgres.Attach(t.Context(), database)
	must(t, err)
	defer conn.Close(t.Context())
	var got string
	must(t, conn.QueryRow(t.Context(), "SELECT ("+query+")::text").Scan(&got))
	if got != want {
		t.Errorf("%s = %s, want %s", query, got, want)
	}
}

func refused(t *testing.T, o Options, file, want string) {
	t.Helper()
	if _, err := Restore(t.Context(), o, file); err == nil || !strings.Contains(err.Error(), want) || change.Hint(err) == "" {
		t.Errorf("got %v, want %q and a hint", err, want)
	}
	if _, err := os.Lstat(string(o.Home)); err == nil {
		t.Errorf("after %q, the home was left behind", want)
	}
}

func TestRestoreGivesTheRightsOfANewHome(t *testing.T) {
	t.Parallel()
	file, _ := backedUp(t, "CREATE EXTENSION citext", "CREATE TABLE people (id serial, name citext)", "INSERT INTO people (name) VALUES ('Ada')",
		"CREATE MATERIALIZED VIEW who AS SELECT current_user::text AS role")
	for _, database := range []string{pgtest.Database(t), ownedDatabase(t, "CREATEROLE")} {
		o := newHome(t, database)
		_, err := Restore(t.Context(), o, file)
		must(t, err)
		expect(t, database, "SELECT name FROM public.people", "Ada")
		expect(t, database, "SELECT role = current_database() || '_sql' FROM public.who", "true")
		expect(t, database, `SELECT bool_and(pg_get_userbyid(relowner) = current_database() || '_sql'
			AND has_table_privilege(current_database() || '_read', oid, 'SELECT') AND NOT has_table_privilege(current_database() || '_read', oid, 'INSERT'))
			FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'm')`, "true")
		expect(t, database, "SELECT has_schema_privilege(current_database() || '_sql', 'aerie', 'USAGE')", "false")
		expect(t, database, "SELECT count(*) FROM aerie.logins", "2")
		ledger, _ := os.ReadFile(o.Home.Path("wiki-ingest.ledger"))
		assert.Equal(t, string(ledger), "a note")
		if target, err := os.Readlink(o.Home.Path("sample", "os", "link")); target != "empty" {
			t.Errorf("the link leads to %q, %v", target, err)
		}
	}
}

func TestRestoreLeavesADatabaseInUseAlone(t *testing.T) {
	t.Parallel()
	file, old := backedUp(t, "CREATE TABLE kept AS SELECT 1 AS n")
	refused(t, newHome(t, ""), file, "is not empty")
	expect(t, old, "SELECT n + (SELECT count(*) FROM aerie.logins) FROM public.kept", "3")

	other := pgtest.Database(t)
	pgtest.Exec(t, other, "CREATE TABLE mine (n int)")
	refused(t, newHome(t, other), file, "it holds public.mine")
	pgtest.Exec(t, other, "DROP TABLE mine; SELECT lo_create(7)")
	refused(t, newHome(t, other), file, "it holds the large object 7")
}

func TestAFailedRestoreLeavesNothing(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	good := unchecked(t)
	newer := unchecked(t, "INSERT INTO aerie.migrations (version_id, is_applied) VALUES (99999, true)")
	broken := unchecked(t, "CREATE EXTENSION citext", "CREATE SCHEMA other; CREATE TABLE other.t (); SELECT lo_create(0)", unrestorable)
	refused(t, newHome(t, ownedDatabase(t, "")), good, "may not set up Aerie's roles")
	for _, database := range []string{pgtest.Database(t), ownedDatabase(t, "CREATEROLE")} {
		o := newHome(t, database)
		refused(t, o, newer, "this Aerie knows only")
		refused(t, o, broken, "pg_restore failed")
		expect(t, database, `(SELECT count(*) FROM pg_extension WHERE extname = 'citext'),
			(SELECT count(*) FROM pg_roles WHERE rolname IN (current_database() || '_sql', current_database() || '_read')),
			(SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'public')`, "(0,0,pg_database_owner)")
		_, err := Restore(t.Context(), o, good)
		must(t, err)
	}
}

func TestRestoreRefusesABadFile(t *testing.T) {
	t.Parallel()
	file := unchecked(t)
	whole, err := os.ReadFile(file)
	must(t, err)
	flipped := bytes.Clone(whole)
	flipped[500] ^= 1
	outside := t.TempDir()
	made := func(version int, files map[string]fs.FileMode) []byte {
		var b bytes.Buffer
		w := &writer{zip: zip.NewWriter(&b), manifest: manifest{Format: version, Files: map[string]fs.FileMode{}}}
		dump, err := w.create(dumpName, 0o600, zip.Store)
		must(t, err)
		_, err = io.WriteString(dump, "dump")
		must(t, err)
		must(t, w.add(settingsName, 0o600, strings.NewReader("roots: []")))
		for name, mode := range files {
			must(t, w.add(name, mode, strings.NewReader(outside)))
		}
		must(t, w.finish())
		return b.Bytes()
	}
	database := pgtest.Database(t)
	for _, c := range []struct {
		content []byte
		want    string
	}{
		{nil, "is not an Aerie backup"},
		{whole[:len(whole)/2], "is damaged"},
		{flipped, "is damaged"},
		{made(format+1, nil), "has format 2"},
		{made(format, map[string]fs.FileMode{"../out": 0o600}), "outside the home"},
		{made(format, map[string]fs.FileMode{"link": fs.ModeSymlink, "link/out": 0o600}), "link/out cannot be restored"},
	} {
		must(t, os.WriteFile(file, c.content, 0o600))
		refused(t, newHome(t, database), file, c.want)
	}
	if entries, err := os.ReadDir(outside); err != nil || len(entries) > 0 {
		t.Errorf("outside the home: %v, %v", entries, err)
	}
}

func restored(t *testing.T, file string) (database, warnings string) {
	t.Helper()
	database = pgtest.Database(t)
	result, err := Restore(t.Context(), newHome(t, database), file)
	must(t, err)
	return database, strings.Join(result.Warnings, "\n")
}

func TestOrdinarySQLRestores(t *testing.T) {
	t.Parallel()
	const function = `create table m (n int); insert into m values (7); create function top() returns int language sql as 'select max(n) from m'`
	database, _ := restored(t, unchecked(t, function+" set search_path = public", "create materialized view v as select top()", "alter function top reset all"))
	expect(t, database, "SELECT top FROM public.v", "7")

	database, warnings := restored(t, unchecked(t, function,
		"CREATE TABLE a (n int CONSTRAINT low CHECK (n <= coalesce(top(), 0))); INSERT INTO a VALUES (7); COMMENT ON CONSTRAINT low ON a IS 'kept'",
		"CREATE DOMAIN soon AS timestamptz CHECK (VALUE >= now()); CREATE TABLE plans (at soon, due timestamptz CHECK (due >= now())); INSERT INTO plans VALUES (now(), now())",
		"CREATE MATERIALIZED VIEW z AS TABLE m; CREATE FUNCTION via() RETURNS int LANGUAGE sql SET search_path = public AS 'SELECT n FROM z'",
		"CREATE MATERIALIZED VIEW b AS SELECT via()",
		"CREATE TABLE gone AS SELECT 1; CREATE MATERIALIZED VIEW share AS SELECT 1 / count(*) FROM gone; DELETE FROM gone"))
	expect(t, database, "SELECT (a.n, via, at = due) FROM public.a, public.b, public.plans", "(7,7,t)")
	expect(t, database, "SELECT (convalidated, obj_description(oid)) FROM pg_constraint WHERE conname = 'low'", "(t,kept)")
	expect(t, database, "SELECT proconfig IS NULL FROM pg_proc WHERE proname = 'top'", "true")
	assert.Contains(t, warnings, "plans_due_check of plans, so it is marked NOT VALID", "soon_check of soon", "the materialized view share fails")
	assert.Lacks(t, warnings, "constraint low", "view b ")
}

func TestOtherSchemasAreInTheBackup(t *testing.T) {
	t.Parallel()
	for _, statements := range []string{
		`CREATE SCHEMA "My own"; CREATE EXTENSION citext SCHEMA "My own"; CREATE TABLE "My own".t AS SELECT '7'::"My own".citext AS n; CREATE VIEW v AS TABLE "My own".t`,
		`CREATE TABLE v AS SELECT 7 AS n; CREATE SCHEMA "My own"; CREATE VIEW "My own".t AS TABLE v`,
	} {
		database, warnings := restored(t, unchecked(t, statements))
		expect(t, database, `SELECT n FROM "My own".t`, "7")
		expect(t, database, `SELECT has_schema_privilege(current_database() || '_sql', 'My own', 'USAGE')`, "false")
		assert.Lacks(t, warnings, "not loaded")
	}
}

func TestWhatLiesBesidePublicRestores(t *testing.T) {
	assert.Slow(t)
	t.Parallel()
	file, _ := backedUp(t, "CREATE TABLE docs AS SELECT lo_from_bytea(0, 'hello') AS o",
		"CREATE TYPE mood AS ENUM ('1'); CREATE CAST (mood AS int) WITH INOUT; CREATE VIEW vv AS SELECT '1'::mood::int AS n",
		"CREATE SCHEMA rep; CREATE TABLE base AS SELECT 7 AS n; CREATE VIEW rep.v AS TABLE base; CREATE VIEW top AS TABLE rep.v",
		"CREATE TABLE rep.moods (m mood PRIMARY KEY); INSERT INTO rep.moods VALUES ('1'); CREATE TABLE days (m mood REFERENCES rep.moods); INSERT INTO days VALUES ('1')")
	for _, database := range []string{pgtest.Database(t), ownedDatabase(t, "CREATEROLE")} {
		result, err := Restore(t.Context(), newHome(t, database), file)
		must(t, err)
		assert.Lacks(t, strings.Join(result.Warnings, ""), "not loaded")
		expect(t, database, "SELECT (convert_from(lo_get(o), 'utf8'), vv.n, top.n, m) FROM public.docs, public.vv, public.top, rep.moods", "(hello,1,7,1)")
		expect(t, database, "SELECT pg_get_userbyid(lomowner) = current_database() || '_sql' FROM pg_largeobject_metadata", "true")
		expect(t, database, "has_table_privilege(current_database() || '_sql', 'rep.moods', 'SELECT, REFERENCES')", "false")
		expect(t, database, "SELECT count(*) FROM pg_default_acl WHERE defaclnamespace = 0", "0")
	}
}

func TestAFaultInAnotherSchemaCostsOnlyThatObject(t *testing.T) {
	t.Parallel()
	database, warnings := restored(t, unchecked(t, "CREATE SCHEMA rep; SET search_path = rep", unrestorable))
	expect(t, database, "SELECT count(*) FROM rep.twins", "2")
	assert.Contains(t, warnings, "INDEX rep twins_same_idx is not loaded")
}

func TestAUserWhoMayMakeNoDatabaseGetsACheckedBackup(t *testing.T) {
	t.Parallel()
	o, _ := livedIn(t, ownedDatabase(t, "CREATEROLE"))
	_, err := Write(t.Context(), o, filepath.Join(t.TempDir(), "backup"), false)
	must(t, err)
	left, _ := os.ReadDir(o.Home.Path("cache"))
	assert.Equal(t, len(left), 0)
}
