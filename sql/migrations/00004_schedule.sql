-- +goose Up

-- Each job's place in time. Every due time up to accounted_until has a row in cron_runs.
CREATE TABLE aerie.cron_jobs (
    id              text PRIMARY KEY,
    -- Its schedule and zone. With another, it starts afresh from the time of the change.
    timing          text NOT NULL,
    accounted_until timestamptz NOT NULL,
    failing         boolean NOT NULL DEFAULT false
);

CREATE TABLE aerie.cron_runs (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    job         text NOT NULL,
    due         timestamptz NOT NULL,
    manual      boolean NOT NULL DEFAULT false,
    state       text NOT NULL CONSTRAINT known_state CHECK (state IN (
        'queued', 'running', 'delivered', 'silent', 'done', 'failed', 'skipped')),
    late        boolean NOT NULL DEFAULT false,
    -- Why it failed or was skipped, or why its brief is only the status page.
    cause       text NOT NULL DEFAULT '',
    output      text NOT NULL DEFAULT '',
    queued_at   timestamptz NOT NULL,
    started_at  timestamptz,
    finished_at timestamptz
);
CREATE UNIQUE INDEX cron_runs_once ON aerie.cron_runs (job, due) WHERE NOT manual;
CREATE INDEX cron_runs_job ON aerie.cron_runs (job, id);
CREATE INDEX cron_runs_open ON aerie.cron_runs (job) WHERE state IN ('queued', 'running');

-- A new thread goes to this channel, or to the first. A message that may wait does so
-- while the owner is in a focus window.
ALTER TABLE aerie.chat_outbox ADD COLUMN channel text NOT NULL DEFAULT '', ADD COLUMN may_wait boolean NOT NULL DEFAULT false;

-- The doctor's checks that are bad and have been posted, so that each is posted once.
CREATE TABLE aerie.ailments (
    name  text PRIMARY KEY,
    since timestamptz NOT NULL
);
