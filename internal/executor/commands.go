package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"aerie/internal/change"
	"aerie/internal/feature"
)

func (e *Executor) fix(ctx context.Context, asked feature.Asked) (string, error) {
	started, err := e.Ask(ctx, asked.From, asked.Key, change.Task{Repo: asked.Name, Text: asked.Text})
	if err != nil {
		return "", err
	}
	if len(started.Runs) == 0 {
		return fmt.Sprintf("It starts after a yes to #%d.", started.Proposals[0].ID), nil
	}
	return fmt.Sprintf("Run %d has started. Its result comes to this thread.", started.Runs[0].ID), nil
}

func (e *Executor) listInBrief(ctx context.Context) (string, error) {
	runs, err := e.List(ctx, 0, 10)
	var lines []string
	for _, run := range runs {
		state := strings.ReplaceAll(run.State, "_", " ")
		if run.Question != "" {
			state = "waiting for your answer"
		} else if run.State == AwaitingApproval {
			state += fmt.Sprint(" as #", run.Proposal)
		}
		lines = append(lines, fmt.Sprintf("- Run %d, %s (%s: %s)", run.ID, state, run.Repository, run.Title()))
	}
	return cmp.Or(strings.Join(lines, "\n"), "There are no runs."), err
}

// onRun makes a command that names a run by its number. A word makes the message ordinary talk, and a wrong number is answered.
func (e *Executor) onRun(do func(context.Context, feature.Asked, Run) (string, error)) func(context.Context, feature.Asked) (string, error) {
	return feature.WithNumber(func(ctx context.Context, asked feature.Asked, id int64) (string, error) {
		run, err := e.Get(ctx, id)
		if errors.Is(err, change.ErrNotFound) {
			err = change.Errorf(change.ErrInvalid, "there is no run %d", id).Hintf("to see the runs, say: runs. To reject a proposal, say: no %d", id)
		}
		if err != nil {
			return "", err
		}
		return do(ctx, asked, run)
	})
}

func (e *Executor) continueCommand(ctx context.Context, asked feature.Asked, run Run) (string, error) {
	if _, err := e.Continue(ctx, asked.From, run.ID, asked.Text); err != nil {
		return "", err
	}
	return fmt.Sprintf("Run %d goes on with that. Its result comes to this thread.", run.ID), nil
}

func (e *Executor) cancelCommand(ctx context.Context, _ feature.Asked, run Run) (_ string, err error) {
	// Cancel would also discard the worktree of a run that has ended, which a slip of the thumb should not do.
	if !final(run.State) {
		if run, err = e.Cancel(ctx, run.ID); err != nil {
			return "", err
		}
	}
	return run.String(), nil
}
