-- name: Note :exec
-- The agent waits for this, and so it does not wait for the disk. It keeps the latest 200 sources.
WITH quickly AS (SELECT set_config('synchronous_commit', 'off', true))
INSERT INTO aerie.agent_conversations AS c (agent, session, instance, scheduled, sources, seen_at)
SELECT @agent, @session, @instance, @scheduled, @sources::text[], @now FROM quickly
ON CONFLICT (agent, session, instance) DO UPDATE SET scheduled = excluded.scheduled, seen_at = excluded.seen_at,
    sources = ARRAY(SELECT old FROM unnest(c.sources[greatest(cardinality(c.sources) - 199, 1):]) old WHERE old <> ALL(excluded.sources)) || excluded.sources;

-- name: Latest :one
SELECT id, scheduled, sources FROM aerie.agent_conversations WHERE agent = @agent AND session = @session ORDER BY seen_at DESC, id DESC LIMIT 1;

-- name: Forget :exec
DELETE FROM aerie.agent_conversations WHERE seen_at < @before;
