package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"aerie/internal/change"
	"aerie/internal/doctor"
	"aerie/internal/feature"
	"aerie/internal/gate"
	"aerie/internal/model"
)

// Offer is the executor's part of the service.
func (e *Executor) Offer() feature.Offer {
	return feature.Offer{
		Targets: map[change.Kind]gate.Target{change.KindRun: starter{e}, change.KindLand: lander{e}},
		Commands: []feature.Command{
			{Usage: "fix <repo> <what is wrong>", Help: "starts a run", Quick: true, Run: e.fix},
			{Usage: "runs", Help: "lists the latest runs", Quick: true, Run: feature.NoArgs(e.listInBrief)},
			{Usage: "continue <run> <what more>", Help: "has a run go on", Quick: true, Run: e.onRun(e.continueCommand)},
			{Usage: "cancel <run>", Help: "ends a run", Run: e.onRun(e.cancelCommand)},
			{Usage: "cd <repo>", Help: "moves this conversation there", Quick: true, Run: func(ctx context.Context, asked feature.Asked) (string, error) {
				return e.Move(ctx, asked.From, asked.Name)
			}},
		},
		Tools:   []func(change.Origin) []model.Tool{e.Tools},
		Probes:  []doctor.Probe{{Name: "executor", Run: e.probe}},
		Workers: []func(*river.Workers) map[string]int{e.Worker.Register},
		Loops:   []func(context.Context){feature.Repeat(e.Log, "the executor", e.Advance, feature.Paced(e.Pace, time.Second, feature.Rest))},
	}
}

func (e *Executor) probe(ctx context.Context) ([]doctor.Diagnosis, error) {
	waiting, err := e.store().AwaitingAnswers(ctx)
	if err != nil {
		return nil, err
	}
	var stuck string
	err = e.DB.Reader.QueryRow(ctx, `SELECT coalesce(string_agg(id || ' (' || state || ')', ', ' ORDER BY updated_at), '') FROM executor_runs
		WHERE state::text NOT IN ('complete', 'abandoned', 'awaiting_approval') AND updated_at < $1::timestamptz AND id::text <> ALL(coalesce($2::text[], '{}'))`,
		e.Now().Add(-time.Hour), waiting).Scan(&stuck)
	if err != nil {
		return nil, err
	}
	if stuck == "" {
		return []doctor.Diagnosis{doctor.Fine("no run is stuck")}, nil
	}
	return doctor.One(doctor.Found(doctor.Fault, "finish each, or in aerie psql: UPDATE executor_runs SET state = 'abandoned' WHERE id = <id>", "these runs are stuck, with no change for over an hour: %s", stuck))
}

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
