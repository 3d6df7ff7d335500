-- +goose Up

-- What Aerie has to say, in the order in which it says it on each transport.
CREATE TABLE aerie.chat_outbox (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    transport   text NOT NULL,
    -- Queueing the same key twice says it once.
    key         text NOT NULL,
    -- The proposal that this is a card of, or 0, and the state that the card shows.
    card_of     bigint NOT NULL,
    card_state  text NOT NULL,
    -- It goes to thread if that is set, else to the thread of the first card of
    -- the proposal that it follows, else to a new thread.
    thread      text NOT NULL,
    reply_to    text NOT NULL,
    follows     bigint NOT NULL,
    -- The message, until it has been split into posts.
    message     bytea,
    subject     text NOT NULL,
    state       text NOT NULL DEFAULT 'queued' CONSTRAINT known_state CHECK (state IN ('queued', 'sent', 'refused')),
    -- Whether the card's proposal still waits, and when its proposer took it back.
    waiting     boolean NOT NULL,
    pulled_at   timestamptz,
    created_at  timestamptz NOT NULL,
    UNIQUE (transport, key)
);
CREATE INDEX chat_outbox_queued ON aerie.chat_outbox (transport, id) WHERE state = 'queued';
CREATE INDEX chat_outbox_cards ON aerie.chat_outbox (card_of) WHERE card_of <> 0;
CREATE INDEX chat_outbox_waiting ON aerie.chat_outbox (transport) WHERE waiting;
CREATE INDEX chat_outbox_pulled ON aerie.chat_outbox (pulled_at) WHERE pulled_at IS NOT NULL;

-- The posts that a message was split into.
CREATE TABLE aerie.chat_posts (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    outbox_id  bigint NOT NULL REFERENCES aerie.chat_outbox,
    transport  text NOT NULL,
    -- Names it to a server that can tell a repeated post from a new one.
    key        text NOT NULL DEFAULT gen_random_uuid(),
    text       text NOT NULL,
    file_name  text NOT NULL,
    file       bytea,
    -- 'tried' is a send whose result is unknown.
    state      text NOT NULL DEFAULT 'new' CONSTRAINT known_state CHECK (state IN ('new', 'tried', 'sent')),
    message_id text NOT NULL DEFAULT '',
    thread     text NOT NULL DEFAULT '',
    -- Its place in the server's own order of messages.
    position   bigint NOT NULL DEFAULT 0,
    edited     boolean NOT NULL DEFAULT false
);
CREATE INDEX chat_posts_outbox ON aerie.chat_posts (outbox_id);
CREATE INDEX chat_posts_message ON aerie.chat_posts (transport, message_id);
CREATE INDEX chat_posts_position ON aerie.chat_posts (transport, position);

-- What was heard. A handled row keeps only its key, so that a repeat is known.
CREATE TABLE aerie.chat_inbox (
    id        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    transport text NOT NULL,
    key       text,
    event     bytea,
    -- The proposals that it was taken to mean, fixed before any is decided.
    meant     bigint[],
    UNIQUE (transport, key)
);
CREATE INDEX chat_inbox_unhandled ON aerie.chat_inbox (transport, id) WHERE event IS NOT NULL;

CREATE TABLE aerie.chat_cursors (
    transport text NOT NULL,
    name      text NOT NULL,
    position  bigint NOT NULL,
    PRIMARY KEY (transport, name)
);
