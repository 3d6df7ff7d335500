package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/postgres"
)

// blank is an empty database as it was found, and as a failed restore leaves it.
type blank struct {
	major               int
	publicOwner         string
	extensions, schemas []string
	// writer and reader are the lesser roles' names, and roles those of them that exist.
	writer, reader string
	roles          []string
}

// load fills the database at url, and then calls finish. If either fails, it empties it again.
// It returns a sentence for each thing that is not quite as it was.
func (o Options) load(ctx context.Context, a *archive, url string, finish func() error) (flaws []string, err error) {
	conn, err := postgres.Attach(ctx, url)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	found, err := survey(ctx, conn)
	if err != nil {
		return nil, err
	}
	if found.major < a.Postgres {
		return nil, change.Errorf(change.ErrInvalid, "the backup is from Postgres %d, and the server here is %d", a.Postgres, found.major).
			Hintf("install Postgres %d or later, or name such a server in AERIE_DATABASE__URL", a.Postgres)
	}
	// Only one who made the schema may clean up, so a database in use is never emptied.
	if _, err := conn.Exec(ctx, "CREATE SCHEMA "+postgres.Schema); err != nil {
		return nil, change.Errorf(change.ErrForbidden, "the schema %s cannot be made: %v", postgres.Schema, err).
			Hintf("make the user in database.url the owner of its database")
	}
	defer func() {
		if err == nil {
			return
		}
		if left := found.reset(ctx, url); left != nil {
			err = change.Errorf(change.ErrUnavailable, "%v; and the database could not be emptied again: %v", err, left).
				Hintf("drop the database %s and create it anew before you try again", conn.Config().Database)
		}
	}()
	client := o.binaries().Clients(found.major, o.Log)
	own := a.dump(client, conn.Config(), "--schema="+postgres.Schema)
	if err := own.LoadAtOnce(ctx); err != nil {
		return nil, err
	}
	// Opening it gives the roles their rights as in any new home, and refuses a newer Aerie's tables.
	db, err := postgres.Open(ctx, url, o.Log)
	if errors.Is(err, change.ErrForbidden) && strings.Contains(change.Hint(err), "PASSWORD") {
		// The passwords in that hint would go with the clean-up.
		return nil, change.Errorf(change.ErrForbidden, "%v", err).
			Hintf("have an administrator run: ALTER ROLE %s CREATEDB CREATEROLE;", postgres.Quote(conn.Config().User))
	} else if err != nil {
		return nil, err
	}
	defer db.Close()
	if err := preparePublic(ctx, db, a.Extensions); err != nil {
		return nil, err
	}
	// As the SQL role, which thus owns it all, and lends the owner's functions no higher rights.
	if flaws, err = a.loadOwners(ctx, a.dump(client, db.SQL.Config().ConnConfig), conn); err != nil {
		return nil, err
	}
	return flaws, finish()
}

// survey refuses a database that holds anything but extensions.
func survey(ctx context.Context, conn *pgx.Conn) (b blank, _ error) {
	var held string
	err := conn.QueryRow(ctx, `
		WITH names AS (SELECT left(current_database(), 58) || '_sql' AS writer, left(current_database(), 58) || '_read' AS reader),
		objects AS (
		    SELECT tableoid, oid, relnamespace AS namespace, relname AS name FROM pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S', 'f')
		    UNION ALL SELECT tableoid, oid, pronamespace, proname FROM pg_proc
		    UNION ALL SELECT tableoid, oid, typnamespace, typname FROM pg_type WHERE typtype IN ('d', 'e', 'r'))
		SELECT coalesce((SELECT 'an Aerie''s data' FROM pg_namespace WHERE nspname = 'aerie'),
		        (SELECT min(format('%I.%I', nspname, name)) FROM objects o JOIN pg_namespace n ON n.oid = o.namespace
		         WHERE nspname !~ '^(pg_|information_schema$)'
		           AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = o.tableoid AND objid = o.oid AND deptype = 'e')),
		        (SELECT 'the large object ' || min(oid) FROM pg_largeobject_metadata), ''),
		    current_setting('server_version_num')::int / 10000,
		    coalesce((SELECT pg_get_userbyid(nspowner)::text FROM pg_namespace WHERE nspname = 'public'), ''),
		    ARRAY(SELECT extname::text FROM pg_extension), ARRAY(SELECT nspname::text FROM pg_namespace),
		    writer, reader, ARRAY(SELECT rolname::text FROM pg_roles WHERE rolname IN (writer, reader))
		FROM names`).Scan(&held, &b.major, &b.publicOwner, &b.extensions, &b.schemas, &b.writer, &b.reader, &b.roles)
	switch c := conn.Config(); {
	case err != nil:
		return b, fmt.Errorf("look at the database: %w", err)
	case held != "":
		return b, change.Errorf(change.ErrConflict, "the database %s at %s:%d is not empty: it holds %s", c.Database, c.Host, c.Port, held).
			Hintf("create an empty one and name it in AERIE_DATABASE__URL, which overrides the backup's database.url")
	case b.publicOwner == "":
		return b, change.Errorf(change.ErrInvalid, "the database %s has no schema public", c.Database).Hintf("run there: CREATE SCHEMA public")
	}
	return b, nil
}

// dump is the backup's dump, or the part of it that args choose.
func (a *archive) dump(client postgres.Client, login *pgx.ConnConfig, args ...string) postgres.Dump {
	open := func() (io.ReadCloser, error) { return a.zip.Open(dumpName) }
	return postgres.Dump{Open: open, Client: client, Login: login, Args: postgres.ForOneOwner(args...), Lasting: true}
}

// preparePublic drops the tables and views that a new home starts with, and makes the extensions,
// which the SQL role may not.
func preparePublic(ctx context.Context, db *postgres.DB, extensions []string) error {
	rows, _ := db.SQL.Query(ctx, "SELECT format('public.%I', tablename) FROM pg_tables WHERE schemaname = 'public' AND tableowner = current_user")
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err == nil && len(tables) > 0 {
		_, err = db.SQL.Exec(ctx, "DROP TABLE "+strings.Join(tables, ", ")+" CASCADE")
	}
	if err != nil {
		return fmt.Errorf("make room for the owner's tables: %w", err)
	}
	for _, name := range extensions {
		if _, err := db.Service.Exec(ctx, "CREATE EXTENSION IF NOT EXISTS "+postgres.Quote(name)+" SCHEMA public CASCADE"); err != nil {
			return change.Errorf(change.ErrUnavailable, "the extension %s cannot be made: %v", name, err).
				Hintf("install it on the server, or have an administrator create it in the empty database")
		}
	}
	return nil
}

// reset has a connection and a deadline of its own, so that it also follows an interrupt.
func (b blank) reset(ctx context.Context, url string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	conn, err := postgres.Attach(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var roles, extensions, schemas []string
	var given bool
	err = conn.QueryRow(ctx, `
		SELECT ARRAY(SELECT rolname::text FROM pg_roles WHERE rolname IN ($1, $2)),
		    ARRAY(SELECT extname::text FROM pg_extension WHERE extname <> ALL ($3)),
		    ARRAY(SELECT nspname::text FROM pg_namespace WHERE nspname <> ALL ($4) AND nspname !~ '^pg_'),
		    (SELECT pg_get_userbyid(nspowner) = $1 FROM pg_namespace WHERE nspname = 'public')`,
		b.writer, b.reader, b.extensions, b.schemas).Scan(&roles, &extensions, &schemas, &given)
	if err != nil {
		return err
	}
	var script []string
	for _, name := range schemas {
		script = append(script, "DROP SCHEMA "+postgres.Quote(name)+" CASCADE")
	}
	for _, name := range extensions {
		script = append(script, "DROP EXTENSION IF EXISTS "+postgres.Quote(name)+" CASCADE")
	}
	if given { // or else public would go with the role's tables
		script = append(script, "ALTER SCHEMA public OWNER TO CURRENT_USER", "DROP OWNED BY "+postgres.Quote(b.writer)+" CASCADE")
	}
	for _, role := range roles {
		if !slices.Contains(b.roles, role) {
			script = append(script, fmt.Sprintf("GRANT %s TO CURRENT_USER; DROP OWNED BY %[1]s; DROP ROLE %[1]s", postgres.Quote(role)))
		}
	}
	if given {
		script = append(script, "ALTER SCHEMA public OWNER TO "+postgres.Quote(b.publicOwner))
	}
	_, err = conn.Exec(ctx, strings.Join(script, ";\n"))
	return err
}
