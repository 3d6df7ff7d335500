// Package pgtest gives a package's tests a real Postgres and a home of their own.
// Only tests import it.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"aerie/internal/platform/postgres"
)

var (
	server    *postgres.Private
	databases atomic.Int64
)

// Binaries finds an installed Postgres, or the one that `make test` fetched.
func Binaries() postgres.Binaries {
	_, file, _, _ := runtime.Caller(0)
	return postgres.SystemBinaries(filepath.Join(file, "../../../../../.tools/postgres"))
}

// Main runs the tests beside one server, in an environment that holds nothing of this
// machine's but PATH. Git there knows an identity and no other setting.
func Main(m interface{ Run() int }) int {
	dir, err := os.MkdirTemp("", "aerie-test-")
	if err == nil {
		defer os.RemoveAll(dir)
		err = start(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "pgtest:", err, "\nRun the tests with `make test`.")
		return 1
	}
	defer server.Stop()
	return m.Run()
}

func start(dir string) (err error) {
	ctx, binaries, path := context.Background(), Binaries(), os.Getenv("PATH")
	binaries.Download.Offline = true
	os.Clearenv()
	identity := "[user]\nname = Test Owner\nemail = owner@example.test\n"
	err = errors.Join(os.Setenv("HOME", dir), os.Setenv("GIT_CONFIG_NOSYSTEM", "1"), os.Setenv("GORACE", "atexit_sleep_ms=0"),
		os.WriteFile(filepath.Join(dir, ".gitconfig"), []byte(identity), 0o600))
	if err != nil {
		return err
	}
	server, err = postgres.StartPrivate(ctx, filepath.Join(dir, "postgres"), filepath.Join(dir, "postgres.log"), binaries, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	// No test cuts the power, and a service that a test starts must find these programs.
	return errors.Join(os.Setenv("PATH", server.Bin+":"+path), exec(ctx, server.URL, "ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()"))
}

// Database makes an empty database, and returns a superuser's URL for it.
func Database(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("test_", databases.Add(1))
	if err := exec(t.Context(), server.URL, "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	u, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	u.Path = "/" + name
	return u.String()
}

// Exec runs statements, each by itself, on the database at url.
func Exec(t testing.TB, url string, statements ...string) {
	t.Helper()
	if err := exec(context.WithoutCancel(t.Context()), url, statements...); err != nil {
		t.Fatal(err)
	}
}

func exec(ctx context.Context, url string, statements ...string) error {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, statement := range statements {
		if _, err := conn.Exec(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

// Query returns a query's rows as text: a line for each, with | between its values.
func Query(t testing.TB, url, query string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())
	result := conn.PgConn().ExecParams(t.Context(), query, nil, nil, nil, nil).Read()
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
