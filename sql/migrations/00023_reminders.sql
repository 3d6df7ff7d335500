-- +goose Up

-- The calls of the last day with which an agent was let make, change or cancel a reminder by itself.
-- job is empty for a new one, and asked is the job as the call would leave it.
CREATE TABLE aerie.job_passes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    store text NOT NULL,
    job text NOT NULL,
    asked jsonb NOT NULL,
    passed_at timestamptz NOT NULL,
    used boolean NOT NULL DEFAULT false
);

ALTER TABLE aerie.chat_outbox ADD COLUMN silent boolean NOT NULL DEFAULT false;
