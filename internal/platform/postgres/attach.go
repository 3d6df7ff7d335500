package postgres

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"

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
	return privateURL(lines[socketLine], string(password))
}

// Attach makes one connection as the service's role. Unlike Open, it neither claims
// the database nor changes it.
func Attach(ctx context.Context, address string) (*pgx.Conn, error) {
	config, err := parse(address)
	if err != nil {
		return nil, err
	}
	c := config.ConnConfig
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
