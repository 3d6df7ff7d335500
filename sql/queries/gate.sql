-- name: InsertProposal :one
INSERT INTO aerie.proposals (kind, state, tier, title, reason, origin, card, wording, diff, file_diff_bytes, digest, lock_key,
    destructive, auto, needs_number, replaces, undoes, retries, follows, outcome, created_at, expires_at)
VALUES (@kind, @state, @tier, @title, @reason, @origin, @card, @wording, @diff, @file_diff_bytes, @digest, @lock_key,
    @destructive, @auto, @needs_number, @replaces, @undoes, @retries, @follows, @outcome, @created_at, @expires_at)
RETURNING id;

-- name: InsertBody :exec
INSERT INTO aerie.proposal_bodies (proposal_id, payload, again, file_diffs) VALUES (@proposal_id, @payload, @again, @file_diffs);

-- name: KeepContent :exec
INSERT INTO aerie.contents (hash, content) SELECT @hash::text, @content::bytea
WHERE NOT EXISTS (SELECT FROM aerie.contents c WHERE c.hash = @hash::text);

-- name: Content :one
SELECT content FROM aerie.contents WHERE hash = @hash;

-- name: FileDiffs :one
SELECT file_diffs FROM aerie.proposal_bodies WHERE proposal_id = @id;

-- name: InsertFiles :exec
INSERT INTO aerie.proposal_files (file, proposal_id)
SELECT DISTINCT unnest(@files::text[]), @proposal_id::bigint;

-- name: Proposal :one
SELECT * FROM aerie.proposals WHERE id = @id;

-- name: Payload :one
SELECT payload FROM aerie.proposal_bodies WHERE proposal_id = @id;

-- name: Requests :one
SELECT again, undo FROM aerie.proposal_bodies WHERE proposal_id = @id;

-- name: OpenTwin :one
SELECT id FROM aerie.proposals WHERE digest = @digest AND state IN ('pending', 'applying');

-- name: LiveUndo :one
SELECT * FROM aerie.proposals
WHERE undoes = @id AND undoes <> 0 AND state IN ('pending', 'applying', 'applied') ORDER BY id DESC LIMIT 1;

-- name: LiveRetry :one
SELECT * FROM aerie.proposals
WHERE retries = @id AND retries <> 0 AND state IN ('pending', 'applying', 'applied') ORDER BY id DESC LIMIT 1;

-- name: Page :many
SELECT id, (octet_length(diff) + file_diff_bytes)::bigint AS size FROM aerie.proposals
WHERE id < @before ORDER BY id DESC LIMIT @most;

-- name: PageInState :many
-- The row comparison makes every plan walk the index on (state, id).
SELECT id, (octet_length(diff) + file_diff_bytes)::bigint AS size FROM aerie.proposals
WHERE state >= @state::text AND (state, id) < (@state::text, @before::bigint)
ORDER BY state DESC, id DESC LIMIT @most;

-- name: Proposals :many
SELECT * FROM aerie.proposals WHERE id = ANY(@ids::bigint[]) ORDER BY id DESC;

-- name: Open :many
SELECT id, state, tier, title, auto, reminded, created_at, expires_at FROM aerie.proposals
WHERE state IN ('pending', 'applying') ORDER BY id;

-- name: CountOpen :one
SELECT count(*) FILTER (WHERE origin->'actor' = @actor::jsonb) AS own, count(*) AS shared FROM aerie.proposals
WHERE state IN ('pending', 'applying') AND origin->'actor'->>'id' = @id::text;

-- name: Unfinished :many
SELECT p.id FROM aerie.proposals p WHERE p.state IN ('pending', 'applying') AND (p.state = 'applying' OR (p.auto AND p.created_at <= @filed_before
    AND NOT EXISTS (SELECT FROM aerie.events e WHERE e.proposal_id = p.id AND e.type = 'held')))
UNION SELECT r.id FROM aerie.proposals r WHERE r.restoring
ORDER BY 1;

-- name: SaveCheckpoint :exec
UPDATE aerie.proposals SET checkpoint = @checkpoint WHERE id = @id AND state = 'applying';

-- name: MarkStuck :many
-- It returns the cause that was stored before.
UPDATE aerie.proposals p SET stuck = @stuck FROM aerie.proposals old
WHERE p.id = @id AND old.id = p.id AND (p.state = 'applying' OR p.restoring)
RETURNING old.stuck;

-- name: Stuck :many
SELECT p.id, p.stuck FROM aerie.proposals p WHERE (p.state = 'applying' OR p.restoring) AND p.stuck <> ''
UNION ALL SELECT f.proposal_id, f.failure FROM aerie.follow_ups f WHERE f.failures >= @failures;

-- name: SetRestoring :exec
UPDATE aerie.proposals SET restoring = @restoring, stuck = '' WHERE id = @id;

-- name: BeginApply :one
UPDATE aerie.proposals SET state = 'applying', decided_by = @approver, decided_via = @via, decided_at = @now::timestamptz, checkpoint = @checkpoint
WHERE id = @id AND state = 'pending'
RETURNING id;

-- name: CountRecovery :one
UPDATE aerie.proposals SET recoveries = recoveries + @step
WHERE id = @id AND state = 'applying'
RETURNING recoveries;

-- name: FinishApply :one
UPDATE aerie.proposals SET state = @state, commit_id = @commit_id, undoable = @undoable, outcome = @outcome, stuck = ''
WHERE id = @id AND state = 'applying'
RETURNING id;

-- name: KeepUndo :exec
UPDATE aerie.proposal_bodies SET undo = @undo WHERE proposal_id = @id;

-- name: Close :one
UPDATE aerie.proposals SET state = @state, decided_by = @actor, decided_via = @via, decided_at = @now::timestamptz, outcome = @outcome
WHERE id = @id AND state = 'pending'
RETURNING id;

-- name: LinkSuccessor :exec
UPDATE aerie.proposals SET superseded_by = @successor WHERE id = @id AND state IN ('superseded', 'failed');

-- name: Remind :one
UPDATE aerie.proposals SET reminded = true
WHERE id = @id AND state = 'pending' AND NOT reminded
RETURNING digest;

-- name: ApprovedFile :one
SELECT content FROM aerie.approved_files WHERE file = @file;

-- name: ApprovedNames :many
SELECT file FROM aerie.approved_files;

-- name: SeedApproved :exec
INSERT INTO aerie.approved_files (file, content) VALUES (@file, @content) ON CONFLICT DO NOTHING;

-- name: KeepApproved :exec
INSERT INTO aerie.approved_files (file, content) VALUES (@file, @content)
ON CONFLICT (file) DO UPDATE SET content = excluded.content;

-- name: ForgetApproved :exec
DELETE FROM aerie.approved_files WHERE file = @file;

-- name: LockRecord :exec
LOCK TABLE aerie.record_lock IN EXCLUSIVE MODE;

-- name: LastSeq :one
SELECT coalesce(max(seq), 0)::bigint FROM aerie.events;

-- name: AppendEvent :exec
INSERT INTO aerie.events (seq, at, type, proposal_id, actor, detail, digest, prev_hash, hash)
VALUES (@seq, @at, @type, @proposal_id, @actor, @detail, @digest, @prev_hash, @hash);

-- name: EventsAfter :many
SELECT * FROM aerie.events WHERE seq > @after ORDER BY seq LIMIT @most;

-- name: EventsBefore :many
SELECT * FROM aerie.events WHERE seq < @before ORDER BY seq DESC LIMIT @most;

-- name: FileEventsBefore :many
SELECT e.* FROM aerie.events e JOIN aerie.proposal_files f USING (proposal_id)
WHERE f.file = @file AND e.seq < @before ORDER BY e.seq DESC LIMIT @most;

-- name: QueueFollowUp :exec
INSERT INTO aerie.follow_ups (proposal_id, request, same_yes, replaces) VALUES (@proposal_id, @request, @same_yes, @replaces);

-- name: DueFollowUps :many
SELECT * FROM aerie.follow_ups WHERE id > @after AND retry_at <= @now ORDER BY id;

-- name: PostponeFollowUp :exec
UPDATE aerie.follow_ups SET failures = failures + 1, failure = @failure, retry_at = @retry_at WHERE id = @id;

-- name: DropFollowUp :exec
DELETE FROM aerie.follow_ups WHERE id = @id;

-- name: PendingCreator :one
SELECT p.id FROM aerie.proposals p JOIN aerie.proposal_files f ON f.proposal_id = p.id
WHERE p.state = 'pending' AND f.file = @file ORDER BY p.id LIMIT 1;

-- name: Standing :one
SELECT content, mode, leads_to FROM aerie.approved_files WHERE file = @file;

-- name: KeepStanding :exec
INSERT INTO aerie.approved_files (file, content, mode, leads_to) VALUES (@file, @content, @mode, @leads_to)
ON CONFLICT (file) DO UPDATE SET content = excluded.content, mode = excluded.mode, leads_to = excluded.leads_to;

-- name: ExistingNames :many
SELECT file FROM aerie.approved_files WHERE content IS NOT NULL;

-- name: PolicySeen :one
SELECT policy FROM aerie.policy_seen;

-- name: KeepPolicy :exec
INSERT INTO aerie.policy_seen (policy) VALUES (@policy) ON CONFLICT (only_row) DO UPDATE SET policy = excluded.policy;

-- name: AtWorkOn :one
-- A proposal, other than the given one, that is being applied to one of the files or put back, or 0.
SELECT coalesce(min(p.id), 0)::bigint FROM aerie.proposals p JOIN aerie.proposal_files f ON f.proposal_id = p.id
WHERE (p.state = 'applying' OR p.restoring) AND f.file = ANY(@files::text[]) AND p.id <> @other_than;

-- name: NewestFrom :one
SELECT p.* FROM aerie.proposal_files f JOIN aerie.proposals p ON p.id = f.proposal_id
WHERE f.file = @file AND p.origin @> @origin::jsonb AND p.state <> 'refused'
ORDER BY f.proposal_id DESC LIMIT 1;

-- name: CountByState :many
SELECT state, count(*) FROM aerie.proposals GROUP BY state;

-- name: Folders :many
SELECT * FROM aerie.folders ORDER BY name;

-- name: KeepFolder :exec
INSERT INTO aerie.folders (name, dir) VALUES (@name, @dir) ON CONFLICT (name) DO UPDATE SET dir = excluded.dir;

-- name: Moves :many
SELECT last_proposal, dirs FROM aerie.moves ORDER BY id;

-- name: AddMove :exec
INSERT INTO aerie.moves (last_proposal, dirs) SELECT coalesce(max(p.id), 0), @dirs::jsonb FROM aerie.proposals p;

-- name: MarkMoved :exec
WITH history AS (
    UPDATE aerie.proposal_files SET file = '>' || @new::text || substr(file, length(@old::text) + 1) WHERE starts_with(file, @old::text)
)
UPDATE aerie.approved_files SET
    file = CASE WHEN starts_with(file, @old::text) THEN '>' || @new::text || substr(file, length(@old::text) + 1) ELSE file END,
    leads_to = CASE WHEN starts_with(leads_to, @old::text) THEN '>' || @new::text || substr(leads_to, length(@old::text) + 1) ELSE leads_to END
WHERE starts_with(file, @old::text) OR starts_with(leads_to, @old::text);

-- name: DropOvertaken :exec
DELETE FROM aerie.approved_files a WHERE EXISTS (SELECT FROM aerie.approved_files moved WHERE moved.file = '>' || a.file);

-- name: UnmarkMoved :exec
WITH history AS (UPDATE aerie.proposal_files SET file = substr(file, 2) WHERE starts_with(file, '>'))
UPDATE aerie.approved_files SET file = ltrim(file, '>'), leads_to = ltrim(leads_to, '>') WHERE starts_with(file, '>') OR starts_with(leads_to, '>');

-- name: UntoldOutcomes :many
-- A conversation hears of its own proposals, and of those that no other has heard of.
SELECT p.* FROM aerie.proposals p
WHERE p.decided_at > @since::timestamptz AND p.origin @> @origin::jsonb AND p.decided_via <> 'auto'
    AND p.state IN ('applied', 'failed', 'rejected', 'expired', 'stale')
    AND NOT EXISTS (SELECT FROM aerie.told t WHERE t.proposal_id = p.id AND (t.audience = @audience OR p.origin->>'session' IS DISTINCT FROM @audience))
ORDER BY p.id LIMIT 20;

-- name: UntoldRecords :many
SELECT p.* FROM aerie.proposals p
WHERE p.decided_at > @since::timestamptz AND p.decided_at < @before::timestamptz AND p.state = 'applied' AND p.decided_via = 'auto'
    AND p.card @> '{"observed": true}' AND NOT EXISTS (SELECT FROM aerie.told t WHERE t.proposal_id = p.id)
ORDER BY p.id;

-- name: MarkTold :exec
INSERT INTO aerie.told (proposal_id, audience) SELECT unnest(@ids::bigint[]), @audience ON CONFLICT DO NOTHING;
