package backup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/postgres"
)

// check restores the database of a backup into a scratch one, and returns the restore's warnings.
// The caller holds the lock that lockBackups takes.
func (o Options) check(ctx context.Context, a *archive, source *pgx.Conn) ([]string, error) {
	o.Log = slog.New(slog.DiscardHandler) // What it would say is about a database that nobody uses.
	warnings, err := o.checkBeside(ctx, a, source)
	// A user who is no superuser may lack the right to make a database, a role or an extension.
	if err != nil && ctx.Err() == nil && source.PgConn().ParameterStatus("is_superuser") != "on" {
		var apart error
		if warnings, apart = o.checkApart(ctx, a); apart == nil {
			return warnings, nil
		}
		err = fmt.Errorf("%w; and on a private server: %w", err, apart)
	}
	if err != nil {
		return nil, change.Errorf(change.ErrUnavailable, "the backup was not kept, since it did not restore: %v", err).
			Hintf("mend what that names, in aerie psql if it is one of your tables, and run aerie backup")
	}
	return warnings, nil
}

// checkBeside uses the server that was backed up. The scratch database has a fixed name, so that
// each check clears away what a crash left of the last.
func (o Options) checkBeside(ctx context.Context, a *archive, source *pgx.Conn) (_ []string, err error) {
	var name, create string
	err = source.QueryRow(ctx, `
		SELECT name, format('CREATE DATABASE %I TEMPLATE template0 ENCODING %L LC_COLLATE %L LC_CTYPE %L', name, pg_encoding_to_char(encoding), datcollate, datctype)
		FROM pg_database, concat('aerie_scratch_', oid) name WHERE datname = current_database()`).Scan(&name, &create)
	if err != nil {
		return nil, err
	}
	address := source.Config().ConnString()
	if err := dropScratch(ctx, address, name); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, dropScratch(ctx, address, name)) }()
	if _, err := source.Exec(ctx, create); err != nil {
		return nil, err
	}
	return o.load(ctx, a, postgres.OnDatabase(address, name), func() error { return nil })
}

// dropScratch has a connection and a deadline of its own, so that it also follows an interrupt.
func dropScratch(ctx context.Context, address, name string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	conn, err := postgres.Attach(ctx, address)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, "DROP DATABASE IF EXISTS "+name+" WITH (FORCE)"); err != nil {
		return err
	}
	_, err = conn.Exec(ctx, fmt.Sprintf("DROP ROLE IF EXISTS %s_sql, %[1]s_read", name))
	return err
}

// checkApart uses a throwaway private server.
func (o Options) checkApart(ctx context.Context, a *archive) (_ []string, err error) {
	dir := o.Home.Path("cache", "scratch")
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	private, err := postgres.StartPrivate(ctx, filepath.Join(dir, "postgres"), filepath.Join(dir, "postgres.log"), o.binaries(), o.Log)
	if err != nil {
		return nil, err
	}
	defer private.Abandon()
	conn, err := postgres.Attach(ctx, private.URL)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	return o.checkBeside(ctx, a, conn)
}
