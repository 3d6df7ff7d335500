package executor

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/executor/store"
	"aerie/internal/platform/poll"
)

// Cancel ends a run, with all that it started, and withdraws its card. Of one that has ended, it
// discards the worktree, at once if that is on this machine. Its patch or branch stays.
func (e *Executor) Cancel(ctx context.Context, id int64) (run Run, err error) {
	if _, err := e.row(ctx, id); err != nil {
		return Run{}, err
	}
	if err := e.store().Cancel(ctx, id); err != nil {
		return Run{}, err
	}
	patience, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	_ = poll.Until(patience, func() bool { // after that, it is returned as it stands
		if err = e.advance(ctx, id); err == nil {
			run, err = e.Get(ctx, id)
		}
		return err != nil || final(run.State)
	})
	return run, errors.Join(err, e.Worker.Tidy(ctx))
}

// Retry asks for the task of a blocked or abandoned run again, on the repository as it is now.
func (e *Executor) Retry(ctx context.Context, from change.Origin, id int64) (Started, error) {
	row, err := e.row(ctx, id)
	if err != nil {
		return Started{}, err
	}
	if row.State != Blocked && row.State != Abandoned {
		return Started{}, change.Errorf(change.ErrConflict, "run %d is %s, so it cannot be retried", id, row.State).Hintf("only a blocked or abandoned run can")
	}
	if row.Isolated && e.Settings().Executor.Isolation.Mode == "none" {
		return Started{}, change.Errorf(change.ErrConflict, "run %d was isolated, and executor.isolation.mode is none now", id).Hintf("start a new one with aerie run")
	}
	task := change.Task{Repo: row.Repo, Text: strings.Join(append([]string{row.Task}, row.More...), "\n\n"), Asana: row.TaskGid, Isolated: &row.Isolated, Apply: &row.Apply, Merge: &row.Commits}
	started, err := e.Ask(ctx, from, "", task)
	if err == nil && row.State == Blocked && len(started.Runs) > 0 {
		err = e.inTurn(ctx, id, func(ctx context.Context, now store.AerieRun) error {
			now.State, now.Error = Abandoned, fmt.Sprintf("%s; it was retried as run %d", row.Error, started.Runs[0].ID)
			return e.move(ctx, now)
		})
	}
	return started, err
}

// Continue has a run that awaits approval, or is blocked, do more. Its next card replaces its last.
func (e *Executor) Continue(ctx context.Context, from change.Origin, id int64, more string) (Run, error) {
	row, err := e.row(ctx, id)
	if err != nil {
		return Run{}, err
	}
	if !from.Actor.Approver {
		return Run{}, change.Errorf(change.ErrForbidden, "only an approver can continue a run").Hintf("in chat, say: continue %d, and what more to do", id)
	}
	if err := checkText(more); err != nil {
		return Run{}, err
	}
	if from.Chat == "" {
		from.Chat, from.Thread, from.Message = row.Origin.Chat, row.Origin.Thread, row.Origin.Message
	}
	if awaitsAnswer(row) {
		more += "\n\n(That answers what you asked: " + row.Question + ")"
	}
	err = e.goOn(ctx, row, from, more)
	if errors.Is(err, pgx.ErrNoRows) {
		return Run{}, change.Errorf(change.ErrConflict, "run %d is %s, so it cannot be continued now", id, row.State).Hintf("ask again once its card is there, or start a new run")
	}
	if err != nil {
		return Run{}, err
	}
	return e.Get(ctx, id)
}
