-- +goose Up

ALTER TABLE aerie.proposals ADD COLUMN follows bigint NOT NULL DEFAULT 0, ADD COLUMN undoable boolean NOT NULL DEFAULT false;
UPDATE aerie.proposals SET undoable = true WHERE state = 'applied';

-- What an applied proposal leads to. A row goes when its request has been filed.
CREATE TABLE aerie.follow_ups (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    proposal_id bigint NOT NULL REFERENCES aerie.proposals,
    request     bytea NOT NULL,
    same_yes    boolean NOT NULL
);

-- The transaction and the session of each SQL proposal, stored before its script runs.
CREATE TABLE aerie.sql_attempts (
    proposal_id   bigint PRIMARY KEY,
    xid           text NOT NULL,
    pid           int NOT NULL,
    backend_start timestamptz NOT NULL
);

-- The schema of public as Aerie last saw it, by which a change from outside is noticed.
CREATE TABLE aerie.schema_seen (
    only_row    boolean PRIMARY KEY DEFAULT true CONSTRAINT one_row CHECK (only_row),
    version     bigint NOT NULL DEFAULT 1,
    description text NOT NULL
);
