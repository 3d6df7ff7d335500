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

-- name: CountPasses :one
SELECT count(*) FROM aerie.job_passes WHERE asked <> 'null' AND passed_at > @since;

-- name: Pass :exec
WITH forgotten AS (DELETE FROM aerie.job_passes old WHERE old.passed_at <= @since)
INSERT INTO aerie.job_passes (store, job, asked, passed_at) VALUES (@store, @job, @asked, @now);

-- name: OpenPasses :many
SELECT id, job, asked FROM aerie.job_passes WHERE store = @store AND NOT used AND passed_at > @since ORDER BY id;

-- name: UsePass :exec
UPDATE aerie.job_passes SET used = true WHERE id = @id;

-- name: Troubles :one
SELECT troubles FROM aerie.agent_jobs WHERE store = @store;

-- name: KeepTroubles :exec
UPDATE aerie.agent_jobs SET troubles = @troubles WHERE store = @store;
