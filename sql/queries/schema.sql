-- name: KeepAttempt :exec
INSERT INTO aerie.sql_attempts (proposal_id, xid, pid, backend_start) VALUES (@proposal_id, @xid, @pid, @backend_start);

-- name: Attempt :one
SELECT pid, backend_start, coalesce(pg_xact_status(xid::xid8) = 'committed', false)::boolean AS committed
FROM aerie.sql_attempts WHERE proposal_id = @proposal_id;

-- name: Seen :one
SELECT version, description FROM aerie.schema_seen;

-- name: See :exec
INSERT INTO aerie.schema_seen (description) VALUES (@description)
ON CONFLICT (only_row) DO UPDATE SET description = excluded.description, version = schema_seen.version + 1;

-- name: Tables :one
-- Tables describes each table as the present transaction sees it.
SELECT coalesce(json_agg(t ORDER BY name), '[]')::json FROM (
    SELECT c.oid::bigint, c.oid::regclass::text AS name, c.relfilenode::bigint AS file,
        (SELECT json_agg(json_build_object('number', attnum, 'name', quote_ident(attname), 'version', a.xmin::text,
                    'shape', format_type(atttypid, atttypmod) || attnotnull,
                    'plain_type', CASE WHEN atttypid < 16384 AND atttypid::regtype::text !~ '^reg' THEN format_type(atttypid, atttypmod) ELSE 'text' END,
                    'type', format_type(atttypid, atttypmod), 'type_oid', atttypid::text, 'generated', attgenerated <> '',
                    'primary', EXISTS (SELECT FROM pg_catalog.pg_constraint WHERE conrelid = c.oid AND contype = 'p' AND attnum = ANY (conkey)),
                    'required', attnotnull AND NOT atthasdef AND attidentity = '') ORDER BY attnum)
         FROM pg_catalog.pg_attribute a WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns,
        ARRAY(SELECT confrelid::bigint FROM pg_catalog.pg_constraint WHERE conrelid = c.oid
              AND (confdeltype IN ('c', 'n', 'd') OR confupdtype IN ('c', 'n', 'd'))) AS parents,
        ARRAY(SELECT quote_ident(tgname) FROM pg_catalog.pg_trigger WHERE tgrelid = c.oid AND tgenabled = 'O' AND NOT tgisinternal) AS triggers,
        pg_stat_get_xact_tuples_inserted(c.oid) AS inserted, pg_stat_get_xact_tuples_updated(c.oid) AS updated,
        pg_stat_get_xact_tuples_deleted(c.oid) AS deleted,
        c.oid IN (SELECT relation FROM pg_catalog.pg_locks WHERE pid = pg_backend_pid() AND mode = 'RowExclusiveLock' AND relation IS NOT NULL) AS written
    FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p') AND c.relpersistence <> 't' AND nspname NOT IN ('pg_catalog', 'information_schema', 'aerie')
) t;

-- name: Objects :one
-- Objects names those of public, in words that a dump and a restore leave as they are.
WITH own AS (SELECT oid, relname, relkind, relforcerowsecurity FROM pg_catalog.pg_class WHERE relnamespace = 'public'::regnamespace)
SELECT ARRAY(
    SELECT format('relation %I of kind %s', relname, relkind) FROM own
    UNION ALL SELECT format('column %I.%I %s %s', relname, attname, format_type(atttypid, atttypmod), attnotnull)
        FROM own JOIN pg_catalog.pg_attribute ON attrelid = own.oid WHERE attnum > 0 AND NOT attisdropped AND relkind IN ('r', 'p', 'v', 'm')
    UNION ALL SELECT format('constraint %I on %I', conname, relname) FROM own JOIN pg_catalog.pg_constraint ON conrelid = own.oid
    UNION ALL SELECT format('trigger %I on %I %s', tgname, relname, tgenabled) FROM own JOIN pg_catalog.pg_trigger ON tgrelid = own.oid AND NOT tgisinternal
    UNION ALL SELECT format('rule %I on %I', rulename, relname) FROM own JOIN pg_catalog.pg_rewrite ON ev_class = own.oid
    UNION ALL SELECT format('function %s %s', oid::regprocedure, hashtext(prosrc)) FROM pg_catalog.pg_proc WHERE pronamespace = 'public'::regnamespace)::text[] AS objects,
  (SELECT coalesce(json_object_agg(relname, coalesce(pg_sequence_last_value(oid), 0)), '{}') FROM own
   WHERE CASE WHEN relkind = 'S' THEN has_sequence_privilege(oid, 'SELECT') END)::json AS sequences,
  (SELECT coalesce(json_object_agg(oid::bigint, relname), '{}') FROM own WHERE relkind = 'm')::json AS materialized_views,
  EXISTS (SELECT FROM own WHERE relforcerowsecurity) AS hides_rows;

-- name: Describe :one
-- Describe has what the schema's page says. It leaves out what belongs to an extension.
WITH own AS (SELECT objid FROM pg_catalog.pg_depend WHERE deptype = 'e')
SELECT (SELECT coalesce(json_agg(r ORDER BY name COLLATE "C"), '[]') FROM (
    SELECT relname AS name, obj_description(c.oid, 'pg_class') AS comment,
        CASE relkind WHEN 'v' THEN 'View' WHEN 'm' THEN 'Materialized view' ELSE 'Table' END AS kind,
        CASE WHEN relkind IN ('v', 'm') THEN pg_get_viewdef(c.oid) END AS definition,
        (SELECT json_agg(json_build_object('name', attname, 'type', format_type(atttypid, atttypmod),
                    'null', CASE WHEN attnotnull THEN 'no' ELSE 'yes' END, 'comment', col_description(c.oid, attnum),
                    'default', CASE WHEN attidentity <> '' THEN 'identity' ELSE pg_get_expr(adbin, adrelid) END) ORDER BY attnum)
         FROM pg_catalog.pg_attribute LEFT JOIN pg_catalog.pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
         WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns,
        ARRAY(SELECT pg_get_indexdef(indexrelid) COLLATE "C" FROM pg_catalog.pg_index WHERE indrelid = c.oid ORDER BY 1) AS indexes,
        ARRAY(SELECT pg_get_constraintdef(oid) COLLATE "C" FROM pg_catalog.pg_constraint WHERE conrelid = c.oid AND contype <> 'n' ORDER BY 1) AS constraints,
        ARRAY(SELECT pg_get_triggerdef(oid) COLLATE "C" FROM pg_catalog.pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal ORDER BY 1) AS triggers
    FROM pg_catalog.pg_class c WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p', 'v', 'm', 'f') AND c.oid NOT IN (SELECT objid FROM own)) r)::json AS relations,
  ARRAY(SELECT format('%s: %s', typname, (SELECT string_agg(enumlabel, ', ' ORDER BY enumsortorder) FROM pg_catalog.pg_enum WHERE enumtypid = t.oid)) COLLATE "C"
        FROM pg_catalog.pg_type t WHERE typnamespace = 'public'::regnamespace AND typtype = 'e' AND t.oid NOT IN (SELECT objid FROM own) ORDER BY 1)::text[] AS enums,
  ARRAY(SELECT format('%s(%s) returns %s, body %s', proname, pg_get_function_arguments(p.oid), coalesce(pg_get_function_result(p.oid), 'nothing'),
               left(encode(sha256(convert_to(coalesce(pg_get_function_sqlbody(p.oid), prosrc), 'UTF8')), 'hex'), 8)) COLLATE "C"
        FROM pg_catalog.pg_proc p WHERE pronamespace = 'public'::regnamespace AND p.oid NOT IN (SELECT objid FROM own) ORDER BY 1)::text[] AS functions;
