-- name: InsertProposal :one
INSERT INTO aerie.proposals (kind, state, tier, title, reason, origin, card, diff, digest, lock_key,
    destructive, auto, needs_number, replaces, undoes, retries, follows, outcome, created_at, expires_at)
VALUES (@kind, @state, @tier, @title, @reason, @origin, @card, @diff, @digest, @lock_key,
    @destructive, @auto, @needs_number, @replaces, @undoes, @retries, @follows, @outcome, @created_at, @expires_at)
RETURNING id;

-- name: InsertBody :exec
INSERT INTO aerie.proposal_bodies (proposal_id, payload, again) VALUES (@proposal_id, @payload, @again);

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
SELECT * FROM aerie.proposals WHERE digest = @digest AND state IN ('pending', 'applying');

-- name: LiveUndo :one
SELECT * FROM aerie.proposals
WHERE undoes = @id AND undoes <> 0 AND state IN ('pending', 'applying', 'applied') ORDER BY id DESC LIMIT 1;

-- name: LiveRetry :one
SELECT * FROM aerie.proposals
WHERE retries = @id AND retries <> 0 AND state IN ('pending', 'applying', 'applied') ORDER BY id DESC LIMIT 1;

-- name: Page :many
SELECT id, octet_length(diff)::bigint AS size FROM aerie.proposals
WHERE id < @before ORDER BY id DESC LIMIT @most;

-- name: PageInState :many
-- The row comparison makes every plan walk the index on (state, id).
SELECT id, octet_length(diff)::bigint AS size FROM aerie.proposals
WHERE state >= @state::text AND (state, id) < (@state::text, @before::bigint)
ORDER BY state DESC, id DESC LIMIT @most;

-- name: Proposals :many
SELECT * FROM aerie.proposals WHERE id = ANY(@ids::bigint[]) ORDER BY id DESC;

-- name: Open :many
SELECT id, state, tier, title, auto, reminded, created_at, expires_at FROM aerie.proposals
WHERE state IN ('pending', 'applying') ORDER BY id;

-- name: CountOpen :one
SELECT count(*) FROM aerie.proposals WHERE state IN ('pending', 'applying');

-- name: BeginApply :one
UPDATE aerie.proposals SET state = 'applying', decided_by = @approver, decided_at = @now::timestamptz, checkpoint = @checkpoint
WHERE id = @id AND state = 'pending'
RETURNING id;

-- name: CountRecovery :one
UPDATE aerie.proposals SET recoveries = recoveries + @step
WHERE id = @id AND state = 'applying'
RETURNING recoveries;

-- name: FinishApply :one
UPDATE aerie.proposals SET state = @state, commit_id = @commit_id, undoable = @undoable, outcome = @outcome
WHERE id = @id AND state = 'applying'
RETURNING id;

-- name: KeepUndo :exec
UPDATE aerie.proposal_bodies SET undo = @undo WHERE proposal_id = @id;

-- name: Close :one
UPDATE aerie.proposals SET state = @state, decided_by = @actor, decided_at = @now::timestamptz, outcome = @outcome
WHERE id = @id AND state = 'pending'
RETURNING id;

-- name: LinkSuccessor :exec
UPDATE aerie.proposals SET superseded_by = @successor WHERE id = @id AND state = 'superseded';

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
SELECT pg_advisory_xact_lock(7421, 1);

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
INSERT INTO aerie.follow_ups (proposal_id, request, same_yes) VALUES (@proposal_id, @request, @same_yes);

-- name: NextFollowUp :one
SELECT * FROM aerie.follow_ups ORDER BY id LIMIT 1;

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

-- name: ApplyingOn :one
SELECT EXISTS (SELECT 1 FROM aerie.proposals p JOIN aerie.proposal_files f ON f.proposal_id = p.id
    WHERE p.state = 'applying' AND f.file = @file);

-- name: NewestFrom :one
SELECT p.* FROM aerie.proposal_files f JOIN aerie.proposals p ON p.id = f.proposal_id
WHERE f.file = @file AND p.origin @> @origin::jsonb AND p.state <> 'refused'
ORDER BY f.proposal_id DESC LIMIT 1;

-- name: CountByState :many
SELECT state, count(*) FROM aerie.proposals GROUP BY state;
