package daily

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change/text"
	"aerie/internal/daily/recap"
	"aerie/internal/daily/status"
	"aerie/internal/platform/postgres"
)

// sinceBrief is what has happened since a job's last brief, and what the next one must remember.
type sinceBrief struct {
	status.Section
	tasks []recap.Task
	// at is when the tasks were read, and syncedAt the time up to which the mirror then had Asana's comments.
	at, syncedAt time.Time
}

// since takes the latest brief of any job if job is empty.
func (d *Daily) since(ctx context.Context, job string) (s sinceBrief, err error) {
	s.Signal, s.Title, s.at = "since", "Since the last brief", d.LocalNow()
	seen := recap.Seen{At: s.at.AddDate(0, 0, -1)}
	commentsFrom := seen.At
	err = d.DB.Service.QueryRow(ctx, `SELECT at, synced_at, tasks FROM aerie.brief_tasks WHERE $1 IN (job, '') ORDER BY at DESC LIMIT 1`, job).Scan(&seen.At, &commentsFrom, &seen.Tasks)
	lines := []string{"That was on " + seen.At.In(s.at.Location()).Format("Mon 2 Jan 15:04") + "."}
	if errors.Is(err, pgx.ErrNoRows) {
		lines[0], err = "There has been none, so this covers the last 24 hours.", nil
	}
	if err != nil {
		return s, err
	}
	err = pgx.BeginTxFunc(ctx, d.DB.Reader, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) (err error) {
		if _, err = tx.Exec(ctx, `SELECT set_config('timezone', $1, true), set_config('statement_timeout', '5s', true), set_config('jit', 'off', true)`, postgres.ZoneName(s.at)); err != nil {
			return err
		}
		if err := tx.QueryRow(ctx, `SELECT least(min(synced_at), $1) FROM sync_state WHERE source = 'asana'`, s.at).Scan(&s.syncedAt); err != nil {
			return err
		}
		if s.tasks, err = tasksSince(ctx, tx, seen, s.at); err != nil {
			return err
		}
		comments, commentErr := commentsSince(ctx, tx, commentsFrom)
		spent, err := timeSpent(ctx, tx, s.at.AddDate(0, 0, -1))
		var changes []string
		for _, group := range recap.Since(seen, s.tasks, s.at) {
			changes = append(changes, firstOf(group.What, group.Tasks, len(group.Tasks))...)
		}
		if changes = append(comments, changes...); len(changes) == 0 {
			lines[0] += " No task has changed."
		}
		lines = append(append(lines, changes...), spent...)
		return errors.Join(commentErr, err)
	})
	s.Body = strings.Join(lines, "\n")
	return s, err
}

// mostOfAKind is how many tasks or comments are named of each kind.
const mostOfAKind = 6

func firstOf(what string, items []string, total int) (lines []string) {
	for _, item := range items[:min(len(items), mostOfAKind)] {
		lines = append(lines, "- "+what+": "+status.Inert(item, 240))
	}
	if total > mostOfAKind {
		lines = append(lines, fmt.Sprintf("- %s: %d more", what, total-mostOfAKind))
	}
	return lines
}

// tasksSince returns those that are open, or were so at a brief, or have been completed since.
func tasksSince(ctx context.Context, tx pgx.Tx, seen recap.Seen, now time.Time) ([]recap.Task, error) {
	open := []string{}
	for _, t := range seen.Tasks {
		open = append(open, t.GID)
	}
	rows, _ := tx.Query(ctx, `
		WITH blocked AS (SELECT e.task_gid::text FROM task_edges e JOIN tasks first ON first.gid = e.depends_on_gid WHERE first.completed IS NOT TRUE AND first.removed_at IS NULL)
		SELECT gid, left(name, 200), coalesce(planned_on::text, ''), coalesce(section, ''), gid IN (SELECT * FROM blocked), false, completed, snoozed, created_at, completed_at
		FROM `+status.AllTasks(now)+` t WHERE gid IS NOT NULL AND name IS NOT NULL AND (NOT completed OR completed_at > $1 OR gid IN (SELECT unnest($2::text[]))) ORDER BY due, gid`, seen.At, open)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[recap.Task])
}

func commentsSince(ctx context.Context, tx pgx.Tx, since time.Time) ([]string, error) {
	rows, _ := tx.Query(ctx, `
		SELECT t.name::text, coalesce(nullif(s.created_by::text, ''), 'someone'), coalesce(left(s.text, 4000), ''), count(*) OVER () FROM stories s JOIN tasks t ON t.gid::text = s.task_gid::text
		WHERE s.type = 'comment' AND s.created_at > $1 ORDER BY s.created_at DESC LIMIT $2`, since, mostOfAKind)
	var comments []string
	var task, author, words string
	var total int
	_, err := pgx.ForEachRow(rows, []any{&task, &author, &words, &total}, func() error {
		comments = append(comments, fmt.Sprintf("%s, on %s: %s", text.Line(author, 40), text.Line(task, 60), words))
		return nil
	})
	return firstOf("Comment", comments, total), err
}

func timeSpent(ctx context.Context, tx pgx.Tx, day time.Time) ([]string, error) {
	rows, _ := tx.Query(ctx, `SELECT project::text, sum(seconds)::float8 FROM activity_daily WHERE bucket_day = $1::text::date GROUP BY project HAVING sum(seconds) >= 60 ORDER BY 2 DESC, 1 LIMIT $2`,
		day.Format(time.DateOnly), mostOfAKind)
	var parts []string
	var project string
	var seconds float64
	_, err := pgx.ForEachRow(rows, []any{&project, &seconds}, func() error {
		parts = append(parts, status.Inert(project, 60)+" "+status.Hours(seconds))
		return nil
	})
	if len(parts) == 0 {
		return nil, err
	}
	return []string{"- Yesterday's time: " + strings.Join(parts, ", ")}, err
}

// remember makes a brief the one that the job's next starts from. answer is empty for one that no model wrote.
func (d *Daily) remember(ctx context.Context, job string, s sinceBrief, answer string) error {
	_, err := d.DB.Service.Exec(ctx, `INSERT INTO aerie.brief_tasks (job, at, synced_at, tasks) VALUES ($1, $2, $3, $4)
		ON CONFLICT (job) DO UPDATE SET at = excluded.at, synced_at = excluded.synced_at, tasks = excluded.tasks`, job, s.at, s.syncedAt, recap.Open(s.tasks, s.at.Format(time.DateOnly), answer))
	return err
}
