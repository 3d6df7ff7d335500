package asana

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"aerie/internal/change"
)

func taskPath(gid string) string { return "/tasks/" + url.PathEscape(gid) }

type envelope[T any] struct {
	Data T `json:"data"`
}

func (c *Client) task(ctx context.Context, gid string) (task, error) {
	return decodeTask(c.send(ctx, http.MethodGet, taskPath(gid)+"?opt_fields="+taskFields, nil))
}

// write returns the task as it leaves it.
func (c *Client) write(ctx context.Context, method, path string, f fields) (task, error) {
	content, err := json.Marshal(envelope[fields]{f})
	if err != nil {
		return task{}, err
	}
	return decodeTask(c.send(ctx, method, path+"?opt_fields="+taskFields, content))
}

func decodeTask(body []byte, err error) (task, error) {
	var reply envelope[task]
	if err == nil && (json.Unmarshal(body, &reply) != nil || reply.Data.GID == "") {
		err = errNotAsana
	}
	return reply.Data, err
}

func (c *Client) stories(ctx context.Context, gid string) ([]story, error) {
	return everyPage[story](ctx, c, taskPath(gid)+"/stories", url.Values{}, storyFields)
}

// Refresh brings one task and its stories in the mirror up to date. A task that is on none of the
// lists is marked as removed, so that it does not pass for one of the owner's.
func (m *Mirror) Refresh(ctx context.Context, gid string) error {
	held, err := m.holds(ctx, gid)
	if err != nil {
		return err
	}
	t, err := m.Client.task(ctx, gid)
	if err != nil {
		return err
	}
	stories, err := m.Client.stories(ctx, gid)
	if err != nil {
		return err
	}
	if _, err := m.saveTasks(ctx, []task{t}); err != nil {
		return err
	}
	if !held {
		if err := m.remove(ctx, gid); err != nil {
			return err
		}
	}
	return m.saveStories(ctx, t, stories)
}

func (m *Mirror) holds(ctx context.Context, gid string) (held bool, err error) {
	err = m.Pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM public.tasks WHERE gid::text = $1 AND removed_at IS NULL)`, gid).Scan(&held)
	return held, storing(err)
}

func (m *Mirror) remove(ctx context.Context, gid string) error {
	_, err := m.Pool.Exec(ctx, `UPDATE public.tasks SET removed_at = $2 WHERE gid::text = $1`, gid, m.Now().UTC())
	return storing(err)
}

// namesake returns a task of that name that was added since a time, on the list that Aerie adds to. Its GID is empty if there is none.
func (m *Mirror) namesake(ctx context.Context, wanted change.TaskState, since time.Time) (found task, err error) {
	query := m.lists()[0].query
	query.Set("modified_since", since.UTC().Format(time.RFC3339))
	recent, err := everyPage[task](ctx, m.Client, "/tasks", query, taskFields)
	for _, t := range recent {
		if strings.EqualFold(string(t.Name), wanted.Name) && t.CreatedAt != nil && t.CreatedAt.After(since) && (found.GID == "" || t.CreatedAt.After(*found.CreatedAt)) {
			found = t
		}
	}
	return found, err
}

// Workspaces lists those of the token's user. There is at least one.
func (c *Client) Workspaces(ctx context.Context) (gids, names []string, err error) {
	all, err := everyPage[struct{ GID, Name string }](ctx, c, "/workspaces", url.Values{}, "name")
	for _, w := range all {
		gids, names = append(gids, w.GID), append(names, w.Name)
	}
	if err != nil || len(gids) == 0 {
		return nil, nil, errors.New(cause(cmp.Or(err, errors.New("the token's user is in no workspace"))))
	}
	return gids, names, nil
}
