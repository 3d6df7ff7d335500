-- +goose Up

ALTER TABLE aerie.proposals
    -- How it was decided: by a person, under auto, or by Aerie itself.
    ADD COLUMN decided_via text NOT NULL DEFAULT '',
    -- Its files are being put back as they were last approved.
    ADD COLUMN restoring boolean NOT NULL DEFAULT false,
    -- Why it can be neither finished nor put back for now.
    ADD COLUMN stuck text NOT NULL DEFAULT '',
    -- How many bytes of its diff are kept in proposal_bodies.file_diffs, ahead of those in diff.
    ADD COLUMN file_diff_bytes bigint NOT NULL DEFAULT 0;
UPDATE aerie.proposals SET decided_via = CASE
    WHEN decided_by = 'aerie' THEN 'aerie'
    WHEN auto AND decided_by LIKE 'auto (%)' AND decided_by !~ '\((zulip|mattermost):[^ ]+\)$' THEN 'auto'
    ELSE 'person' END
WHERE decided_by <> '';
CREATE INDEX proposals_restoring ON aerie.proposals (id) WHERE restoring;

-- Each long string of a proposal's body, once. A body refers to it by a NUL byte and its SHA-256 in hex.
CREATE TABLE aerie.contents (
    hash    text PRIMARY KEY,
    content bytea NOT NULL
);
CREATE TRIGGER never_changes BEFORE UPDATE ON aerie.contents EXECUTE FUNCTION aerie.refuse('a proposal never changes');
ALTER TABLE aerie.proposal_bodies ADD COLUMN file_diffs bytea;

ALTER TABLE aerie.follow_ups
    ADD COLUMN replaces boolean NOT NULL DEFAULT false,
    ADD COLUMN failures int NOT NULL DEFAULT 0,
    ADD COLUMN failure text NOT NULL DEFAULT '',
    ADD COLUMN retry_at timestamptz NOT NULL DEFAULT 'epoch';

-- It has no rows, and is locked while the record is appended to. Any role could take an advisory lock.
CREATE TABLE aerie.record_lock (unused boolean);

-- Where the home, each root and each of the executor's repositories were last seen.
CREATE TABLE aerie.folders (
    name text PRIMARY KEY,
    dir  text NOT NULL
);
WITH seen AS (SELECT convert_from(policy, 'UTF8')::jsonb AS policy FROM aerie.policy_seen)
INSERT INTO aerie.folders
SELECT 'home', policy->>'home' FROM seen
UNION ALL SELECT 'root ' || (root->>'name'), root->>'dir' FROM seen, jsonb_path_query(policy, '$.roots[*] ? (exists(@.dir))') AS root;
INSERT INTO aerie.folders
SELECT DISTINCT ON (r.repo) 'repository ' || r.repo, p.lock_key FROM aerie.runs r JOIN aerie.proposals p ON p.id = r.proposal
WHERE p.lock_key <> '' ORDER BY r.repo, p.id DESC;

-- Folders that moved, as a map from old to new. It applies to the paths in proposals up to last_proposal.
CREATE TABLE aerie.moves (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    last_proposal bigint NOT NULL,
    dirs          jsonb NOT NULL
);
