package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/riverqueue/river"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/model"
	"aerie/internal/schedule/store"
)

const (
	// A late brief waits this long for the network and a sync, and then makes do.
	networkPatience = 3 * time.Minute
	// A source that hangs holds a brief up no longer than this.
	syncPatience = time.Minute

	cutOff = "Aerie stopped in mid-run, and no run is made twice"
)

type runArgs struct {
	Run int64 `json:"run"`
}

func (runArgs) Kind() string { return "cron_run" }

type worker struct {
	river.WorkerDefaults[runArgs]
	*Scheduler
}

// Timeout is each job's own.
func (worker) Timeout(*river.Job[runArgs]) time.Duration { return -1 }

// Work may be called any number of times for a run. Only the call that moves it to running
// runs it; a later one posts what that one left.
func (s worker) Work(ctx context.Context, work *river.Job[runArgs]) error {
	run, err := s.store().Run(ctx, work.Args.Run)
	if err != nil {
		return err
	}
	job, _, err := s.runnable(ctx, run.Job, run.Manual)
	if err != nil {
		return err
	}
	switch run.State {
	case queued:
		err = s.start(ctx, job, run)
	case running:
		err = s.end(ctx, run, store.EndRunParams{Was: running, State: Failed, Cause: cutOff})
	}
	if err == nil {
		run, err = s.store().Run(ctx, run.ID)
	}
	if err != nil {
		return err
	}
	if err := s.tell(ctx, job, run); err != nil || run.State != Waiting {
		return err
	}
	s.noneWaits.Store(false)
	return s.awaitPost(ctx, run.ID)
}

func (s *Scheduler) start(ctx context.Context, job Job, run store.AerieCronRun) error {
	skip := func(cause string) error {
		return s.end(ctx, run, store.EndRunParams{Was: queued, State: Skipped, Cause: cause})
	}
	open, err := s.store().OpenRuns(ctx, job.ID)
	switch {
	case err != nil:
		return err
	case job.Prompt == "" && job.Task == nil:
		return skip("it was taken off the schedule")
	case !run.Manual && (tooLate(job, run.Due, s.Now()) || slices.ContainsFunc(open, func(r store.AerieCronRun) bool { return r.Due.After(run.Due) })):
		return skip("Aerie was not running then")
	}
	late := !run.Manual && s.Now().Sub(run.Due) > punctual
	if job.Task == nil {
		retry := min(2*time.Second+s.Now().Sub(run.QueuedAt)/4, 20*time.Second)
		syncing, cancel := context.WithTimeout(ctx, syncPatience)
		defer cancel()
		_, failure := s.Sources.Sync(syncing)
		fresh := failure == nil && s.Chat.Online()
		if late && !fresh && s.Now().Sub(run.QueuedAt) < networkPatience && !tooLate(job, run.Due, s.Now().Add(syncPatience+retry)) {
			return river.JobSnooze(retry)
		}
	}
	if began, err := s.store().BeginRun(ctx, store.BeginRunParams{ID: run.ID, Late: late, Now: s.Now()}); began == 0 {
		return err
	}
	limited, cancel := context.WithTimeoutCause(ctx, job.Timeout, fmt.Errorf("it ran past its timeout of %s", job.Timeout))
	defer cancel()
	limited, used := model.Metered(limited)
	result := s.perform(limited, job)
	if result.Was = running; ctx.Err() != nil && result.Cause != "" {
		result = store.EndRunParams{Was: running, State: Failed, Cause: cutOff}
	} else if limited.Err() != nil && result.Cause != "" { // The step that it was in knows only that it was stopped.
		result.Cause = context.Cause(limited).Error()
	}
	result.Model, result.InputTokens, result.OutputTokens = used.Model, used.Input, used.Output
	return s.end(context.WithoutCancel(ctx), run, result)
}

func (s *Scheduler) end(ctx context.Context, run store.AerieCronRun, end store.EndRunParams) error {
	end.ID, end.Now, end.Cause, end.Output = run.ID, s.Now(), text.Safe(end.Cause), text.Safe(end.Output)
	ended, err := s.store().EndRun(ctx, end)
	if ended > 0 {
		s.logRun(run.Job, end.State, run.Due, end.Cause)
	}
	return err
}

func (s *Scheduler) logRun(job, state string, due time.Time, cause string) {
	s.logHeartbeat("%s", strings.TrimSuffix(fmt.Sprintf("%s %s, due %s: %s", job, state, due.Format(time.RFC3339), cause), ": "))
}

// perform does the job. A brief that the model cannot write is the status page, with a cause.
func (s *Scheduler) perform(ctx context.Context, job Job) store.EndRunParams {
	if job.Task != nil {
		output, err := job.Task(ctx)
		if err != nil {
			return store.EndRunParams{State: Failed, Cause: change.WithHint(err), Output: output}
		}
		return store.EndRunParams{State: Done, Output: output}
	}
	status, posted, err := s.Sources.WriteStatusFor(ctx, job.ID)
	if status == "" && err != nil {
		return store.EndRunParams{State: Failed, Cause: "the status page could not be made: " + err.Error()}
	}
	result := s.brief(ctx, job, status)
	if result.State == Waiting { // What a silent run has seen is still news.
		answer := result.Output
		if strings.HasSuffix(answer, status) { // No model has planned anything.
			answer = ""
		}
		err = errors.Join(err, posted(context.WithoutCancel(ctx), answer))
	}
	if err != nil && result.Cause == "" { // Only its file or its tasks could not be stored.
		result.Cause = err.Error()
	}
	return result
}

// jobTime writes a time in a job's zone, and names that unless the owner's clock shows the same.
func (s *Scheduler) jobTime(job Job, t time.Time, layout string) string {
	if t.In(job.Zone).Format(clockTime) != t.In(s.Zone()).Format(clockTime) {
		layout += " MST"
	}
	return t.In(job.Zone).Format(layout)
}

// tell queues an ended run's brief, and says so when the job begins or ceases to fail.
func (s *Scheduler) tell(ctx context.Context, job Job, run store.AerieCronRun) error {
	key, due := noticeKey(run.ID), s.jobTime(job, run.Due, clockTime)
	if run.State == Skipped {
		if job.Prompt == "" {
			return nil
		}
		return s.reportMissed(ctx, job, []time.Time{run.Due}, run.Cause)
	}
	if run.State == Waiting || run.State == Delivered { // The key keeps it from being posted twice.
		heading := job.ID + ", " + due
		if run.Late {
			heading += " (late: it ran at " + s.jobTime(job, *run.StartedAt, "15:04") + ")"
		}
		err := s.Chat.Notify(ctx, change.Notice{
			Key: key, Topic: change.Briefs, Channel: job.Channel, Subject: job.ID, Text: heading, Prose: run.Output, MayWait: !job.Urgent && !run.Manual,
		})
		if err != nil {
			return err
		}
	}
	known, err := s.store().Jobs(ctx)
	failing := run.Cause != ""
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(known, func(k store.AerieCronJob) bool { return k.ID == job.ID && k.Failing != failing }) {
		return nil
	}
	if failing {
		err = s.alert(ctx, key+" failed", "⚠️ %s failed for %s: %s. Nothing more is said until it works again.", job.ID, due, run.Cause)
	} else {
		err = s.Chat.Notify(ctx, change.Notice{Key: key + " recovered", Topic: change.Failures, Mended: true, Subject: alertSubject, Text: job.ID + " works again."})
	}
	if err == nil {
		_, err = s.store().SetFailing(ctx, store.SetFailingParams{ID: job.ID, Failing: failing})
	}
	return err
}
