package postgres

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"aerie/internal/change"
	"aerie/internal/platform/process"
	"aerie/sql"
)

// RunningURL logs in to the private server that another process runs on dir.
// It is "" while there is none.
func RunningURL(dir string) string {
	_, socket := readPIDFile(filepath.Join(dir, "data", "postmaster.pid"))
	password, err := os.ReadFile(filepath.Join(dir, "password"))
	if err != nil || socket == "" || !process.Held(filepath.Join(dir, "running.lock")) {
		return ""
	}
	return privateURL(socket, string(password))
}

// SocketPrefix is the start of the path of the folder in which the private server of dir has its socket.
func SocketPrefix(dir string) string {
	return fmt.Sprintf("/tmp/%s%.4x-", socketPrefix, sha256.Sum256([]byte(dir)))
}

// SocketOf returns the Unix socket that a database's URL names, or "".
func SocketOf(address string) string {
	c, err := pgconn.ParseConfig(address)
	if err != nil {
		return ""
	}
	if network, socket := pgconn.NetworkAddress(c.Host, c.Port); network == "unix" {
		return socket
	}
	return ""
}

// Attach makes one connection as the service's role. Unlike Open, it neither claims
// the database nor changes it.
func Attach(ctx context.Context, address string) (*pgx.Conn, error) {
	config, err := parse(address)
	if err != nil {
		return nil, err
	}
	return dial(ctx, config.ConnConfig, "start that server, or name another in AERIE_DATABASE__URL")
}

// dial connects. hint is the next step where the failure names no better one.
func dial(ctx context.Context, c *pgx.ConnConfig, hint string) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, c)
	if err != nil {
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

// Join is Open for a process beside the service. It has only the service's role, and neither claims
// the database nor changes it.
func Join(ctx context.Context, address string) (*DB, error) {
	conn, err := Attach(ctx, address)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	if has, known := versions(ctx, conn); has != known {
		return nil, change.Errorf(change.ErrConflict, "the database is at version %d, and this Aerie is for %d", has, known).Hintf("start the same release's aerie serve on it first")
	}
	config, _ := parse(address) // Attach has
	pool, err := pgxpool.NewWithConfig(ctx, config)
	return &DB{Service: pool}, err
}

// versions returns the last migration that the database has, and the last that this Aerie knows.
func versions(ctx context.Context, conn *pgx.Conn) (has, known int64) {
	_ = conn.QueryRow(ctx, "SELECT max(version_id) FROM migrations").Scan(&has) // with no such table, it is at 0
	// The files are built in, and each name starts with its number.
	files, _ := fs.ReadDir(sql.Migrations, "migrations")
	known, _ = goose.NumericComponent(files[len(files)-1].Name())
	return has, known
}

// Outdated reports whether an earlier release has used the database, so that Open would migrate it.
func Outdated(ctx context.Context, conn *pgx.Conn) (bool, error) {
	has, known := versions(ctx, conn)
	var queueHas int
	if conn.QueryRow(ctx, "SELECT max(version) FROM river_migration").Scan(&queueHas) != nil { // No start has got to its end.
		return false, ctx.Err()
	}
	queue, err := rivermigrate.New(riverpgxv5.New(nil), nil)
	if err != nil {
		return false, err
	}
	return has < known || (has == known && queueHas < len(queue.AllVersions())), nil
}

// OnDatabase returns address with another database in it.
func OnDatabase(address, database string) string {
	u, err := url.Parse(address)
	if err != nil || !strings.HasPrefix(u.Scheme, "postgres") {
		return address + " dbname=" + database
	}
	query := u.Query()
	query.Del("dbname")
	query.Del("database")
	u.Path, u.RawQuery = "/"+database, query.Encode()
	return u.String()
}
