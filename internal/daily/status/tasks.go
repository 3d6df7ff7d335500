package status

import (
	"strings"
	"time"
)

// tasksMark stands for AllTasks in a signal's query.
const tasksMark = "{tasks}"

// allTasks has Asana's tasks and those in notes. One in a note that is only scheduled is due on that day, and from
// then on each day, so that it is never late. One that is not to start yet and has no date counts as snoozed.
const allTasks = `(
	SELECT t.*, (t.starts > TODAY OR t.gid IN (SELECT task_gid::text FROM task_annotations WHERE snoozed_until > TODAY)) IS TRUE AS snoozed FROM (
		SELECT gid::text, name::text, coalesce(due_at::date, due_on::date) AS due, coalesce(due_at::date, due_on::date) AS planned_on, due_at::timestamptz,
			completed IS TRUE AS completed, created_at::timestamptz, completed_at::timestamptz, modified_at::timestamptz,
			array_to_string(sections::text[], ', ') AS section, notes::text, permalink_url::text AS link, NULL AS file,
			NULL::date AS starts
		FROM tasks WHERE removed_at IS NULL
		UNION ALL SELECT gid, name, coalesce(due_on, CASE WHEN scheduled_on < TODAY THEN TODAY ELSE scheduled_on END), coalesce(due_on, scheduled_on), NULL,
			completed, NULL, completed_on + interval '12 hours', modified_at, NULL, NULL, NULL, file,
			CASE WHEN coalesce(due_on, scheduled_on) IS NULL THEN start_on END
		FROM note_tasks) t)`

// AllTasks returns a subquery with all the owner's tasks on a day. The session's time zone must be the owner's.
func AllTasks(today time.Time) string {
	return strings.ReplaceAll(allTasks, "TODAY", "'"+today.Format(time.DateOnly)+"'::date")
}
