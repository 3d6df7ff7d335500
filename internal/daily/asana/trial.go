package asana

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
)

// The methods here write made-up records as a sync would, so m.Pool must be on a throwaway copy.
// Each one needs the tables of those above it.

// trialTasks are a task with every field, which waits for one that the mirror lacks, and two that
// have nothing but the same name. Their JSON is fixed, so reading it cannot fail.
func (m *Mirror) trialTasks() (tasks []task) {
	_ = json.Unmarshal(fmt.Appendf(nil, `[
		{"gid": "9000000000000001", "name": %[1]q, "notes": %[1]q, "completed": true, "completed_at": %[2]q, "created_at": %[2]q, "modified_at": %[2]q,
		 "start_on": "2026-01-01", "due_on": "2026-01-02", "due_at": %[2]q, "permalink_url": %[1]q, "assignee": {"name": %[1]q}, "parent": {"gid": "9000000000000009"},
		 "projects": [{"name": "a"}, {"name": "b"}], "tags": [{"name": "a"}], "memberships": [{"section": {"name": "a"}}],
		 "dependencies": [{"gid": "9000000000000002"}, {"gid": "9000000000000009"}], "dependents": [{"gid": "9000000000000008"}]},
		{"gid": "9000000000000002", "name": "trial", "modified_at": %[2]q, "dependencies": [{"gid": "9000000000000009"}]},
		{"gid": "%[3]s", "name": "trial", "modified_at": %[2]q}]`,
		strings.Repeat("trial ", 1000), m.Now().UTC().Format("2006-01-02T15:04:05Z"), TrialTask), &tasks)
	return tasks
}

// TrialTask is the gid of a task that TryTasks writes.
const TrialTask = "9000000000000003"

// TryPlace writes a list's row of sync_state, and reads it back.
func (m *Mirror) TryPlace(ctx context.Context) error {
	now := m.Now().UTC()
	for _, l := range []*list{{source: "asana:workspace:9000000000000001", watermark: &now}, {source: "asana:project:9000000000000001", watermark: &now, listedAt: &now}} {
		if err := m.savePlace(ctx, l, now); err != nil {
			return err
		}
		if err := m.loadPlace(ctx, l); err != nil {
			return err
		}
	}
	return nil
}

// TryTasks adds tasks, marks one as removed, and brings it back.
func (m *Mirror) TryTasks(ctx context.Context) error {
	var rows []taskRow
	var gids []string
	for _, t := range m.trialTasks() {
		rows, gids = append(rows, t.row()), append(gids, t.GID)
	}
	for range 2 {
		if _, err := m.Pool.Exec(ctx, upsertTasks, rows); err != nil {
			return err
		}
		if _, err := m.markRemoved(ctx, gids[:2], m.Now(), m.Now()); err != nil {
			return err
		}
	}
	_, err := m.modifiedTimes(ctx, gids)
	return err
}

// TryEdges writes edges, and replaces some.
func (m *Mirror) TryEdges(ctx context.Context) error {
	tasks := m.trialTasks()
	if _, err := m.saveTasks(ctx, tasks); err != nil {
		return err
	}
	_, err := m.saveTasks(ctx, tasks[1:])
	return err
}

// TryStories writes a comment and a line of history, and removes one.
func (m *Mirror) TryStories(ctx context.Context) error {
	now, long := m.Now().UTC(), words(strings.Repeat("trial ", 1000))
	t := task{taskFacts: taskFacts{GID: TrialTask, ModifiedAt: now}}
	stories := []story{
		{storyFacts{GID: "9000000000000001", Type: "comment", Subtype: "comment_added", Text: long, CreatedAt: &now}, reference{Name: &long}},
		{storyFacts: storyFacts{GID: "9000000000000002", Type: "system", Subtype: "due_date_changed", CreatedAt: &now}},
	}
	if err := m.saveStories(ctx, t, stories); err != nil {
		return err
	}
	return m.saveStories(ctx, t, stories[:1])
}
