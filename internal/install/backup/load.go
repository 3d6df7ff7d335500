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
	"aerie/internal/change/text"
	"aerie/internal/install/backup/store"
	"aerie/internal/platform/postgres"
)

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
	if int(found.Major) < a.Postgres {
		return nil, change.Errorf(change.ErrInvalid, "the backup is from Postgres %d, and the server here is %d", a.Postgres, found.Major).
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
		if left := reset(ctx, url, found); left != nil {
			err = change.Errorf(change.ErrUnavailable, "%v; and the database could not be emptied again: %v", err, left).
				Hintf("drop the database %s and create it anew before you try again", conn.Config().Database)
		}
	}()
	client := o.binaries().Clients(int(found.Major), o.Log)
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
func survey(ctx context.Context, conn *pgx.Conn) (store.DestinationRow, error) {
	found, err := store.New(conn).Destination(ctx)
	switch c := conn.Config(); {
	case err != nil:
		return found, fmt.Errorf("look at the database: %w", err)
	case found.Holds != "":
		return found, change.Errorf(change.ErrConflict, "the database %s at %s:%d is not empty: it holds %s", c.Database, c.Host, c.Port, found.Holds).
			Hintf("create an empty one and name it in AERIE_DATABASE__URL, which overrides the backup's database.url")
	case found.PublicOwner == "":
		return found, change.Errorf(change.ErrInvalid, "the database %s has no schema public", c.Database).Hintf("run there: CREATE SCHEMA public")
	}
	return found, nil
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

// reset makes the database as empty as it was found. It has a connection and a deadline of its own, so that it also follows an interrupt.
func reset(ctx context.Context, url string, found store.DestinationRow) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	conn, err := postgres.Attach(ctx, url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	now, err := store.New(conn).Destination(ctx)
	if err != nil {
		return err
	}
	var script []string
	dropNew := func(statement string, names, before []string) {
		for _, name := range names {
			if !slices.Contains(before, name) {
				script = append(script, fmt.Sprintf(statement, postgres.Quote(name)))
			}
		}
	}
	dropNew("DROP SCHEMA %s CASCADE", now.Schemas, found.Schemas)
	dropNew("DROP EXTENSION IF EXISTS %s CASCADE", now.Extensions, found.Extensions)
	given := now.PublicOwner == now.Writer
	if given { // or else public would go with the role's tables
		script = append(script, "ALTER SCHEMA public OWNER TO CURRENT_USER", "DROP OWNED BY "+postgres.Quote(now.Writer)+" CASCADE")
	}
	dropNew("GRANT %s TO CURRENT_USER; DROP OWNED BY %[1]s; DROP ROLE %[1]s", now.Roles, found.Roles)
	if given {
		script = append(script, "ALTER SCHEMA public OWNER TO "+postgres.Quote(found.PublicOwner))
	}
	_, err = conn.Exec(ctx, strings.Join(script, ";\n"))
	return err
}

// A backup dumps the whole database, and names only what it leaves out. A dump that named its schemas
// would lack all that belongs to none, such as casts and large objects.

// unreadable returns pg_dump's arguments that leave out what the service may not read, and a warning of each kind.
func unreadable(ctx context.Context, conn *pgx.Conn) (args, warnings []string, _ error) {
	closed, err := store.New(conn).Unreadable(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("look for what may not be read: %w", err)
	}
	for _, name := range closed.Schemas {
		args = append(args, "--exclude-schema="+postgres.Quote(name))
	}
	if len(closed.Schemas) > 0 {
		warnings = append(warnings, "these schemas are not in the backup, since the user in database.url may not read them: "+strings.Join(closed.Schemas, ", "))
	}
	if closed.LargeObjects {
		args = append(args, "--no-blobs")
		warnings = append(warnings, "the large objects are not in the backup, since the user in database.url may not read them all")
	}
	return args, warnings, nil
}

// notLoaded matches what a new home has already, and event triggers, which would run the owner's code with the service's rights.
var notLoaded = text.LazyRegexp(`^((SCHEMA -|COMMENT - SCHEMA) (public|aerie) |COMMENT - EXTENSION |(COMMENT - )?EVENT TRIGGER )`)

// loadOwners loads all that is not Aerie's. The SQL role loads public, and the service what lies beside it.
func (a *archive) loadOwners(ctx context.Context, dump postgres.Dump, service *pgx.Conn) ([]string, error) {
	// For the time of the load, the SQL role may refer to whatever the service makes.
	rights := func(verb, preposition string) string {
		return fmt.Sprintf("ALTER DEFAULT PRIVILEGES %s USAGE ON SCHEMAS %s %s; ALTER DEFAULT PRIVILEGES %[1]s SELECT, REFERENCES ON TABLES %[2]s %[3]s;",
			verb, preposition, postgres.Quote(dump.Login.User))
	}
	if _, err := service.Exec(ctx, rights("GRANT", "TO")); err != nil {
		return nil, err
	}
	flaws, err := dump.LoadPublic(ctx, service.Config(), func(entry string) bool {
		return !notLoaded().MatchString(entry) && !slices.ContainsFunc(a.Extensions, func(name string) bool { return strings.HasPrefix(entry, "EXTENSION - "+name+" ") })
	})
	if err != nil {
		return nil, err
	}
	revoke, err := store.New(service).ScriptToRevokeLoadRights(ctx, dump.Login.User)
	if err != nil {
		return nil, fmt.Errorf("list the other schemas: %w", err)
	}
	_, err = service.Exec(ctx, rights("REVOKE", "FROM")+revoke)
	return flaws, err
}
