-- name: KeepTransaction :exec
INSERT INTO aerie.sql_transactions (proposal_id, xid) VALUES (@proposal_id, @xid);

-- name: TransactionFate :one
SELECT coalesce(pg_xact_status(xid::xid8), 'too old')::text FROM aerie.sql_transactions WHERE proposal_id = @proposal_id;

-- name: Seen :one
SELECT version, description FROM aerie.schema_seen;

-- name: See :exec
INSERT INTO aerie.schema_seen (description) VALUES (@description)
ON CONFLICT (only_row) DO UPDATE SET description = excluded.description, version = schema_seen.version + 1;
