package backup

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change/text"
	"aerie/internal/platform/postgres"
)

// A backup dumps the whole database, and names only what it leaves out. A dump that named its schemas
// would lack all that belongs to none, such as casts and large objects.

// isOtherSchema is true of a row of pg_namespace that the owner has made beside public.
const isOtherSchema = `nspname !~ '^(pg_|(information_schema|aerie|aerie_log|public)$)'`

// unreadable returns pg_dump's arguments that leave out what the service may not read, and a warning of each kind.
func unreadable(ctx context.Context, conn *pgx.Conn) (args, warnings []string, _ error) {
	var schemas []string
	var largeObjects bool
	err := conn.QueryRow(ctx, `
		SELECT ARRAY(SELECT nspname::text FROM pg_namespace n WHERE `+isOtherSchema+` AND (NOT has_schema_privilege(n.oid, 'USAGE') OR EXISTS (
		        SELECT FROM pg_class c WHERE relnamespace = n.oid AND relkind IN ('r', 'p', 'S')
		           AND (NOT has_table_privilege(c.oid, 'SELECT') OR row_security_active(c.oid)))) ORDER BY 1),
		    EXISTS (SELECT FROM pg_largeobject_metadata WHERE NOT pg_has_role(lomowner, 'USAGE') AND NOT EXISTS (
		        SELECT FROM aclexplode(lomacl) WHERE privilege_type = 'SELECT' AND (grantee = 0 OR pg_has_role(grantee, 'USAGE'))))`).
		Scan(&schemas, &largeObjects)
	if err != nil {
		return nil, nil, fmt.Errorf("look for what may not be read: %w", err)
	}
	for _, name := range schemas {
		args = append(args, "--exclude-schema="+postgres.Quote(name))
	}
	if len(schemas) > 0 {
		warnings = append(warnings, "these schemas are not in the backup, since the user in database.url may not read them: "+strings.Join(schemas, ", "))
	}
	if largeObjects {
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
	// A view reads with its owner's rights, so the SQL role goes on reading what its views show.
	var revoke string
	err = service.QueryRow(ctx, `
		WITH made AS (SELECT oid, nspname FROM pg_namespace WHERE `+isOtherSchema+` AND pg_get_userbyid(nspowner) = current_user)
		SELECT concat((SELECT string_agg(format('REVOKE USAGE ON SCHEMA %I FROM %I;', nspname, $1::text), '') FROM made),
		    (SELECT string_agg(format('REVOKE %s ON %I.%I FROM %I;', CASE WHEN EXISTS (
		            SELECT FROM pg_depend d JOIN pg_rewrite r ON (d.classid, d.objid) = (r.tableoid, r.oid) JOIN pg_class v ON v.oid = r.ev_class
		            WHERE (d.refclassid, d.refobjid) = (c.tableoid, c.oid) AND v.relnamespace = 'public'::regnamespace)
		        THEN 'REFERENCES' ELSE 'ALL' END, nspname, relname, $1::text), '')
		     FROM pg_class c JOIN made ON made.oid = relnamespace WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND pg_get_userbyid(relowner) = current_user))`,
		dump.Login.User).Scan(&revoke)
	if err != nil {
		return nil, fmt.Errorf("list the other schemas: %w", err)
	}
	_, err = service.Exec(ctx, rights("REVOKE", "FROM")+revoke)
	return flaws, err
}
