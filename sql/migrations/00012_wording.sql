-- +goose Up

-- What a card says of a proposal besides its diff and findings. Its plan gives that; for earlier
-- proposals it follows from their kind.
ALTER TABLE aerie.proposals ADD COLUMN wording jsonb NOT NULL DEFAULT '{}';
UPDATE aerie.proposals SET wording = CASE kind
    WHEN 'files' THEN '{"commits": true}'
    WHEN 'sql' THEN '{"diff_title": "The schema, before and after"}'
    WHEN 'command' THEN '{"irreversible": true}'
    ELSE jsonb_build_object('continues', origin->'actor'->>'id' = 'executor') END;
