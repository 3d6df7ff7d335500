package schedule

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/poll"
	"aerie/internal/schedule/store"
)

// Listing is the schedule as it stands. Its JSON form is public.
type Listing struct {
	Jobs []Listed `json:"jobs"`
	// Faults says what is wrong with each entry that does not run.
	Faults []string `json:"faults"`
	// AgentJobs are those that other agents run by themselves.
	AgentJobs []change.JobStatus `json:"agent_jobs"`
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
	// Timezone is the one in which Due is given.
	Timezone     string `json:"timezone"`
	Model        string `json:"model,omitempty"`
	InputTokens  int64  `json:"input_tokens"`
	OutputTokens int64  `json:"output_tokens"`
}

func shown(r store.AerieCronRun, zone *time.Location) Run {
	return Run{
		ID: r.ID, Job: r.Job, Due: r.Due.In(zone), State: r.State, Manual: r.Manual, Late: r.Late, Cause: r.Cause, Output: r.Output,
		Timezone: zone.String(), Model: r.Model, InputTokens: r.InputTokens, OutputTokens: r.OutputTokens,
	}
}

// Runs returns the runs of one job, or of all if job is empty, newest first. They start before the
// run of that number, or at the newest if it is 0.
func (s *Scheduler) Runs(ctx context.Context, job string, before int64, most int32) ([]Run, error) {
	jobs, _, err := s.jobs(ctx)
	if err != nil {
		return nil, err
	}
	zones := map[string]*time.Location{}
	for _, j := range jobs {
		zones[j.ID] = j.Zone
	}
	rows, err := s.store().Runs(ctx, store.RunsParams{Job: job, Before: cmp.Or(before, math.MaxInt64), Most: most})
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 && job != "" && zones[job] == nil && s.Tasks[job] == nil {
		return nil, errNoJob(job)
	}
	runs := []Run{}
	for _, r := range rows {
		runs = append(runs, shown(r, cmp.Or(zones[r.Job], s.Zone())))
	}
	return runs, nil
}

func errNoJob(id string) error {
	return change.Errorf(change.ErrNotFound, "there is no job %q that can run", id).Hintf("see which there are: aerie cron list")
}

// Busy reports whether it is still to be worked on.
func (r Run) Busy() bool { return r.State == queued || r.State == running }

// Ended reports whether its state is final.
func (r Run) Ended() bool { return !r.Busy() && r.State != Waiting }

// Outcome is its state, except that a brief with a fault does not pass for a good one.
func (r Run) Outcome() string {
	if r.State == Delivered && r.Cause != "" {
		return "faulty"
	}
	return r.State
}

// String says when and how it ran, what it cost, and why it failed. What it said is left out.
func (r Run) String() string {
	how := "scheduled"
	if r.Manual {
		how = "by hand"
	} else if r.Late {
		how = "scheduled, late"
	}
	line := fmt.Sprintf("%s · %s · %s · %s", r.Job, r.Due.Format(clockTime+" MST"), how, r.Outcome())
	if r.InputTokens+r.OutputTokens > 0 {
		line += strings.TrimSuffix(fmt.Sprintf(" · %d tokens in and %d out on %s", r.InputTokens, r.OutputTokens, r.Model), " on ")
	}
	if r.Cause != "" {
		line += ": " + r.Cause
	}
	return line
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
	listing, now := Listing{Jobs: []Listed{}, Faults: append([]string{}, faults...), AgentJobs: s.AgentJobs(ctx)}, s.Now()
	for _, job := range jobs {
		l := Listed{ID: job.ID, Schedule: job.Schedule, Timezone: job.Zone.String(), Task: job.Task != nil, Channel: job.Channel, Next: job.next(now)}
		l.Overdue = slices.ContainsFunc(known, func(k store.AerieCronJob) bool {
			return k.ID == job.ID && k.Timing == job.timing() && now.Sub(job.next(k.AccountedUntil)) > punctual
		})
		runs, err := s.store().Runs(ctx, store.RunsParams{Job: job.ID, Before: math.MaxInt64, Most: 1})
		if err != nil {
			return Listing{}, err
		}
		for _, r := range runs {
			l.Last = new(shown(r, job.Zone))
			l.Last.Output = ""
			l.Overdue = l.Overdue || (r.FinishedAt == nil && now.Sub(r.QueuedAt) > job.Timeout+networkPatience+punctual)
		}
		listing.Jobs = append(listing.Jobs, l)
	}
	return listing, nil
}

// Run runs a job now, outside its schedule, and returns when it has ended.
func (s *Scheduler) Run(ctx context.Context, job string) (Run, error) {
	_, found, err := s.runnable(ctx, job, true)
	if err != nil {
		return Run{}, err
	}
	if !found {
		return Run{}, errNoJob(job)
	}
	var id int64
	now := s.Now()
	err = pgx.BeginFunc(ctx, s.DB.Service, func(tx pgx.Tx) error {
		id, err = s.enqueue(ctx, tx, store.QueueRunParams{Job: job, Due: now, Manual: true, Now: now})
		return err
	})
	if err != nil {
		return Run{}, err
	}
	var r store.AerieCronRun
	err = poll.Retry(ctx, poll.Growing(5*time.Millisecond, 250*time.Millisecond), func() (done bool, err error) {
		if r, err = s.store().Run(ctx, id); err == nil && r.State == Waiting {
			if err = s.awaitPost(ctx, id); err == nil {
				r, err = s.store().Run(ctx, id)
			}
		}
		return r.FinishedAt != nil, err
	})
	return shown(r, s.Zone()), err
}

// Summary says how an ended run went, without its brief.
func (r Run) Summary() string {
	how := map[string]string{
		Waiting: "wrote its brief, which waits to be posted", Delivered: "posted its brief", Silent: "had nothing to say", Done: "is done", Failed: "failed", Skipped: "was skipped",
	}[r.State]
	switch {
	case r.Cause == "":
		return r.Job + " " + how + "."
	case r.State == Delivered || r.State == Waiting:
		return r.Job + " " + how + ", but had a fault: " + r.Cause
	}
	return r.Job + " " + how + ": " + r.Cause
}
