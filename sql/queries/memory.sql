-- name: AddTurn :exec
WITH known AS (
    INSERT INTO aerie.memory_users (user_id, backend) VALUES (@user_id, @backend) ON CONFLICT DO NOTHING
)
INSERT INTO aerie.memory_turns (user_id, backend, conversation, text, at)
VALUES (@user_id, @backend, @conversation, @text, @at);

-- name: Users :many
SELECT user_id FROM aerie.memory_users WHERE backend = @backend ORDER BY user_id;

-- name: Turns :many
SELECT id, text, queued, at FROM aerie.memory_turns
WHERE user_id = @user_id AND backend = @backend AND conversation = @conversation ORDER BY id;

-- name: Finished :many
SELECT user_id, conversation FROM aerie.memory_turns WHERE backend = @backend
GROUP BY user_id, conversation HAVING max(at) <= @idle_since::timestamptz ORDER BY min(id);

-- name: DropTurns :exec
DELETE FROM aerie.memory_turns WHERE id = ANY(@ids::bigint[]);

-- name: AddSummary :exec
WITH done AS (DELETE FROM aerie.memory_turns WHERE id = ANY(@turns::bigint[]))
INSERT INTO aerie.memory_summaries (user_id, text, at) VALUES (@user_id, @text, @at);

-- name: Unconsolidated :many
SELECT id, text, at FROM aerie.memory_summaries WHERE user_id = @user_id AND NOT consolidated ORDER BY id LIMIT 20;

-- name: MarkConsolidated :exec
UPDATE aerie.memory_summaries SET consolidated = true WHERE id = ANY(@ids::bigint[]);

-- name: Search :many
-- A question seldom has all its words in the answer, so any word matches, and more rank higher.
WITH asked AS (SELECT replace(plainto_tsquery('english', @query::text)::text, ' & ', ' | ')::tsquery AS words)
SELECT text, at FROM aerie.memory_summaries, asked
WHERE user_id = @user_id AND to_tsvector('english', text) @@ asked.words
ORDER BY ts_rank(to_tsvector('english', text), asked.words) DESC, id DESC LIMIT 5;

-- name: Enqueue :exec
WITH taken AS (UPDATE aerie.memory_turns SET queued = true WHERE id = ANY(@turns::bigint[])),
known AS (INSERT INTO aerie.memory_users (user_id, backend) VALUES (@user_id, 'hindsight') ON CONFLICT DO NOTHING)
INSERT INTO aerie.memory_outbox (user_id, document, context, content, at)
VALUES (@user_id, @document, @context, @content, @at);

-- name: Outbox :many
-- A document's newest copy replaces the others, so only that one is sent.
SELECT DISTINCT ON (user_id, document) * FROM aerie.memory_outbox ORDER BY user_id, document, id DESC;

-- name: Delivered :exec
DELETE FROM aerie.memory_outbox WHERE user_id = @user_id AND document = @document AND id <= @id;

-- name: AddRecall :exec
INSERT INTO aerie.memory_recalls (user_id, conversation, opening, facts, used_at)
VALUES (@user_id, @conversation, @opening, @facts, @now);

-- name: UseRecalls :many
UPDATE aerie.memory_recalls SET used_at = @now
WHERE user_id = @user_id AND conversation = @conversation AND used_at > @idle_since
RETURNING opening, facts;

-- name: DropRecalls :exec
DELETE FROM aerie.memory_recalls WHERE used_at <= @idle_since;

-- name: AddReflection :exec
-- The statement does not see its own row, so two older hand-offs stay beside it.
WITH entry AS (INSERT INTO aerie.journal (user_id, text, at) VALUES (@user_id, @entry, @at)),
pruned AS (
    DELETE FROM aerie.handoffs WHERE id IN (
        SELECT h.id FROM aerie.handoffs h WHERE h.user_id = @user_id ORDER BY h.id DESC OFFSET 2)
)
INSERT INTO aerie.handoffs (user_id, text, at) VALUES (@user_id, @handoff, @at);

-- name: Handoffs :many
SELECT text, at FROM aerie.handoffs WHERE user_id = @user_id ORDER BY id DESC;

-- name: Journal :many
SELECT text, at FROM aerie.journal WHERE user_id = @user_id ORDER BY id DESC LIMIT @most::bigint;

-- name: Counts :one
SELECT (SELECT count(*) FROM aerie.memory_turns t WHERE t.user_id = @user_id AND NOT t.queued) AS turns,
    (SELECT count(*) FROM aerie.memory_summaries s WHERE s.user_id = @user_id) AS summaries,
    (SELECT count(DISTINCT document) FROM aerie.memory_outbox o WHERE o.user_id = @user_id) AS waiting;

-- name: Forget :exec
WITH turns AS (DELETE FROM aerie.memory_turns t WHERE t.user_id = @user_id),
summaries AS (DELETE FROM aerie.memory_summaries s WHERE s.user_id = @user_id),
outbox AS (DELETE FROM aerie.memory_outbox o WHERE o.user_id = @user_id),
recalls AS (DELETE FROM aerie.memory_recalls r WHERE r.user_id = @user_id),
notes AS (DELETE FROM aerie.handoffs h WHERE h.user_id = @user_id),
entries AS (DELETE FROM aerie.journal j WHERE j.user_id = @user_id)
DELETE FROM aerie.memory_users u WHERE u.user_id = @user_id;
