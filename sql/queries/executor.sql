-- name: AddRun :one
INSERT INTO aerie.runs (id, row_id, key, repo, task, task_gid, origin, isolated, apply, commits, prompt, background, created_at, updated_at)
SELECT CASE WHEN @wanted::bigint > newest THEN @wanted::bigint ELSE newest + 1 END,
    @row_id, @key, @repo, @task, @task_gid, @origin, @isolated, @apply, @commits, @prompt, @background, @now, @now
FROM (SELECT coalesce(max(id), 0) AS newest FROM aerie.runs) n
RETURNING id;

-- name: Run :one
SELECT * FROM aerie.runs WHERE id = @id;

-- name: RunByKey :one
SELECT * FROM aerie.runs WHERE key = @key;

-- name: RunOfProposal :one
SELECT * FROM aerie.runs WHERE proposal = @proposal AND proposal <> 0;

-- name: Runs :many
SELECT * FROM aerie.runs WHERE id < @before ORDER BY id DESC LIMIT @most;

-- name: OpenRuns :many
SELECT * FROM aerie.runs
WHERE state IN ('queued', 'running', 'testing', 'awaiting_approval') OR returned OR copied <> version
    OR id IN (SELECT run_id FROM aerie.run_logs)
ORDER BY id;

-- name: SetJob :exec
UPDATE aerie.runs SET job = @job WHERE id = @id;

-- name: Claim :one
UPDATE aerie.runs SET state = 'running', claim = @claim, machine = @machine, updated_at = @now, version = version + 1
WHERE id = @id AND state = 'queued'
RETURNING *;

-- name: SetBase :exec
UPDATE aerie.runs SET base = @base, result = @result, outdated = false WHERE id = @id AND claim = @claim;

-- name: Beat :one
UPDATE aerie.runs SET beats = beats + 1 WHERE id = @id AND claim = @claim AND state IN ('running', 'testing')
RETURNING cancelled;

-- name: BeginTests :exec
UPDATE aerie.runs SET state = 'testing', result = @result, updated_at = @now, version = version + 1
WHERE id = @id AND claim = @claim AND state = 'running';

-- name: BackToWork :exec
UPDATE aerie.runs SET state = 'running', updated_at = @now, version = version + 1 WHERE id = @id AND claim = @claim AND state = 'testing';

-- name: Redo :one
WITH redone AS (
    UPDATE aerie.runs r SET state = 'queued', conflicts = r.conflicts + 1, outdated = true, returned = false, error = '', base = @base, result = @result,
        patch_path = @patch_path, updated_at = @now, version = r.version + 1
    WHERE r.id = @id AND r.version = @version
    RETURNING r.id)
INSERT INTO aerie.run_parcels (run_id, patch) SELECT redone.id, sqlc.narg(patch) FROM redone
ON CONFLICT (run_id) DO UPDATE SET patch = excluded.patch, bundle = NULL
RETURNING run_id;

-- name: HandBack :exec
WITH handed AS (
    UPDATE aerie.runs r SET returned = true, claim = '', result = @result, summary = @summary, tested = @tested, failing = @failing, worktree = @worktree,
        unguarded = coalesce(nullif(@unguarded::text, ''), r.unguarded),
        error = CASE WHEN r.state = 'abandoned' THEN r.error ELSE @error::text END
    WHERE r.id = @id AND r.claim = @claim
    RETURNING r.id)
INSERT INTO aerie.run_parcels (run_id, patch, bundle) SELECT handed.id, sqlc.narg(patch), sqlc.narg(bundle) FROM handed
ON CONFLICT (run_id) DO UPDATE SET patch = excluded.patch, bundle = excluded.bundle;

-- name: Parcel :one
SELECT patch, bundle FROM aerie.run_parcels WHERE run_id = @id;

-- name: Move :one
-- Every transition that the service makes. Its guard is the version that it was decided on.
WITH unpacked AS (DELETE FROM aerie.run_parcels WHERE run_id = @id AND @unpacked::boolean)
UPDATE aerie.runs r SET state = @state, error = @error, proposal = @proposal, base = @base, result = @result,
    patch_path = @patch_path, branch = @branch, question = @question, returned = r.returned AND NOT @unpacked::boolean, updated_at = @now, version = r.version + 1
WHERE r.id = @id AND r.version = @version
RETURNING r.version;

-- name: ContinueRun :one
WITH continued AS (
    UPDATE aerie.runs r SET state = 'queued', more = array_append(r.more, @more::text), origin = @origin, error = '', question = '', cancelled = false,
        updated_at = @now, version = r.version + 1
    WHERE r.id = @id AND r.state IN ('awaiting_approval', 'blocked')
    RETURNING r.id)
INSERT INTO aerie.run_parcels (run_id, patch) SELECT continued.id, sqlc.narg(patch) FROM continued
ON CONFLICT (run_id) DO UPDATE SET patch = excluded.patch, bundle = NULL
RETURNING run_id;

-- name: Cancel :exec
UPDATE aerie.runs SET cancelled = true, worktree = '' WHERE id = @id;

-- name: Copied :exec
UPDATE aerie.runs SET copied = @version WHERE id = @id;

-- name: SendLog :exec
INSERT INTO aerie.run_logs (run_id, chunk) VALUES (@id, @chunk);

-- name: TakeLogs :many
WITH taken AS (DELETE FROM aerie.run_logs WHERE run_id = @id RETURNING id, chunk)
SELECT chunk FROM taken ORDER BY taken.id;

-- name: Workspace :one
SELECT repo FROM aerie.workspaces WHERE conversation = @conversation;

-- name: SetWorkspace :exec
INSERT INTO aerie.workspaces (conversation, repo) VALUES (@conversation, @repo)
ON CONFLICT (conversation) DO UPDATE SET repo = excluded.repo;

-- name: CountByState :many
SELECT state, count(*) FROM aerie.runs GROUP BY state;

-- name: AwaitingAnswers :many
SELECT row_id FROM aerie.runs WHERE state = 'blocked' AND question <> '';
