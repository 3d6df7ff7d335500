-- name: Shapes :many
-- A table's shape is all about it that can refuse a write.
SELECT relname::text AS name, coalesce(obj_description(c.oid, 'pg_class'), '')::text AS comment,
    (has_table_privilege(@role::text, c.oid, 'INSERT') OR relkind NOT IN ('r', 'p'))::bool AS writable,
    concat(c.oid, relforcerowsecurity, (SELECT count(*) FROM pg_catalog.pg_class WHERE (relnamespace, relowner) = (c.relnamespace, quote_ident(@role::text)::regrole)),
        ARRAY(SELECT (attname, atttypid, atttypmod, attnotnull, attidentity, attgenerated, (SELECT count(*) FROM pg_catalog.pg_enum WHERE enumtypid = atttypid))::text
              FROM pg_catalog.pg_attribute WHERE attrelid = c.oid ORDER BY attnum),
        ARRAY(SELECT oid FROM pg_catalog.pg_attrdef WHERE adrelid = c.oid UNION SELECT oid FROM pg_catalog.pg_constraint WHERE conrelid = c.oid
              UNION SELECT indexrelid FROM pg_catalog.pg_index WHERE indrelid = c.oid UNION SELECT oid FROM pg_catalog.pg_policy WHERE polrelid = c.oid ORDER BY 1),
        ARRAY(SELECT (tgenabled, md5(prosrc))::text FROM pg_catalog.pg_trigger t JOIN pg_catalog.pg_proc p ON p.oid = tgfoid WHERE tgrelid = c.oid ORDER BY t.oid))::text AS shape
FROM pg_catalog.pg_class c WHERE relnamespace = 'public'::regnamespace AND relname = ANY(@tables::text[]) ORDER BY 1;

-- name: Columns :many
-- Columns compares those of a table with the definitions of the ones that Aerie uses.
SELECT attname::text AS name, quote_ident(attname)::text AS quoted, format_type(atttypid, NULL)::text AS type,
    -- This is Postgres's letter for the family of its type, such as S for strings and E for enums.
    t.typcategory::text AS category,
    -- These are the type that Aerie would give it, if Aerie uses it, and whether that is of another family.
    coalesce(wanted, '')::text AS wanted, coalesce(w.typcategory <> t.typcategory, false)::bool AS other_family,
    (t.typcategory = 'S' AND atttypmod > 0)::bool AS has_max_length, (attgenerated <> '')::bool AS generated, (atthasdef OR attidentity <> '')::bool AS has_default,
    EXISTS (SELECT FROM pg_catalog.pg_index WHERE indrelid = attrelid AND indisprimary AND attnum = ANY(indkey)) AS in_primary_key
FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type t ON t.oid = atttypid
LEFT JOIN (SELECT split_part(c, ' ', 1) AS name, substring(c FROM ' (.*?)(?: GENERATED.*)?$') AS wanted FROM unnest(@definitions::text[]) c) used ON name = attname
LEFT JOIN pg_catalog.pg_type w ON w.oid = wanted::regtype
WHERE attrelid = to_regclass('public.' || @table_name::text) AND attnum > 0 AND NOT attisdropped ORDER BY attnum;
