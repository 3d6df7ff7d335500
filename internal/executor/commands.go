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

// named returns the number of the run that a command names. A word makes the message ordinary talk, and a wrong number is answered.
func (e *Executor) named(ctx context.Context, asked feature.Asked) (int64, error) {
	id, err := asked.Number()
	if err != nil {
		return 0, err
	}
	if _, err = e.row(ctx, id); errors.Is(err, change.ErrNotFound) {
		err = change.Errorf(change.ErrInvalid, "there is no run %d", id).Hintf("to see the runs, say: runs. To reject a proposal, say: no %d", id)
	}
	return id, err
}

func (e *Executor) continueCommand(ctx context.Context, asked feature.Asked) (string, error) {
	id, err := e.named(ctx, asked)
	if err != nil {
		return "", err
	}
	if _, err := e.Continue(ctx, asked.From, id, asked.Text); err != nil {
		return "", err
	}
	return fmt.Sprintf("Run %d goes on with that. Its result comes to this thread.", id), nil
}

func (e *Executor) cancelCommand(ctx context.Context, asked feature.Asked) (string, error) {
	id, err := e.named(ctx, asked)
	if err != nil {
		return "", err
	}
	// Cancel would also discard the worktree of a run that has ended, which a slip of the thumb should not do.
	run, err := e.Get(ctx, id)
	if err == nil && !final(run.State) {
		run, err = e.Cancel(ctx, id)
	}
	if err != nil {
		return "", err
	}
	return run.String(), nil
}
