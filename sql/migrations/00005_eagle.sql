-- +goose Up

-- One thing that was said to Eagle, with all that followed from it. A conversation is a thread.
CREATE TABLE aerie.turns (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    key          text NOT NULL UNIQUE,
    conversation text NOT NULL,
    -- Who spoke, and where the answer goes.
    origin       jsonb NOT NULL,
    said         text NOT NULL,
    -- A note only tells Eagle of something, and is 'answered' from the start.
    state        text NOT NULL CONSTRAINT known_state CHECK (state IN ('queued', 'running', 'answered')),
    messages     bytea,
    answer       text NOT NULL DEFAULT '',
    failure      text NOT NULL DEFAULT '',
    created_at   timestamptz NOT NULL
);
CREATE INDEX turns_conversation ON aerie.turns (conversation, id);

CREATE TABLE aerie.model_usage (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at            timestamptz NOT NULL,
    purpose       text NOT NULL,
    input_tokens  bigint NOT NULL,
    output_tokens bigint NOT NULL,
    failed        boolean NOT NULL
);
CREATE INDEX model_usage_at ON aerie.model_usage (at);
