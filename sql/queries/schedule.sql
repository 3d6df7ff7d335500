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

-- name: WaitingRuns :many
SELECT id FROM aerie.cron_runs WHERE state = 'waiting' ORDER BY id;

-- name: EndWait :many
UPDATE aerie.cron_runs SET state = @state, cause = coalesce(nullif(@cause::text, ''), cause) WHERE id = @id AND state = 'waiting'
RETURNING job, state, due, cause;

-- name: UnskipRuns :exec
-- Times that were skipped under a clock that was ahead are still to come.
DELETE FROM aerie.cron_runs WHERE state = 'skipped' AND due > @since AND queued_at > @now;

-- name: RedateRuns :exec
-- A run that was made under it is dated back, each to its own microsecond, so that it takes the place of none.
UPDATE aerie.cron_runs SET due = sqlc.arg(since)::timestamptz - id * interval '1 microsecond', queued_at = @now::timestamptz,
    started_at = CASE WHEN started_at IS NOT NULL THEN @now::timestamptz END, finished_at = CASE WHEN finished_at IS NOT NULL THEN @now::timestamptz END
WHERE due > @now::timestamptz;

-- name: AccountAgain :exec
UPDATE aerie.cron_jobs SET accounted_until = @since WHERE accounted_until > @now;

-- name: Runs :many
SELECT * FROM aerie.cron_runs WHERE (job = @job OR @job = '') AND id < @before ORDER BY id DESC LIMIT @most;

-- name: LastGood :one
SELECT started_at::timestamptz FROM aerie.cron_runs WHERE job = @job AND state IN ('done', 'waiting', 'delivered') AND cause = '' ORDER BY id DESC LIMIT 1;

-- name: LastAnswer :one
SELECT due, output FROM aerie.cron_runs WHERE job = @job AND state IN ('waiting', 'delivered') AND cause = '' ORDER BY id DESC LIMIT 1;

-- name: AddReminder :one
INSERT INTO aerie.reminders (due, text, origin) VALUES (@due, @text, @origin) RETURNING id;

-- name: RenewEarlyReminders :exec
-- Those that came early, under a clock that was ahead, are set again.
WITH early AS (UPDATE aerie.reminders r SET state = 'cancelled' WHERE r.state = 'delivered' AND r.due > @after::timestamptz RETURNING r.due, r.text, r.origin)
INSERT INTO aerie.reminders (due, text, origin) SELECT due, text, origin FROM early;

-- name: WaitingReminders :many
SELECT * FROM aerie.reminders WHERE state = 'waiting' ORDER BY due, id;

-- name: EndReminder :one
UPDATE aerie.reminders SET state = @state WHERE id = @id AND state = 'waiting' RETURNING text;
