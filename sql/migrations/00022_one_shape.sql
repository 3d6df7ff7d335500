-- +goose Up

DROP TABLE aerie.contents, aerie.proposal_files;
ALTER TABLE aerie.proposals DROP file_diff_bytes;
ALTER TABLE aerie.proposal_bodies DROP file_diffs, DROP outside_edits;
ALTER TABLE aerie.approved_files DROP content;

DROP TRIGGER never_changes ON aerie.proposals;
CREATE TRIGGER never_changes
    BEFORE UPDATE OF kind, tier, title, reason, origin, card, diff, diff_blob, digest, lock_key, destructive, auto, needs_number
    ON aerie.proposals EXECUTE FUNCTION aerie.refuse('a proposal never changes');
