-- +goose Up

-- A message that rings mentions the approvers. One that is unrung was posted in the quiet hours, and rings when they end.
ALTER TABLE aerie.chat_outbox ADD rings boolean NOT NULL DEFAULT false, ADD unrung boolean NOT NULL DEFAULT false;
CREATE INDEX chat_outbox_unrung ON aerie.chat_outbox (transport) WHERE unrung;

ALTER TABLE aerie.chat_posts
    ADD rings boolean NOT NULL DEFAULT false,
    -- What its buttons are for: 'answer' until they have given way to the proposal's outcome, then 'undo', or '' if it never had any.
    ADD buttons text NOT NULL DEFAULT '',
    -- Who has made the first of two presses.
    ADD armed_by text NOT NULL DEFAULT '',
    -- When new buttons took the place of others.
    ADD changed_at timestamptz;
CREATE INDEX chat_posts_buttons ON aerie.chat_posts (transport) WHERE buttons = 'answer';
