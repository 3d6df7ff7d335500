-- name: InsertProposal :one
INSERT INTO aerie.proposals (kind, state, tier, title, reason, origin, card, wording, diff, diff_blob, diff_bytes, bytes, digest, lock_key,
    destructive, auto, needs_number, replaces, undoes, takes_back, retries, follows, outcome, created_at, expires_at)
VALUES (@kind, @state, @tier, @title, @reason, @origin, @card, @wording, @diff, @diff_blob, @diff_bytes, @bytes, @digest, @lock_key,
    @destructive, @auto, @needs_number, @replaces, @undoes, coalesce(@takes_back::bigint[], '{}'), @retries, @follows, @outcome, @created_at, @expires_at)
RETURNING id;

-- name: InsertBody :exec
INSERT INTO aerie.proposal_bodies (proposal_id, payload, again) VALUES (@proposal_id, @payload, @again);

-- name: InsertFileChanges :copyfrom
INSERT INTO aerie.file_changes (proposal_id, position, part, file, name, moved_from, before, before_mode, after, after_mode, permissions)
VALUES (@proposal_id, @position, @part, @file, @name, @moved_from, @before, @before_mode, @after, @after_mode, @permissions);

-- name: FileChange :one
SELECT * FROM aerie.file_changes WHERE proposal_id = @proposal_id AND file = @file AND part <> 'outside';

-- name: FileChanges :many
SELECT * FROM aerie.file_changes WHERE proposal_id = ANY(@ids::bigint[]) ORDER BY proposal_id, position;

-- name: Proposal :one
SELECT * FROM aerie.proposals WHERE id = @id;

-- name: Bodies :many
SELECT proposal_id, payload, again, undo FROM aerie.proposal_bodies WHERE proposal_id = ANY(@ids::bigint[]);

-- name: OpenTwin :one
SELECT id FROM aerie.proposals WHERE digest = @digest AND state IN ('pending', 'applying');

-- name: LiveUndo :one
-- The proposal's undo that is open or in force, or 0.
SELECT coalesce(nullif(p.undone_by, 0), (
    SELECT max(u.id) FROM aerie.proposals u WHERE u.undoes = p.id AND u.undoes <> 0 AND u.state IN ('pending', 'applying')), 0)::bigint
FROM aerie.proposals p WHERE p.id = @id;

-- name: LiveRetry :one
SELECT coalesce(max(id), 0)::bigint FROM aerie.proposals
WHERE retries = @id AND retries <> 0 AND state IN ('pending', 'applying', 'applied') AND undone_by = 0;

-- name: LinkRetry :exec
UPDATE aerie.proposals SET retried_by = @retry WHERE id = @id;

-- name: MarkUndone :exec
SELECT aerie.mark_undone(ARRAY[@reversal::bigint]);

-- name: Page :many
SELECT id, (octet_length(diff) + diff_bytes)::bigint AS size FROM aerie.proposals
WHERE id < @before ORDER BY id DESC LIMIT @most;

-- name: PageInState :many
-- The row comparison makes every plan walk the index on (state, id).
SELECT id, (octet_length(diff) + diff_bytes)::bigint AS size FROM aerie.proposals
WHERE state >= @state::text AND (state, id) < (@state::text, @before::bigint)
ORDER BY state DESC, id DESC LIMIT @most;

-- name: Proposals :many
SELECT * FROM aerie.proposals WHERE id = ANY(@ids::bigint[]) ORDER BY id DESC;

-- name: Open :many
SELECT id, state, tier, title, auto, reminded, created_at, expires_at FROM aerie.proposals
WHERE state IN ('pending', 'applying') ORDER BY id;

-- name: CountOpen :one
SELECT count(*) FILTER (WHERE coalesce(origin->'actor'->>'name', '') = @name::text) AS own, count(*) AS shared,
    coalesce(sum(bytes) FILTER (WHERE coalesce(origin->'actor'->>'name', '') = @name::text), 0)::bigint AS own_bytes, coalesce(sum(bytes), 0)::bigint AS shared_bytes
FROM aerie.proposals WHERE state IN ('pending', 'applying') AND origin->'actor'->>'id' = @id::text;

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
UPDATE aerie.proposals SET state = @state, commit_id = @commit_id, undoable = @undoable, outcome = @outcome, stuck = '', checkpoint = NULL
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
SELECT * FROM aerie.events WHERE seq < @before AND seq >= @since ORDER BY seq DESC LIMIT @most;

-- name: ProposalEventsBefore :many
-- The events of some proposals, and those of no proposal that match all the patterns, if there are any.
SELECT * FROM aerie.events
WHERE seq IN (SELECT e.seq FROM aerie.events e WHERE e.proposal_id = ANY(@ids::bigint[])
        UNION ALL SELECT e.seq FROM aerie.events e WHERE cardinality(@patterns::text[]) > 0 AND e.proposal_id = 0 AND e.detail ~ ALL(@patterns::text[]))
    AND seq < @before::bigint AND seq >= @since::bigint
ORDER BY seq DESC LIMIT @most;

-- name: ProposalsOn :many
SELECT DISTINCT proposal_id FROM aerie.file_changes WHERE file = ANY(@files::text[]) ORDER BY proposal_id;

-- name: ProposalsSaying :many
-- Those that may match all the patterns. A long diff is a blob, so the caller must look at each.
SELECT p.id FROM aerie.proposals p
WHERE p.diff_bytes > 0 OR concat_ws(' ', p.title, p.reason, p.outcome, p.diff,
    (SELECT string_agg(s->>'body', ' ') FROM jsonb_array_elements(p.card->'sections') s)) ~ ALL(@patterns::text[])
UNION SELECT e.proposal_id FROM aerie.events e WHERE e.proposal_id <> 0 AND e.detail ~ ALL(@patterns::text[])
ORDER BY 1;

-- name: Followers :many
SELECT * FROM aerie.proposals WHERE id > @id AND follows = @id;

-- name: RecordsBefore :many
SELECT * FROM aerie.proposals
WHERE id < @before AND state = 'applied' AND auto AND card @> '{"observed": true}' AND NOT wording @> '{"announced": true}'
ORDER BY id DESC LIMIT @most;

-- name: EventSubjects :many
SELECT p.id, p.undone_by, p.retried_by, coalesce(p.card->'provenance', '{}')::jsonb AS provenance, ARRAY(SELECT DISTINCT f.file FROM aerie.file_changes f WHERE f.proposal_id = p.id AND f.file <> '')::text[] AS files
FROM aerie.proposals p WHERE p.id = ANY(@ids::bigint[]);

-- name: FilesOnRecord :many
SELECT DISTINCT file FROM aerie.file_changes WHERE file <> '';

-- name: WithMoves :many
-- The files, and all that applied proposals have moved them from or to.
WITH RECURSIVE moves AS (
    SELECT f.file, f.moved_from FROM aerie.file_changes f JOIN aerie.proposals p ON p.id = f.proposal_id WHERE f.moved_from <> '' AND p.state = 'applied'
), reached AS (
    SELECT unnest(@files::text[]) AS file
    UNION SELECT CASE reached.file WHEN moves.file THEN moves.moved_from ELSE moves.file END FROM reached JOIN moves ON reached.file IN (moves.file, moves.moved_from)
)
SELECT file::text FROM reached;

-- name: SeqAtTime :one
SELECT (coalesce(max(seq), 0) + 1)::bigint FROM aerie.events WHERE at < @at;

-- name: SeqOfProposal :one
-- An outside edit happened when it was filed, and any other change when it was applied.
SELECT e.seq FROM aerie.events e JOIN aerie.proposals p ON p.id = e.proposal_id
WHERE p.id = @id ORDER BY (e.type = 'applied' AND NOT p.card @> '{"observed": true}') DESC, e.seq LIMIT 1;

-- name: ChangesSince :many
-- The applied proposals, and the outside edits that were part of them, in the order of SeqOfProposal.
SELECT changes.id, changes.outside FROM (
    SELECT p.id, false AS outside, e.seq FROM aerie.proposals p JOIN aerie.events e ON e.proposal_id = p.id
    WHERE p.state = 'applied' AND e.seq >= @since::bigint AND e.type = CASE WHEN p.card @> '{"observed": true}' THEN 'proposed' ELSE 'applied' END
    UNION ALL SELECT b.proposal_id, true, b.outside_seq FROM aerie.proposal_bodies b WHERE b.outside_seq >= @since::bigint
) changes
WHERE coalesce(cardinality(@files::text[]), 0) = 0 OR changes.id IN (SELECT f.proposal_id FROM aerie.file_changes f WHERE f.file = ANY(@files::text[]))
ORDER BY changes.seq;

-- name: KeepOutsideEdits :exec
UPDATE aerie.proposal_bodies b SET outside_seq = least(
    (SELECT min(e.seq) FROM aerie.events e WHERE e.proposal_id = b.proposal_id),
    (SELECT max(e.seq) FROM aerie.proposals p JOIN aerie.file_changes f ON f.proposal_id = p.id JOIN aerie.events e ON e.proposal_id = p.id
     WHERE p.state = 'pending' AND p.card @> '{"observed": true}' AND f.file = ANY(@files::text[]) AND e.type = 'proposed'))
WHERE b.proposal_id = @id;

-- name: ApprovedAsPartOf :one
-- The proposal that was applied over an observed one's files, with their outside edits, or 0.
SELECT coalesce(max(b.proposal_id), 0)::bigint FROM aerie.file_changes mine
JOIN aerie.file_changes theirs ON theirs.file = mine.file JOIN aerie.proposal_bodies b ON b.proposal_id = theirs.proposal_id
WHERE mine.proposal_id = @id AND b.outside_seq IS NOT NULL
    AND (SELECT max(e.seq) FROM aerie.events e WHERE e.proposal_id = b.proposal_id AND e.type = 'applied')
        > (SELECT min(e.seq) FROM aerie.events e WHERE e.proposal_id = mine.proposal_id);

-- name: QueueFollowUp :exec
INSERT INTO aerie.follow_ups (proposal_id, request, same_yes, replaces) VALUES (@proposal_id, @request, @same_yes, @replaces);

-- name: DueFollowUps :many
SELECT * FROM aerie.follow_ups WHERE id > @after AND retry_at <= @now ORDER BY id;

-- name: PostponeFollowUp :exec
UPDATE aerie.follow_ups SET failures = failures + 1, failure = @failure, retry_at = @retry_at WHERE id = @id;

-- name: DropFollowUp :exec
DELETE FROM aerie.follow_ups WHERE id = @id;

-- name: PendingCreator :one
SELECT p.id FROM aerie.proposals p JOIN aerie.file_changes f ON f.proposal_id = p.id
WHERE p.state = 'pending' AND f.file = @file ORDER BY p.id LIMIT 1;

-- name: Approved :many
SELECT * FROM aerie.approved_files WHERE file = ANY(@files::text[]);

-- name: AllApproved :many
SELECT * FROM aerie.approved_files WHERE starts_with(file, @start::text);

-- name: KeepApproved :exec
INSERT INTO aerie.approved_files (file, permissions, leads_to, link_text, blob, mode) VALUES (@file, @permissions, @leads_to, @link_text, @blob, @mode)
ON CONFLICT (file) DO UPDATE
SET permissions = excluded.permissions, leads_to = excluded.leads_to, link_text = excluded.link_text, blob = excluded.blob, mode = excluded.mode;

-- name: SeedApproved :exec
INSERT INTO aerie.approved_files (file, permissions, leads_to, link_text, blob, mode)
SELECT unnest(@files::text[]), unnest(@permissions::integer[]), '', '', unnest(@blobs::bytea[]), unnest(@modes::text[])
ON CONFLICT DO NOTHING;

-- name: PolicySeen :one
SELECT policy, all_kinds FROM aerie.policy_seen;

-- name: KeepPolicy :exec
INSERT INTO aerie.policy_seen (policy, all_kinds) VALUES (@policy, true) ON CONFLICT (only_row) DO UPDATE SET policy = excluded.policy, all_kinds = true;

-- name: AtWorkOn :one
-- A proposal, other than the given one, that is being applied to one of the files or put back, or 0.
SELECT coalesce(min(p.id), 0)::bigint FROM aerie.proposals p JOIN aerie.file_changes f ON f.proposal_id = p.id
WHERE (p.state = 'applying' OR p.restoring) AND f.file = ANY(@files::text[]) AND p.id <> @other_than;

-- name: FilesAtWork :many
SELECT f.file FROM aerie.proposals p JOIN aerie.file_changes f ON f.proposal_id = p.id WHERE p.state = 'applying' OR p.restoring;

-- name: FilesInPlay :many
SELECT f.file FROM aerie.proposals p JOIN aerie.file_changes f ON f.proposal_id = p.id WHERE p.state IN ('pending', 'applying') OR p.restoring;

-- name: NewestFrom :one
SELECT p.* FROM aerie.file_changes f JOIN aerie.proposals p ON p.id = f.proposal_id
WHERE f.file = @file AND p.origin @> @origin AND p.state <> 'refused'
ORDER BY f.proposal_id DESC LIMIT 1;

-- name: CountByState :many
SELECT state, count(*) FROM aerie.proposals GROUP BY state;

-- name: Folders :many
SELECT * FROM aerie.folders ORDER BY name;

-- name: KeepFolder :exec
INSERT INTO aerie.folders (name, dir) VALUES (@name, @dir) ON CONFLICT (name) DO UPDATE SET dir = excluded.dir;

-- name: Places :many
SELECT * FROM aerie.places ORDER BY id;

-- name: AddPlace :one
INSERT INTO aerie.places (dir) VALUES (@dir) RETURNING *;

-- name: MovePlace :exec
UPDATE aerie.places SET dir = $2 WHERE id = $1;

-- name: StoredPaths :many
SELECT f.file FROM aerie.file_changes f UNION SELECT a.file FROM aerie.approved_files a;

-- name: DropOvertaken :exec
-- Where a file has been approved under both its old key and its new one, the new one stays.
DELETE FROM aerie.approved_files a WHERE a.file = ANY(@old::text[])
    AND EXISTS (SELECT FROM aerie.approved_files kept WHERE kept.file = (@new::text[])[array_position(@old::text[], a.file)]);

-- name: Rekey :exec
WITH keys AS (SELECT unnest(@old::text[]) AS old, unnest(@new::text[]) AS new), approved AS (
    UPDATE aerie.approved_files a SET file = keys.new FROM keys WHERE a.file = keys.old
)
UPDATE aerie.file_changes f SET
    file = coalesce((SELECT keys.new FROM keys WHERE keys.old = f.file), f.file),
    moved_from = coalesce((SELECT keys.new FROM keys WHERE keys.old = f.moved_from), f.moved_from)
WHERE f.file = ANY(@old::text[]) OR f.moved_from = ANY(@old::text[]);

-- name: UntoldOutcomes :many
-- Each of an agent's proposals is followed through its retries, and through what the gate filed in its place, which
-- leaves an outcome. A conversation hears of its own, and of those that no other has heard of.
WITH RECURSIVE line AS (
    SELECT p.id AS asked, p.id AS last, p.origin->>'session' AS session FROM aerie.proposals p
    WHERE p.decided_at > @since::timestamptz AND p.origin @> @origin AND p.decided_via <> 'auto'
    UNION ALL
    SELECT line.asked, greatest(p.retried_by, p.superseded_by), line.session FROM line JOIN aerie.proposals p ON p.id = line.last
    WHERE p.retried_by > p.id OR (p.superseded_by > p.id AND p.outcome <> '')
)
SELECT min(line.asked)::bigint AS asked, p.id AS last FROM line JOIN aerie.proposals p ON p.id = line.last
WHERE p.state IN ('applied', 'failed', 'rejected', 'expired', 'stale') AND p.retried_by = 0 AND p.superseded_by = 0
    AND NOT EXISTS (SELECT FROM aerie.told t WHERE t.proposal_id = p.id AND (t.audience = @audience OR line.session IS DISTINCT FROM @audience))
GROUP BY p.id ORDER BY p.id LIMIT 20;

-- name: OwnersEdits :many
WITH RECURSIVE line AS (
    SELECT @id::bigint AS id
    UNION ALL
    SELECT greatest(p.retried_by, p.superseded_by) FROM line JOIN aerie.proposals p ON p.id = line.id WHERE greatest(p.retried_by, p.superseded_by) > p.id
)
SELECT e.detail FROM line JOIN aerie.events e ON e.proposal_id = line.id WHERE e.proposal_id <> 0 AND e.type = 'edited' ORDER BY e.seq;

-- name: PendingFrom :many
SELECT * FROM aerie.proposals WHERE state = 'pending' AND origin @> @origin ORDER BY id;

-- name: UntoldRecords :many
SELECT p.* FROM aerie.proposals p
WHERE p.decided_at > @since::timestamptz AND p.decided_at < @before::timestamptz AND p.state = 'applied' AND p.decided_via = 'auto'
    AND p.card @> '{"observed": true}' AND NOT p.wording @> '{"announced": true}'
    AND NOT EXISTS (SELECT FROM aerie.told t WHERE t.proposal_id = p.id)
ORDER BY p.id;

-- name: MarkTold :exec
INSERT INTO aerie.told (proposal_id, audience) SELECT unnest(@ids::bigint[]), @audience ON CONFLICT DO NOTHING;

-- name: RejectedAt :many
SELECT p.* FROM aerie.events e JOIN aerie.proposals p ON p.id = e.proposal_id
WHERE p.decided_at = @at AND p.state = 'rejected' AND e.seq < @seq AND e.type = 'rejected' ORDER BY e.seq;

-- name: Pending :many
SELECT * FROM aerie.proposals WHERE state = 'pending' ORDER BY id;

-- name: FirstOfConversation :one
-- The first proposal that was applied of those that one conversation made, or else its first of all.
SELECT p.id FROM aerie.proposals p WHERE (p.card->'provenance'->>'conversation')::bigint = @conversation::bigint
ORDER BY p.state <> 'applied', p.decided_at, p.id LIMIT 1;

-- name: MadeLogTable :one
SELECT EXISTS (SELECT FROM aerie.proposals WHERE state = 'applied' AND undone_by = 0 AND wording @> jsonb_build_object('log_tables', jsonb_build_array(@name::text)));

-- name: RejectedWithOthers :one
SELECT EXISTS (SELECT FROM aerie.events own JOIN aerie.events e ON e.seq BETWEEN own.seq AND own.seq + @most::bigint AND e.at = own.at AND e.type = @type::text
    WHERE own.proposal_id = @id AND own.type = 'rejected');
