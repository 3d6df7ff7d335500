// Package app constructs the parts of the service, and starts, reloads and stops them. It has no
// behaviour of its own. Start reading at makeFeatures in wire.go, which lists the features.
package app

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river"

	"aerie/internal/agents"
	"aerie/internal/agents/reach"
	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/daily"
	"aerie/internal/doctor"
	"aerie/internal/eagle"
	"aerie/internal/executor"
	"aerie/internal/feature"
	"aerie/internal/gate/watch"
	"aerie/internal/install/backup"
	"aerie/internal/install/setup"
	"aerie/internal/platform/config"
	"aerie/internal/platform/config/amend"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/process"
	"aerie/internal/schedule"
	"aerie/internal/server"
	"aerie/internal/server/api"
)

// Options are what a service is started with.
type Options struct {
	Home homedir.Home
	// Environ holds the AERIE_ variables that override the settings.
	Environ []string
	Now     func() time.Time
	Log     *slog.Logger
}

// Service is a running Aerie.
type Service struct {
	feature.Core
	// URL is where its API listens.
	URL string

	Chat      *chat.Hub
	Daily     *daily.Daily
	Executor  *executor.Executor
	Eagle     *eagle.Eagle
	Scheduler *schedule.Scheduler
	Agents    *agents.Agents
	Watcher   *watch.Watcher
	Doctor    *doctor.Doctor
	Backups   *backup.Keeper

	// offer is what all the features add.
	offer feature.Offer
	jobs  *postgres.Jobs
	// nextJob is when the next job is due. It is asked for once in each rest, since a new job ends that.
	nextJob time.Time
	// connections are chat's, under the settings that are in force.
	connections chat.Connections
	// started are the settings as they were at the start.
	started   *config.Settings
	reloading sync.Mutex
	// reach is the gate's settings that are in force. It belongs to whoever holds reloading.
	reach *reach.Reach
	// loaded watches the files that reach follows from.
	loaded feature.FileWatch
	// stops ends what has been started, in reverse.
	stops []func()
}

// Start returns once the service is ready. ctx bounds only the start.
func Start(ctx context.Context, o Options) (_ *Service, err error) {
	if err := amend.MigrateMemory(o.Home); err != nil {
		return nil, err
	}
	upgradeSettings(ctx, o)
	live, err := config.LoadLive(o.Home, o.Environ, o.Now)
	if err != nil {
		return nil, err
	}
	s := &Service{Core: feature.Core{Live: live, Log: o.Log, Pace: new(poll.Pace)}, started: live.Settings()}
	defer func() {
		if err != nil {
			s.Stop()
		}
	}()
	port, err := s.claimHome(ctx)
	if err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{s.openDatabase, s.makeCore, s.makeFeatures, s.startWork} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if err := setup.FinishUpgrade(ctx, o.Home, s.Chat.Notify); err != nil {
		s.Log.WarnContext(ctx, "the presets could not be given memory: ask, which holds all the same", "err", change.WithHint(err))
	}
	err = port.Serve(api.Config{
		Core: s.Core, Chat: s.Chat, Scheduler: s.Scheduler, Daily: s.Daily, Eagle: s.Eagle, Executor: s.Executor,
		Agents: s.Agents, Doctor: s.Doctor, Backups: s.Backups.Status, Commands: s.offer.Commands, Reload: s.Reload,
	})
	if err != nil {
		return nil, err
	}
	s.onStop(port.Drain)
	s.Log.InfoContext(ctx, "ready", "url", s.URL, "home", o.Home)
	return s, nil
}

// upgradeSettings never stops a start, since settings that it cannot upgrade work as they did.
func upgradeSettings(ctx context.Context, o Options) {
	if process.Held(o.Home.Lock()) { // The service that runs may be too old to read the result.
		return
	}
	kept, err := setup.Upgrade(o.Home)
	if err != nil {
		o.Log.WarnContext(ctx, "the settings could not be upgraded, so they keep an earlier release's rules", "err", change.WithHint(err))
	} else if kept != "" {
		o.Log.InfoContext(ctx, "the settings were upgraded", "old", kept)
	}
}

// Stop lets the work in hand end, and then stops every part.
func (s *Service) Stop() {
	for _, stop := range slices.Backward(s.stops) {
		stop()
	}
	s.stops = nil
}

func (s *Service) onStop(stop func()) { s.stops = append(s.stops, stop) }

// claimHome makes this the home's one service, takes the port, and says in the home where that is.
func (s *Service) claimHome(ctx context.Context) (*server.Server, error) {
	if err := s.Home.Make(); err != nil {
		return nil, err
	}
	release, err := s.Home.Claim(ctx)
	if err != nil {
		return nil, err
	}
	s.onStop(release)
	_ = config.PublishSchema(s.Home) // Only editors read it, so a full disk must not stop the start.
	// Chat's secrets are read early, so that a missing one stops the start before anything slow.
	if s.connections, err = s.connections.Next(ctx, s.Home, s.started); err != nil {
		return nil, err
	}
	port, err := server.Listen(ctx, s.started.Listen)
	if err != nil {
		return nil, err
	}
	s.onStop(port.Close)
	s.URL = port.URL
	// The tokens come first: a command that finds the address will want one.
	if _, _, err := s.Home.Tokens(); err != nil {
		return nil, err
	}
	if err := s.Home.Publish(s.Home.Address(), s.URL, 0o600); err != nil {
		return nil, err
	}
	if release, err = agents.OpenInside(s.Home, s.URL); err != nil {
		return nil, err
	}
	s.onStop(release)
	release, err = agents.OpenShare(ctx, s.Home, homedir.Home(s.started.Share), s.URL)
	if release != nil {
		s.onStop(release)
	}
	return port, err
}

func (s *Service) openDatabase(ctx context.Context) error {
	url, err := s.started.Database.URL.Reveal(ctx, s.Home, "database.url")
	if err != nil {
		return err
	}
	if url == "" {
		private, err := postgres.StartPrivate(ctx, s.Home.Path("postgres"), s.Home.Path("logs", "postgres.log"), s.binaries(), s.Log)
		if err != nil {
			return err
		}
		s.onStop(private.Stop)
		url = private.URL
	}
	if s.Backups, err = backup.NewKeeper(backup.KeeperConfig{Live: s.Live, Database: url, Log: s.Log}); err != nil {
		return err
	}
	if err := s.Backups.BeforeMigration(ctx); err != nil {
		return err
	}
	if s.DB, err = postgres.Open(ctx, url, s.Log); err != nil {
		return err
	}
	s.onStop(s.DB.Close)
	return nil
}

func (s *Service) binaries() postgres.Binaries { return postgres.SystemBinaries(s.Home.Path("cache")) }

// startWork starts chat, the jobs and the features' loops, which all outlive ctx.
func (s *Service) startWork(ctx context.Context) error {
	if err := s.Agents.PublishPolicy(); err != nil {
		return err
	}
	workers := river.NewWorkers()
	queues := s.Gate.Register(workers)
	for _, register := range s.offer.Workers {
		maps.Copy(queues, register(workers))
	}
	s.jobs = &postgres.Jobs{DB: s.DB, Workers: workers, Log: s.Log}
	if err := errors.Join(s.jobs.Own(ctx, queues), s.jobs.Join(s.Executor.Worker.Queues())); err != nil {
		return err
	}
	s.onStop(func() {
		s.reloading.Lock()
		defer s.reloading.Unlock()
		s.Chat.Stop()
	})
	if err := s.Chat.Start(ctx, s.connections, chat.Helpers{Commands: s.offer.Commands, Assistant: s.Eagle, Tryable: s.Scheduler.Tryable, Answering: s.Executor.Answering, Unfinished: s.Agents.Unfinished}); err != nil {
		return err
	}
	for _, start := range s.offer.Starts {
		if err := start(ctx); err != nil {
			return err
		}
	}
	s.onStop(s.jobs.Stop)
	s.Pace.Stir()
	s.onStop(s.Executor.Worker.Stop)
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for _, loop := range s.offer.Loops {
		running.Go(func() { loop(life) })
	}
	s.onStop(func() { stop(); running.Wait() })
	return nil
}

// runJobs has River run while the service is lively, and keeps that so while a job is at work or soon due.
func (s *Service) runJobs(ctx context.Context) (err error) {
	if !s.Pace.Lively() {
		if s.nextJob.IsZero() {
			if s.nextJob, err = s.jobs.NextDue(ctx); err != nil {
				return err
			}
		}
		if time.Until(s.nextJob) <= feature.Rest {
			s.Pace.Stir()
		}
	}
	if s.Pace.Lively() {
		s.nextJob = time.Time{}
		return s.jobs.Start(ctx)
	}
	if s.jobs.Rest(ctx) {
		s.shrink()
	}
	return nil
}

// shrink gives back the connections and the memory that work has needed.
func (s *Service) shrink() {
	s.DB.Shrink()
	debug.FreeOSMemory()
}

// Sweep does what waits on the clock in chat and in the gate.
func (s *Service) Sweep(ctx context.Context) error {
	return errors.Join(s.Gate.Sweep(ctx, s.Chat.CatchUp), s.Chat.Maintain(ctx))
}
