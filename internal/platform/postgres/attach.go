package postgres

import (
	"context"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"aerie/internal/change"
	"aerie/internal/platform/process"
)

// RunningURL logs in to the private server that another process runs on dir.
// It is "" while there is none.
func RunningURL(dir string) string {
	const socketLine = 4
	pid, _ := os.ReadFile(filepath.Join(dir, "data", "postmaster.pid"))
	lines := strings.Split(string(pid), "\n")
	password, err := os.ReadFile(filepath.Join(dir, "password"))
	if err != nil || len(lines) <= socketLine || lines[socketLine] == "" || !process.Held(filepath.Join(dir, "running.lock")) {
		return ""
	}
	return (&url.URL{
		Scheme: "postgres", User: url.UserPassword(serviceRole, string(password)), Path: "/" + DatabaseName,
		RawQuery: url.Values{"host": {lines[socketLine]}, "port": {"5432"}, "sslmode": {"disable"}}.Encode(),
	}).String()
}

// Attach makes one connection as the service's role. Unlike Open, it neither claims
// the database nor changes it.
func Attach(ctx context.Context, address string) (*pgx.Conn, error) {
	pool, err := pgxpool.ParseConfig(address)
	if err != nil { // its text may quote the password
		return nil, change.Errorf(change.ErrInvalid, "database.url is not a Postgres address").
			Hintf("write it as postgres://user:password@host:5432/personal_os, with special characters %%-encoded")
	}
	c := pool.ConnConfig
	// Nothing that the SQL role puts in public may stand in for a built-in function.
	c.RuntimeParams["search_path"] = Schema
	if c.ConnectTimeout == 0 {
		c.ConnectTimeout = 5 * time.Second
	}
	conn, err := pgx.ConnectConfig(ctx, c)
	if err != nil {
		hint := "start that server, or name another in AERIE_DATABASE__URL"
		switch code(err) {
		case noSuchDatabase:
			hint = "create it first: createdb " + c.Database
		case wrongPassword:
			hint = "correct the user and password in database.url"
		}
		return nil, change.Errorf(change.ErrUnavailable, "Postgres cannot be reached at %s:%d: %v", c.Host, c.Port, innermost(err)).Hintf("%s", hint)
	}
	return conn, nil
}
