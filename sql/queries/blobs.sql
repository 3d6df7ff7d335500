-- name: Insert :exec
INSERT INTO aerie.blobs (hash, base, generation, head, tail, data) VALUES (@hash, @base, @generation, @head, @tail, @data)
ON CONFLICT DO NOTHING;

-- name: InsertWhole :exec
INSERT INTO aerie.blobs (hash, generation, head, tail, data) SELECT unnest(@hashes::bytea[]), 0, 0, 0, unnest(@data::bytea[])
ON CONFLICT DO NOTHING;

-- name: Chains :many
-- The blobs and all that they rest on, short of those that the caller has. A base comes before what rests on it.
WITH RECURSIVE chain AS (
    SELECT b.* FROM aerie.blobs b WHERE b.hash = ANY(@wanted::bytea[])
    UNION ALL
    SELECT b.* FROM chain JOIN aerie.blobs b ON b.hash = chain.base WHERE b.hash <> ALL(@known::bytea[])
)
SELECT DISTINCT ON (generation, hash) * FROM chain ORDER BY generation, hash;

-- name: Has :one
SELECT EXISTS (SELECT FROM aerie.blobs WHERE hash = @hash);
