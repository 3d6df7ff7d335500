package postgres_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

func plan(t *testing.T, address string) *postgres.Adoption {
	t.Helper()
	a, err := postgres.PlanAdoption(t.Context(), address)
	must(t, err)
	return a
}

func login(t *testing.T, admin, suffix, rights string) *pgxpool.Pool {
	t.Helper()
	pool, err := pgxpool.New(t.Context(), edited(t, admin, func(u *url.URL) {
		u.User = url.UserPassword(u.Path[1:]+suffix, password)
		pgtest.Exec(t, admin, "CREATE ROLE "+u.User.Username()+" LOGIN "+rights+" PASSWORD '"+password+"'")
	}))
	must(t, err)
	t.Cleanup(pool.Close)
	return pool
}

func TestAdoptionKeepsEveryLoginWorking(t *testing.T) {
	t.Parallel()
	admin := pgtest.Database(t)
	app, aloof, viewer := login(t, admin, "_app", ""), login(t, admin, "_aloof", "NOINHERIT"), login(t, admin, "_viewer", "")
	pgtest.Exec(t, admin, "CREATE EXTENSION citext", "GRANT CREATE ON SCHEMA public TO "+role(app)+", "+role(aloof), "CREATE SCHEMA private AUTHORIZATION "+role(app))
	allowed(t, app, ownersLog, correction, "CREATE TYPE mood AS ENUM ('ok')", "CREATE TYPE pair AS (a int)", "CREATE DOMAIN small AS int",
		"CREATE TYPE span AS RANGE (subtype = float8)", `CREATE TABLE "My; Diary" (id int GENERATED ALWAYS AS IDENTITY, entry citext, m mood)`,
		"CREATE TABLE parts (n int) PARTITION BY LIST (n)", "CREATE TABLE part PARTITION OF parts DEFAULT", "CREATE SEQUENCE counter",
		"CREATE VIEW recent AS TABLE corrections_log", "CREATE MATERIALIZED VIEW kept AS TABLE recent",
		"CREATE FUNCTION one(mood) RETURNS int SECURITY DEFINER RETURN 1", "CREATE PROCEDURE rest() LANGUAGE sql AS ''",
		"CREATE AGGREGATE total(int) (sfunc = int4pl, stype = int)",
		"CREATE TABLE private.keys (k text)", "CREATE VIEW key_count AS SELECT count(*) FROM private.keys", "CREATE VIEW over AS TABLE key_count",
		"GRANT SELECT ON recent, over TO "+role(viewer))
	allowed(t, aloof, "CREATE TABLE own (id serial)")

	a := plan(t, admin)
	if said := strings.Join(append(a.Statements, a.Notes...), "\n"); strings.Contains(said, "citext") || !strings.Contains(said, "SECURITY DEFINER") {
		t.Errorf("want the extension left alone, and a note on the function:\n%s", said)
	}
	must(t, a.Apply(t.Context()))
	db := open(t, admin)
	checkBounds(t, db)
	is(t, admin, publicOwner, role(db.SQL))
	is(t, admin, "SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relowner <> '"+role(db.SQL)+"'::regrole", "key_count")
	allowed(t, db.SQL, "ALTER TYPE mood ADD VALUE 'fine'", "DROP TYPE pair, span", "DROP DOMAIN small", "DROP ROUTINE one, rest, total")
	denied(t, db.SQL, "TABLE private.keys", "SET ROLE "+role(app), "ALTER TYPE citext RENAME TO taken")
	allowed(t, app, correction, `ALTER TABLE "My; Diary" ADD more int`, "REFRESH MATERIALIZED VIEW kept", "CREATE TABLE since ()")
	allowed(t, aloof, "INSERT INTO own DEFAULT VALUES", "DELETE FROM own")
	allowed(t, viewer, "TABLE recent", "TABLE over")
	denied(t, viewer, "TABLE corrections_log")
	allowed(t, db.Reader, `TABLE "My; Diary"`, "TABLE part", "TABLE kept", "TABLE key_count", "TABLE own", "TABLE since")
	is(t, admin, "SELECT count(*) FROM corrections_log", "3")

	must(t, plan(t, admin).Apply(t.Context()))
	allowed(t, db.SQL, "DROP TABLE since")
	if left := plan(t, admin).Statements; len(left) > 0 {
		t.Errorf("left to do: %q", left)
	}
}

func TestAdoptionWithoutASuperuser(t *testing.T) {
	for _, rights := range []string{"CREATEROLE", "NOCREATEROLE"} {
		t.Run(rights, func(t *testing.T) {
			t.Parallel()
			admin := pgtest.Database(t)
			user := handOver(t, admin, rights)
			pgtest.Exec(t, user, ownersLog, correction)
			err := plan(t, user).Apply(t.Context())
			if rights == "NOCREATEROLE" {
				refusal(t, err, change.ErrForbidden, "have an administrator run this")
				is(t, admin, publicOwner, "pg_database_owner")
				_, script, _ := strings.Cut(change.Hint(err), "\n")
				pgtest.Exec(t, admin, script)
			} else {
				must(t, err)
			}
			db := open(t, user)
			checkBounds(t, db)
			allowed(t, db.SQL, "ALTER TABLE corrections_log ADD more int")
			pgtest.Exec(t, user, correction)
		})
	}
}

func TestAdoptionRefusals(t *testing.T) {
	t.Parallel()
	admin := pgtest.Database(t)
	a := plan(t, admin)
	pgtest.Exec(t, admin, "CREATE TABLE unseen ()")
	refusal(t, a.Apply(t.Context()), change.ErrConflict, "changed after the statements were shown")
	is(t, admin, publicOwner, "pg_database_owner")

	login(t, admin, "_read", "")
	_, err := postgres.PlanAdoption(t.Context(), admin)
	refusal(t, err, change.ErrConflict, "rename that role")
}
