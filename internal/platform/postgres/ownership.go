package postgres

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
)

// Changes is what adopting a database takes. Its JSON form is public.
type Changes struct {
	// Statements is empty for a database that is adopted already.
	Statements []string `json:"statements"`
	// Notes says what the statements do not make plain.
	Notes []string `json:"notes"`
}

func (c *Changes) add(format string, args ...any) {
	c.Statements = append(c.Statements, fmt.Sprintf(format, args...)+";")
}

func (c *Changes) note(format string, args ...any) {
	c.Notes = append(c.Notes, fmt.Sprintf(format, args...))
}

// object is public itself, or something in it that belongs to no extension.
type object struct {
	// Kind is its word in ALTER, and Name is quoted and qualified.
	Kind, Name, Owner string
	OwnerInherits     bool
	// Follows is a column's sequence, which changes owner with its table.
	Follows bool
	// Borrows is a view of something that is not adopted, read with its owner's rights.
	Borrows bool
	// Unread is a table or view that the reading role may not read.
	Unread               bool
	RowSecurity, Definer bool
}

const objectsQuery = `
WITH extension AS (SELECT classid, objid FROM pg_depend WHERE deptype = 'e'),
found (rank, catalog, id, owner, kind) AS (
    SELECT 0, 'pg_namespace'::regclass, oid,
           CASE WHEN nspowner = 'pg_database_owner'::regrole THEN (SELECT datdba FROM pg_database WHERE datname = current_database()) ELSE nspowner END, 'SCHEMA'
    FROM pg_namespace WHERE nspname = 'public'
    UNION ALL
    SELECT CASE relkind WHEN 'S' THEN 2 ELSE 1 END, 'pg_class', oid, relowner,
           CASE relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' WHEN 'f' THEN 'FOREIGN TABLE' WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END
    FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p', 'v', 'm', 'f', 'S')
    UNION ALL
    SELECT 3, 'pg_type', oid, typowner, 'TYPE' FROM pg_type WHERE typnamespace = 'public'::regnamespace
    UNION ALL
    SELECT 4, 'pg_proc', oid, proowner, 'ROUTINE' FROM pg_proc WHERE pronamespace = 'public'::regnamespace
)
SELECT kind, (pg_identify_object(catalog, id, 0)).identity, o.rolname::text, o.rolinherit,
       kind = 'SEQUENCE' AND EXISTS (
           SELECT FROM pg_depend WHERE (classid, objid, refclassid) = (catalog, id, catalog) AND deptype IN ('a', 'i')),
       kind LIKE '%VIEW' AND EXISTS (
           SELECT FROM pg_rewrite w
           JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = ('pg_rewrite'::regclass, w.oid, catalog)
           JOIN pg_class used ON used.oid = d.refobjid
           WHERE w.ev_class = id AND NOT has_table_privilege('public', used.oid, 'SELECT')
             AND (used.relnamespace <> 'public'::regnamespace OR (catalog, used.oid) IN (TABLE extension))),
       rank = 1 AND NOT coalesce(has_table_privilege((SELECT oid FROM pg_roles WHERE rolname = $1), c.oid, 'SELECT'), false),
       coalesce(c.relrowsecurity, false), coalesce(p.prosecdef, false)
FROM found
JOIN pg_roles o ON o.oid = owner
LEFT JOIN pg_class c ON rank = 1 AND c.oid = id
LEFT JOIN pg_proc p ON rank = 4 AND p.oid = id
WHERE (catalog, id) NOT IN (TABLE extension)
  -- Row types, array types and a range's constructors are parts of something else.
  AND (rank < 3 OR NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid) = (catalog, id) AND deptype = 'i'))
ORDER BY rank, 2`

// lesserRole is the state of the SQL role or the reading role, which need not exist.
type lesserRole struct {
	Exists, Connects, UsesPublic bool
	// Foreign is a role of that name which is someone's own, or has rights that Aerie's must not.
	Foreign bool
}

const lesserRoleQuery = `
SELECT r.oid IS NOT NULL,
       has_database_privilege(coalesce(rolname, 'public'), current_database(), 'CONNECT'),
       has_schema_privilege(coalesce(rolname, 'public'), 'public', 'USAGE'),
       coalesce(rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication OR EXISTS (SELECT FROM pg_auth_members WHERE member = r.oid)
           OR (rolcanlogin AND NOT EXISTS (SELECT FROM pg_tables WHERE (schemaname, tablename) = ('aerie', 'logins'))), false)
FROM (SELECT) one LEFT JOIN pg_roles r ON rolname = $1`

// survey works out the changes that are left to make.
func survey(ctx context.Context, conn *pgx.Conn) (Changes, error) {
	c := Changes{Statements: []string{}, Notes: []string{}}
	var database, user string
	var superuser, creates, openToAll bool
	err := conn.QueryRow(ctx, `
		SELECT current_database(), current_user, current_setting('is_superuser')::bool,
		       has_database_privilege(current_database(), 'CREATE'), has_schema_privilege('public', 'public', 'CREATE')`,
	).Scan(&database, &user, &superuser, &creates, &openToAll)
	if err != nil {
		return c, err
	}
	writer, reader := roleNames(database)
	var grants Changes
	for _, name := range []string{writer, reader} {
		rows, _ := conn.Query(ctx, lesserRoleQuery, name)
		role, err := pgx.CollectOneRow(rows, pgx.RowToStructByPos[lesserRole])
		if err != nil {
			return c, err
		}
		if role.Foreign {
			return c, change.Errorf(change.ErrConflict, "Aerie needs the role name %s, and a role of that name has a login or rights that Aerie did not give it", name).
				Hintf("rename that role, or drop it if it is left from an earlier database, then try again")
		}
		if !role.Exists {
			c.add("CREATE ROLE %s", Quote(name))
		}
		if !role.Connects {
			grants.add("GRANT CONNECT ON DATABASE %s TO %s", Quote(database), Quote(name))
		}
		if !role.UsesPublic && name == reader {
			grants.add("GRANT USAGE ON SCHEMA public TO %s", Quote(name))
		}
	}
	if !creates {
		grants.add("GRANT CREATE ON DATABASE %s TO %s", Quote(database), Quote(user))
	}
	rows, _ := conn.Query(ctx, objectsQuery, reader)
	objects, err := pgx.CollectRows(rows, pgx.RowToStructByPos[object])
	if err != nil {
		return c, err
	}
	former := formerOwners(objects, writer, reader)
	if len(former) > 0 && !superuser && !slices.Contains(former, user) { // only a member may give a role something
		c.add("GRANT %s TO %s", Quote(writer), Quote(user))
	}
	for _, owner := range former {
		c.add("GRANT %s TO %s", Quote(writer), Quote(owner))
		c.note("%s keeps an owner's rights as a member of %s, and so has them over all of public.", owner, writer)
		grants.add("ALTER DEFAULT PRIVILEGES FOR ROLE %s IN SCHEMA public GRANT SELECT ON TABLES TO %s, %s", Quote(owner), Quote(writer), Quote(reader))
		grants.add("ALTER DEFAULT PRIVILEGES FOR ROLE %s IN SCHEMA public GRANT SELECT ON SEQUENCES TO %s", Quote(owner), Quote(writer))
	}
	for _, o := range objects {
		c.transfer(o, writer, reader)
	}
	c.Statements = append(c.Statements, grants.Statements...)
	if openToAll {
		c.note("Every role may create in public. That stays, since one of your logins may rely on it.")
	}
	return c, nil
}

// formerOwners leaves out the reading role, which must never be able to become the SQL role.
func formerOwners(objects []object, writer, reader string) []string {
	owners := map[string]bool{}
	for _, o := range objects {
		if o.Owner != writer && o.Owner != reader && !o.Borrows {
			owners[o.Owner] = true
		}
	}
	return slices.Sorted(maps.Keys(owners))
}

// transfer relies on ALTER ... OWNER to keep what others were granted.
func (c *Changes) transfer(o object, writer, reader string) {
	readers := Quote(reader)
	switch {
	case o.Owner == writer:
	case o.Borrows:
		readers = Quote(writer) + ", " + readers
		c.note("%s stays with %s, whose rights it needs to read what Aerie does not adopt.", o.Name, o.Owner)
	default:
		if !o.Follows {
			c.add("ALTER %s %s OWNER TO %s", o.Kind, o.Name, Quote(writer))
		}
		if !o.OwnerInherits { // membership alone would help it only after a SET ROLE
			kind := o.Kind
			if !slices.Contains([]string{"SCHEMA", "SEQUENCE", "TYPE", "ROUTINE"}, kind) {
				kind = "TABLE"
			}
			c.add("GRANT ALL ON %s %s TO %s", kind, o.Name, Quote(o.Owner))
		}
		if o.Definer {
			c.note("%s is SECURITY DEFINER, so it will run with the rights of %s, which end at public.", o.Name, writer)
		}
		if o.RowSecurity {
			c.note("%s has row security, so %s sees only the rows that its policies allow.", o.Name, reader)
		}
	}
	if o.Unread {
		c.add("GRANT SELECT ON %s TO %s", o.Name, readers)
	}
}
