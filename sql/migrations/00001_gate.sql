-- +goose Up

CREATE SCHEMA IF NOT EXISTS aerie;

-- The passwords of the two lesser roles. Only the service's role can read them.
CREATE TABLE aerie.logins (
    role     text PRIMARY KEY,
    password text NOT NULL
);

-- A reference to another proposal is 0 where there is none.
CREATE TABLE aerie.proposals (
    id            bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind          text NOT NULL,
    tier          text NOT NULL CONSTRAINT known_tier CHECK (tier IN ('free', 'approval', 'deny')),
    title         text NOT NULL,
    reason        text NOT NULL,
    origin        jsonb NOT NULL,
    card          jsonb NOT NULL,
    diff          text NOT NULL,
    digest        text NOT NULL,
    lock_key      text NOT NULL,
    destructive   boolean NOT NULL,
    auto          boolean NOT NULL,
    needs_number  boolean NOT NULL,
    replaces      bigint NOT NULL,
    undoes        bigint NOT NULL,
    retries       bigint NOT NULL,
    created_at    timestamptz NOT NULL,
    expires_at    timestamptz NOT NULL,

    state         text NOT NULL CONSTRAINT known_state CHECK (state IN (
        'refused', 'pending', 'applying', 'applied', 'failed',
        'rejected', 'withdrawn', 'expired', 'superseded', 'stale')),
    superseded_by bigint NOT NULL DEFAULT 0,
    decided_by    text NOT NULL DEFAULT '',
    decided_at    timestamptz,
    commit_id     text NOT NULL DEFAULT '',
    outcome       text NOT NULL DEFAULT '',
    reminded      boolean NOT NULL DEFAULT false,
    checkpoint    bytea,
    recoveries    int NOT NULL DEFAULT 0,
    CONSTRAINT applied_by_someone CHECK (state NOT IN ('applying', 'applied') OR decided_by <> ''),
    CONSTRAINT denied_is_refused CHECK (tier <> 'deny' OR state = 'refused')
);
CREATE UNIQUE INDEX proposals_open_digest ON aerie.proposals (digest) WHERE state IN ('pending', 'applying');
CREATE INDEX proposals_state ON aerie.proposals (state, id);
CREATE INDEX proposals_undoes ON aerie.proposals (undoes) WHERE undoes <> 0;
CREATE INDEX proposals_retries ON aerie.proposals (retries) WHERE retries <> 0;

-- Both sides of each change, whole, apart from the rows that lists read.
CREATE TABLE aerie.proposal_bodies (
    proposal_id bigint PRIMARY KEY REFERENCES aerie.proposals,
    payload     bytea NOT NULL,
    again       bytea NOT NULL,
    undo        bytea
);

CREATE TABLE aerie.proposal_files (
    file        text NOT NULL,
    proposal_id bigint NOT NULL REFERENCES aerie.proposals,
    PRIMARY KEY (file, proposal_id)
);

-- The last approved bytes of each watched or approval-tier file. NULL is a deletion.
CREATE TABLE aerie.approved_files (
    file    text PRIMARY KEY,
    content bytea
);

CREATE TABLE aerie.events (
    seq         bigint PRIMARY KEY,
    at          timestamptz NOT NULL,
    type        text NOT NULL,
    proposal_id bigint NOT NULL,
    actor       text NOT NULL,
    detail      text NOT NULL,
    digest      text NOT NULL,
    prev_hash   text NOT NULL,
    hash        text NOT NULL
);
CREATE INDEX events_proposal ON aerie.events (proposal_id, seq);

-- +goose StatementBegin
CREATE FUNCTION aerie.refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION '%', TG_ARGV[0];
END
$$;
-- +goose StatementEnd

CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON aerie.events
    EXECUTE FUNCTION aerie.refuse('aerie.events is append-only');
CREATE TRIGGER never_changes
    BEFORE UPDATE OF kind, tier, title, reason, origin, card, diff, digest, lock_key, destructive, auto, needs_number
    ON aerie.proposals EXECUTE FUNCTION aerie.refuse('a proposal never changes');
CREATE TRIGGER never_changes BEFORE UPDATE OF payload ON aerie.proposal_bodies
    EXECUTE FUNCTION aerie.refuse('a proposal never changes');
