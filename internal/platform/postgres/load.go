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
func giveSearchPath(ctx context.Context, conn *pgx.Conn) ([]uint32, error) {
	rows, _ := conn.Query(ctx, `
		SELECT p.oid, format('ALTER ROUTINE %s SET search_path = public;', p.oid::regprocedure)
		FROM pg_proc p JOIN pg_language l ON l.oid = prolang
		WHERE pronamespace = 'public'::regnamespace AND prokind = 'f' AND lanname NOT IN ('c', 'internal') AND prosqlbody IS NULL
		  AND pg_has_role(proowner, 'USAGE') AND NOT EXISTS (SELECT FROM unnest(proconfig) c WHERE starts_with(c, 'search_path='))
		  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = p.tableoid AND objid = p.oid AND deptype = 'e')`)
	var functions []uint32
	var oid uint32
	var statement, script string
	_, err := pgx.ForEachRow(rows, []any{&oid, &statement}, func() error {
		functions, script = append(functions, oid), script+statement
		return nil
	})
	if err == nil {
		_, err = conn.Exec(ctx, "SET check_function_bodies = off;"+script)
	}
	return functions, err
}

// takeSearchPath undoes giveSearchPath. In a database that lasts, on version 17 or later, a function
// that an index or a materialized view calls keeps its path, since those could not be rebuilt without.
func takeSearchPath(ctx context.Context, conn *pgx.Conn, functions []uint32, lasting bool) error {
	var script string
	err := conn.QueryRow(ctx, `
		SELECT coalesce(string_agg(format('ALTER ROUTINE %s RESET search_path;', f::regprocedure), ''), '') FROM unnest($1::oid[]) f
		WHERE NOT ($2 AND current_setting('server_version_num')::int >= 170000 AND EXISTS (
		    SELECT FROM pg_depend d LEFT JOIN pg_rewrite r ON d.classid = r.tableoid AND d.objid = r.oid
		    JOIN pg_class c ON c.oid = r.ev_class OR (d.classid = c.tableoid AND d.objid = c.oid)
		    WHERE refclassid = 'pg_proc'::regclass AND refobjid = f AND relkind IN ('m', 'v', 'i', 'I')))`, functions, lasting).Scan(&script)
	if err == nil {
		_, err = conn.Exec(ctx, script)
	}
	return err
}

// check is a CHECK constraint of a table or a domain, with the statements that drop it, add it and comment on it.
type check struct{ Name, On, Drop, Add, Comment string }

// liftChecks drops the CHECK constraints in public, which may read the date or another table.
func liftChecks(ctx context.Context, conn *pgx.Conn) ([]check, error) {
	rows, _ := conn.Query(ctx, `
		SELECT conname::text, relname::text, format('ALTER TABLE public.%I DROP CONSTRAINT %I', relname, conname),
		    format('ALTER TABLE public.%I ADD CONSTRAINT %I %s', relname, conname, pg_get_constraintdef(k.oid)),
		    format('COMMENT ON CONSTRAINT %I ON public.%I IS %L', conname, relname, obj_description(k.oid, 'pg_constraint'))
		FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
		WHERE contype = 'c' AND convalidated AND coninhcount = 0 AND relnamespace = 'public'::regnamespace AND pg_has_role(relowner, 'USAGE')
		UNION ALL SELECT conname::text, typname::text, format('ALTER DOMAIN public.%I DROP CONSTRAINT %I', typname, conname),
		    format('ALTER DOMAIN public.%I ADD CONSTRAINT %I %s', typname, conname, pg_get_constraintdef(k.oid)),
		    format('COMMENT ON CONSTRAINT %I ON DOMAIN public.%I IS %L', conname, typname, obj_description(k.oid, 'pg_constraint'))
		FROM pg_constraint k JOIN pg_type t ON t.oid = contypid
		WHERE contype = 'c' AND convalidated AND typnamespace = 'public'::regnamespace AND pg_has_role(typowner, 'USAGE')
		  AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = t.tableoid AND objid = t.oid AND deptype = 'e')
		ORDER BY 2, 1`)
	checks, err := pgx.CollectRows(rows, pgx.RowToStructByPos[check])
	for _, c := range checks {
		if err == nil {
			_, err = conn.Exec(ctx, c.Drop)
		}
	}
	return checks, err
}

// restoreChecks adds the constraints again. One that old rows break holds for new rows, as it did before.
func restoreChecks(ctx context.Context, conn *pgx.Conn, checks []check) (flaws []string, _ error) {
	for _, c := range checks {
		_, err := conn.Exec(ctx, c.Add+";"+c.Comment)
		if _, refused := errors.AsType[*pgconn.PgError](err); refused && !DiskFault(err) {
			flaws = append(flaws, fmt.Sprintf("old rows do not meet the constraint %s of %s, so it is marked NOT VALID", c.Name, c.On))
			_, err = conn.Exec(ctx, c.Add+" NOT VALID;"+c.Comment)
		}
		if err != nil {
			return nil, fmt.Errorf("add the constraint %s to %s: %w", c.Name, c.On, err)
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
