-- name: Source :one
-- Source describes the database that is backed up.
SELECT (to_regclass('aerie.events') IS NOT NULL)::bool AS used_by_aerie, (current_setting('server_version_num')::int / 10000)::int AS major,
    ARRAY(SELECT extname::text FROM pg_catalog.pg_extension WHERE extnamespace = to_regnamespace('public') ORDER BY oid)::text[] AS extensions;

-- name: Unreadable :one
-- Unreadable finds the owner's other schemas that the service may not read whole, and says if it may not read a large object.
SELECT ARRAY(SELECT nspname::text FROM pg_catalog.pg_namespace n WHERE nspname !~ '^(pg_|(information_schema|aerie|aerie_log|public)$)'
        AND (NOT has_schema_privilege(n.oid, 'USAGE') OR EXISTS (
            SELECT FROM pg_catalog.pg_class c WHERE relnamespace = n.oid AND relkind IN ('r', 'p', 'S')
               AND (NOT has_table_privilege(c.oid, 'SELECT') OR row_security_active(c.oid)))) ORDER BY 1)::text[] AS schemas,
    EXISTS (SELECT FROM pg_catalog.pg_largeobject_metadata WHERE NOT pg_has_role(lomowner, 'USAGE') AND NOT EXISTS (
        SELECT FROM aclexplode(lomacl) WHERE privilege_type = 'SELECT' AND (grantee = 0 OR pg_has_role(grantee, 'USAGE')))) AS large_objects;

-- name: Destination :one
-- Destination describes the database that a backup is to be restored into.
WITH names AS (SELECT left(current_database(), 58) || '_sql' AS writer, left(current_database(), 58) || '_read' AS reader),
objects AS (
    SELECT tableoid, oid, relnamespace AS namespace, relname AS name FROM pg_catalog.pg_class WHERE relkind IN ('r', 'p', 'v', 'm', 'S', 'f')
    UNION ALL SELECT tableoid, oid, pronamespace, proname FROM pg_catalog.pg_proc
    UNION ALL SELECT tableoid, oid, typnamespace, typname FROM pg_catalog.pg_type WHERE typtype IN ('d', 'e', 'r'))
SELECT
    -- This names one thing that it holds. It is empty if it holds nothing but extensions.
    coalesce((SELECT 'an Aerie''s data' FROM pg_catalog.pg_namespace WHERE nspname = 'aerie'),
        (SELECT min(format('%I.%I', nspname, name)) FROM objects o JOIN pg_catalog.pg_namespace n ON n.oid = o.namespace
         WHERE nspname !~ '^(pg_|information_schema$)'
           AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend WHERE classid = o.tableoid AND objid = o.oid AND deptype = 'e')),
        (SELECT 'the large object ' || min(oid) FROM pg_catalog.pg_largeobject_metadata), '')::text AS holds,
    (current_setting('server_version_num')::int / 10000)::int AS major,
    coalesce((SELECT pg_get_userbyid(nspowner)::text FROM pg_catalog.pg_namespace WHERE nspname = 'public'), '')::text AS public_owner,
    ARRAY(SELECT extname::text FROM pg_catalog.pg_extension)::text[] AS extensions,
    ARRAY(SELECT nspname::text FROM pg_catalog.pg_namespace WHERE nspname !~ '^pg_')::text[] AS schemas,
    -- These are the name of the SQL role, and those of the two lesser roles that exist.
    writer::text AS writer, ARRAY(SELECT rolname::text FROM pg_catalog.pg_roles WHERE rolname IN (writer, reader))::text[] AS roles
FROM names;

-- name: ScriptToRevokeLoadRights :one
-- The script takes back what the SQL role was lent in the schemas that the service has loaded.
-- A view reads with its owner's rights, so the role goes on reading what its views show.
WITH made AS (SELECT oid, nspname FROM pg_catalog.pg_namespace
    WHERE nspname !~ '^(pg_|(information_schema|aerie|aerie_log|public)$)' AND pg_get_userbyid(nspowner) = current_user)
SELECT concat((SELECT string_agg(format('REVOKE USAGE ON SCHEMA %I FROM %I;', nspname, @role::text), '') FROM made),
    (SELECT string_agg(format('REVOKE %s ON %I.%I FROM %I;', CASE WHEN EXISTS (
            SELECT FROM pg_catalog.pg_depend d JOIN pg_catalog.pg_rewrite r ON (d.classid, d.objid) = (r.tableoid, r.oid) JOIN pg_catalog.pg_class v ON v.oid = r.ev_class
            WHERE (d.refclassid, d.refobjid) = (c.tableoid, c.oid) AND v.relnamespace = 'public'::regnamespace)
        THEN 'REFERENCES' ELSE 'ALL' END, nspname, relname, @role::text), '')
     FROM pg_catalog.pg_class c JOIN made ON made.oid = relnamespace WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND pg_get_userbyid(relowner) = current_user))::text;
