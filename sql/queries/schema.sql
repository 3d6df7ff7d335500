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
