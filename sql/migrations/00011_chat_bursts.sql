-- +goose Up

ALTER TABLE aerie.chat_outbox
    -- An answer to the owner is sent before everything that has not been begun.
    ADD COLUMN answer boolean NOT NULL DEFAULT false,
    -- It has been split into posts.
    ADD COLUMN begun boolean NOT NULL DEFAULT false,
    -- What it says of a proposal that nobody asked about, such as 'expired', and whose proposal
    -- that is. Many messages with the same news from the same proposer are a burst.
    ADD COLUMN news text NOT NULL DEFAULT '',
    ADD COLUMN proposer text NOT NULL DEFAULT '',
    -- The message that was sent in its place, such as a summary, or 0.
    ADD COLUMN told_in bigint NOT NULL DEFAULT 0,
    -- When to try again a message on which the server keeps failing.
    ADD COLUMN retry_at timestamptz;
UPDATE aerie.chat_outbox o SET begun = true WHERE EXISTS (SELECT 1 FROM aerie.chat_posts p WHERE p.outbox_id = o.id);
-- A card is made from its proposal when its turn comes.
UPDATE aerie.chat_outbox SET message = NULL WHERE card_of <> 0 AND message IS NOT NULL;
CREATE INDEX chat_outbox_told_in ON aerie.chat_outbox (told_in) WHERE told_in <> 0;

-- The last position that was known when the post was first tried.
ALTER TABLE aerie.chat_posts ADD COLUMN tried_after bigint NOT NULL DEFAULT 0;
CREATE INDEX chat_posts_long ON aerie.chat_posts (outbox_id) WHERE octet_length(text) > 2000 OR file IS NOT NULL;

-- The proposals that were still open when the reply reached them.
ALTER TABLE aerie.chat_inbox ADD COLUMN found_open bigint[] NOT NULL DEFAULT '{}';
