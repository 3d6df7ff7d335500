package postgres

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"
)

// Jobs is the queue of background work.
type Jobs = river.Client[pgx.Tx]

// NewJobs makes the queue's client, with so many workers for each named queue.
// Those queues must be this process's alone: a job that is marked as running in one
// was cut off by a crash, and is made ready again at once.
func (db *DB) NewJobs(ctx context.Context, workers *river.Workers, queues map[string]int, log *slog.Logger) (*Jobs, error) {
	_, err := db.Service.Exec(ctx, `UPDATE aerie.river_job SET state = 'available', max_attempts = greatest(max_attempts, attempt + 1)
		WHERE state = 'running' AND queue = ANY($1)`, slices.Collect(maps.Keys(queues)))
	if err != nil {
		return nil, fmt.Errorf("take up interrupted jobs: %w", err)
	}
	return db.jobs(workers, queues, log, false)
}

// NewSharedJobs is NewJobs for a process beside the service. It takes up no other's job, and leaves
// the upkeep of the queue to the service, which knows every kind of job.
func (db *DB) NewSharedJobs(workers *river.Workers, queues map[string]int, log *slog.Logger) (*Jobs, error) {
	return db.jobs(workers, queues, log, true)
}

func (db *DB) jobs(workers *river.Workers, queues map[string]int, log *slog.Logger, follower bool) (*Jobs, error) {
	config := &river.Config{
		LeaderElectionDisabled: follower,
		Schema:                 Schema, Workers: workers, Logger: quiet(log), Queues: map[string]river.QueueConfig{},
		// River sends no wake-up for a job queued within the cooldown of the last.
		FetchCooldown:               time.Millisecond,
		CompletedJobRetentionPeriod: time.Hour,
	}
	for name, count := range queues {
		queue := river.QueueConfig{MaxWorkers: count}
		// A job wakes its queue, so polling is only a safety net, and much of what an idle service costs.
		if !follower {
			queue.FetchPollInterval = 5 * time.Second
		}
		config.Queues[name] = queue
	}
	jobs, err := river.NewClient(riverpgxv5.New(db.Service), config)
	if err != nil {
		return nil, err
	}
	if !follower && len(queues) > 0 {
		postponed, _ := jobs.Subscribe(river.EventKindJobSnoozed, river.EventKindJobFailed) // It ends when jobs stops.
		go db.wakeWhenDue(postponed)
	}
	return jobs, nil
}

// wakeWhenDue wakes the queue of a job that was put off for a moment, as River does for a new
// job. River itself would leave it for the next poll, which also finds it if this fails.
func (db *DB) wakeWhenDue(postponed <-chan *river.Event) {
	for event := range postponed {
		if job := event.Job; job.State == rivertype.JobStateAvailable {
			time.AfterFunc(time.Until(job.ScheduledAt)+10*time.Millisecond, func() {
				_, _ = db.Service.Exec(context.Background(), "SELECT pg_notify($1, jsonb_build_object('queue', $2::text)::text)", Schema+".river_insert", job.Queue)
			})
		}
	}
}

// quiet passes on only a library's warnings and errors.
func quiet(log *slog.Logger) *slog.Logger { return slog.New(warnings{log.Handler()}) }

type warnings struct{ slog.Handler }

func (w warnings) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && w.Handler.Enabled(ctx, level)
}

// NewQueue makes a client that only adds jobs and looks them up. It needs no worker, so a part can
// be given it when it is made.
func (db *DB) NewQueue(log *slog.Logger) (*Jobs, error) {
	return river.NewClient(riverpgxv5.New(db.Service), &river.Config{Schema: Schema, Logger: quiet(log), FetchCooldown: time.Millisecond})
}

// StartJobs starts the workers. stop gives those at work a few seconds; a job that it cuts off is
// taken up at the next start.
func StartJobs(ctx context.Context, jobs *Jobs) (stop func(), _ error) {
	life := context.WithoutCancel(ctx)
	return func() {
		for _, end := range []func(context.Context) error{jobs.Stop, jobs.StopAndCancel} {
			patience, cancel := context.WithTimeout(life, 5*time.Second)
			err := end(patience)
			if cancel(); err == nil {
				return
			}
		}
	}, jobs.Start(life)
}
