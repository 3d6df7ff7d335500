-- +goose Up

-- Each content once, by its SHA-256. data is deflated. With a base, the content is the first head bytes
-- of that one, then data, then its last tail bytes. generation counts the versions since a whole one.
CREATE TABLE aerie.blobs (
    hash       bytea PRIMARY KEY,
    base       bytea,
    generation int NOT NULL,
    head       int NOT NULL,
    tail       int NOT NULL,
    data       bytea NOT NULL
);
ALTER TABLE aerie.blobs ALTER data SET STORAGE EXTERNAL;
CREATE TRIGGER never_changes BEFORE UPDATE ON aerie.blobs EXECUTE FUNCTION aerie.refuse('a proposal never changes');

-- The folders that have been the home, a root or a repository. A path inside one is stored as
-- '@id/relative/path', so that a folder which moves changes only its own row.
CREATE TABLE aerie.places (
    id  int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    dir text NOT NULL
);
INSERT INTO aerie.places (dir) SELECT DISTINCT dir FROM aerie.folders;

-- What each proposal does to each file. A version is a blob and a mode, and its blob is NULL where there is
-- no file. A row with neither version only says that the proposal names the file.
CREATE TABLE aerie.file_changes (
    proposal_id bigint NOT NULL REFERENCES aerie.proposals,
    position    int NOT NULL,
    -- 'governed' is a file in a root, 'other' anything else that the proposal is about, and 'outside'
    -- an edit made outside the gate that was approved with it.
    part        text NOT NULL CONSTRAINT known_part CHECK (part IN ('governed', 'other', 'outside')),
    -- file is empty for a text that has only a name. name is empty where the proposal's card has it.
    file        text NOT NULL,
    name        text NOT NULL,
    moved_from  text NOT NULL,
    before      bytea,
    before_mode text NOT NULL,
    after       bytea,
    after_mode  text NOT NULL,
    permissions int NOT NULL,
    PRIMARY KEY (proposal_id, position)
);
CREATE INDEX file_changes_file ON aerie.file_changes (file, proposal_id);
CREATE INDEX file_changes_moves ON aerie.file_changes (moved_from) WHERE moved_from <> '';
CREATE TRIGGER never_changes BEFORE UPDATE OF part, before, before_mode, after, after_mode, permissions ON aerie.file_changes
    EXECUTE FUNCTION aerie.refuse('a proposal never changes');

-- A long diff is kept as its comparisons, in a blob, and goes before the text in diff. diff_bytes is its
-- length. bytes is what the proposal's files count against its proposer's limit.
ALTER TABLE aerie.proposals
    ADD diff_blob bytea,
    ADD diff_bytes int NOT NULL DEFAULT 0,
    ADD bytes int NOT NULL DEFAULT 0;

ALTER TABLE aerie.approved_files RENAME mode TO permissions;
ALTER TABLE aerie.approved_files ADD blob bytea, ADD mode text NOT NULL DEFAULT '';

-- Whether the files that are not text have been taken up too.
ALTER TABLE aerie.policy_seen ADD all_kinds boolean NOT NULL DEFAULT false;

-- Version 21 is written in Go, and moves what is stored into these.
