-- +goose Up

-- Who has been told how a proposal ended: a conversation of its agent's, or the day's digest.
CREATE TABLE aerie.told (
    proposal_id bigint NOT NULL REFERENCES aerie.proposals,
    audience text NOT NULL,
    PRIMARY KEY (proposal_id, audience)
);
CREATE INDEX proposals_by_decision ON aerie.proposals (decided_at);

-- The jobs in an agent's own store, as they were last approved. store is root:path. cards has the
-- watcher's latest proposal about each job, by the job's id.
CREATE TABLE aerie.agent_jobs (
    store text PRIMARY KEY,
    approved jsonb NOT NULL,
    cards jsonb NOT NULL DEFAULT '{}'
);
