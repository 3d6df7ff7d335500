package app

import (
	"cmp"
	"context"
	"time"

	"github.com/riverqueue/river"

	"aerie/internal/agents/guard"
	"aerie/internal/change"
	"aerie/internal/eagle"
	"aerie/internal/executor"
	"aerie/internal/feature"
	"aerie/internal/platform/config"
	"aerie/internal/platform/postgres"
)

// Work does runs for the service that has the database, until ctx ends. It applies nothing.
func Work(ctx context.Context, o Options) error {
	live, err := config.LoadLive(o.Home, o.Environ, o.Now)
	if err != nil {
		return err
	}
	settings := live.Settings()
	if e := settings.Executor; len(e.Repos) == 0 || (len(e.Command) == 0 && settings.Model == nil) {
		return change.Errorf(change.ErrInvalid, "%s gives a worker nothing to do", o.Home.Settings()).Hintf("set executor.repos there, and executor.command or a model")
	}
	url, err := live.Reveal(ctx, settings.Database.URL, "database.url")
	if err != nil {
		return err
	}
	if url = cmp.Or(url, postgres.RunningURL(o.Home.Path("postgres"))); url == "" {
		return change.Errorf(change.ErrUnavailable, "there is no database to take runs from").Hintf("set database.url to the service's, or start aerie serve on this home")
	}
	db, err := postgres.Join(ctx, url)
	if err != nil {
		return err
	}
	defer db.Close()
	children := &guard.Children{Live: live}
	thinker, err := eagle.NewThinker(eagle.ThinkerConfig{Live: live, Pool: db.Service, Log: o.Log, Sandbox: children.Starter})
	if err != nil {
		return err
	}
	worker, err := executor.NewWorker(executor.WorkerConfig{Live: live, Pool: db.Service, Dir: o.Home.Path("worker"), Eagle: thinker.DoRun, Sandbox: children.Starter, Log: o.Log})
	if err != nil {
		return err
	}
	workers := river.NewWorkers()
	worker.Register(workers)
	jobs := &postgres.Jobs{DB: db, Workers: workers, Log: o.Log, Follower: true}
	if err := jobs.Join(worker.Queues()); err != nil {
		return err
	}
	if err := jobs.Start(ctx); err != nil {
		return err
	}
	defer jobs.Stop()
	defer worker.Stop()
	o.Log.InfoContext(ctx, "ready", "repositories", len(settings.Executor.Repos))
	feature.Repeat(o.Log, "clearing up", worker.Tidy, feature.Every(time.Second))(ctx)
	return nil
}
