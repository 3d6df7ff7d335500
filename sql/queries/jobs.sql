-- name: Jobs :one
SELECT approved, cards FROM aerie.agent_jobs WHERE store = @store;

-- name: Seed :exec
INSERT INTO aerie.agent_jobs (store, approved) VALUES (@store, @approved) ON CONFLICT DO NOTHING;

-- name: Approve :exec
-- It takes one job out by its id, and adds those of the object jobs.
UPDATE aerie.agent_jobs SET approved = (approved - @without::text) || @jobs::jsonb WHERE store = @store;

-- name: KeepCard :exec
UPDATE aerie.agent_jobs SET cards = cards || jsonb_build_object(@job::text, @card::bigint) WHERE store = @store;

-- name: ForgetCard :exec
UPDATE aerie.agent_jobs SET cards = cards - @job::text WHERE store = @store;
