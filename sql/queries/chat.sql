-- name: Enqueue :exec
INSERT INTO aerie.chat_outbox (transport, key, card_of, card_state, thread, reply_to, follows, message, subject, waiting, channel, may_wait,
    answer, news, proposer, rings, silent, created_at)
VALUES (@transport, @key, @card_of, @card_state, @thread, @reply_to, @follows, @message, @subject, @waiting, @channel, @may_wait,
    @answer, @news, @proposer, @rings, @silent, @now)
ON CONFLICT (transport, key) DO NOTHING;

-- name: CopiesOf :many
SELECT transport, state, may_wait, retry_at FROM aerie.chat_outbox WHERE key = @key;

-- name: FirstCard :one
SELECT card_state, told_in FROM aerie.chat_outbox WHERE transport = @transport AND key = @key;

-- name: PostedOpen :one
-- Whether a card that asks for an answer to the proposal has been posted, or begun.
SELECT EXISTS (
    SELECT 1 FROM aerie.chat_outbox
    WHERE transport = @transport AND card_of = @proposal AND card_of <> 0 AND begun AND card_state IN ('pending', 'applying')
);

-- name: CloseCards :exec
UPDATE aerie.chat_outbox SET waiting = false, pulled_at = sqlc.narg(pulled_at), news = CASE WHEN news = '' THEN '' ELSE @state::text END,
    card_state = CASE WHEN begun OR state <> 'queued' THEN card_state ELSE @state::text END
WHERE card_of = ANY(@proposals::bigint[]) AND card_of <> 0 AND waiting;

-- name: PulledSince :one
SELECT EXISTS (
    SELECT 1 FROM aerie.chat_outbox o JOIN aerie.chat_posts p ON p.outbox_id = o.id
    WHERE o.pulled_at > @since::timestamptz AND o.transport = @transport AND p.thread = @thread
);

-- name: NextQueued :one
-- A message that has been begun is finished first, whatever is held or released meanwhile. Only an answer
-- passes those that are stuck, if it has a place to go and no earlier answer in its thread is among them.
SELECT o.* FROM aerie.chat_outbox o
WHERE o.transport = @transport AND o.state = 'queued' AND (o.retry_at IS NULL OR o.retry_at <= @now::timestamptz)
    AND (o.begun OR (NOT (o.may_wait AND @focused::boolean) AND (o.news = '' OR o.id = ANY(@released::bigint[]))))
    AND (@stuck::bigint[] IS NULL OR (o.answer
        AND (o.thread <> '' OR EXISTS (
            SELECT 1 FROM aerie.chat_outbox c WHERE c.transport = o.transport AND c.card_of = o.follows AND c.card_of <> 0 AND c.begun AND c.state = 'sent'))
        AND NOT EXISTS (
            SELECT 1 FROM aerie.chat_outbox s WHERE s.id = ANY(@stuck::bigint[]) AND (s.id = o.id OR (s.answer AND s.thread = o.thread)))))
ORDER BY o.begun DESC, o.retry_at IS NOT NULL, o.answer DESC, o.id LIMIT 1;

-- name: Unsettled :many
-- The messages with a post whose send had no clear result.
SELECT o.* FROM aerie.chat_outbox o
WHERE o.transport = @transport AND o.state = 'queued' AND (o.retry_at IS NULL OR o.retry_at <= @now::timestamptz)
    AND EXISTS (SELECT 1 FROM aerie.chat_posts p WHERE p.outbox_id = o.id AND p.state = 'tried')
ORDER BY o.id;

-- name: QueuedNews :many
-- The end of a proposal of which the owner never heard is needless.
SELECT o.id, o.proposer, o.news, o.card_of, o.follows, o.created_at,
    (o.news IN ('expired', 'withdrawn', 'superseded') AND NOT EXISTS (
        SELECT 1 FROM aerie.chat_outbox c
        WHERE c.transport = o.transport AND c.card_of = o.follows AND c.card_of <> 0 AND (c.begun OR (c.told_in <> 0 AND o.news = 'expired'))
    ))::boolean AS needless
FROM aerie.chat_outbox o
WHERE o.transport = @transport AND o.state = 'queued' AND NOT o.begun AND o.news <> '' AND NOT (o.may_wait AND @focused::boolean)
ORDER BY o.id;

-- name: TellIn :exec
-- The message with the key is sent in place of those with the ids or the other key.
UPDATE aerie.chat_outbox o SET state = 'sent', message = NULL, told_in = instead.id
FROM aerie.chat_outbox instead
WHERE instead.transport = @transport AND instead.key = @key AND o.transport = @transport
    AND o.state = 'queued' AND NOT o.begun AND (o.id = ANY(@ids::bigint[]) OR o.key = @other_key);

-- name: TellOutcomesIn :exec
-- The message with the key is the outcome of each of the proposals that has a card.
INSERT INTO aerie.chat_outbox (transport, key, card_of, card_state, thread, reply_to, follows, subject, state, waiting, told_in, created_at)
SELECT c.transport, 'outcome ' || c.card_of, 0, '', '', '', c.card_of, c.subject, 'sent', false, instead.id, instead.created_at
FROM aerie.chat_outbox c JOIN aerie.chat_outbox instead ON instead.transport = c.transport AND instead.key = @key
WHERE c.card_of = ANY(@proposals::bigint[]) AND c.card_of <> 0 AND c.begun
ON CONFLICT (transport, key) DO NOTHING;

-- name: DropUnposted :exec
-- The reminders of closed proposals go, and if asked also the cards that nobody has asked for.
DELETE FROM aerie.chat_outbox WHERE state = 'queued' AND NOT begun AND (
    (may_wait AND follows = ANY(@proposals::bigint[])) OR (@cards::boolean AND NOT answer AND card_of = ANY(@proposals::bigint[])));

-- name: DropMessage :exec
DELETE FROM aerie.chat_outbox WHERE id = @id AND state = 'queued' AND NOT begun;

-- name: BeginMessage :execrows
UPDATE aerie.chat_outbox SET begun = true, card_state = @card_state, waiting = waiting AND @open::boolean, unrung = @unrung
WHERE id = @id AND state = 'queued';

-- name: Postpone :exec
UPDATE aerie.chat_outbox SET retry_at = @retry_at::timestamptz WHERE id = @id;

-- name: RetryNow :exec
UPDATE aerie.chat_outbox SET retry_at = @now::timestamptz WHERE transport = @transport AND state = 'queued' AND retry_at > @now::timestamptz;

-- name: ShortenClosedCards :exec
-- A card that was closed when it was posted is kept for a while, so that a terminal can read it.
UPDATE aerie.chat_posts p SET file = NULL, text = '#' || o.card_of || ' is closed. `show ' || o.card_of || '` posts its card again.'
FROM aerie.chat_outbox o
WHERE (octet_length(p.text) > 2000 OR p.file IS NOT NULL) AND o.id = p.outbox_id AND o.card_of <> 0 AND NOT o.waiting AND o.state <> 'queued' AND p.buttons <> 'answer'
    AND (o.card_state IN ('pending', 'applying') OR o.created_at < @before::timestamptz);

-- name: FinishMessage :exec
UPDATE aerie.chat_outbox SET state = @state, message = NULL WHERE id = @id;

-- name: ForgetRefusedCards :execrows
UPDATE aerie.chat_outbox SET key = key || ' refused ' || id, waiting = false
WHERE transport = @transport AND waiting AND state = 'refused';

-- name: RefusedCardIsOwed :one
-- Whether a proposal whose card was refused still waits, with that card or its next try unposted.
SELECT EXISTS (
    SELECT 1 FROM aerie.chat_outbox refused JOIN aerie.chat_outbox o ON o.card_of = refused.card_of AND o.transport = refused.transport
    WHERE refused.transport = @transport AND refused.state = 'refused' AND refused.card_of <> 0 AND o.card_of <> 0 AND o.waiting AND o.state <> 'sent'
);

-- name: LoseCards :exec
-- A card that is lost waits no longer, and stands in no thread.
WITH lost AS (UPDATE aerie.chat_outbox SET waiting = false WHERE id = ANY(@cards::bigint[]))
UPDATE aerie.chat_posts SET thread = '' WHERE outbox_id = ANY(@cards::bigint[]);

-- name: FreeKey :exec
UPDATE aerie.chat_outbox SET key = key || ' lost ' || id WHERE transport = @transport AND key = @key;

-- name: ThreadHasCard :one
-- Whether a card that waits stands in the thread, or one of the given proposal.
SELECT EXISTS (
    SELECT 1 FROM aerie.chat_posts p JOIN aerie.chat_outbox o ON o.id = p.outbox_id
    WHERE p.transport = @transport AND p.thread = @thread AND p.thread <> '' AND o.card_of <> 0 AND (o.waiting OR o.card_of = @proposal)
);

-- name: InsertPost :exec
INSERT INTO aerie.chat_posts (outbox_id, transport, text, file_name, file, rings, buttons)
VALUES (@outbox_id, @transport, @text, @file_name, @file, @rings, @buttons);

-- name: DropUnsentPosts :exec
DELETE FROM aerie.chat_posts WHERE outbox_id = @outbox_id AND state <> 'sent';

-- name: Posts :many
SELECT * FROM aerie.chat_posts WHERE outbox_id = @outbox_id ORDER BY id;

-- name: MarkTried :exec
UPDATE aerie.chat_posts SET state = 'tried', tried_after = @after WHERE id = @id;

-- name: MarkSent :exec
UPDATE aerie.chat_posts SET state = 'sent', message_id = @message_id, thread = @thread, position = @position, file = NULL
WHERE id = @id;

-- name: LastPosition :one
SELECT coalesce(max(position), 0)::bigint FROM aerie.chat_posts WHERE transport = @transport;

-- name: NewestPostedBefore :one
-- When the newest message was queued that stands before a position.
SELECT o.created_at FROM aerie.chat_posts p JOIN aerie.chat_outbox o ON o.id = p.outbox_id
WHERE p.transport = @transport AND p.position > 0 AND p.position < @position
ORDER BY o.created_at DESC LIMIT 1;

-- name: CardPosts :many
-- Every post of the cards that still wait, and of one proposal's cards besides.
SELECT o.id AS card, o.card_of, (o.state = 'refused')::boolean AS refused,
    (p.state = 'sent')::boolean AS sent, p.message_id, p.thread, p.position, p.edited
FROM aerie.chat_outbox o JOIN aerie.chat_posts p ON p.outbox_id = o.id
WHERE o.transport = @transport AND (o.waiting OR (o.card_of = @proposal AND o.card_of <> 0))
ORDER BY p.id;

-- name: CardPlace :one
SELECT p.thread, p.message_id FROM aerie.chat_outbox o JOIN aerie.chat_posts p ON p.outbox_id = o.id
WHERE o.card_of = @proposal AND o.card_of <> 0 AND o.transport = @transport AND p.state = 'sent' AND p.thread <> ''
ORDER BY p.id LIMIT 1;

-- name: CardOfMessage :one
SELECT o.card_of, o.follows, p.thread FROM aerie.chat_posts p JOIN aerie.chat_outbox o ON o.id = p.outbox_id
WHERE p.transport = @transport AND p.message_id = @message_id AND (o.card_of <> 0 OR o.key LIKE 'reminder %') LIMIT 1;

-- name: KeyOfMessage :one
SELECT o.key FROM aerie.chat_posts p JOIN aerie.chat_outbox o ON o.id = p.outbox_id
WHERE p.transport = @transport AND p.message_id = @message_id LIMIT 1;

-- name: MarkEdited :exec
UPDATE aerie.chat_posts SET edited = true WHERE transport = @transport AND message_id = ANY(@messages::text[]);

-- name: MovePosts :exec
UPDATE aerie.chat_posts SET thread = @thread WHERE transport = @transport AND thread <> '' AND message_id = ANY(@messages::text[]);

-- name: PostsAfter :many
SELECT position, text FROM aerie.chat_posts
WHERE transport = @transport AND position > @after ORDER BY position LIMIT 1000;

-- name: WaitingPosts :many
SELECT DISTINCT ON (o.card_of) p.position, p.text FROM aerie.chat_outbox o JOIN aerie.chat_posts p ON p.outbox_id = o.id
WHERE o.transport = @transport AND o.waiting AND p.position BETWEEN 1 AND @upto::bigint
ORDER BY o.card_of, p.position;

-- name: WaitingSummaries :many
SELECT p.position, p.text FROM aerie.chat_posts p
WHERE p.position BETWEEN 1 AND @upto::bigint AND p.outbox_id IN (
    SELECT o.told_in FROM aerie.chat_outbox o JOIN aerie.chat_outbox summary ON summary.id = o.told_in
    WHERE o.transport = @transport AND o.waiting AND summary.card_of = 0)
ORDER BY p.position;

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
SELECT id, event, meant, found_open FROM aerie.chat_inbox
WHERE transport = @transport AND event IS NOT NULL AND id <> ALL(@in_hand::bigint[]) ORDER BY id LIMIT 1;

-- name: AnyUnhandled :one
-- An empty key stands for every event.
SELECT EXISTS (SELECT 1 FROM aerie.chat_inbox WHERE transport = @transport AND event IS NOT NULL AND (@key::text = '' OR key = @key::text));

-- name: KeepFoundOpen :exec
UPDATE aerie.chat_inbox SET found_open = array_append(found_open, @proposal::bigint) WHERE id = @id;

-- name: KeepMeaning :exec
UPDATE aerie.chat_inbox SET meant = @meant::bigint[] WHERE id = @id;

-- name: MarkHandled :exec
UPDATE aerie.chat_inbox SET event = NULL WHERE id = @id;

-- name: Cursor :one
SELECT position FROM aerie.chat_cursors WHERE transport = @transport AND name = @name;

-- name: AdvanceCursor :exec
INSERT INTO aerie.chat_cursors (transport, name, position) VALUES (@transport, @name, @position)
ON CONFLICT (transport, name) DO UPDATE SET position = greatest(chat_cursors.position, excluded.position);

-- name: KeepCursors :exec
DELETE FROM aerie.chat_cursors WHERE transport = @transport AND name <> ALL(@names::text[]);

-- name: ClosedUnseen :one
-- Whether a card in the thread has been closed, with its outcome not yet posted at a position.
SELECT EXISTS (
    SELECT 1 FROM aerie.chat_outbox c JOIN aerie.chat_posts p ON p.outbox_id = c.id
    WHERE c.transport = @transport AND p.thread = @thread AND p.position < @position AND c.card_of <> 0 AND c.card_of IN (
        SELECT o.follows FROM (
            SELECT q.id FROM aerie.chat_outbox q WHERE q.transport = @transport AND q.state = 'queued'
            UNION
            SELECT later.outbox_id FROM aerie.chat_posts later WHERE later.transport = @transport AND later.position >= @position
        ) unseen JOIN aerie.chat_outbox o ON o.id = unseen.id OR (o.told_in = unseen.id AND o.told_in <> 0)
        WHERE o.key LIKE 'outcome %')
);

-- name: LastInThread :one
SELECT p.position, p.outbox_id, o.key, o.subject FROM aerie.chat_posts p JOIN aerie.chat_outbox o ON o.id = p.outbox_id
WHERE p.transport = @transport AND p.thread = @thread AND p.position > 0 AND p.position < @before AND o.key LIKE @keys
ORDER BY p.position DESC LIMIT 1;

-- name: ButtonPost :one
SELECT sqlc.embed(p) FROM aerie.chat_posts p JOIN aerie.chat_outbox o ON o.id = p.outbox_id
WHERE p.id = @id AND p.transport = @transport AND o.card_of = @proposal AND p.buttons <> '';

-- name: NextOutdatedPost :one
-- A card that still has the buttons for an answer, though its proposal has ended.
SELECT sqlc.embed(p), o.card_of FROM aerie.chat_posts p JOIN aerie.chat_outbox o ON o.id = p.outbox_id JOIN aerie.proposals x ON x.id = o.card_of
WHERE p.transport = @transport AND p.buttons = 'answer' AND p.state = 'sent' AND x.state NOT IN ('pending', 'applying')
ORDER BY p.id DESC LIMIT 1;

-- name: ChangeButtons :exec
UPDATE aerie.chat_posts SET buttons = @buttons, armed_by = @armed_by, changed_at = @now::timestamptz WHERE id = @id AND buttons = 'answer';

-- name: TakeUnrung :many
UPDATE aerie.chat_outbox SET unrung = false WHERE transport = @transport AND unrung RETURNING id, card_of, card_state, key;
