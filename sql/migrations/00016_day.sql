-- +goose Up

-- What a run of a job cost.
ALTER TABLE aerie.cron_runs
    ADD model text NOT NULL DEFAULT '', ADD input_tokens bigint NOT NULL DEFAULT 0, ADD output_tokens bigint NOT NULL DEFAULT 0;

CREATE TABLE aerie.reminders (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    due    timestamptz NOT NULL,
    text   text NOT NULL,
    -- Who asked for it, and the thread that it goes to.
    origin jsonb NOT NULL,
    state  text NOT NULL DEFAULT 'waiting' CONSTRAINT known_state CHECK (state IN ('waiting', 'delivered', 'cancelled'))
);
CREATE INDEX reminders_waiting ON aerie.reminders (due) WHERE state = 'waiting';

-- The rows that the tool add_row put in the owner's tables, so that each can be taken out again.
CREATE TABLE aerie.added_rows (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    table_name text NOT NULL,
    -- The row as it was stored, with its times in that zone. NULL once it has been taken out.
    content    jsonb,
    zone       text NOT NULL,
    actor      text NOT NULL,
    at         timestamptz NOT NULL
);

-- background is what the run's Asana task says, and tested the command that its tests were run with.
-- question is set while the run is blocked on an answer from the owner.
ALTER TABLE aerie.runs ADD background text NOT NULL DEFAULT '', ADD tested text NOT NULL DEFAULT '', ADD question text NOT NULL DEFAULT '';
