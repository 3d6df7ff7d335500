package schedule

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/schedule/store"
)

// Listing is the schedule as it stands. Its JSON form is public.
type Listing struct {
	Jobs []Listed `json:"jobs"`
	// Faults says what is wrong with each entry that does not run.
	Faults []string `json:"faults"`
}

// Listed is one job.
type Listed struct {
	ID       string    `json:"id"`
	Schedule string    `json:"schedule"`
	Timezone string    `json:"timezone"`
	Task     bool      `json:"task"`
	Channel  string    `json:"channel,omitempty"`
	Next     time.Time `json:"next"`
	// Overdue says that a due time has passed with no run, or that a run is stuck.
	Overdue bool `json:"overdue"`
	Last    *Run `json:"last"`
}

// Run is one run of a job. Its JSON form is public.
type Run struct {
	ID     int64     `json:"id"`
	Job    string    `json:"job"`
	Due    time.Time `json:"due"`
	State  string    `json:"state"`
	Manual bool      `json:"manual"`
	Late   bool      `json:"late"`
	Cause  string    `json:"cause,omitempty"`
	Output string    `json:"output,omitempty"`
}

func shown(r store.AerieCronRun) Run {
	return Run{ID: r.ID, Job: r.Job, Due: r.Due, State: r.State, Manual: r.Manual, Late: r.Late, Cause: r.Cause, Output: r.Output}
}

// List returns each job with its last and next run. It changes nothing.
func (s *Scheduler) List(ctx context.Context) (Listing, error) {
	jobs, faults, err := s.jobs(ctx)
	if err != nil {
		return Listing{}, err
	}
	known, err := s.store().Jobs(ctx)
	if err != nil {
		return Listing{}, err
	}
	listing, now := Listing{Jobs: []Listed{}, Faults: append([]string{}, faults...)}, s.Now()
	for _, job := range jobs {
		l := Listed{ID: job.ID, Schedule: job.Schedule, Timezone: job.Zone.String(), Task: job.Task != nil, Channel: job.Channel, Next: job.next(now)}
		l.Overdue = slices.ContainsFunc(known, func(k store.AerieCronJob) bool {
			return k.ID == job.ID && k.Timing == job.timing() && now.Sub(job.next(k.AccountedUntil)) > punctual
		})
		runs, err := s.store().Runs(ctx, store.RunsParams{Job: job.ID, Most: 1})
		if err != nil {
			return Listing{}, err
		}
		for _, r := range runs {
			l.Last = new(shown(r))
			l.Last.Due, l.Last.Output = r.Due.In(job.Zone), ""
			l.Overdue = l.Overdue || (r.FinishedAt == nil && now.Sub(r.QueuedAt) > job.Timeout+networkPatience+punctual)
		}
		listing.Jobs = append(listing.Jobs, l)
	}
	return listing, nil
}

// queueNow queues a run of a job outside its schedule, and returns the run's id.
func (s *Scheduler) queueNow(ctx context.Context, id string) (run int64, err error) {
	jobs, _, err := s.jobs(ctx)
	if err != nil {
		return 0, err
	}
	if !slices.ContainsFunc(jobs, func(j Job) bool { return j.ID == id }) {
		return 0, change.Errorf(change.ErrNotFound, "there is no job %q that can run", id).Hintf("see which there are: aerie cron list")
	}
	now := s.Now()
	err = pgx.BeginFunc(ctx, s.DB.Service, func(tx pgx.Tx) error {
		run, err = s.enqueue(ctx, tx, store.QueueRunParams{Job: id, Due: now, Manual: true, Now: now})
		return err
	})
	return run, err
}

// await returns a run once it has ended.
func (s *Scheduler) await(ctx context.Context, id int64) (Run, error) {
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		r, err := s.store().Run(ctx, id)
		if err != nil {
			return shown(r), err
		}
		if r.FinishedAt != nil {
			return shown(r), nil
		}
		select {
		case <-ctx.Done():
			return Run{}, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// Summary says how an ended run went, without its brief.
func (r Run) Summary() string {
	how := map[string]string{Delivered: "posted its brief", Silent: "had nothing to say", Done: "is done", Failed: "failed", Skipped: "was skipped"}[r.State]
	switch {
	case r.Cause == "":
		return r.Job + " " + how + "."
	case r.State == Delivered:
		return r.Job + " posted its brief, but had a fault: " + r.Cause
	}
	return r.Job + " " + how + ": " + r.Cause
}

// lastGood returns when the job's last run that had no fault began, or the zero time.
func (s *Scheduler) lastGood(ctx context.Context, job string) (time.Time, error) {
	began, err := s.store().LastGood(ctx, job)
	if errors.Is(err, pgx.ErrNoRows) {
		return time.Time{}, nil
	}
	if err != nil {
		return time.Time{}, err
	}
	return *began, nil
}

// Run runs a job now, and returns when it has ended.
func (s *Scheduler) Run(ctx context.Context, job string) (Run, error) {
	id, err := s.queueNow(ctx, job)
	if err != nil {
		return Run{}, err
	}
	return s.await(ctx, id)
}
