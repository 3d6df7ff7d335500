package app

import (
	"context"
	"fmt"
	"time"

	"github.com/riverqueue/river"

	"aerie/internal/change"
	"aerie/internal/platform/config"
	"aerie/internal/platform/postgres"
)

// Work does runs for the service that has the database, until ctx ends. It applies nothing.
func Work(ctx context.Context, o Options) (err error) {
	s := &Service{Options: o}
	defer s.Stop()
	if s.started, err = config.Load(o.Home, o.Environ); err != nil {
		return err
	}
	s.settings.Store(s.started)
	if e := s.started.Executor; len(e.Repos) == 0 || (len(e.Command) == 0 && s.started.Model == nil) {
		return change.Errorf(change.ErrInvalid, "%s gives a worker nothing to do", o.Home.Settings()).Hintf("set executor.repos there, and executor.command or a model")
	}
	url, err := s.started.Database.URL.Reveal(ctx, s.Home, "database.url")
	if err != nil {
		return err
	}
	if url == "" {
		if url = postgres.RunningURL(s.Home.Path("postgres")); url == "" {
			return change.Errorf(change.ErrUnavailable, "there is no database to take runs from").Hintf("set database.url to the service's, or start aerie serve on this home")
		}
	}
	if s.db, err = postgres.Join(ctx, url); err != nil {
		return err
	}
	s.onStop(s.db.Close)
	workers, worker := river.NewWorkers(), s.newWorker(s.Home.Path("worker"))
	worker.Register(workers)
	jobs, err := s.db.NewSharedJobs(workers, worker.Queues(), s.Log)
	if err == nil {
		err = s.startJobs(context.WithoutCancel(ctx), jobs)
	}
	if err != nil {
		return fmt.Errorf("join the job queue: %w", err)
	}
	s.onStop(worker.Stop)
	s.Log.InfoContext(ctx, "ready", "repositories", len(s.started.Executor.Repos))
	s.repeat(ctx, "clearing up", worker.Tidy, func() time.Duration { return time.Second })
	return nil
}
