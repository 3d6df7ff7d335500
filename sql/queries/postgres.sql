-- name: ObjectsInPublic :many
-- ObjectsInPublic lists public itself, and each thing in it that belongs to no extension.
WITH extension AS (SELECT classid, objid FROM pg_catalog.pg_depend WHERE deptype = 'e'),
found (rank, catalog, id, owner, kind) AS (
    SELECT 0, 'pg_namespace'::regclass, oid,
           CASE WHEN nspowner = 'pg_database_owner'::regrole THEN (SELECT datdba FROM pg_catalog.pg_database WHERE datname = current_database()) ELSE nspowner END, 'SCHEMA'
    FROM pg_catalog.pg_namespace WHERE nspname = 'public'
    UNION ALL
    SELECT CASE relkind WHEN 'S' THEN 2 ELSE 1 END, 'pg_class', oid, relowner,
           CASE relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' WHEN 'f' THEN 'FOREIGN TABLE' WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END
    FROM pg_catalog.pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p', 'v', 'm', 'f', 'S')
    UNION ALL
    SELECT 3, 'pg_type', oid, typowner, 'TYPE' FROM pg_catalog.pg_type WHERE typnamespace = 'public'::regnamespace
    UNION ALL
    SELECT 4, 'pg_proc', oid, proowner, 'ROUTINE' FROM pg_catalog.pg_proc WHERE pronamespace = 'public'::regnamespace
)
SELECT
    -- The kind is its word in ALTER, and the name is quoted and qualified.
    kind::text AS kind, (pg_identify_object(catalog, id, 0)).identity::text AS name, o.rolname::text AS owner, o.rolinherit::bool AS owner_inherits,
    -- A column's sequence changes owner with its table.
    (kind = 'SEQUENCE' AND EXISTS (
        SELECT FROM pg_catalog.pg_depend WHERE (classid, objid, refclassid) = (catalog, id, catalog) AND deptype IN ('a', 'i')))::bool AS follows_table,
    -- A view of something that is not adopted is read with its owner's rights.
    (kind LIKE '%VIEW' AND EXISTS (
        SELECT FROM pg_catalog.pg_rewrite w
        JOIN pg_catalog.pg_depend d ON (d.classid, d.objid, d.refclassid) = ('pg_rewrite'::regclass, w.oid, catalog)
        JOIN pg_catalog.pg_class used ON used.oid = d.refobjid
        WHERE w.ev_class = id AND NOT has_table_privilege('public', used.oid, 'SELECT')
          AND (used.relnamespace <> 'public'::regnamespace OR (catalog, used.oid) IN (SELECT classid, objid FROM extension))))::bool AS needs_owners_rights,
    (rank = 1 AND NOT coalesce(has_table_privilege((SELECT oid FROM pg_catalog.pg_roles WHERE rolname = @reader::name), c.oid, 'SELECT'), false))::bool AS closed_to_reader,
    coalesce(c.relrowsecurity, false)::bool AS row_security, coalesce(p.prosecdef, false)::bool AS security_definer
FROM found
JOIN pg_catalog.pg_roles o ON o.oid = owner
LEFT JOIN pg_catalog.pg_class c ON rank = 1 AND c.oid = id
LEFT JOIN pg_catalog.pg_proc p ON rank = 4 AND p.oid = id
WHERE (catalog, id) NOT IN (SELECT classid, objid FROM extension)
  -- Row types, array types and a range's constructors are parts of something else.
  AND (rank < 3 OR NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE (classid, objid) = (catalog, id) AND deptype = 'i'))
ORDER BY rank, 2;

-- name: LesserRole :one
-- LesserRole is the state of the SQL role or the reading role, which need not exist.
SELECT (r.oid IS NOT NULL)::bool AS exists,
    has_database_privilege(coalesce(rolname, 'public'), current_database(), 'CONNECT')::bool AS connects,
    has_schema_privilege(coalesce(rolname, 'public'), 'public', 'USAGE')::bool AS uses_public,
    -- A role of that name may be someone's own, or have rights that Aerie's must not.
    coalesce(rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication OR EXISTS (SELECT FROM pg_catalog.pg_auth_members WHERE member = r.oid)
        OR (rolcanlogin AND NOT EXISTS (SELECT FROM pg_catalog.pg_tables WHERE (schemaname, tablename) = ('aerie', 'logins'))), false)::bool AS is_foreign
FROM (SELECT) one LEFT JOIN pg_catalog.pg_roles r ON rolname = @role::name;

-- name: Session :one
SELECT current_database()::text AS database, current_user::text AS user, current_setting('is_superuser')::bool AS superuser,
    has_database_privilege(current_database(), 'CREATE')::bool AS creates_schemas,
    has_schema_privilege('public', 'public', 'CREATE')::bool AS public_is_open_to_all;

-- name: KeepLogin :one
-- KeepLogin stores the password unless the role has one, and returns the one that holds.
INSERT INTO aerie.logins (role, password) VALUES (@role, @password)
ON CONFLICT (role) DO UPDATE SET role = excluded.role
RETURNING password, EXISTS (SELECT FROM pg_catalog.pg_roles WHERE rolname = @role) AS role_exists;

-- name: RightsInPublic :one
SELECT coalesce(has_schema_privilege(w.oid, n.oid, 'CREATE') AND has_schema_privilege(r.oid, n.oid, 'USAGE')
        AND has_database_privilege(w.oid, current_database(), 'CONNECT')
        AND has_database_privilege(r.oid, current_database(), 'CONNECT')
        AND (c.oid IS NULL OR (has_table_privilege(w.oid, c.oid, 'INSERT') AND has_table_privilege(r.oid, c.oid, 'SELECT'))), false)::bool AS granted,
    coalesce(w.oid = n.nspowner, false)::bool AS writer_owns,
    (NOT EXISTS (SELECT FROM pg_catalog.pg_class WHERE relnamespace = n.oid))::bool AS empty,
    (c.oid IS NOT NULL)::bool AS has_corrections_log,
    current_setting('is_superuser')::bool AS superuser
FROM pg_catalog.pg_namespace n
LEFT JOIN pg_catalog.pg_roles w ON w.rolname = @writer::name
LEFT JOIN pg_catalog.pg_roles r ON r.rolname = @reader::name
LEFT JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid AND c.relname = 'corrections_log'
WHERE nspname = 'public';

-- name: ColumnsOfOwnedTables :many
SELECT relname::text AS name, ARRAY(SELECT attname::text FROM pg_catalog.pg_attribute WHERE attrelid = c.oid AND NOT attisdropped)::text[] AS columns
FROM pg_catalog.pg_class c
WHERE relnamespace = to_regnamespace('public') AND relkind IN ('r', 'p') AND pg_get_userbyid(relowner) = @owner::name;

-- name: NamesInPublic :many
SELECT relname::text AS name FROM pg_catalog.pg_class WHERE relnamespace = 'public'::regnamespace
UNION SELECT typname::text FROM pg_catalog.pg_type WHERE typnamespace = 'public'::regnamespace;

-- name: LogViewsAreSettled :one
-- LogViewsAreSettled is true if both roles can read the views, or if the schema aerie_log is the owner's own.
SELECT EXISTS (SELECT FROM pg_catalog.pg_namespace n LEFT JOIN pg_catalog.pg_class c ON c.relnamespace = n.oid AND c.relname = 'cron_runs'
    WHERE nspname = 'aerie_log' AND (obj_description(n.oid, 'pg_namespace') IS DISTINCT FROM 'Aerie''s own records, to read.'
        OR (has_table_privilege(@writer::name, c.oid, 'SELECT') AND has_table_privilege(@reader::name, c.oid, 'SELECT'))));

-- name: FunctionsWithoutSearchPath :many
SELECT p.oid::bigint AS id, format('ALTER ROUTINE %s SET search_path = public;', p.oid::regprocedure)::text AS set_path
FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = prolang
WHERE pronamespace = 'public'::regnamespace AND prokind = 'f' AND lanname NOT IN ('c', 'internal') AND prosqlbody IS NULL
  AND pg_has_role(proowner, 'USAGE') AND NOT EXISTS (SELECT FROM unnest(proconfig) c WHERE starts_with(c, 'search_path='))
  AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE classid = p.tableoid AND objid = p.oid AND deptype = 'e');

-- name: ScriptToResetSearchPaths :one
-- In a database that lasts, on version 17 or later, a function that an index or a materialized view calls
-- keeps its path, since those could not be rebuilt without.
SELECT coalesce(string_agg(format('ALTER ROUTINE %s RESET search_path;', f::regprocedure), ''), '')::text FROM unnest(CAST(@functions::bigint[] AS oid[])) f
WHERE NOT (@lasting::bool AND current_setting('server_version_num')::int >= 170000 AND EXISTS (
    SELECT FROM pg_catalog.pg_depend d LEFT JOIN pg_catalog.pg_rewrite r ON d.classid = r.tableoid AND d.objid = r.oid
    JOIN pg_catalog.pg_class c ON c.oid = r.ev_class OR (d.classid = c.tableoid AND d.objid = c.oid)
    WHERE refclassid = 'pg_proc'::regclass AND refobjid = f AND relkind IN ('m', 'v', 'i', 'I')));

-- name: CheckConstraints :many
-- CheckConstraints lists those of the tables and domains in public, with the statements that drop, add and comment on each.
SELECT conname::text AS name, relname::text AS holder, format('ALTER TABLE public.%I DROP CONSTRAINT %I', relname, conname)::text AS drop,
    format('ALTER TABLE public.%I ADD CONSTRAINT %I %s', relname, conname, pg_get_constraintdef(k.oid))::text AS add,
    format('COMMENT ON CONSTRAINT %I ON public.%I IS %L', conname, relname, obj_description(k.oid, 'pg_constraint'))::text AS comment
FROM pg_catalog.pg_constraint k JOIN pg_catalog.pg_class c ON c.oid = conrelid
WHERE contype = 'c' AND convalidated AND coninhcount = 0 AND relnamespace = 'public'::regnamespace AND pg_has_role(relowner, 'USAGE')
UNION ALL SELECT conname::text, typname::text, format('ALTER DOMAIN public.%I DROP CONSTRAINT %I', typname, conname),
    format('ALTER DOMAIN public.%I ADD CONSTRAINT %I %s', typname, conname, pg_get_constraintdef(k.oid)),
    format('COMMENT ON CONSTRAINT %I ON DOMAIN public.%I IS %L', conname, typname, obj_description(k.oid, 'pg_constraint'))
FROM pg_catalog.pg_constraint k JOIN pg_catalog.pg_type t ON t.oid = contypid
WHERE contype = 'c' AND convalidated AND typnamespace = 'public'::regnamespace AND pg_has_role(typowner, 'USAGE')
  AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE classid = t.tableoid AND objid = t.oid AND deptype = 'e')
ORDER BY 2, 1;

-- name: QueryToCountRows :one
-- The query that this returns gives the number of rows of each table, and the value of each sequence.
SELECT coalesce(string_agg(format('SELECT %L, %s FROM ONLY %1$s', c.oid::regclass, CASE relkind WHEN 'S' THEN 'last_value' ELSE 'count(*)' END), ' UNION ALL '),
    'SELECT '''', 0 WHERE false')::text
FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
WHERE relkind IN ('r', 'S') AND nspname !~ '^(pg_|information_schema$)'
  AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e');
