package postgres

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"aerie/internal/change/text"
	"aerie/internal/platform/postgres/store"
)

// Dump is a dump in pg_dump's custom format, and the way to load it.
//
// pg_restore alone cannot load every database that works. It runs the owner's functions with no
// search path, checks old rows against constraints that only new rows have to meet, and fills
// materialized views in an order that ignores what their functions read.
type Dump struct {
	Open   func() (io.ReadCloser, error)
	Client Client
	Login  *pgx.ConnConfig
	// Args are pg_restore's, and choose what is loaded.
	Args []string
	// Owner, if set, loads the rows of the tables that it owns, so that their functions never run with Login's rights.
	Owner *pgx.ConnConfig
	// Lasting says that the database will be used, and is no throwaway copy.
	Lasting bool

	// beside has the entries that service loads in place of Login.
	beside  map[string]bool
	service *pgx.ConnConfig
}

// ForOneOwner adds the Args that give all that is loaded to the login, and leave out what belongs to the old server.
func ForOneOwner(args ...string) []string {
	return append(args, "--no-owner", "--no-acl", "--no-tablespaces", "--no-publications", "--no-security-labels")
}

// Load loads every row. It returns a sentence for each constraint or materialized view that the
// rows no longer allow, and that is therefore not quite as it was. After an error, part of the
// dump may be loaded.
func (d Dump) Load(ctx context.Context) (flaws []string, _ error) {
	if d.Owner == nil {
		if err := d.LoadAtOnce(ctx); err == nil || ctx.Err() != nil {
			return nil, err
		}
	}
	entries, err := d.entries(ctx)
	if err != nil {
		return nil, err
	}
	return d.loadInSteps(ctx, entries)
}

// LoadAtOnce loads all of the dump as it is, or nothing.
func (d Dump) LoadAtOnce(ctx context.Context) error {
	return d.restore(ctx, nil, "--dbname=", "--single-transaction")
}

// In pg_restore's list, an entry is a line such as "12; 0 16390 TABLE DATA public notes owner".
var fillsView = text.LazyRegexp(`^\d+; 0 \d+ MATERIALIZED VIEW DATA (.*) \S+$`)

func (d Dump) loadInSteps(ctx context.Context, entries []string) (flaws []string, _ error) {
	load := func(by Dump, entries []string, section string) error {
		more, err := by.loadSection(ctx, entries, section)
		flaws = append(flaws, more...)
		return err
	}
	views, entries := split(entries, fillsView().MatchString)
	if err := load(d, entries, "pre-data"); err != nil {
		return nil, err
	}
	owner := d
	owner.Login = cmp.Or(d.Owner, d.Login)
	conn, err := pgx.ConnectConfig(ctx, owner.Login)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	functions, err := giveSearchPath(ctx, conn)
	if err != nil {
		return nil, err
	}
	checks, err := liftChecks(ctx, conn)
	if err != nil {
		return nil, err
	}
	owned, others := split(entries, func(entry string) bool { return strings.HasSuffix(entry, " "+owner.Login.User) })
	if err := load(d, others, "data"); err != nil {
		return nil, err
	}
	if err := load(owner, owned, "data"); err != nil {
		return nil, err
	}
	if err := load(d, entries, "post-data"); err != nil {
		return nil, err
	}
	empty := d.fillViews(ctx, views)
	unmet, err := restoreChecks(ctx, conn, checks)
	if err != nil {
		return nil, err
	}
	return slices.Concat(flaws, empty, unmet), takeSearchPath(ctx, conn, functions, d.Lasting)
}

func split(entries []string, matches func(string) bool) (matching, rest []string) {
	for _, entry := range entries {
		if matches(entry) {
			matching = append(matching, entry)
		} else {
			rest = append(rest, entry)
		}
	}
	return matching, rest
}

// giveSearchPath has the functions in public find their tables whoever calls them, and returns
// those that it changed. From version 17 on, Postgres builds indexes and materialized views with
// a search path of its own, so the session's is not enough.
func giveSearchPath(ctx context.Context, conn *pgx.Conn) (changed []int64, _ error) {
	functions, err := store.New(conn).FunctionsWithoutSearchPath(ctx)
	if err != nil {
		return nil, err
	}
	script := "SET check_function_bodies = off;"
	for _, f := range functions {
		changed, script = append(changed, f.ID), script+f.SetPath
	}
	_, err = conn.Exec(ctx, script)
	return changed, err
}

// takeSearchPath undoes giveSearchPath, as far as a database that lasts can do without.
func takeSearchPath(ctx context.Context, conn *pgx.Conn, functions []int64, lasting bool) error {
	script, err := store.New(conn).ScriptToResetSearchPaths(ctx, store.ScriptToResetSearchPathsParams{Functions: functions, Lasting: lasting})
	if err == nil {
		_, err = conn.Exec(ctx, script)
	}
	return err
}

// liftChecks drops the CHECK constraints in public, which may read the date or another table.
func liftChecks(ctx context.Context, conn *pgx.Conn) ([]store.CheckConstraintsRow, error) {
	checks, err := store.New(conn).CheckConstraints(ctx)
	for _, c := range checks {
		if err == nil {
			_, err = conn.Exec(ctx, c.Drop)
		}
	}
	return checks, err
}

// restoreChecks adds the constraints again. One that old rows break holds for new rows, as it did before.
func restoreChecks(ctx context.Context, conn *pgx.Conn, checks []store.CheckConstraintsRow) (flaws []string, _ error) {
	for _, c := range checks {
		_, err := conn.Exec(ctx, c.Add+";"+c.Comment)
		if _, refused := errors.AsType[*pgconn.PgError](err); refused && !DiskFault(err) {
			flaws = append(flaws, fmt.Sprintf("old rows do not meet the constraint %s of %s, so it is marked NOT VALID", c.Name, c.Holder))
			_, err = conn.Exec(ctx, c.Add+" NOT VALID;"+c.Comment)
		}
		if err != nil {
			return nil, fmt.Errorf("add the constraint %s to %s: %w", c.Name, c.Holder, err)
		}
	}
	return flaws, nil
}

// fillViews goes round the materialized views for as long as one more can be filled.
func (d Dump) fillViews(ctx context.Context, views []string) (flaws []string) {
	for before := 0; before != len(views); {
		before = len(views)
		views = slices.DeleteFunc(views, func(view string) bool { return d.loadEntries(ctx, []string{view}) == nil })
	}
	for _, view := range views {
		name := strings.TrimPrefix(fillsView().FindStringSubmatch(view)[1], "public ")
		flaws = append(flaws, fmt.Sprintf("the query of the materialized view %s fails, so that view is left empty", name))
	}
	return flaws
}

func (d Dump) entries(ctx context.Context, args ...string) ([]string, error) {
	var list strings.Builder
	err := d.restore(ctx, &list, append(args, "--list")...)
	entries, _ := split(strings.Split(list.String(), "\n"), entryNumbers().MatchString)
	return entries, err
}

// loadEntries loads all of the entries or none. They must be for one login.
func (d Dump) loadEntries(ctx context.Context, entries []string, args ...string) error {
	if len(entries) == 0 {
		return nil
	}
	if d.beside[entries[0]] {
		d.Login = d.service
	}
	return d.restoreEntries(ctx, entries, append(args, "--single-transaction")...)
}

func (d Dump) restoreEntries(ctx context.Context, entries []string, args ...string) error {
	list, err := os.CreateTemp("", "aerie-entries-")
	if err != nil {
		return err
	}
	defer os.Remove(list.Name())
	_, err = list.WriteString(strings.Join(entries, "\n") + "\n")
	if err := errors.Join(err, list.Close()); err != nil {
		return err
	}
	// An empty name leaves the database to the environment, where no name is taken for a URL.
	return d.restore(ctx, nil, append(args, "--dbname=", "--use-list="+list.Name())...)
}

// restore runs pg_restore, and not psql, which would run a backslash command that someone had hidden in a name.
func (d Dump) restore(ctx context.Context, out io.Writer, args ...string) error {
	dump, err := d.Open()
	if err != nil {
		return err
	}
	defer dump.Close()
	// The statement that empties the search path stands as text near the dump's start. The one
	// that replaces it is padded, since the dump gives its length.
	const emptyPath = "SELECT pg_catalog.set_config('search_path', '', false);"
	start, err := io.ReadAll(io.LimitReader(dump, 4096))
	if err != nil {
		return err
	}
	start = bytes.Replace(start, []byte(emptyPath), fmt.Appendf(nil, "%-*s", len(emptyPath), "SET search_path = public;"), 1)
	return d.Client.Run(ctx, Call{Program: "pg_restore", Args: slices.Concat(d.Args, args), Login: d.Login, In: io.MultiReader(bytes.NewReader(start), dump), Out: out})
}
