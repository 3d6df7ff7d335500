-- +goose Up

-- What each conversation of an agent's has read from outside: hosts and the names of tools, the latest last.
-- A proposal's card keeps its own copy, so old rows can go. instance tells apart the conversations that
-- an agent holds one after another under one session.
CREATE TABLE aerie.agent_conversations (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    agent     text NOT NULL,
    session   text NOT NULL,
    instance  text NOT NULL,
    scheduled boolean NOT NULL,
    sources   text[] NOT NULL,
    seen_at   timestamptz NOT NULL,
    UNIQUE (agent, session, instance)
);
