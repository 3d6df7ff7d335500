-- +goose Up

-- A brief is 'waiting' from when it is written until chat has posted it.
ALTER TABLE aerie.cron_runs DROP CONSTRAINT known_state, ADD CONSTRAINT known_state CHECK (state IN (
    'queued', 'running', 'waiting', 'delivered', 'silent', 'done', 'failed', 'skipped'));
CREATE INDEX cron_runs_waiting ON aerie.cron_runs (id) WHERE state = 'waiting';

UPDATE aerie.cron_runs r SET state = 'waiting'
FROM aerie.chat_outbox o WHERE r.state = 'delivered' AND o.key = 'notice run ' || r.id AND o.state = 'queued';
CREATE INDEX chat_outbox_key ON aerie.chat_outbox (key);
