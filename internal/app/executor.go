package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/riverqueue/river"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/eagle/tool"
	"aerie/internal/executor"
	"aerie/internal/model"
	"aerie/internal/platform/config"
)

const workerPrompt = "executor-bug-fix.md"

// addExecutor registers the targets of runs and landings, and the service's own worker.
func (s *Service) addExecutor(workers *river.Workers) {
	s.Executor = &executor.Executor{
		DB: s.db, Gate: s.Gate, Files: s.files, Settings: s.settings.Load, Notify: s.Chat.Notify, Dir: s.Home.Path("runs"), Now: s.Now,
		Prompt: func(ctx context.Context) (string, error) { return s.instructions(ctx, workerPrompt) },
	}
	maps.Copy(s.Gate.Targets, s.Executor.Targets())
	s.worker = s.newWorker(s.Executor.Dir)
	s.worker.Changed = s.Executor.Changed
	s.worker.Register(workers)
	s.Chat.More = func(ctx context.Context, proposal int64, asked chat.Asked) (string, error) {
		run, err := s.Executor.ContinueLanding(ctx, asked.From, proposal, asked.Text)
		if err != nil {
			return "", err
		}
		return fmt.Sprintf("Run %d goes on with that. Its next card replaces #%d.", run.ID, proposal), nil
	}
}

func (s *Service) newWorker(dir string) *executor.Worker {
	return &executor.Worker{
		Pool: s.db.Service, Dir: dir, Env: s.childEnv, Eagle: s.eagleWorks, Now: s.Now, Log: s.Log,
		Settings: func() config.Executor { return s.settings.Load().Executor },
	}
}

// shareQueues has the service take runs of each repository that is set up by now.
func (s *Service) shareQueues() error {
	for name, count := range s.worker.Queues() {
		if err := s.Gate.Jobs.Queues().Add(name, river.QueueConfig{MaxWorkers: count}); err != nil && !errors.Is(err, &river.QueueAlreadyAddedError{}) {
			return fmt.Errorf("take up a repository's runs: %w", err)
		}
	}
	return nil
}

// TendRuns moves the runs on. The service calls it each second. With no repository set up, once is enough.
func (s *Service) TendRuns(ctx context.Context) error {
	if len(s.settings.Load().Executor.Repos) == 0 && s.tended.Load() {
		return nil
	}
	err := errors.Join(s.worker.Tidy(ctx), s.Executor.Tend(ctx))
	s.tended.Store(err == nil)
	return err
}

func (s *Service) cancelRun(ctx context.Context, id int64) (executor.Run, error) {
	run, err := s.Executor.Cancel(ctx, id)
	return run, errors.Join(err, s.worker.Tidy(ctx))
}

// eagleWorks does a run with the model, and with tools that reach only dir.
func (s *Service) eagleWorks(ctx context.Context, repo config.Repo, dir, instructions, task string) (string, error) {
	settings := s.settings.Load()
	if settings.Model != nil && settings.Model.Provider == "command" {
		return "", change.Errorf(change.ErrConflict, "the provider command has no tools to work with").Hintf("set executor.command")
	}
	files := tool.Confined(*gateSettings(s.Home, settings).Policy, change.Root{Name: repo.Name, Dir: repo.Path}, dir)
	outcome, err := model.Whole(s.think(ctx, "run", model.Request{
		System: instructions + "\nYou have only file tools, and a path starts from the top of the repository. Aerie runs the tests when you have finished.\n",
		Tools:  files.WorkerTools(), Messages: []model.Message{{Role: model.User, Text: task}},
	}, 0))
	return outcome.Text, err
}

func (s *Service) fix(ctx context.Context, asked chat.Asked) (string, error) {
	started, err := s.Executor.Ask(ctx, asked.From, asked.Key, change.Task{Repo: asked.Name, Text: asked.Text})
	if err != nil {
		return "", err
	}
	if len(started.Runs) == 0 {
		return fmt.Sprintf("It starts after a yes to #%d.", started.Proposals[0].ID), nil
	}
	return fmt.Sprintf("Run %d has started. Its result comes to this thread.", started.Runs[0].ID), nil
}

func (s *Service) runTools(from change.Origin) tool.Runs {
	return tool.Runs{
		Edit: s.Executor.Edit,
		Move: func(ctx context.Context, repo string) (string, error) { return s.Executor.Move(ctx, from, repo) },
		Ask: func(ctx context.Context, from change.Origin, tasks []change.Task) ([]change.Proposal, error) {
			started, err := s.Executor.Ask(ctx, from, "", tasks...)
			return started.Proposals, err
		},
		Recent: func(ctx context.Context) (string, error) {
			runs, err := s.Executor.List(ctx, 0, 20)
			var said []string
			for _, run := range runs {
				said = append(said, run.String())
			}
			return strings.Join(said, "\n\n"), err
		},
	}
}
