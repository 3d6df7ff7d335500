-- +goose Up

-- A run whose change conflicts is made again on the new HEAD. conflicts counts how often, and
-- outdated says that its base and its result are those of the work that conflicted.
ALTER TABLE aerie.runs ADD conflicts int NOT NULL DEFAULT 0, ADD outdated boolean NOT NULL DEFAULT false;
