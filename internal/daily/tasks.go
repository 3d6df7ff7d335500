package daily

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/daily/asana"
	"aerie/internal/daily/notes"
	"aerie/internal/daily/status"
	"aerie/internal/feature"
	"aerie/internal/platform/config"
	"aerie/internal/platform/postgres"
)

// pressingTasks has what is due by the day after tomorrow, the nearest first, and then a few of what is due later or has no date.
// Only the first few have their notes.
const pressingTasks = `
	SELECT json_strip_nulls(json_build_object('gid', gid, 'name', name, 'due', coalesce(to_char(due_at, 'YYYY-MM-DD HH24:MI'), due::text),
		'link', nullif(link, ''), 'in_note', file, 'notes', CASE WHEN place <= 5 AND days <= 2 THEN nullif(left(notes, 4000), '') END,
		'owner_note', (SELECT max(note) FROM task_annotations WHERE task_gid::text = t.gid)))::text, total
	FROM (SELECT t.*, days, count(*) OVER () AS total, row_number() OVER (PARTITION BY days <= 2 ORDER BY abs(days), modified_at DESC NULLS LAST, gid) AS place
		FROM %s t, LATERAL (SELECT due - '%s'::date AS days) d WHERE NOT completed AND NOT snoozed) t
	WHERE place <= CASE WHEN days <= 2 THEN 15 ELSE 3 END AND (days IS NULL OR days <= 7)
	ORDER BY (days <= 2) DESC NULLS LAST, place`

// OpenTasks lists for a model the tasks that bear on today, a line each, and counts the rest.
func (d *Daily) OpenTasks(ctx context.Context) (string, error) {
	now := d.LocalNow()
	query := fmt.Sprintf(pressingTasks, status.AllTasks(now), now.Format(time.DateOnly))
	result, err := d.DB.Query(ctx, query, postgres.Limits{Time: 10 * time.Second, Rows: 200, Bytes: 4 << 20, Zone: postgres.ZoneName(now), BuiltIn: true})
	if err != nil {
		return "", masked(err)
	}
	if len(result.Rows) == 0 {
		return "No task bears on this week. query_sql has any others, in tasks and note_tasks.", nil
	}
	lines := []string{fmt.Sprintf("These are the %d most pressing of the %s open tasks that are not snoozed. query_sql has them all, in tasks and note_tasks.", len(result.Rows), *result.Rows[0][1])}
	for _, row := range result.Rows {
		var t listedTask
		if err := json.Unmarshal([]byte(*row[0]), &t); err != nil {
			return "", err
		}
		// Each is masked before it is cut, since half a credential is not known for one.
		t.Name, t.Notes, t.OwnerNote = text.Line(t.Name, 200), text.Line(t.Notes, 200), text.Line(t.OwnerNote, 200)
		line, err := change.Encode(t)
		if err != nil {
			return "", err
		}
		lines = append(lines, string(line))
	}
	return strings.Join(lines, "\n"), nil
}

type listedTask struct {
	Gid       string `json:"gid"`
	Name      string `json:"name"`
	Due       string `json:"due,omitempty"`
	Link      string `json:"link,omitempty"`
	InNote    string `json:"in_note,omitempty"`
	Notes     string `json:"notes,omitempty"`
	OwnerNote string `json:"owner_note,omitempty"`
}

// TaskBackground returns a task's name, and that with its notes and comments. It asks Asana first, and does with the mirror if that fails.
func (d *Daily) TaskBackground(ctx context.Context, gid string) (name, whole string, err error) {
	asking, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	mirror, unread := d.openMirror(asking)
	if unread == nil {
		unread = mirror.Refresh(asking, gid)
	}
	err = d.DB.SQL.QueryRow(ctx, `
		SELECT name::text, concat_ws(E'\n\n', name, nullif(notes, ''), (
			SELECT string_agg(concat('Comment by ', coalesce(created_by, 'someone'), ', ', created_at::date, ': ', text), E'\n\n' ORDER BY created_at, gid)
			FROM public.stories WHERE task_gid::text = $1 AND type = 'comment'))
		FROM public.tasks WHERE gid::text = $1`, gid).Scan(&name, &whole)
	if errors.Is(err, pgx.ErrNoRows) {
		err = fmt.Errorf("the mirror lacks it, and Asana did not give it: %w", unread)
	}
	return name, whole, err
}

// openMirror gives a mirror with a client of its own, so that it need not wait for a sync.
func (d *Daily) openMirror(ctx context.Context) (*asana.Mirror, error) {
	account := d.Settings().Asana
	if account == nil {
		return nil, change.Errorf(change.ErrConflict, "Asana is not set up").Hintf("add asana to aerie.yaml")
	}
	return d.mirrorOf(ctx, account, asana.NewClient())
}

func (d *Daily) mirrorOf(ctx context.Context, account *config.Asana, client *asana.Client) (_ *asana.Mirror, err error) {
	client.Base = account.URL
	client.Token, err = account.Token.Reveal(ctx, d.Home, "asana.token")
	return &asana.Mirror{Client: client, Pool: d.DB.SQL, Now: d.Now, Workspace: account.Workspace, Projects: account.Projects}, err
}

func (d *Daily) taskTarget() asana.Target {
	return asana.Target{Open: d.openMirror, Zone: d.Zone, Allowed: func() bool {
		account := d.Settings().Asana
		return account != nil && account.Write
	}}
}

type taskArguments struct {
	Changes []taskChange `json:"changes"`
	Title   string       `json:"title" jsonschema:"What it does, in a few words"`
	Reason  string       `json:"reason,omitempty" jsonschema:"Why, in a sentence"`
	Then    string       `json:"then,omitempty" jsonschema:"Only if you must go on after the yes: with what"`
}

type taskChange struct {
	Gid       string  `json:"gid,omitempty" jsonschema:"The task's gid. Leave it out to add a task"`
	Name      *string `json:"name,omitempty" jsonschema:"The name of a new task, or a new name"`
	Completed *bool   `json:"completed,omitempty" jsonschema:"Completing a task that asks for an approval approves it"`
	Due       *string `json:"due,omitempty" jsonschema:"YYYY-MM-DD, or YYYY-MM-DD HH:MM in the owner's zone. Empty removes the date"`
	Comment   *string `json:"comment,omitempty" jsonschema:"A comment to post in the owner's name"`
}

// changeTasks files the calls of one turn as one proposal, each in the place of the one before.
func (s toolSet) changeTasks(ctx context.Context, in taskArguments) (string, error) {
	req := change.Request{Kind: change.KindAsana, Title: in.Title, Reason: in.Reason, Origin: s.from}
	inNote := func(c taskChange) bool { return strings.HasPrefix(c.Gid, notes.GIDPrefix) }
	if ticks := slices.DeleteFunc(slices.Clone(in.Changes), func(c taskChange) bool { return !inNote(c) }); len(ticks) > 0 {
		said, err := s.proposeTicks(ctx, in, ticks)
		if in.Changes = slices.DeleteFunc(in.Changes, inNote); err != nil || len(in.Changes) == 0 {
			return said, err
		}
		inAsana, err := s.changeTasks(ctx, in)
		if err != nil {
			inAsana = "The changes in Asana were not proposed: " + change.WithHint(err)
		}
		return said + inAsana, nil
	}
	for _, c := range in.Changes {
		if c.Due != nil && *c.Due != "" {
			if at, err := time.ParseInLocation("2006-01-02 15:04", strings.Replace(*c.Due, "T", " ", 1), s.Zone()); err == nil {
				c.Due = new(at.UTC().Format(time.RFC3339))
			} else if _, err := time.Parse(time.DateOnly, *c.Due); err != nil {
				return "", change.Errorf(change.ErrInvalid, "%q is no date", text.Clip(*c.Due, 40)).Hintf("write it as YYYY-MM-DD; today is %s", s.LocalNow().Format("Monday, 2006-01-02"))
			}
		}
		if c.Comment == nil || c.Name != nil || c.Completed != nil || c.Due != nil {
			req.Tasks = append(req.Tasks, change.TaskEdit{Gid: c.Gid, Name: c.Name, Completed: c.Completed, Due: c.Due})
		}
		if c.Comment != nil {
			req.Tasks = append(req.Tasks, change.TaskEdit{Gid: c.Gid, Comment: &change.Comment{Text: *c.Comment}})
		}
	}
	if *s.taskProposal != 0 && s.from.Message != "" {
		earlier, err := s.Gate.WithBody(ctx, *s.taskProposal)
		if err == nil && earlier.State == change.Pending {
			req.Replaces, req.Tasks = earlier.ID, slices.Concat(earlier.Again.Tasks, req.Tasks)
			req.Title = text.Clip(earlier.Title+"; "+req.Title, change.MaxTitle)
		}
	}
	p, _, err := s.Gate.Propose(ctx, req)
	if err != nil {
		return "", err
	}
	*s.taskProposal = p.ID
	return feature.Summary(p) + text.Mask(p.Diff), nil
}
