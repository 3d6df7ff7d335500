-- +goose Up

ALTER TABLE aerie.proposals
    -- The proposals that an undo or a rewind takes back whole.
    ADD takes_back bigint[] NOT NULL DEFAULT '{}',
    ADD undone_by bigint NOT NULL DEFAULT 0,
    ADD retried_by bigint NOT NULL DEFAULT 0;
CREATE INDEX proposals_takes_back ON aerie.proposals USING gin (takes_back) WHERE takes_back <> '{}';

-- The outside edits that were approved as part of the proposal, and the first event by which they were on disk.
ALTER TABLE aerie.proposal_bodies ADD outside_edits bytea, ADD outside_seq bigint;
CREATE INDEX proposal_bodies_outside ON aerie.proposal_bodies (outside_seq) WHERE outside_seq IS NOT NULL;
CREATE INDEX proposal_files_proposal ON aerie.proposal_files (proposal_id);

-- A proposal is undone by the latest applied one that takes it back and is not undone itself.
-- So the newest are settled first.
-- +goose StatementBegin
CREATE FUNCTION aerie.mark_undone(reversals bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    affected bigint;
BEGIN
    FOR affected IN
        WITH RECURSIVE reached(id) AS (
            SELECT unnest(reversals)
            UNION SELECT unnest(p.takes_back) FROM aerie.proposals p JOIN reached USING (id))
        SELECT id FROM reached ORDER BY id DESC
    LOOP
        UPDATE aerie.proposals SET undone_by = (
            SELECT coalesce(max(r.id), 0) FROM aerie.proposals r
            WHERE r.takes_back <> '{}' AND r.takes_back @> ARRAY[affected] AND r.state = 'applied' AND r.undone_by = 0)
        WHERE id = affected;
    END LOOP;
END
$$;
-- +goose StatementEnd

UPDATE aerie.proposals SET takes_back = ARRAY[undoes] WHERE undoes <> 0;
SELECT aerie.mark_undone(ARRAY(SELECT id FROM aerie.proposals WHERE undoes <> 0));
UPDATE aerie.proposals p SET retried_by = r.id
FROM (SELECT retries, max(id) AS id FROM aerie.proposals WHERE retries <> 0 AND state <> 'refused' GROUP BY retries) r
WHERE p.id = r.retries;

-- Earlier landings listed only their governed files.
INSERT INTO aerie.proposal_files (file, proposal_id)
SELECT DISTINCT p.lock_key || '/' || found[1], p.id
FROM aerie.proposals p, regexp_matches(p.diff, '^diff --git a/(.{1,255}) b/\1$', 'gn') AS found
WHERE p.kind = 'land' AND p.id > (SELECT coalesce(max(last_proposal), 0) FROM aerie.moves)
ON CONFLICT DO NOTHING;
