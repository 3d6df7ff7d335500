-- name: Enqueue :exec
INSERT INTO aerie.chat_outbox (transport, key, card_of, card_state, thread, reply_to, follows, message, subject, waiting, channel, may_wait, created_at)
VALUES (@transport, @key, @card_of, @card_state, @thread, @reply_to, @follows, @message, @subject, @waiting, @channel, @may_wait, @now)
ON CONFLICT (transport, key) DO NOTHING;

-- name: FirstCard :one
SELECT card_state FROM aerie.chat_outbox WHERE transport = @transport AND key = @key;

-- name: CloseCards :exec
UPDATE aerie.chat_outbox SET waiting = false, pulled_at = sqlc.narg(pulled_at)
WHERE card_of = @proposal AND card_of <> 0 AND waiting;

-- name: PulledSince :one
SELECT EXISTS (
    SELECT 1 FROM aerie.chat_outbox o JOIN aerie.chat_posts p ON p.outbox_id = o.id
    WHERE o.pulled_at > @since::timestamptz AND o.transport = @transport AND p.thread = @thread
);

-- name: NextQueued :one
-- A message that has been begun is finished first, whatever is held or released meanwhile.
SELECT * FROM aerie.chat_outbox o
WHERE o.transport = @transport AND o.state = 'queued'
    AND (NOT (o.may_wait AND @focused::boolean) OR EXISTS (SELECT 1 FROM aerie.chat_posts p WHERE p.outbox_id = o.id))
ORDER BY EXISTS (SELECT 1 FROM aerie.chat_posts p WHERE p.outbox_id = o.id) DESC, o.id LIMIT 1;

-- name: DropReminders :exec
DELETE FROM aerie.chat_outbox o WHERE o.state = 'queued' AND o.may_wait AND o.follows = @proposal
    AND NOT EXISTS (SELECT 1 FROM aerie.chat_posts p WHERE p.outbox_id = o.id);

-- name: FinishMessage :exec
UPDATE aerie.chat_outbox SET state = @state, message = NULL WHERE id = @id;

-- name: ForgetRefusedCards :execrows
UPDATE aerie.chat_outbox SET key = key || ' refused ' || id, waiting = false
WHERE transport = @transport AND waiting AND state = 'refused';

-- name: InsertPost :exec
INSERT INTO aerie.chat_posts (outbox_id, transport, text, file_name, file)
VALUES (@outbox_id, @transport, @text, @file_name, @file);

-- name: DropUnsentPosts :exec
DELETE FROM aerie.chat_posts WHERE outbox_id = @outbox_id AND state <> 'sent';

-- name: Posts :many
SELECT * FROM aerie.chat_posts WHERE outbox_id = @outbox_id ORDER BY id;

-- name: MarkTried :exec
UPDATE aerie.chat_posts SET state = 'tried' WHERE id = @id;

-- name: MarkSent :exec
UPDATE aerie.chat_posts SET state = 'sent', message_id = @message_id, thread = @thread, position = @position, file = NULL
WHERE id = @id;

-- name: LastPosition :one
SELECT coalesce(max(position), 0)::bigint FROM aerie.chat_posts WHERE transport = @transport;

-- name: CardPosts :many
-- Every post of the cards that still wait, and of one proposal's cards besides.
SELECT o.id AS card, o.card_of, (o.state = 'refused')::boolean AS refused,
    (p.state = 'sent')::boolean AS sent, p.message_id, p.thread, p.position, p.edited
FROM aerie.chat_outbox o JOIN aerie.chat_posts p ON p.outbox_id = o.id
WHERE o.transport = @transport AND (o.waiting OR (o.card_of = @proposal AND o.card_of <> 0))
ORDER BY p.id;

-- name: CardPlace :one
SELECT p.thread, p.message_id FROM aerie.chat_outbox o JOIN aerie.chat_posts p ON p.outbox_id = o.id
WHERE o.card_of = @proposal AND o.card_of <> 0 AND o.transport = @transport AND p.state = 'sent'
ORDER BY p.id LIMIT 1;

-- name: CardOfMessage :one
SELECT o.card_of, o.follows, p.thread FROM aerie.chat_posts p JOIN aerie.chat_outbox o ON o.id = p.outbox_id
WHERE p.transport = @transport AND p.message_id = @message_id AND (o.card_of <> 0 OR o.key LIKE 'reminder %') LIMIT 1;

-- name: MarkEdited :exec
UPDATE aerie.chat_posts SET edited = true WHERE transport = @transport AND message_id = ANY(@messages::text[]);

-- name: MovePosts :exec
UPDATE aerie.chat_posts SET thread = @thread WHERE transport = @transport AND message_id = ANY(@messages::text[]);

-- name: PostsAfter :many
SELECT position, text FROM aerie.chat_posts
WHERE transport = @transport AND position > @after ORDER BY position LIMIT 1000;

-- name: WaitingPosts :many
SELECT DISTINCT ON (o.card_of) p.position, p.text FROM aerie.chat_outbox o JOIN aerie.chat_posts p ON p.outbox_id = o.id
WHERE o.transport = @transport AND o.waiting AND p.position BETWEEN 1 AND @upto::bigint
ORDER BY o.card_of, p.position;

-- name: NoticesBetween :many
SELECT p.position, p.text FROM aerie.chat_posts p JOIN aerie.chat_outbox o ON o.id = p.outbox_id
WHERE p.transport = @transport AND p.position > @after AND p.position <= @upto AND (o.key LIKE 'notice %' OR o.key LIKE 'problem %')
ORDER BY p.position DESC LIMIT 10;

-- name: Hear :exec
INSERT INTO aerie.chat_inbox (transport, key, event) VALUES (@transport, sqlc.narg(key), @event)
ON CONFLICT (transport, key) DO NOTHING;

-- name: ForgetKey :exec
UPDATE aerie.chat_inbox SET key = NULL WHERE transport = @transport AND key = @key::text;

-- name: NextUnhandled :one
SELECT id, event, meant FROM aerie.chat_inbox WHERE transport = @transport AND event IS NOT NULL ORDER BY id LIMIT 1;

-- name: KeepMeaning :exec
UPDATE aerie.chat_inbox SET meant = @meant::bigint[] WHERE id = @id;

-- name: MarkHandled :exec
UPDATE aerie.chat_inbox SET event = NULL WHERE id = @id;

-- name: Cursor :one
SELECT position FROM aerie.chat_cursors WHERE transport = @transport AND name = @name;

-- name: AdvanceCursor :exec
INSERT INTO aerie.chat_cursors (transport, name, position) VALUES (@transport, @name, @position)
ON CONFLICT (transport, name) DO UPDATE SET position = greatest(chat_cursors.position, excluded.position);

-- name: ClosedUnseen :one
-- Whether a card in the thread has been closed, with its outcome not yet posted at a position.
SELECT EXISTS (
    SELECT 1 FROM aerie.chat_outbox c JOIN aerie.chat_posts p ON p.outbox_id = c.id
    WHERE c.transport = @transport AND p.thread = @thread AND p.position < @position AND c.card_of <> 0 AND c.card_of IN (
        SELECT q.follows FROM aerie.chat_outbox q WHERE q.transport = @transport AND q.state = 'queued' AND q.key LIKE 'outcome %'
        UNION
        SELECT o.follows FROM aerie.chat_posts later JOIN aerie.chat_outbox o ON o.id = later.outbox_id
        WHERE later.transport = @transport AND later.position >= @position AND o.key LIKE 'outcome %')
);

-- name: LastInThread :one
SELECT p.position, p.outbox_id FROM aerie.chat_posts p JOIN aerie.chat_outbox o ON o.id = p.outbox_id
WHERE p.transport = @transport AND p.thread = @thread AND p.position > 0 AND p.position < @before AND o.key LIKE @keys
ORDER BY p.position DESC LIMIT 1;
