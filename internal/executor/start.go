package executor

import (
	"context"
	"encoding/json"
	"fmt"

	"aerie/internal/change"
)

// starter is the target of the kind run: its yes lets a worker start, and lands nothing.
type starter struct{ *Executor }

// shownTask is a task with how it was said to run.
type shownTask struct {
	change.Task
	How string `json:"how"`
}

func (s starter) describe(task change.Task) (shownTask, error) {
	o, err := s.check(task)
	repo, _ := s.Settings().Executor.Repo(task.Repo)
	how := "In a worktree of " + repo.Path + ". Its change then needs a yes of its own."
	switch {
	case !o.isolated:
		how = "In the checkout " + repo.Path + " itself: what it changes there needs no further yes."
	case !o.apply:
		how = "In a worktree of " + repo.Path + ", which is kept. Nothing is proposed or merged."
	}
	return shownTask{task, how}, err
}

func (s starter) Plan(_ context.Context, req change.Request) (change.Plan, error) {
	shown, err := s.describe(*req.Task)
	if err != nil {
		return change.Plan{}, err
	}
	payload, err := json.Marshal(shown)
	return change.Plan{
		Payload: payload, Locks: []string{"runs"}, Least: change.Approval, Why: "it starts a coding agent", Again: change.Request{Kind: change.KindRun, Task: req.Task},
		Sections: []change.Section{{Title: "The task", Body: req.Task.Text}, {Title: "Where it runs", Body: shown.How}},
	}, err
}

func (s starter) Prepare(_ context.Context, p change.Proposal) ([]byte, error) {
	var shown shownTask
	if err := json.Unmarshal(p.Payload, &shown); err != nil {
		return nil, err
	}
	now, err := s.describe(shown.Task)
	if err == nil && now.How != shown.How {
		err = &change.MovedError{Cause: "the executor's settings changed after its card was posted", Rebased: &change.Request{Kind: change.KindRun, Task: &shown.Task}}
	}
	return nil, err
}

func (s starter) Apply(ctx context.Context, p change.Proposal) (change.Result, error) {
	var shown shownTask
	if err := json.Unmarshal(p.Payload, &shown); err != nil {
		return change.Result{}, err
	}
	run, err := s.start(ctx, p.Origin, fmt.Sprint("proposal ", p.ID), shown.Task)
	return change.Result{Note: fmt.Sprintf("It is run %d.", run.ID)}, err
}

func (s starter) Recover(ctx context.Context, p change.Proposal) (change.Result, error) {
	return s.Apply(ctx, p)
}
