// Package pgtest gives tests a real Postgres and an environment of their own. Start with Main,
// which a package's TestMain calls, and with Migrated and Database, which give one test a database.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/platform/postgres"
)

// These variables tell a test binary of a server that is already running.
const (
	urlVariable = "PGTEST_URL"
	binVariable = "PGTEST_BIN"
)

// server is a superuser's URL for the server that the tests use.
var server string

// Binaries finds an installed Postgres, or the one that `make test` fetched.
func Binaries() postgres.Binaries {
	_, file, _, _ := runtime.Caller(0)
	return postgres.SystemBinaries(filepath.Join(file, "../../../../../.tools/postgres"))
}

// Main runs the tests in an environment that holds nothing of this machine's but PATH. Git there
// knows an identity and no other setting. Under `make test` all packages share one server;
// otherwise Main starts one, and stops it when the tests end.
func Main(m interface{ Run() int }) int {
	status, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err, "\nRun the tests with `make test`.")
		return 1
	}
	return status
}

func run(m interface{ Run() int }) (status int, err error) {
	home, err := os.MkdirTemp("", "aerie-test-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(home)
	shared, bin, path, coverage := os.Getenv(urlVariable), os.Getenv(binVariable), os.Getenv("PATH"), os.Getenv("GOCOVERDIR")
	os.Clearenv()
	if server = shared; server == "" {
		_ = os.Setenv("PATH", path) // It fails only for a malformed name.
		stop, err := Start(context.Background())
		if err != nil {
			return 0, err
		}
		defer stop()
		bin = os.Getenv(binVariable)
		os.Clearenv()
	}
	// A service that a test starts must find Postgres's programs, and under -cover a place for its counts.
	err = errors.Join(os.Setenv("PATH", bin+":"+path), os.Setenv("GOCOVERDIR", coverage), os.Setenv("HOME", home),
		os.Setenv("GIT_CONFIG_NOSYSTEM", "1"), os.Setenv("GORACE", "atexit_sleep_ms=0"),
		os.WriteFile(filepath.Join(home, ".gitconfig"), []byte("[user]\nname = Test Owner\nemail = owner@example.test\n"), 0o600))
	if err != nil {
		return 0, err
	}
	return m.Run(), nil
}

// settings suit a server whose data is thrown away, and to which the services of many tests are
// connected at once. Each DROP DATABASE goes through all the buffers, so there are few.
var settings = []string{
	"--fsync=off", "--full_page_writes=off", "--wal_level=minimal", "--max_wal_size=128MB", "--autovacuum=off", "--shared_buffers=32MB",
	"--max_connections=1000", "--max_locks_per_transaction=16",
}

// MemoryFolder returns a folder in memory that has room for the tests' databases, or else the usual
// one for temporary files. Making and deleting a database's hundreds of files is quicker there.
func MemoryFolder() string {
	const folder, needed = "/dev/shm", 2 << 30
	if postgres.Room(folder) >= needed {
		return folder
	}
	return os.TempDir()
}

// Start runs a server that is tuned for tests, and makes the template that Migrated copies.
// It names the server in the environment, so that the test binaries started after it use it.
func Start(ctx context.Context) (stop func(), err error) {
	dir, err := os.MkdirTemp(MemoryFolder(), "aerie-test-")
	if err != nil {
		return nil, err
	}
	binaries, log := Binaries(), slog.New(slog.DiscardHandler)
	binaries.Download.Offline = true
	private, err := postgres.StartPrivate(ctx, filepath.Join(dir, "postgres"), filepath.Join(dir, "postgres.log"), binaries, log, settings...)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	stop = func() { private.Abandon(); _ = os.RemoveAll(dir) }
	server = private.URL
	if err := errors.Join(makeTemplate(ctx, log), os.Setenv(urlVariable, server), os.Setenv(binVariable, private.Bin)); err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

// makeTemplate migrates a database. Aerie's two lesser roles are named after their database, so
// the template keeps nothing of theirs, and postgres.Open sets up the roles and the schema public in each copy.
func makeTemplate(ctx context.Context, log *slog.Logger) error {
	u, err := url.Parse(server)
	if err != nil {
		return err
	}
	password, _ := u.User.Password() // It is stored again, since initdb hashed it in a way that makes each login slow.
	if err := exec(ctx, server, "ALTER ROLE CURRENT_USER PASSWORD '"+postgres.Verifier(password)+"'", "CREATE DATABASE migrated"); err != nil {
		return err
	}
	db, err := postgres.Open(ctx, address("migrated"), log)
	if err != nil {
		return err
	}
	db.Close()
	return exec(ctx, address("migrated"), "DROP SCHEMA public CASCADE", "DROP SCHEMA aerie_log CASCADE", "TRUNCATE aerie.logins",
		"CREATE SCHEMA public AUTHORIZATION pg_database_owner", "GRANT USAGE ON SCHEMA public TO PUBLIC")
}

func address(database string) string {
	return strings.Replace(server, "/"+postgres.DatabaseName+"?", "/"+database+"?", 1)
}

// Database makes an empty database that lasts as long as the test, and returns a superuser's URL for it.
func Database(t testing.TB) string {
	t.Helper()
	return address(create(t, "template0"))
}

// Migrated is like Database, but the database has Aerie's own tables already.
// Use it unless the test is about the first start.
func Migrated(t testing.TB) string {
	t.Helper()
	return address(create(t, "migrated"))
}

func create(t testing.TB, template string) (name string) {
	t.Helper()
	name = fmt.Sprint("test_", rand.Int64N(1e12))
	if err := administer("CREATE DATABASE " + name + " TEMPLATE " + template + " STRATEGY FILE_COPY"); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := administer("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)"); err != nil {
			t.Error(err)
		}
		// Every pg_dump reads all of the server's roles. These stay if the test gave them something elsewhere.
		_ = administer(fmt.Sprintf("DROP ROLE IF EXISTS %s_sql, %[1]s_read", name))
	})
	return name
}

// administrator keeps its connections, since a new one costs more than most statements.
var administrator = sync.OnceValues(func() (*pgxpool.Pool, error) { return pgxpool.New(context.Background(), address("postgres")) })

func administer(statement string) error {
	pool, err := administrator()
	if err == nil {
		_, err = pool.Exec(context.Background(), statement)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", statement, err)
	}
	return nil
}

// Exec runs statements, each by itself, on the database at url.
func Exec(t testing.TB, url string, statements ...string) {
	t.Helper()
	if err := exec(context.WithoutCancel(t.Context()), url, statements...); err != nil {
		t.Fatal(err)
	}
}

func exec(ctx context.Context, url string, statements ...string) error {
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if err := conn.Exec(ctx, statement).Close(); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

// Query returns a query's rows as text: a line for each, with | between its values.
func Query(t testing.TB, url, query string) string {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	return QueryOn(t, conn, query)
}

// QueryOn is Query on a connection that is open already.
func QueryOn(t testing.TB, conn *pgconn.PgConn, query string) string {
	t.Helper()
	result := conn.ExecParams(t.Context(), query, nil, nil, nil, nil).Read()
	if result.Err != nil {
		t.Fatalf("%s: %v", query, result.Err)
	}
	var lines []string
	for _, row := range result.Rows {
		values := make([]string, len(row))
		for i, value := range row {
			values[i] = string(value)
		}
		lines = append(lines, strings.Join(values, "|"))
	}
	return strings.Join(lines, "\n")
}
