-- name: Jobs :many
SELECT * FROM aerie.cron_jobs;

-- name: StartJob :exec
INSERT INTO aerie.cron_jobs (id, timing, accounted_until) VALUES (@id, @timing, @now)
ON CONFLICT (id) DO UPDATE SET timing = excluded.timing, accounted_until = excluded.accounted_until;

-- name: ForgetJob :exec
DELETE FROM aerie.cron_jobs WHERE id = @id;

-- name: Account :exec
UPDATE aerie.cron_jobs SET accounted_until = @until WHERE id = @id;

-- name: SetFailing :execrows
UPDATE aerie.cron_jobs SET failing = @failing WHERE id = @id AND failing <> @failing;

-- name: SkipRuns :exec
INSERT INTO aerie.cron_runs (job, due, state, cause, queued_at, finished_at)
SELECT @job::text, unnest(@dues::timestamptz[]), 'skipped', @cause::text, @now::timestamptz, @now::timestamptz
ON CONFLICT DO NOTHING;

-- name: QueueRun :one
INSERT INTO aerie.cron_runs (job, due, manual, state, queued_at) VALUES (@job, @due, @manual, 'queued', @now)
ON CONFLICT DO NOTHING
RETURNING id;

-- name: OpenRuns :many
SELECT * FROM aerie.cron_runs WHERE job = @job AND state IN ('queued', 'running') AND NOT manual;

-- name: Run :one
SELECT * FROM aerie.cron_runs WHERE id = @id;

-- name: BeginRun :execrows
UPDATE aerie.cron_runs SET state = 'running', late = @late, started_at = @now::timestamptz WHERE id = @id AND state = 'queued';

-- name: EndRun :execrows
UPDATE aerie.cron_runs SET state = @state, cause = @cause, output = @output,
    model = @model, input_tokens = @input_tokens, output_tokens = @output_tokens, finished_at = @now::timestamptz
WHERE id = @id AND state = @was;

-- name: Runs :many
SELECT * FROM aerie.cron_runs WHERE (job = @job OR @job = '') AND id < @before ORDER BY id DESC LIMIT @most;

-- name: LastGood :one
SELECT started_at FROM aerie.cron_runs WHERE job = @job AND state IN ('done', 'delivered') AND cause = '' ORDER BY id DESC LIMIT 1;

-- name: LastAnswer :one
SELECT due, output FROM aerie.cron_runs WHERE job = @job AND state = 'delivered' AND cause = '' ORDER BY id DESC LIMIT 1;

-- name: AddReminder :one
INSERT INTO aerie.reminders (due, text, origin) VALUES (@due, @text, @origin) RETURNING id;

-- name: WaitingReminders :many
SELECT * FROM aerie.reminders WHERE state = 'waiting' ORDER BY due, id;

-- name: EndReminder :one
UPDATE aerie.reminders SET state = @state WHERE id = @id AND state = 'waiting' RETURNING text;
