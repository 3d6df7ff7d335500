package postgres_test

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/postgres/pgtest"
)

const (
	password   = "hunter2-hunter2"
	correction = `INSERT INTO corrections_log (date, week_number, source, original_plan, correction, deferred_gids, reason_tag)
		VALUES ('2027-01-03', 53, 'chat', 'write', 'rest', '{1,2}', 'tired')`
	ownersLog = `CREATE TABLE corrections_log (id serial PRIMARY KEY, date date, week_number int, source text,
		original_plan text, correction text, deferred_gids text[], reason_tag text)`
	publicOwner = "SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'public'"
)

var silent = slog.New(slog.DiscardHandler)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, address string) *postgres.DB {
	t.Helper()
	db, err := postgres.Open(t.Context(), address, silent)
	if err != nil {
		t.Fatalf("%v\nhint: %s", err, change.Hint(err))
	}
	t.Cleanup(db.Close)
	return db
}

// refusal checks an error's class and words, and that it has a hint and no password.
func refusal(t *testing.T, err, class error, words string) {
	t.Helper()
	if !errors.Is(err, class) {
		t.Fatalf("got %v, want the class %v", err, class)
	}
	if said := err.Error() + "\n" + change.Hint(err); !strings.Contains(said, words) || change.Hint(err) == "" || strings.Contains(said, password) {
		t.Errorf("want %q, a hint and no password in:\n%s", words, said)
	}
}

func allowed(t *testing.T, pool *pgxpool.Pool, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		if _, err := pool.Exec(t.Context(), statement); err != nil {
			t.Errorf("%s: %s: %v", role(pool), statement, err)
		}
	}
}

func denied(t *testing.T, pool *pgxpool.Pool, statements ...string) {
	t.Helper()
	for _, statement := range statements {
		_, err := pool.Exec(t.Context(), statement)
		if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != "42501" {
			t.Errorf("%s: %s: got %v, want it denied", role(pool), statement, err)
		}
	}
}

func role(pool *pgxpool.Pool) string { return pool.Config().ConnConfig.User }

func is(t *testing.T, address, query, want string) {
	t.Helper()
	if got := pgtest.Query(t, address, query); got != want {
		t.Errorf("%s: got %q, want %q", query, got, want)
	}
}

func edited(t *testing.T, address string, edit func(*url.URL)) string {
	u, err := url.Parse(address)
	must(t, err)
	edit(u)
	return u.String()
}

// handOver gives the database to a new user who is no superuser, and returns that user's URL.
func handOver(t *testing.T, admin, rights string) string {
	return edited(t, admin, func(u *url.URL) {
		user := u.Path[1:] + "_owner"
		pgtest.Exec(t, admin, "CREATE ROLE "+user+" LOGIN "+rights+" PASSWORD '"+password+"'", "ALTER DATABASE "+u.Path[1:]+" OWNER TO "+user)
		u.User = url.UserPassword(user, password)
	})
}

// administer runs the SQL that a refused Open prints, and returns it.
func administer(t *testing.T, admin, user string) string {
	t.Helper()
	_, err := postgres.Open(t.Context(), user, silent)
	refusal(t, err, change.ErrForbidden, "have an administrator run this")
	_, script, _ := strings.Cut(change.Hint(err), "\n")
	pgtest.Exec(t, admin, script)
	return script
}

func checkBounds(t *testing.T, db *postgres.DB) {
	t.Helper()
	allowed(t, db.SQL, correction, "CREATE TABLE later (n int)")
	allowed(t, db.Reader, "SELECT * FROM corrections_log", "SELECT * FROM later")
	denied(t, db.Reader, correction, "UPDATE later SET n = 1", "DELETE FROM later", "TRUNCATE later", "DROP TABLE later",
		"CREATE TABLE mine ()", "SET TRANSACTION READ WRITE; INSERT INTO later VALUES (1)", "SET ROLE "+role(db.SQL))
	for _, pool := range []*pgxpool.Pool{db.SQL, db.Reader} {
		denied(t, pool, "SELECT * FROM aerie.logins", "DELETE FROM aerie.events", "CREATE TABLE aerie.mine ()", "DROP SCHEMA aerie CASCADE",
			"RESET ROLE; SELECT * FROM aerie.proposals", "SET ROLE "+role(db.Service), "SET SESSION AUTHORIZATION "+role(db.Service),
			"ALTER ROLE CURRENT_USER SUPERUSER", "CREATE ROLE another", "CREATE DATABASE another", "GRANT "+role(db.Service)+" TO CURRENT_USER")
	}
}

func TestRoles(t *testing.T) {
	for name, prepare := range map[string]func(t *testing.T, admin string) string{
		"a superuser":            func(_ *testing.T, admin string) string { return admin },
		"a user with CREATEROLE": func(t *testing.T, admin string) string { return handOver(t, admin, "CREATEROLE") },
		"a user without it": func(t *testing.T, admin string) string {
			user := handOver(t, admin, "")
			script := administer(t, admin, user)
			for secret := range strings.SplitSeq(pgtest.Query(t, admin, "SELECT password FROM aerie.logins"), "\n") {
				if strings.Contains(script, secret) {
					t.Errorf("a role's password is in:\n%s", script)
				}
			}
			return user
		},
		"public open to all, as before Postgres 15": func(t *testing.T, admin string) string {
			pgtest.Exec(t, admin, "GRANT CREATE ON SCHEMA public TO PUBLIC")
			return admin
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			admin := pgtest.Database(t)
			user := prepare(t, admin)
			db := open(t, user)
			checkBounds(t, db)
			is(t, admin, publicOwner, role(db.SQL))
			db.Close()

			allowed(t, open(t, user).SQL, correction)
			is(t, admin, "SELECT count(*), min(deferred_gids[2]) FROM corrections_log", "2|2")
		})
	}
}

func TestADatabaseThatIsInUse(t *testing.T) {
	for _, name := range []string{"a superuser", "the tables' owner", "a user who does not own the tables", "a user who may only use them"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			admin := pgtest.Database(t)
			user, maker := admin, admin
			if name != "a superuser" {
				user = handOver(t, admin, "CREATEROLE")
			}
			if name == "the tables' owner" {
				maker = user
			}
			pgtest.Exec(t, maker, ownersLog, correction, "CREATE TABLE diary AS SELECT 'dear' AS entry")
			if name == "a user who may only use them" {
				pgtest.Exec(t, admin, "GRANT ALL ON corrections_log, corrections_log_id_seq TO "+pgtest.Query(t, user, "SELECT current_user"))
			}
			const owners = "SELECT (" + publicOwner + "), relowner FROM pg_class WHERE relname IN ('diary', 'corrections_log')"
			before := pgtest.Query(t, admin, owners)
			if user != maker {
				administer(t, admin, user)
			}
			db := open(t, user)
			checkBounds(t, db)
			denied(t, db.SQL, "DROP TABLE diary", "DELETE FROM diary")
			db.Close()
			open(t, user)
			is(t, admin, owners, before)
			is(t, admin, "SELECT entry, (SELECT count(*) FROM corrections_log) FROM diary", "dear|2")
		})
	}
}

func TestReopeningRepairsALogin(t *testing.T) {
	t.Parallel()
	address := pgtest.Database(t)
	db := open(t, address)
	db.Close()
	pgtest.Exec(t, address, "ALTER ROLE "+role(db.SQL)+" PASSWORD 'changed'", "ALTER ROLE "+role(db.Reader)+" NOLOGIN")
	checkBounds(t, open(t, address))
}

func TestOneServiceForADatabase(t *testing.T) {
	t.Parallel()
	address := pgtest.Database(t)
	first := open(t, address)

	// The claim outlasts the loss of its connection, as in a restart of the server.
	const holder = "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"
	lost := pgtest.Query(t, address, holder)
	is(t, address, "SELECT pg_terminate_backend("+lost+", 60000)", "t")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	must(t, poll.Until(ctx, func() bool { return pgtest.Query(t, address, holder) != "" }))

	_, err := postgres.Open(t.Context(), address, silent)
	refusal(t, err, change.ErrConflict, "another aerie serve")
	allowed(t, first.SQL, correction)
}

func TestADatabaseOfANewerAerie(t *testing.T) {
	t.Parallel()
	address := pgtest.Database(t)
	open(t, address).Close()
	pgtest.Exec(t, address, "INSERT INTO aerie.migrations (version_id, is_applied) VALUES (99999, true)")
	_, err := postgres.Open(t.Context(), address, silent)
	refusal(t, err, change.ErrConflict, "upgrade Aerie")
}

func TestRefusalsHoldNoPassword(t *testing.T) {
	t.Parallel()
	admin := pgtest.Database(t)
	user, nowhere := handOver(t, admin, ""), t.TempDir()
	for name, c := range map[string]struct {
		address string
		class   error
		words   string
	}{
		"server down":      {"postgres://me:" + password + "@/db?host=" + url.QueryEscape(nowhere), change.ErrUnavailable, "start that server"},
		"as keywords":      {"user=me password=" + password + " host='" + nowhere + "'", change.ErrUnavailable, "cannot be reached"},
		"no address":       {"postgres://me:" + password + "%zz@/db?host=" + url.QueryEscape(nowhere), change.ErrInvalid, "not a Postgres address"},
		"no such database": {edited(t, user, func(u *url.URL) { u.Path = "/missing" }), change.ErrUnavailable, "createdb missing"},
		"wrong password":   {edited(t, admin, func(u *url.URL) { u.User = url.UserPassword(u.User.Username(), password) }), change.ErrUnavailable, "correct the user and password"},
		"not its owner":    {edited(t, user, func(u *url.URL) { u.Path = "/postgres" }), change.ErrForbidden, "owner of its database"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := postgres.Open(t.Context(), c.address, silent)
			refusal(t, err, c.class, c.words)
		})
	}
}

func TestDown(t *testing.T) {
	t.Parallel()
	conn, err := pgconn.Connect(t.Context(), pgtest.Database(t))
	must(t, err)
	defer conn.Close(t.Context())
	for _, c := range []struct {
		statement string
		down      bool
	}{{"SELECT 1/0", false}, {"SELECT pg_terminate_backend(pg_backend_pid())", true}, {"SELECT 1", true}} {
		if err := conn.Exec(t.Context(), c.statement).Close(); err == nil || postgres.Down(err) != c.down {
			t.Errorf("%s: %v, want Down to be %t", c.statement, err, c.down)
		}
	}
}

func TestABurstSharesConnectionsAndSlowWorkHoldsUpNothing(t *testing.T) {
	t.Parallel()
	db := open(t, pgtest.Migrated(t))
	var burst sync.WaitGroup
	for range 12 {
		burst.Go(func() {
			if _, err := db.Service.Exec(t.Context(), "SELECT 1"); err != nil {
				t.Error(err)
			}
		})
	}
	burst.Wait()
	// Some callers may pass at the same instant, so the usual number is no exact bound.
	if opened := db.Service.Stat().NewConnsCount(); opened > 8 {
		t.Errorf("12 quick statements opened %d connections", opened)
	}

	for range db.Service.Config().MaxConns - 1 {
		held, err := db.Service.Acquire(t.Context())
		must(t, err)
		defer held.Release()
	}
	must(t, db.Service.Ping(t.Context()))
}
