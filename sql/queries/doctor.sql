-- name: MarkBad :one
INSERT INTO aerie.ailments (name, since) VALUES (@name, @now)
ON CONFLICT (name) DO UPDATE SET name = excluded.name
RETURNING since;

-- name: MarkGood :exec
DELETE FROM aerie.ailments WHERE name = @name;
