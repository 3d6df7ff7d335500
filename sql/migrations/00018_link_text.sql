-- +goose Up

-- What a watched symlink itself said while it led to its approved bytes, for putting it back as it was.
ALTER TABLE aerie.approved_files ADD COLUMN link_text text NOT NULL DEFAULT '';
