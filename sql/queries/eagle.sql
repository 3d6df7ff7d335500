-- name: AddTurn :one
INSERT INTO aerie.turns (key, conversation, origin, said, state, created_at)
VALUES (@key, @conversation, @origin, @said, @state, @now)
ON CONFLICT (key) DO NOTHING
RETURNING id;

-- name: Turn :one
SELECT * FROM aerie.turns WHERE id = @id;

-- name: EarlierOpen :one
SELECT EXISTS (SELECT 1 FROM aerie.turns WHERE conversation = @conversation AND id < @id AND state <> 'answered');

-- name: History :many
SELECT * FROM aerie.turns WHERE conversation = @conversation AND state = 'answered' ORDER BY id DESC LIMIT 200;

-- name: BeginTurn :exec
UPDATE aerie.turns SET state = 'running' WHERE id = @id AND state = 'queued';

-- name: EndTurn :exec
UPDATE aerie.turns SET state = 'answered', messages = @messages, answer = @answer, failure = @failure WHERE id = @id AND state <> 'answered';

-- name: RecordUsage :exec
INSERT INTO aerie.model_usage (at, purpose, input_tokens, output_tokens, failed) VALUES (@at, @purpose, @input, @output, @failed);

-- name: UsedSince :one
-- That is within one day. What is dated later was used under a wrong clock, and must not count each day until then.
SELECT coalesce(sum(input_tokens + output_tokens), 0)::bigint FROM aerie.model_usage WHERE at >= sqlc.arg(since) AND at - interval '25 hours' < sqlc.arg(since);
