package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// FormerData is the folder, beside a private server's data, that has the data of the major version
// before. Whoever has made a good backup since may remove it.
const FormerData = "data.old"

// findPrograms sets Bin for the data that exists. If the data's own version is no longer installed
// and a later one is, it first carries the data over to that.
func (p *Private) findPrograms(ctx context.Context) (err error) {
	if p.Bin = installed(ctx, p.binaries.Places, "initdb", func(major int) bool { return major == p.major }); p.Bin != "" {
		return nil
	}
	later := installed(ctx, p.binaries.Places, "initdb", p.laterOrSame)
	if later == "" {
		p.Bin, err = p.binaries.Dir(ctx, p.major, p.log)
		return err
	}
	cause := p.carryOver(ctx, later)
	if cause == nil || ctx.Err() != nil {
		return cause
	}
	if p.Bin, err = p.binaries.Dir(ctx, p.major, p.log); err != nil {
		return change.Errorf(change.ErrUnavailable, "the private database is of Postgres %d, which is no longer installed, and could not be carried over to %s: %v", p.major, later, cause).
			Hintf("its data is untouched: install Postgres %d for one start and stop of Aerie, or restore the newest backup into a new home", p.major)
	}
	p.log.ErrorContext(ctx, "the private database could not be carried over, and runs on a download of its old version", "to", later, "err", cause)
	return nil
}

// carryOver builds the data anew with the programs in bin, and checks it. Only then does it take the old data's place.
func (p *Private) carryOver(ctx context.Context, bin string) (err error) {
	e, current := p.currentExport()
	if !current {
		if p.Bin, err = p.binaries.Dir(ctx, p.major, p.log); err != nil {
			return fmt.Errorf("its last stop left no export, and %w", err)
		}
		if err := p.serve(ctx, "data"); err != nil {
			p.halt()
			return err
		}
		if err := p.exportAndHalt(ctx); err != nil {
			return err
		}
		e, _ = p.currentExport()
	}
	p.log.WarnContext(ctx, "carrying the private database over to a later Postgres", "from", p.major, "to", bin)
	p.Bin = bin
	err = p.buildFrom(ctx, e)
	if p.halt(); err != nil {
		return errors.Join(err, os.RemoveAll(p.path(newData)))
	}
	if err := os.RemoveAll(p.path(FormerData)); err != nil {
		return err
	}
	if err := os.Rename(p.path("data"), p.path(FormerData)); err != nil {
		return err
	}
	if err := os.Rename(p.path(newData), p.path("data")); err != nil {
		return errors.Join(err, p.takeBackFormerData())
	}
	p.major = p.dataMajor()
	return p.dir.Sync()
}

// takeBackFormerData undoes a carrying over that was cut off between its two renames.
func (p *Private) takeBackFormerData() error {
	if _, err := os.Lstat(p.path("data")); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(p.path(FormerData), p.path("data")); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// notForTheServer finds pg_dumpall's lines for psql, and the one role that a new server has already.
var notForTheServer = text.LazyRegexp(`(?m)^(\\(un)?restrict \w+|CREATE ROLE ` + serviceRole + `;)$`)

// buildFrom loads an export into new data, and leaves that server running.
func (p *Private) buildFrom(ctx context.Context, e export) error {
	if err := p.initdb(ctx); err != nil {
		return err
	}
	settings, err := os.ReadFile(p.path("data", "postgresql.auto.conf")) // This has what ALTER SYSTEM has set.
	if err == nil {
		err = os.WriteFile(p.path(newData, "postgresql.auto.conf"), settings, 0o600)
	}
	if err != nil {
		return err
	}
	if err := p.serve(ctx, newData); err != nil {
		return err
	}
	roles, err := os.ReadFile(p.exportPath("roles.sql"))
	if err != nil {
		return err
	}
	login := p.login("postgres")
	conn, err := pgx.ConnectConfig(ctx, login)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	for _, script := range []string{"DROP DATABASE " + DatabaseName, notForTheServer().ReplaceAllString(string(roles), "")} {
		if _, err := conn.Exec(ctx, script); err != nil {
			return fmt.Errorf("make the roles: %w", err)
		}
	}
	for i, database := range e.Databases {
		dump := Dump{Open: func() (io.ReadCloser, error) { return os.Open(p.dumpPath(i)) }, Client: clientIn(p.Bin), Login: login, Lasting: true}
		if err := p.loadDatabase(ctx, dump, database, e.SQLPassword); err != nil {
			return fmt.Errorf("the database %s: %w", database.Name, err)
		}
	}
	return nil
}

var ofTheDatabase = text.LazyRegexp(`^\d+; \d+ \d+ (DATABASE|(ACL|COMMENT) - DATABASE) `)

// loadDatabase makes one database from its dump, and compares it with what was exported.
func (p *Private) loadDatabase(ctx context.Context, dump Dump, database exportedDatabase, sqlPassword string) error {
	if database.Name != dump.Login.Database {
		entries, err := dump.entries(ctx, "--create")
		if err != nil {
			return err
		}
		entries, _ = split(entries, ofTheDatabase().MatchString)
		if err := dump.restoreEntries(ctx, entries, "--create", "--exit-on-error"); err != nil {
			return err
		}
	}
	dump.Login = dump.Login.Copy()
	dump.Login.Database = database.Name
	if database.Name == DatabaseName && sqlPassword != "" {
		dump.Owner = dump.Login.Copy()
		dump.Owner.User, _ = roleNames(DatabaseName)
		dump.Owner.Password, dump.Owner.RuntimeParams["search_path"] = sqlPassword, "public"
	}
	flaws, err := dump.Load(ctx)
	if err != nil {
		return err
	}
	if len(flaws) > 0 {
		p.log.WarnContext(ctx, "in the database that was carried over, "+strings.Join(flaws, "; "))
	}
	counts, err := countRows(ctx, dump.Login)
	if err != nil {
		return err
	}
	for name, want := range database.Counts {
		if got, exists := counts[name]; !exists || got != want {
			return fmt.Errorf("%s came over with a count of %d, and had %d", name, got, want)
		}
	}
	return nil
}
