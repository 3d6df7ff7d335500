// Package schedule runs jobs when they are due.
//
// Due times are kept in Postgres and the wall clock is polled, since a timer stands still
// while a laptop sleeps. Every due time gets one row, which is run at most once:
//
//	queued ─→ running ─→ delivered | silent | done | failed
//	   └─→ skipped
package schedule

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"aerie/internal/change"
	"aerie/internal/change/cronspec"
	"aerie/internal/change/text"
	"aerie/internal/platform/postgres"
	"aerie/internal/schedule/store"
)

// UsualTimeout holds for a job that has no timeout of its own.
const UsualTimeout = 10 * time.Minute

// The states of a run.
const (
	queued    = "queued"
	running   = "running"
	Delivered = "delivered"
	Silent    = "silent"
	Done      = "done"
	Failed    = "failed"
	Skipped   = "skipped"
)

// Queue has the runs.
const Queue = "cron"

// Job is a brief, which has a Prompt, or a built-in task.
type Job struct {
	ID string
	// Schedule is as it was written, and Spec as it was read.
	Schedule         string
	Spec             cronspec.Spec
	Zone             *time.Location
	Timeout, CatchUp time.Duration

	Prompt, Channel string
	// Urgent lets its brief through a focus window.
	Urgent bool
	Task   func(context.Context) (output string, err error)
}

func (j Job) next(after time.Time) time.Time { return j.Spec.Next(after, j.Zone) }

// timing is the job's schedule and zone, as they are stored.
func (j Job) timing() string { return j.Schedule + " " + j.Zone.String() }

// timed returns the job with a timing that it once had.
func (j Job) timed(timing string) Job {
	if timing == j.timing() {
		return j
	}
	cut := strings.LastIndexByte(timing, ' ')
	spec, specErr := cronspec.Parse(timing[:cut])
	if zone, err := time.LoadLocation(timing[cut+1:]); err == nil && specErr == nil {
		j.Spec, j.Zone = spec, zone
	}
	return j
}

// Scheduler runs the jobs. Its exported fields are set once, before use.
type Scheduler struct {
	Pool  *pgxpool.Pool
	Queue *postgres.Jobs
	// Jobs returns the jobs as they were last approved, and what is wrong with any others.
	Jobs func(context.Context) (jobs []Job, faults []string, err error)
	// Prompt returns the text that a job's prompt stands for, with SOUL.md before it.
	Prompt func(context.Context, Job) (string, error)
	// Postscript returns what a brief ends with.
	Postscript func(context.Context, Job) string
	// Sync brings the sources up to date, and Status writes and returns the status page.
	Sync   func(context.Context) error
	Status func(context.Context) (string, error)
	// Online reports whether the chat servers can be reached.
	Online func() bool
	// Model returns the model that is set up, or nil.
	Model     func() Model
	Notify    func(context.Context, change.Notice) error
	Heartbeat io.Writer
	Now       func() time.Time
	Log       *slog.Logger

	ticking sync.Mutex
	// beat is when the heartbeat was last written, and reported the faults that were last told.
	beat     time.Time
	reported string
}

// Model answers a prompt.
type Model interface {
	Answer(ctx context.Context, prompt string) (string, error)
}

// Register adds the scheduler's worker, and returns the queue that it needs. A job has one
// scheduled run at a time, so a slow one takes one worker of many.
func (s *Scheduler) Register(workers *river.Workers) map[string]int {
	river.AddWorker(workers, &worker{scheduler: s})
	return map[string]int{Queue: 100}
}

func (s *Scheduler) store() *store.Queries { return store.New(s.Pool) }

// pulse adds a line to the heartbeat log.
func (s *Scheduler) pulse(format string, args ...any) {
	fmt.Fprintln(s.Heartbeat, s.Now().Format(time.RFC3339), text.Line(fmt.Sprintf(format, args...), 500))
}

func (s *Scheduler) alert(ctx context.Context, key, format string, args ...any) error {
	return s.Notify(ctx, change.Notice{Key: key, Topic: change.Failures, Subject: "Aerie's schedule", Text: fmt.Sprintf(format, args...)})
}

const clockTime = "Mon 2 Jan 15:04"
