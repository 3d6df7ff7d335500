-- +goose Up

-- Why a step of the run had no sandbox, if one had none.
ALTER TABLE aerie.runs ADD unguarded text NOT NULL DEFAULT '';
