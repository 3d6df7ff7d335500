-- +goose Up

-- The runs that Aerie made. public.executor_runs has a copy of each for the owner, beside
-- rows that are not Aerie's; nothing is ever run on the word of that table.
CREATE TABLE aerie.runs (
    id          bigint PRIMARY KEY,
    -- Its id in public.executor_runs, which may be of any type.
    row_id      text NOT NULL,
    key         text NOT NULL UNIQUE,
    repo        text NOT NULL,
    task        text NOT NULL,
    task_gid    text NOT NULL,
    origin      jsonb NOT NULL,
    isolated    boolean NOT NULL,
    apply       boolean NOT NULL,
    commits     boolean NOT NULL,
    prompt      text NOT NULL,
    -- What was asked for after its first card.
    more        text[] NOT NULL DEFAULT '{}',
    created_at  timestamptz NOT NULL,
    updated_at  timestamptz NOT NULL,

    state       text NOT NULL DEFAULT 'queued' CONSTRAINT known_state CHECK (state IN (
        'queued', 'running', 'testing', 'awaiting_approval', 'blocked', 'complete', 'abandoned')),
    job         bigint NOT NULL DEFAULT 0,
    -- Whoever is at work on it holds claim, and counts beats up. returned hands it back.
    claim       text NOT NULL DEFAULT '',
    machine     text NOT NULL DEFAULT '',
    beats       bigint NOT NULL DEFAULT 0,
    returned    boolean NOT NULL DEFAULT false,
    cancelled   boolean NOT NULL DEFAULT false,
    -- The worktree, while it is kept.
    worktree    text NOT NULL DEFAULT '',
    base        text NOT NULL DEFAULT '',
    result      text NOT NULL DEFAULT '',
    summary     text NOT NULL DEFAULT '',
    failing     text NOT NULL DEFAULT '',
    error       text NOT NULL DEFAULT '',
    patch_path  text NOT NULL DEFAULT '',
    branch      text NOT NULL DEFAULT '',
    proposal    bigint NOT NULL DEFAULT 0,
    -- The public row is up to date while these two agree.
    version     bigint NOT NULL DEFAULT 1,
    copied      bigint NOT NULL DEFAULT 0
);
CREATE INDEX runs_open ON aerie.runs (id)
    WHERE state IN ('queued', 'running', 'testing', 'awaiting_approval') OR returned OR copied <> version;

-- What is on its way between machines.
CREATE TABLE aerie.run_parcels (
    run_id bigint PRIMARY KEY REFERENCES aerie.runs,
    patch  bytea,
    bundle bytea
);
CREATE TABLE aerie.run_logs (
    id     bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    run_id bigint NOT NULL REFERENCES aerie.runs,
    chunk  bytea NOT NULL
);

-- The repository that each conversation is in.
CREATE TABLE aerie.workspaces (
    conversation text PRIMARY KEY,
    repo         text NOT NULL
);
