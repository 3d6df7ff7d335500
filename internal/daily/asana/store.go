package asana

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/platform/postgres"
)

// upsert takes rows as JSON, so that each value gets the type of the owner's column.
// It needs no unique key, and leaves alone other columns and rows that did not change.
func upsert(table string) string {
	columns := postgres.UsedColumns()[table]
	of := func(prefix string) string { return prefix + strings.Join(columns, ", "+prefix) }
	return fmt.Sprintf(`
		WITH n AS (SELECT DISTINCT ON (gid) * FROM jsonb_populate_recordset(NULL::public.%[1]s, $1)),
		updated AS (
			UPDATE public.%[1]s t SET (%[2]s) = (%[3]s) FROM n
			WHERE t.gid = n.gid AND ROW(%[4]s)::text <> ROW(%[3]s)::text)
		INSERT INTO public.%[1]s (%[2]s) SELECT %[2]s FROM n
		WHERE NOT EXISTS (SELECT FROM public.%[1]s t WHERE t.gid = n.gid)`, table, of(""), of("n."), of("t."))
}

var upsertTasks, upsertStories = upsert("tasks"), upsert("stories")

const replaceEdges = `
	WITH n AS (SELECT DISTINCT task_gid, depends_on_gid FROM jsonb_populate_recordset(NULL::public.task_edges, $1)),
	gone AS (
		DELETE FROM public.task_edges e WHERE (task_gid::text = ANY($2) OR depends_on_gid::text = ANY($2))
		AND (task_gid, depends_on_gid) NOT IN (SELECT * FROM n))
	INSERT INTO public.task_edges (task_gid, depends_on_gid)
	SELECT * FROM n EXCEPT SELECT task_gid, depends_on_gid FROM public.task_edges`

// saveTasks writes a page and its edges, and returns the tasks whose stories are to be read.
// Until saveStories, such a task's modified_at is stored a second early: that is how the
// next sync tells what an interrupted one left undone.
func (m *Mirror) saveTasks(ctx context.Context, page []task) (changed []task, err error) {
	gids, edges, saved := []string{}, []edgeRow{}, []taskRow{}
	for _, t := range page {
		gids, edges = append(gids, t.GID), append(edges, t.edges()...)
	}
	known, err := m.modifiedTimes(ctx, gids)
	if err != nil {
		return nil, err
	}
	for _, t := range page {
		row := t.row()
		if !known[t.GID].Equal(t.ModifiedAt) {
			changed, row.ModifiedAt = append(changed, t), t.ModifiedAt.Add(-time.Second)
		}
		saved = append(saved, row)
	}
	var batch pgx.Batch
	batch.Queue(upsertTasks, saved)
	batch.Queue(replaceEdges, edges, gids)
	return changed, m.send(ctx, &batch)
}

func (m *Mirror) modifiedTimes(ctx context.Context, gids []string) (map[string]time.Time, error) {
	rows, _ := m.Pool.Query(ctx, `SELECT gid::text, modified_at FROM public.tasks WHERE gid::text = ANY($1) AND modified_at IS NOT NULL`, gids)
	known := map[string]time.Time{}
	var gid string
	var modified time.Time
	_, err := pgx.ForEachRow(rows, []any{&gid, &modified}, func() error {
		known[gid] = modified
		return nil
	})
	return known, storing(err)
}

// parents returns the gids of the tasks that have any of these as a subtask.
func (m *Mirror) parents(ctx context.Context, gids []string) ([]string, error) {
	rows, _ := m.Pool.Query(ctx, `SELECT DISTINCT parent_gid::text FROM public.tasks WHERE gid::text = ANY($1) AND parent_gid IS NOT NULL`, gids)
	parents, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return parents, storing(err)
}

func (m *Mirror) saveStories(ctx context.Context, t task, stories []story) error {
	gids, rows := []string{}, []storyRow{}
	for _, s := range stories {
		gids, rows = append(gids, s.GID), append(rows, storyRow{s.storyFacts, t.GID, s.CreatedBy.Name})
	}
	var batch pgx.Batch
	batch.Queue(`DELETE FROM public.stories WHERE task_gid::text = $1 AND gid::text <> ALL($2)`, t.GID, gids)
	batch.Queue(upsertStories, rows)
	batch.Queue(`UPDATE public.tasks SET modified_at = $2 WHERE gid::text = $1`, t.GID, t.ModifiedAt)
	return m.send(ctx, &batch)
}

// markRemoved passes over tasks that were completed too long ago to have been listed,
// and over the owner's own rows, which have no gid.
func (m *Mirror) markRemoved(ctx context.Context, listed []string, completedSince, now time.Time) (int64, error) {
	tag, err := m.Pool.Exec(ctx, `
		UPDATE public.tasks t SET removed_at = $3
		WHERE gid IS NOT NULL AND removed_at IS NULL AND (completed IS NOT TRUE OR completed_at > $2)
		AND NOT EXISTS (SELECT FROM unnest($1::text[]) listed WHERE listed = t.gid::text)`, listed, completedSince, now)
	return tag.RowsAffected(), storing(err)
}

func (m *Mirror) loadPlace(ctx context.Context, l *list) error {
	return storing(m.Pool.QueryRow(ctx, `SELECT min(watermark), min(listed_at) FROM public.sync_state WHERE source = $1`, l.source).
		Scan(&l.watermark, &l.listedAt))
}

func (m *Mirror) savePlace(ctx context.Context, l *list, now time.Time) error {
	var batch pgx.Batch
	batch.Queue(`INSERT INTO public.sync_state (source) SELECT $1::text EXCEPT SELECT source FROM public.sync_state`, l.source)
	batch.Queue(`UPDATE public.sync_state SET watermark = $2, listed_at = $3, synced_at = $4 WHERE source = $1`, l.source, l.watermark, l.listedAt, now)
	return m.send(ctx, &batch)
}

// send runs a batch, which is one transaction.
func (m *Mirror) send(ctx context.Context, batch *pgx.Batch) error {
	return storing(m.Pool.SendBatch(ctx, batch).Close())
}

func storing(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the mirror's tables cannot be used: %w; `aerie doctor` names the conflict and its fix", err)
}
