-- +goose Up

-- Everyone of whom a backend has been told something.
CREATE TABLE aerie.memory_users (
    user_id text NOT NULL,
    backend text NOT NULL,
    PRIMARY KEY (user_id, backend)
);

-- The turns of conversations that memory has not finished with.
CREATE TABLE aerie.memory_turns (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    user_id      text NOT NULL,
    backend      text NOT NULL CONSTRAINT known_backend CHECK (backend IN ('local', 'hindsight')),
    conversation text NOT NULL,
    text         text NOT NULL,
    -- It has been put in the outbox.
    queued       boolean NOT NULL DEFAULT false,
    at           timestamptz NOT NULL
);
CREATE INDEX memory_turns_conversation ON aerie.memory_turns (user_id, conversation, id);

CREATE TABLE aerie.memory_summaries (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    user_id      text NOT NULL,
    text         text NOT NULL,
    consolidated boolean NOT NULL DEFAULT false,
    at           timestamptz NOT NULL
);
CREATE INDEX memory_summaries_words ON aerie.memory_summaries USING gin (to_tsvector('english', text));

-- What Hindsight does not have yet.
CREATE TABLE aerie.memory_outbox (
    id       bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    user_id  text NOT NULL,
    document text NOT NULL,
    context  text NOT NULL,
    content  text NOT NULL,
    at       timestamptz NOT NULL
);

-- What Hindsight gave a conversation. The opening recall stays in the prompt.
CREATE TABLE aerie.memory_recalls (
    user_id      text NOT NULL,
    conversation text NOT NULL,
    opening      boolean NOT NULL,
    facts        text[] NOT NULL,
    used_at      timestamptz NOT NULL
);

CREATE TABLE aerie.handoffs (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    user_id text NOT NULL,
    text    text NOT NULL,
    at      timestamptz NOT NULL
);

CREATE TABLE aerie.journal (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    user_id text NOT NULL,
    text    text NOT NULL,
    at      timestamptz NOT NULL
);
CREATE INDEX journal_user ON aerie.journal (user_id, id);
