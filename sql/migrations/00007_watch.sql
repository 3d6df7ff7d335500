-- +goose Up

-- How a watched file last stood while it held its approved bytes: its permissions, for
-- putting it back after a deletion, and the file that it led to if it is a symlink.
ALTER TABLE aerie.approved_files ADD COLUMN mode int NOT NULL DEFAULT 0, ADD COLUMN leads_to text NOT NULL DEFAULT '';

-- The policy under which approved bytes were last seeded. A file that it watched and that
-- has no approved bytes was made outside the gate.
CREATE TABLE aerie.policy_seen (
    only_row boolean PRIMARY KEY DEFAULT true CONSTRAINT one_row CHECK (only_row),
    policy   bytea NOT NULL
);
