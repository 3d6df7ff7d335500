package daily

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/feature"
)

// nameOf returns a task's name, or its gid if no mirror has it.
func (d *Daily) nameOf(ctx context.Context, gid string) string {
	name := gid
	_ = d.DB.Reader.QueryRow(ctx, `SELECT name::text FROM tasks WHERE gid::text = $1 UNION ALL SELECT name FROM note_tasks WHERE gid = $1`, gid).Scan(&name)
	return text.Line(name, 100)
}

// tellSnoozes puts on record that tasks were snoozed or, with no day, woken. A snooze hides a task from every brief, so the owner
// is told of each in Aerie's own words, wherever it came from.
func (s toolSet) tellSnoozes(ctx context.Context, gids []string, until string) (err error) {
	for _, gid := range gids {
		said := fmt.Sprintf("“%s” is snoozed until %s. To take that back, say: unsnooze %s", s.nameOf(ctx, gid), until, gid)
		if until == "" {
			said = fmt.Sprintf("“%s” is no longer snoozed.", s.nameOf(ctx, gid))
		}
		err = errors.Join(err, s.Gate.Note(ctx, change.Event{Type: change.EventSnooze, Actor: s.from.Actor.String(), Detail: said}))
		if until != "" {
			key := fmt.Sprint("snooze ", gid, " ", s.Now().UnixMicro())
			err = errors.Join(err, s.Notify(ctx, change.Notice{Key: key, To: s.from, OnlyThere: true, Silent: true, Subject: "Snoozed tasks", Text: said}))
		}
	}
	return err
}

func (d *Daily) unsnooze(ctx context.Context, asked feature.Asked) (string, error) {
	err := d.DB.Reader.QueryRow(ctx, `SELECT FROM task_annotations WHERE task_gid::text = $1 AND snoozed_until IS NOT NULL`, asked.Name).Scan()
	if errors.Is(err, pgx.ErrNoRows) {
		return "", change.Errorf(change.ErrNotFound, "no task %s is snoozed", text.Line(asked.Name, 40)).Hintf("use the word from the message that said it was")
	}
	s, gids := toolSet{Daily: d, from: asked.From}, []string{asked.Name}
	if err == nil {
		err = s.annotate(ctx, gids, nil, new(""))
	}
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("“%s” is no longer snoozed.", d.nameOf(ctx, asked.Name)), s.tellSnoozes(ctx, gids, "")
}
