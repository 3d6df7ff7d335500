package backup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change/text"
	"aerie/internal/install/backup/store"
	"aerie/internal/platform/postgres"
)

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
