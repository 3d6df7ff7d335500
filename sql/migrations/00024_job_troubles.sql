-- +goose Up

-- What the owner has been told is wrong with a store's jobs, each with the time since when.
ALTER TABLE aerie.agent_jobs ADD troubles jsonb NOT NULL DEFAULT '{}';
