package schedule

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"aerie/internal/feature"
	"aerie/internal/schedule/store"
)

// pause waits for the next Tick. Jobs fall due on whole minutes, so at rest one tick in each is enough. It looks
// at the clock twice as often, so that a laptop that wakes gets its brief within a minute.
func (s *Scheduler) pause(ctx context.Context, failed bool) error {
	for {
		err := feature.Paced(s.Pace, time.Second, time.Minute/2)(ctx, failed)
		if err != nil || failed || s.Pace.Lively() || s.ticked.Load() != s.Now().Unix()/60 {
			return err
		}
	}
}

// Tick accounts for every due time up to now.
func (s *Scheduler) Tick(ctx context.Context) error {
	s.ticking.Lock()
	defer s.ticking.Unlock()
	jobs, faults, err := s.jobs(ctx)
	if err != nil {
		return err
	}
	known, err := s.store().Jobs(ctx)
	if err != nil {
		return fmt.Errorf("read the jobs: %w", err)
	}
	now := s.Now()
	s.ticked.Store(now.Unix() / 60)
	if known, err = s.correctClock(ctx, known, now); err != nil {
		return err
	}
	errs := []error{s.reportFaults(ctx, faults, now), s.remind(ctx, now), s.followBriefs(ctx)}
	if s.reminderWithin(now, time.Minute) {
		s.Pace.Stir()
	}
	for _, job := range jobs {
		i := slices.IndexFunc(known, func(k store.AerieCronJob) bool { return k.ID == job.ID })
		var err error
		if i >= 0 { // what fell due before a change of timing is still owed
			err = s.account(ctx, job.timed(known[i].Timing), known[i].AccountedUntil, now)
		}
		if err == nil && (i < 0 || known[i].Timing != job.timing()) {
			err = s.store().StartJob(ctx, store.StartJobParams{ID: job.ID, Timing: job.timing(), Now: now})
		}
		errs = append(errs, err)
	}
	// While some entry cannot be read, it may be the missing one, which keeps its place.
	for _, k := range known {
		if len(faults) == 0 && !slices.ContainsFunc(jobs, func(j Job) bool { return j.ID == k.ID }) {
			errs = append(errs, s.store().ForgetJob(ctx, k.ID))
		}
	}
	if err = errors.Join(errs...); err == nil && !now.Truncate(time.Minute).Equal(s.beat) {
		s.beat = now.Truncate(time.Minute)
		s.logHeartbeat("alive, with %d jobs", len(jobs))
	}
	return err
}

// reportFaults tells of the entries that do not run, once a day at most for the same ones.
func (s *Scheduler) reportFaults(ctx context.Context, faults []string, now time.Time) error {
	all := strings.Join(faults, "; ")
	if all != "" && all != s.reported {
		s.Log.ErrorContext(ctx, "some jobs do not run", "faults", all)
		s.logHeartbeat("some jobs do not run: %s", all)
		key := fmt.Sprintf("cron faults %s %x", now.Format(time.DateOnly), sha256.Sum256([]byte(all)))
		if err := s.alert(ctx, key, "⚠️ Some scheduled jobs do not run, though the rest do: %s", all); err != nil {
			return err
		}
	}
	s.reported = all
	return nil
}

// account queues the latest due time after from, if it may still run, and skips the rest.
func (s *Scheduler) account(ctx context.Context, job Job, from, now time.Time) error {
	var dues []time.Time
	for due := job.next(from); !due.IsZero() && !due.After(now); due = job.next(due) {
		dues = append(dues, due)
	}
	if len(dues) == 0 {
		return nil
	}
	latest := dues[len(dues)-1]
	open, err := s.store().OpenRuns(ctx, job.ID)
	if err != nil {
		return err
	}
	skipped, cause := dues[:len(dues)-1], "Aerie was not running then"
	switch {
	case tooLate(job, latest, now):
		skipped = dues
	case slices.ContainsFunc(open, func(r store.AerieCronRun) bool { return r.State == running && now.Sub(*r.StartedAt) < job.Timeout }):
		skipped, cause = dues, "its last run was still going"
	}
	// The report comes first. After a crash it is made again, under the same key.
	if err := s.reportMissed(ctx, job, skipped, cause); err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.DB.Service, func(tx pgx.Tx) error {
		q := store.New(tx)
		err := q.SkipRuns(ctx, store.SkipRunsParams{Job: job.ID, Dues: skipped[max(len(skipped)-mostSkipped, 0):], Cause: cause, Now: now})
		if err == nil && len(skipped) < len(dues) {
			_, err = s.enqueue(ctx, tx, store.QueueRunParams{Job: job.ID, Due: latest, Now: now})
		}
		if err != nil && !errors.Is(err, pgx.ErrNoRows) { // it has a row already if the clock was set back
			return fmt.Errorf("queue the job %s: %w", job.ID, err)
		}
		return q.Account(ctx, store.AccountParams{ID: job.ID, Until: latest})
	})
}

// mostSkipped bounds the rows for one absence, which under a wrong clock may last for decades.
const mostSkipped = 1000

// A run that starts within this of its time is on time.
const punctual = 2 * time.Minute

func tooLate(job Job, due, now time.Time) bool { return now.Sub(due) > max(job.CatchUp, punctual) }

func (s *Scheduler) enqueue(ctx context.Context, tx pgx.Tx, run store.QueueRunParams) (int64, error) {
	id, err := store.New(tx).QueueRun(ctx, run)
	if err == nil {
		_, err = s.Queue.InsertTx(ctx, tx, runArgs{Run: id}, &river.InsertOpts{Queue: Queue})
	}
	return id, err
}

// reportMissed tells of briefs that will never come. A task's next run makes up for its last.
func (s *Scheduler) reportMissed(ctx context.Context, job Job, dues []time.Time, cause string) error {
	if len(dues) == 0 {
		return nil
	}
	first, last := dues[0], dues[len(dues)-1]
	when := "for " + s.jobTime(job, first, clockTime)
	if len(dues) > 1 {
		when = fmt.Sprintf("%d times, from %s to %s", len(dues), s.jobTime(job, first, clockTime), s.jobTime(job, last, clockTime))
	}
	if s.logHeartbeat("%s skipped %s: %s", job.ID, when, cause); job.Task != nil {
		return nil
	}
	return s.alert(ctx, fmt.Sprint("missed ", job.ID, " ", first.Unix()), "%s was missed %s: %s. To get it now, say: run %[1]s", job.ID, when, cause)
}

// A clock that is set back by no more than clockSlack is only waited out, so that nothing runs twice.
// If what has been done lies further ahead, the clock was wrong then.
const clockSlack = 15 * time.Minute

// correctClock has the jobs go on from now if they were last accounted for under a clock that was
// ahead. It returns the jobs as they then stand.
func (s *Scheduler) correctClock(ctx context.Context, known []store.AerieCronJob, now time.Time) ([]store.AerieCronJob, error) {
	i := slices.IndexFunc(known, func(k store.AerieCronJob) bool { return k.AccountedUntil.Sub(now) > clockSlack })
	if i < 0 {
		return known, nil
	}
	read := known[i].AccountedUntil.In(s.Zone()).Format("2 January 2006 15:04")
	s.logHeartbeat("the clock was set back from %s", read)
	if err := s.alert(ctx, "clock "+read, "The clock has been set back: it had reached %s. Jobs go on by the time that it shows now.", read); err != nil {
		return nil, err
	}
	err := pgx.BeginFunc(ctx, s.DB.Service, func(tx pgx.Tx) error {
		q, since := store.New(tx), now.Add(-punctual)
		return errors.Join(q.UnskipRuns(ctx, store.UnskipRunsParams{Since: since, Now: now}), q.RedateRuns(ctx, store.RedateRunsParams{Since: since, Now: now}),
			q.AccountAgain(ctx, store.AccountAgainParams{Since: since, Now: now}))
	})
	if err != nil {
		return nil, fmt.Errorf("follow the clock back: %w", err)
	}
	return s.store().Jobs(ctx)
}
