package postgres

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"
)

// Queue adds jobs and looks them up.
type Queue = river.Client[pgx.Tx]

// NewQueue makes a client that needs no worker, so a part can be given it when it is made. It calls added for each job.
func (db *DB) NewQueue(log *slog.Logger, added func()) (*Queue, error) {
	hook := river.HookInsertBeginFunc(func(context.Context, *rivertype.JobInsertParams) error { added(); return nil })
	return river.NewClient(riverpgxv5.New(db.Service), &river.Config{Schema: Schema, Logger: quiet(log), FetchCooldown: time.Millisecond, Hooks: []rivertype.Hook{hook}})
}

// Jobs does the queued work. River wakes many times a second, so in the service it runs only while there is some.
type Jobs struct {
	DB      *DB
	Workers *river.Workers
	Log     *slog.Logger
	// Follower is for a process beside the service. It leaves the upkeep of the queue to the service, which knows every kind of job.
	Follower bool

	// own has the queues that were given to Own.
	own []string

	mu sync.Mutex
	// queues has the number of workers for each queue.
	queues map[string]int
	// client is nil while River does not run. stopping has the earlier ones, whose last jobs may not have ended.
	client   *Queue
	stopping sync.WaitGroup
}

// Own is Join for queues that are this process's alone: a job that is marked as running in one
// was cut off by a crash, and is made ready again at once. Call it first, and once.
func (j *Jobs) Own(ctx context.Context, queues map[string]int) error {
	j.own = slices.Collect(maps.Keys(queues))
	_, err := j.DB.Service.Exec(ctx, `UPDATE aerie.river_job SET state = 'available', max_attempts = greatest(max_attempts, attempt + 1)
		WHERE state = 'running' AND queue = ANY($1)`, j.own)
	if err != nil {
		return fmt.Errorf("take up interrupted jobs: %w", err)
	}
	return j.Join(queues)
}

// Join has jobs taken from these queues too, with so many workers for each.
func (j *Jobs) Join(queues map[string]int) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.queues == nil {
		j.queues = map[string]int{}
	}
	for name, count := range queues {
		if j.queues[name] == 0 && j.client != nil {
			if err := j.client.Queues().Add(name, river.QueueConfig{MaxWorkers: count}); err != nil {
				return fmt.Errorf("take up the queue %s: %w", name, err)
			}
		}
		j.queues[name] = count
	}
	return nil
}

// NextDue returns the earliest time of the unfinished jobs in its own queues, which is past for one that is running, and far
// ahead if there is none. A shared queue does not count, since a job whose process died there stays marked as running for ever.
func (j *Jobs) NextDue(ctx context.Context) (due time.Time, err error) {
	err = j.DB.Service.QueryRow(ctx, `SELECT coalesce(min(scheduled_at), '9999-01-01') FROM aerie.river_job
		WHERE state IN ('available', 'running', 'retryable', 'scheduled') AND queue = ANY($1)`, j.own).Scan(&due)
	return due, err
}

// Start starts River, unless it runs. It outlives ctx.
func (j *Jobs) Start(ctx context.Context) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.client != nil {
		return nil
	}
	config := &river.Config{
		LeaderElectionDisabled: j.Follower,
		Schema:                 Schema, Workers: j.Workers, Logger: quiet(j.Log), Queues: map[string]river.QueueConfig{},
		// River sends no wake-up for a job queued within the cooldown of the last.
		FetchCooldown:               time.Millisecond,
		CompletedJobRetentionPeriod: time.Hour,
	}
	for name, count := range j.queues {
		queue := river.QueueConfig{MaxWorkers: count}
		if !j.Follower { // A job wakes its queue, so polling is only a safety net.
			queue.FetchPollInterval = 5 * time.Second
		}
		config.Queues[name] = queue
	}
	client, err := river.NewClient(riverpgxv5.New(j.DB.Service), config)
	if err != nil {
		return err
	}
	postponed, unsubscribe := client.Subscribe(river.EventKindJobSnoozed, river.EventKindJobFailed) // It ends when client stops.
	if err := client.Start(context.WithoutCancel(ctx)); err != nil {
		unsubscribe()
		return fmt.Errorf("start the job queue: %w", err)
	}
	go j.DB.wakeWhenDue(postponed)
	j.client = client
	return nil
}

// Rest stops River in the background, so that Start need not wait. Jobs that are at work go on until ctx ends.
// It reports whether River was running.
func (j *Jobs) Rest(ctx context.Context) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	client := j.client
	if j.client = nil; client == nil {
		return false
	}
	j.stopping.Go(func() {
		if client.Stop(ctx) != nil {
			patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopPatience)
			defer cancel()
			_ = client.StopAndCancel(patience) // A job that is cut off is taken up at the next start.
		}
	})
	return true
}

const stopPatience = 5 * time.Second

// Stop gives the jobs that are at work a few seconds.
func (j *Jobs) Stop() {
	patience, cancel := context.WithTimeout(context.Background(), stopPatience)
	defer cancel()
	j.Rest(patience)
	j.stopping.Wait()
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
