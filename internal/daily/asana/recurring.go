package asana

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"time"

	"aerie/internal/change/text"
)

// recursWithin is how near to a task's completion its next occurrence is taken to be added.
const recursWithin = time.Minute

// nextOccurrences returns a sentence for each step that reopens a recurring task. Completing such a
// task made its next occurrence, and reopening it leaves that in place.
//
// The API says nothing of recurrence. So the next occurrence is known only by having the task's name
// and by being added as the task was completed. That is good enough to tell the owner, but not to delete a task.
func (m *Mirror) nextOccurrences(ctx context.Context, steps []step) (sentences []string, err error) {
	reopening := slices.DeleteFunc(slices.Clone(steps), func(s step) bool {
		return s.order() != 0 || s.Before.CompletedAt.IsZero() || s.After.Completed
	})
	if len(reopening) == 0 {
		return nil, nil
	}
	nearby, err := m.tasksNear(ctx, reopening)
	if err != nil {
		return nil, err
	}
	// A task that the steps change or delete is accounted for.
	nearby = slices.DeleteFunc(nearby, func(t task) bool {
		return slices.ContainsFunc(steps, func(s step) bool { return s.Before != nil && s.Before.Gid == t.GID })
	})
	for _, s := range reopening {
		i := slices.IndexFunc(nearby, func(t task) bool {
			named := string(t.Name) == s.Before.Name || string(t.Name) == s.After.Name
			return named && t.CreatedAt != nil && t.CreatedAt.Sub(s.Before.CompletedAt).Abs() <= recursWithin
		})
		if i >= 0 {
			sentences = append(sentences, fmt.Sprintf("%q seems to repeat, and Aerie cannot take back the next occurrence that completing it made. "+
				"If you do not want both, delete one in Asana: %s", s.name(), text.Line(string(nearby[i].PermalinkURL), 200)))
		}
	}
	return sentences, nil
}

// tasksNear reads the tasks that changed since the first of the steps' tasks was completed, on every
// list, and the siblings of those that are subtasks.
func (m *Mirror) tasksNear(ctx context.Context, reopening []step) (found []task, err error) {
	var gids []string
	since := reopening[0].Before.CompletedAt
	for _, s := range reopening {
		if gids = append(gids, s.Before.Gid); s.Before.CompletedAt.Before(since) {
			since = s.Before.CompletedAt
		}
	}
	read := func(path string, query url.Values) error {
		some, err := everyPage[task](ctx, m.Client, path, query, "name,created_at,permalink_url")
		found = append(found, some...)
		if outOfReach(err) { // The sync reports such a list.
			return nil
		}
		return err
	}
	for _, l := range m.lists() {
		l.query.Set("modified_since", since.Add(-recursWithin).UTC().Format(time.RFC3339))
		if err := read("/tasks", l.query); err != nil {
			return nil, err
		}
	}
	parents, err := m.parents(ctx, gids)
	if err != nil {
		return nil, err
	}
	for _, parent := range parents {
		if err := read(taskPath(parent)+"/subtasks", url.Values{}); err != nil {
			return nil, err
		}
	}
	return found, nil
}
