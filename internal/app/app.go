// Package app wires the parts of the service, and starts, reloads and stops them.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/riverqueue/river"

	"aerie/internal/change"
	"aerie/internal/chat"
	"aerie/internal/daily/corrections"
	"aerie/internal/doctor"
	"aerie/internal/executor"
	"aerie/internal/gate"
	"aerie/internal/gate/check"
	"aerie/internal/gate/watch"
	"aerie/internal/platform/config"
	"aerie/internal/platform/postgres"
	"aerie/internal/platform/process"
	"aerie/internal/schedule"
	"aerie/internal/target/files"
	"aerie/internal/target/schema"
)

// Options are what a service is started with.
type Options struct {
	Home config.Home
	// Environ holds the AERIE_ variables that override the settings.
	Environ []string
	Now     func() time.Time
	Log     *slog.Logger
}

// Service is a running Aerie.
type Service struct {
	Options
	// URL is where its API listens.
	URL       string
	Gate      *gate.Gate
	Chat      *chat.Hub
	Scheduler *schedule.Scheduler
	Watcher   *watch.Watcher
	Executor  *executor.Executor
	worker    *executor.Worker

	db       *postgres.DB
	files    *files.Target
	schema   *schema.Target
	started  *config.Settings
	settings atomic.Pointer[config.Settings]

	health     doctor.Watch
	writeCheck writeCheck
	sources    sourceState
	memory     memoryState
	clients    sync.Map
	tended     atomic.Bool
	list       atomic.Pointer[parsedList]

	reloading  sync.Mutex
	transports transports

	// stops ends what has been started, in reverse.
	stops []func()
}

// Start returns once the service is ready. ctx bounds only the start.
func Start(ctx context.Context, o Options) (_ *Service, err error) {
	s := &Service{Options: o}
	defer func() {
		if err != nil {
			s.Stop()
		}
	}()
	if err := s.openMemory(); err != nil {
		return nil, err
	}
	if s.started, err = config.Load(o.Home, o.Environ); err != nil {
		return nil, err
	}
	s.settings.Store(s.started)
	if err := s.Home.Make(); err != nil {
		return nil, err
	}
	if err := s.claim(ctx, s.Home); err != nil {
		return nil, err
	}
	if s.transports, err = s.transportsFor(ctx, s.started); err != nil {
		return nil, err
	}
	front, err := s.listen(ctx)
	if err != nil {
		return nil, err
	}
	for _, step := range []func(context.Context) error{s.openShare, s.openDatabase, s.openGate, s.seedSample, s.proposeWaiting, s.startWork} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.serve(front); err != nil {
		return nil, err
	}
	s.Log.InfoContext(ctx, "ready", "url", s.URL, "home", o.Home)
	return s, nil
}

// Stop lets the work in hand end, and then stops every part.
func (s *Service) Stop() {
	for _, stop := range slices.Backward(s.stops) {
		stop()
	}
	s.stops = nil
}

func (s *Service) onStop(stop func()) { s.stops = append(s.stops, stop) }

func (s *Service) claim(ctx context.Context, home config.Home) error {
	// A command that looks whether the service is up holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	lock := flock.New(home.Lock())
	mine, err := lock.TryLockContext(ctx, 10*time.Millisecond)
	if !mine && ctx.Err() != nil {
		return change.Errorf(change.ErrConflict, "another aerie serve is already running on the home %s", home).
			Hintf("use it (aerie chat, aerie list), stop it, or set AERIE_HOME to another folder")
	}
	if err != nil {
		return fmt.Errorf("lock the home: %w", err)
	}
	s.onStop(func() { _ = errors.Join(os.RemoveAll(home.Address()), lock.Unlock()) })
	return os.RemoveAll(home.Address())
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
	if s.db, err = postgres.Open(ctx, url, s.Log); err != nil {
		return err
	}
	s.onStop(s.db.Close)
	return nil
}

// openGate registers the targets, the checks and the subscribers, and recovers.
func (s *Service) openGate(ctx context.Context) (err error) {
	runner := &process.Runner{Dir: s.Home.Path("children"), Env: s.childEnv}
	if err := runner.AwaitOrphans(ctx); err != nil {
		return fmt.Errorf("wait for what an earlier run left at work: %w", err)
	}
	g := gate.New(s.db.Service, s.Home.Path("audit.head"), s.Now, s.Log)
	s.Gate = g
	s.files = &files.Target{Roots: g.Roots, Judge: g.Judge, Runner: runner, Now: s.localNow}
	g.Disk = s.files
	s.Chat = chat.New(s.db.Service, g, s.localApprovals, s.Now, s.Log)
	corrected := &corrections.Log{Pool: s.db.SQL, Zone: s.zone, Proposal: g.WithoutDiff, RejectedWith: g.RejectedWith}

	s.health.Pool, s.health.Notify = s.db.Service, s.Chat.Notify
	s.schema = s.newSchema()
	if err := s.schema.Open(ctx); err != nil {
		return err
	}

	g.Targets = map[change.Kind]gate.Target{change.KindFiles: s.files, change.KindSQL: s.schema}
	g.Checks = []gate.Check{gate.Plain(check.Syntax), gate.Plain(check.Invisible), gate.Plain(check.Credential), gate.Plain(check.Shrink)}
	g.Checks = slices.Concat(g.Checks, s.formatChecks(), s.sourceChecks(), s.statusChecks(), []gate.Check{s.checkSoul})
	s.addActivation(g, runner)
	assistant := s.newEagle()
	g.Subscribers = []gate.Subscriber{
		{Name: "outcomes", Wants: assistant.Wants, Handle: assistant.Handle},
		{Name: "chat", Wants: s.Chat.Wants, Handle: s.Chat.Handle},
		{Name: "corrections", Wants: corrected.Wants, Handle: corrected.Handle},
	}
	workers := river.NewWorkers()
	s.Scheduler = s.newScheduler()
	queues := g.Register(workers)
	maps.Copy(queues, s.Scheduler.Register(workers))
	maps.Copy(queues, assistant.Register(workers))
	s.addExecutor(workers)
	if g.Jobs, err = s.db.NewJobs(ctx, workers, queues, s.Log, "outcomes", "corrections", schedule.Queue); err != nil {
		return err
	}
	s.Scheduler.Queue, assistant.Queue, g.Narrow = g.Jobs, g.Jobs, s.narrow
	s.Chat.Manners, s.Chat.Commands = s.manners, s.chatCommands()
	if err := g.Open(ctx, gateSettings(s.Home, s.started)); err != nil {
		return err
	}
	return s.publishPolicy()
}

func (s *Service) binaries() postgres.Binaries { return postgres.SystemBinaries(s.Home.Path("cache")) }

// client finds one of Postgres's own programs, once.
func (s *Service) client(ctx context.Context, program string) (string, error) {
	if path, ok := s.clients.Load(program); ok {
		return fmt.Sprint(path), nil
	}
	path, err := s.binaries().Client(ctx, program, s.db.Major, s.Log)
	if err == nil {
		s.clients.Store(program, path)
	}
	return path, err
}

func (s *Service) zone() *time.Location { return s.settings.Load().Location }
func (s *Service) localNow() time.Time  { return s.Now().In(s.zone()) }
func (s *Service) localApprovals() bool { return s.settings.Load().MayApproveLocally() }

func (s *Service) childEnv() []string {
	names := []string{"PGPASSWORD", "PGPASSFILE"}
	for _, secret := range s.settings.Load().Secrets() {
		if name, ok := secret.Variable(); ok {
			names = append(names, name)
		}
	}
	return process.Environ(names)
}
