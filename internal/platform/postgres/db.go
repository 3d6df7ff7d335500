// Package postgres gives Aerie its database: a private server where there is no
// other, the migrations, the three roles, and the job queue.
// Start reading at Open in db.go.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"strings"
	"sync"
	"time"

	"aerie/internal/platform/postgres/reshape"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"

	"aerie/internal/change"
	"aerie/internal/platform/poll"
	"aerie/sql"
)

// Schema holds Aerie's own tables. The owner's are in public.
const Schema = "aerie"

// Postgres's error codes.
const (
	duplicateDatabase = "42P04"
	noSuchDatabase    = "3D000"
	noPrivilege       = "42501"
	noSuchRole        = "42704"
	wrongPassword     = "28P01"
	queryCanceled     = "57014"
	adminShutdown     = "57P01"
	diskFull          = "53100"
	ioError           = "58030"
)

const tryClaim = "SELECT pg_try_advisory_lock(7421, 0)"

// DB is the database, on each of its three logins.
type DB struct {
	// Service is the only way to the schema aerie.
	Service *pgxpool.Pool
	// SQL owns public. Whatever writes there goes through it, so that a trigger
	// never runs with the service's rights.
	SQL *pgxpool.Pool
	// Reader can only read public.
	Reader *pgxpool.Pool

	// Major is the server's major version.
	Major int

	// queries is the reading role's too, and serves only Query, so that slow queries
	// cannot take the connections that the service reads with.
	queries *pgxpool.Pool

	claim     *pgx.Conn
	stopClaim func()
}

// Open connects, claims the database for this service, and brings it up to date.
func Open(ctx context.Context, url string, log *slog.Logger) (_ *DB, err error) {
	config, err := parse(url)
	if err != nil {
		return nil, err
	}
	db := &DB{}
	defer func() {
		if err != nil {
			db.Close()
		}
	}()
	if err := db.connect(ctx, config); err != nil {
		return nil, err
	}
	db.keepClaim(ctx, log)
	if err := db.migrate(ctx, log); err != nil {
		return nil, err
	}
	return db, db.openRoles(ctx, config)
}

func parse(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil { // its text may quote the password
		return nil, change.Errorf(change.ErrInvalid, "database.url is not a Postgres address").
			Hintf("write it as postgres://user:password@host:5432/personal_os, with special characters %%-encoded")
	}
	// Each connection is a process of some megabytes in the server, so those that a burst needed are soon closed.
	config.MaxConns, config.MaxConnIdleTime = 12, 90*time.Second
	config.ConnConfig.Tracer = preferReuse{}
	config.ConnConfig.RuntimeParams["application_name"] = "aerie"
	// Nothing that the SQL role puts in public may stand in for a built-in function.
	config.ConnConfig.RuntimeParams["search_path"] = Schema
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	return config, nil
}

func supportedMajor(ctx context.Context, conn *pgx.Conn) (major int, err error) {
	err = conn.QueryRow(ctx, "SELECT current_setting('server_version_num')::int / 10000").Scan(&major)
	if err == nil && major < oldestMajor {
		err = change.Errorf(change.ErrInvalid, "the server at database.url is Postgres %d", major).Hintf("use %d or later", oldestMajor)
	}
	return major, err
}

func (db *DB) connect(ctx context.Context, config *pgxpool.Config) (err error) {
	c := config.ConnConfig
	if db.claim, err = dial(ctx, c, "start that server or correct database.url; with no database.url, Aerie runs a Postgres of its own"); err != nil {
		return err
	}
	if db.Major, err = supportedMajor(ctx, db.claim); err != nil {
		return err
	}
	// Two services would recover each other's applies. A killed one's lock goes in a moment.
	waiting, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	var mine bool
	if poll.Until(waiting, func() bool {
		err = db.claim.QueryRow(ctx, tryClaim).Scan(&mine)
		return mine || err != nil
	}) != nil {
		return change.Errorf(change.ErrConflict, "another aerie serve is using the database %s", c.Database).
			Hintf("stop it, or give this home a database of its own")
	}
	if err != nil {
		return err
	}
	db.Service, err = pgxpool.NewWithConfig(ctx, config)
	return err
}

// keepClaim claims the database again whenever a restart of the server ends the claim.
func (db *DB) keepClaim(ctx context.Context, log *slog.Logger) {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	var done sync.WaitGroup
	db.stopClaim = func() { stop(); done.Wait() }
	done.Go(func() {
		for warned := false; ; {
			_, _ = db.claim.WaitForNotification(ctx) // none comes: it returns when the connection ends
			_ = db.claim.Close(ctx)
			if poll.Sleep(ctx, 250*time.Millisecond) != nil {
				return
			}
			conn, err := pgx.ConnectConfig(ctx, db.claim.Config())
			if err != nil {
				continue
			}
			var mine bool
			err = conn.QueryRow(ctx, tryClaim).Scan(&mine)
			if db.claim = conn; !mine {
				_ = conn.Close(ctx)
			}
			taken := err == nil && !mine
			if taken && !warned {
				log.ErrorContext(ctx, "another aerie serve took the database while the connection was down; stop one of the two")
			}
			warned = taken
		}
	})
}

func (db *DB) migrate(ctx context.Context, log *slog.Logger) error {
	if _, err := db.Service.Exec(ctx, "CREATE SCHEMA IF NOT EXISTS "+Schema); err != nil {
		return change.Errorf(change.ErrForbidden, "the schema %s cannot be made: %v", Schema, err).
			Hintf("make the user in database.url the owner of its database")
	}
	files, _ := fs.Sub(sql.Migrations, "migrations") // It fails only for a malformed name.
	handle := stdlib.OpenDBFromPool(db.Service)
	defer handle.Close()
	own, err := goose.NewProvider(goose.DialectPostgres, handle, files, goose.WithTableName(Schema+".migrations"), goose.WithGoMigrations(reshape.Migration(db.Service)))
	if err != nil {
		return err
	}
	has, known, err := own.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("read the database's version: %w", err)
	}
	if has > known {
		return change.Errorf(change.ErrConflict, "the database is at version %d, and this Aerie knows only %d", has, known).Hintf("upgrade Aerie")
	}
	if _, err := own.Up(ctx); err != nil {
		return fmt.Errorf("migrate the database: %w", err)
	}
	queue, err := rivermigrate.New(riverpgxv5.New(db.Service), &rivermigrate.Config{Schema: Schema, Logger: quiet(log)})
	if err == nil {
		_, err = queue.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	return nil
}

// Shrink closes the pools' connections, each when it is free. One that has worked hard holds several megabytes in the server.
func (db *DB) Shrink() {
	for _, pool := range []*pgxpool.Pool{db.queries, db.Reader, db.SQL, db.Service} {
		pool.Reset()
	}
}

// Close ends every connection.
func (db *DB) Close() {
	for _, pool := range []*pgxpool.Pool{db.queries, db.Reader, db.SQL, db.Service} {
		if pool != nil {
			pool.Close()
		}
	}
	if db.stopClaim != nil {
		db.stopClaim()
	}
	if db.claim != nil {
		_ = db.claim.Close(context.Background())
	}
}

// Down reports whether err says that the server cannot be reached.
func Down(err error) bool {
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[*net.OpError](err)
	return connecting || network || strings.HasPrefix(code(err), "57P") || strings.HasPrefix(code(err), "08") ||
		errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed)
}

// DiskFault reports whether err says that the server's disk is full or failing.
func DiskFault(err error) bool { return code(err) == diskFull || code(err) == ioError }

// CheckWrite returns an error unless the database can store something new. It makes a table and
// takes it back, since a row could fit into a page that a full disk already holds.
func (db *DB) CheckWrite(ctx context.Context) error {
	tx, err := db.Service.Begin(ctx)
	if err != nil {
		return err
	}
	_, err = tx.Exec(ctx, "CREATE TABLE aerie.write_check AS SELECT 1")
	return cmp.Or(err, tx.Rollback(ctx))
}

func code(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

// innermost drops the driver's account of each address that it tried.
func innermost(err error) error {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return errors.New(e.Message)
	}
	if e, ok := errors.AsType[*net.OpError](err); ok {
		return e.Err
	}
	return err
}

// OrZero takes the result of a query for one row, and gives the zero value in place of the error that there is none.
func OrZero[Row any](row Row, err error) (Row, error) {
	if errors.Is(err, pgx.ErrNoRows) {
		return *new(Row), nil
	}
	return row, err
}
