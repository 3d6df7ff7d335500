// Package asana mirrors Asana's tasks into the tables tasks, stories and task_edges.
//
// A sync asks each task list for what changed since its watermark, and then reads the
// stories of those tasks. Once a day it lists everything, since a task that is deleted
// or reassigned only stops appearing. Each step is saved as it ends, and the watermarks
// move last, so a sync may be cut off anywhere.
//
// Target changes tasks after a yes. Start reading that in plan.go.
package asana

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	// overlap allows for a clock that runs ahead of Asana's.
	overlap   = 2 * time.Minute
	listEvery = 24 * time.Hour
	// history is how far back a full listing takes completed tasks. Each costs a request for its stories.
	history = 30 * 24 * time.Hour
)

// Mirror is one sync's setting. Two must not run at once on one database.
type Mirror struct {
	Client *Client
	Pool   *pgxpool.Pool
	Now    func() time.Time
	// Workspace, if set, adds the list of the tasks there that are assigned to the token's user.
	Workspace string
	Projects  []string
}

// list is a task list, and its row of sync_state.
type list struct {
	source, name        string
	query               url.Values
	watermark, listedAt *time.Time
}

func (m *Mirror) lists() (lists []*list) {
	if m.Workspace != "" {
		lists = append(lists, &list{
			source: "asana:workspace:" + m.Workspace, name: "your tasks in workspace " + m.Workspace,
			query: url.Values{"assignee": {"me"}, "workspace": {m.Workspace}},
		})
	}
	for _, gid := range slices.Compact(slices.Sorted(slices.Values(m.Projects))) {
		lists = append(lists, &list{source: "asana:project:" + gid, name: "project " + gid, query: url.Values{"project": {gid}}})
	}
	return lists
}

// Sync returns a line on what it did. A list that is out of reach fails the sync, and
// holds back the marking of removed tasks, but the other lists are still mirrored.
func (m *Mirror) Sync(ctx context.Context) (summary string, err error) {
	start, lists := m.Now().UTC(), m.lists()
	// Every list is listed in full or none is, since a task may move from one to another.
	full, completedSince := false, start.Add(-history)
	for _, l := range lists {
		if err := m.loadPlace(ctx, l); err != nil {
			return "", err
		}
		if l.watermark == nil || l.listedAt == nil || l.watermark.After(start) || start.Sub(*l.listedAt) >= listEvery {
			full = true
		}
		if l.watermark != nil && l.watermark.Before(completedSince) {
			completedSince = l.watermark.UTC()
		}
	}

	var read []*list
	var missed error
	found := findings{listed: []string{}, changed: map[string]task{}, completedSince: completedSince}
	for _, l := range lists {
		l.query.Set("opt_fields", taskFields)
		if full {
			l.query.Set("completed_since", completedSince.Format(time.RFC3339))
		} else {
			l.query.Set("modified_since", l.watermark.UTC().Format(time.RFC3339))
		}
		switch err := m.readList(ctx, "/tasks", l.query, &found); {
		case err == nil:
			read = append(read, l)
		case outOfReach(err):
			missed = errors.Join(missed, fmt.Errorf("list %s: %w", l.name, err))
		default:
			return "", fmt.Errorf("list %s: %w", l.name, err)
		}
	}

	if err := m.readSubtasks(ctx, &found); err != nil {
		return "", err
	}

	summary = fmt.Sprintf("%d changed", len(found.changed))
	whole := full && missed == nil
	if whole {
		removed, err := m.markRemoved(ctx, found.listed, completedSince, start)
		if err != nil {
			return "", err
		}
		summary += fmt.Sprintf(", %d removed, in a full listing", removed)
	}
	if err := m.readStories(ctx, found.changed); err != nil {
		return "", err
	}
	for _, l := range read {
		if l.watermark = new(start.Add(-overlap)); whole {
			l.listedAt = &start
		}
		if err := m.savePlace(ctx, l, start); err != nil {
			return "", err
		}
	}
	return summary, missed
}

// findings are what one sync has read so far.
type findings struct {
	listed, parents []string
	changed         map[string]task
	completedSince  time.Time
}

func (m *Mirror) readList(ctx context.Context, path string, query url.Values, found *findings) error {
	return pages(ctx, m.Client, path, query, func(page []task) error {
		if path != "/tasks" { // A list of subtasks takes no completed_since.
			page = slices.DeleteFunc(page, func(t task) bool { return t.CompletedAt != nil && t.CompletedAt.Before(found.completedSince) })
		}
		for _, t := range page {
			if found.listed = append(found.listed, t.GID); t.Subtasks > 0 && !slices.Contains(found.parents, t.GID) {
				found.parents = append(found.parents, t.GID)
			}
		}
		fresh, err := m.saveTasks(ctx, page)
		for _, t := range fresh {
			found.changed[t.GID] = t
		}
		return err
	})
}

// readSubtasks reads those of the listed tasks, which a project's listing leaves out, and then theirs.
func (m *Mirror) readSubtasks(ctx context.Context, found *findings) error {
	for i := 0; i < len(found.parents); i++ { // It grows meanwhile.
		err := m.readList(ctx, taskPath(found.parents[i])+"/subtasks", url.Values{"opt_fields": {taskFields}}, found)
		if err != nil && !outOfReach(err) {
			return fmt.Errorf("read the subtasks of task %s: %w", found.parents[i], err)
		}
	}
	return nil
}

// readStories takes the latest changes first, which a brief is likeliest to need.
func (m *Mirror) readStories(ctx context.Context, changed map[string]task) error {
	for _, t := range slices.SortedFunc(maps.Values(changed), func(a, b task) int { return b.ModifiedAt.Compare(a.ModifiedAt) }) {
		stories, err := m.Client.stories(ctx, t.GID)
		if outOfReach(err) {
			continue // it went away after it was listed, which the next full listing will notice
		}
		if err == nil {
			err = m.saveStories(ctx, t, stories)
		}
		if err != nil {
			return fmt.Errorf("read the stories of task %s: %w", t.GID, err)
		}
	}
	return nil
}
