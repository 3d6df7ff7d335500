package app

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/watch"
	"aerie/internal/platform/postgres"
)

// startWork starts chat, the jobs and the sweep, which all outlive ctx.
func (s *Service) startWork(ctx context.Context) error {
	life := context.WithoutCancel(ctx)
	s.onStop(func() {
		s.reloading.Lock()
		defer s.reloading.Unlock()
		_ = s.Chat.Use(life) // stopping cannot fail
	})
	if err := s.Chat.Use(ctx, s.transports.list()...); err != nil {
		return err
	}
	if err := s.startJobs(life, s.Gate.Jobs); err != nil {
		return fmt.Errorf("start the job queue: %w", err)
	}
	s.onStop(s.worker.Stop)
	if err := s.shareQueues(); err != nil {
		return err
	}
	if err := s.Scheduler.Tick(ctx); err != nil { // so that the heartbeat is fresh once it is ready
		return fmt.Errorf("start the scheduler: %w", err)
	}
	var err error
	if s.Watcher, err = watch.New(watch.Config{Gate: s.Gate, Notify: s.Chat.Notify, Runner: s.files.Runner, Now: s.Now, Log: s.Log}); err != nil {
		return err
	}
	sweeping, stop := context.WithCancel(life)
	var done sync.WaitGroup
	done.Go(func() {
		s.repeat(sweeping, "the sweep", s.Sweep, func() time.Duration {
			return min(max(s.settings.Load().ExpireAfter/16, 100*time.Millisecond), 5*time.Second)
		})
	})
	done.Go(func() {
		s.repeat(sweeping, "the scheduler", s.Scheduler.Tick, func() time.Duration { return time.Second })
	})
	done.Go(func() {
		s.repeat(sweeping, "the health check", s.WatchHealth, func() time.Duration { return time.Minute })
	})
	done.Go(func() {
		if err := s.proposeMissingColumns(sweeping); err != nil && sweeping.Err() == nil {
			s.Log.WarnContext(sweeping, "the columns that Aerie needs could not be proposed", "err", err, "hint", change.Hint(err))
		}
	})
	done.Go(func() {
		s.repeat(sweeping, "memory's upkeep", s.TendMemory, func() time.Duration { return time.Minute })
	})
	done.Go(func() {
		s.repeat(sweeping, "the executor", s.TendRuns, func() time.Duration { return time.Second })
	})
	done.Go(func() { s.Watcher.Run(sweeping) })
	s.onStop(func() { stop(); done.Wait() })
	return nil
}

func (s *Service) startJobs(life context.Context, jobs *postgres.Jobs) error {
	if err := jobs.Start(life); err != nil {
		return err
	}
	s.onStop(func() {
		patience, cancel := context.WithTimeout(life, 5*time.Second)
		defer cancel()
		if jobs.Stop(patience) != nil { // a job that is cut off is taken up at the next start
			ending, cancel := context.WithTimeout(life, 5*time.Second)
			defer cancel()
			_ = jobs.StopAndCancel(ending)
		}
	})
	return nil
}

// Sweep expires what is due. The service does so by itself every few seconds.
func (s *Service) Sweep(ctx context.Context) error {
	return errors.Join(s.Chat.Tend(ctx), s.Gate.Sweep(ctx, s.Chat.CatchUp))
}

// repeat polls, since a long timer stands still while a laptop sleeps.
func (s *Service) repeat(ctx context.Context, name string, step func(context.Context) error, pause func() time.Duration) {
	failing := false
	for {
		err := step(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.Log.WarnContext(ctx, name+" could not finish, and will go on trying", "err", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause()):
		}
	}
}
