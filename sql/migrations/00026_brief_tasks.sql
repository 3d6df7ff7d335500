-- +goose Up

-- The open tasks as each job's last brief saw them, so that the next can say what has changed.
-- Comments count as new from synced_at, up to which the mirror had them then.
CREATE TABLE aerie.brief_tasks (
    job       text PRIMARY KEY,
    at        timestamptz NOT NULL,
    synced_at timestamptz NOT NULL,
    tasks     jsonb NOT NULL
);
