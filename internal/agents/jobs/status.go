package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"aerie/internal/agents/jobs/store"
	"aerie/internal/change"
	"aerie/internal/change/cronspec"
	"aerie/internal/change/text"
)

const (
	// grace is how late a run may be. An agent runs its jobs one after another.
	grace = 15 * time.Minute
	// catchUp is the time that an agent gets after a start or a laptop's sleep, before it is said to be down.
	catchUp = 90 * time.Second
	// down stands for all of a store's overdue jobs among its troubles, which are otherwise the IDs of jobs that fail.
	down = ""
)

// Statuses lists every governed job of every agent. A store that cannot be read has none, and the doctor says why.
func (t *Target) Statuses(ctx context.Context) []change.JobStatus {
	all := []change.JobStatus{}
	for _, s := range t.schedules() {
		jobs, _ := t.list(ctx, s)
		all = append(all, t.statuses(s, jobs)...)
	}
	return all
}

func (t *Target) statuses(s schedule, jobs []change.Job) (all []change.JobStatus) {
	now := t.LocalNow()
	for _, job := range jobs {
		status := change.JobStatus{Agent: s.agent.Title, Store: s.path.Name, ID: job.ID, Name: text.Line(text.Mask(cmp.Or(job.Name, job.Prompt, job.ID)), 60), Paused: job.Paused}
		status.Schedule = scheduleWords(job.When, s.zone(), now)
		if ran := job.Ran; !ran.Last.IsZero() {
			status.Last, status.Result, status.Cause = ran.Last.In(now.Location()), cmp.Or(ran.Result, change.JobOK), text.Line(text.Mask(ran.Cause), 300)
		}
		if next := job.Ran.Next; !next.IsZero() && !job.Paused {
			status.Next, status.Overdue = next.In(now.Location()), now.Sub(next) > grace && !job.Ran.Running
		}
		all = append(all, status)
	}
	return all
}

// tellTroubles says once that a job fails or that a store's jobs are overdue, and says when that has ended.
func (t *Target) tellTroubles(ctx context.Context, s schedule, seen *look, jobs []change.Job) error {
	if seen.troubles == nil {
		stored, err := t.store.Troubles(ctx, s.path.Name)
		if err := cmp.Or(err, json.Unmarshal(stored, &seen.troubles)); err != nil {
			return fmt.Errorf("read what is known of the jobs in %s: %w", s.path.Name, err)
		}
	}
	now, troubles := t.Now(), maps.Clone(seen.troubles)
	if now.Sub(seen.at).Abs() > catchUp {
		seen.awakeSince = now
	}
	seen.at = now
	var failures error
	tell := func(id string, isTrouble bool, words, prose string) {
		since, known := troubles[id]
		if known == isTrouble {
			return
		}
		if isTrouble {
			since = now
		}
		err := t.notify(ctx, change.Notice{
			Key: fmt.Sprint("agent's job ", s.path.Name, " ", id, " ", isTrouble, " ", since.UnixMicro()), Topic: change.Failures, Mended: !isTrouble,
			Subject: s.agent.Title + "'s jobs", Text: words, Prose: prose,
		})
		if failures = errors.Join(failures, err); err == nil && isTrouble {
			troubles[id] = since
		} else if err == nil {
			delete(troubles, id)
		}
	}
	var overdue []string
	for _, job := range t.statuses(s, jobs) {
		if job.Overdue {
			overdue = append(overdue, job.Name+", due "+job.Next.Format(cronspec.RunLayout))
		}
		switch job.Result {
		case change.JobFailed:
			tell(job.ID, true, fmt.Sprintf("⚠️ %s's job %q failed. Aerie will say when it works again.", job.Agent, job.Name), job.Cause)
		case change.JobOK:
			tell(job.ID, false, fmt.Sprintf("✅ %s's job %q works again.", job.Agent, job.Name), "")
		}
	}
	if len(overdue) == 0 {
		tell(down, false, fmt.Sprintf("✅ No job of %s's is overdue any more.", s.agent.Title), "")
	} else if now.Sub(seen.awakeSince) >= catchUp {
		words := fmt.Sprintf("⚠️ %s has %s overdue. Its scheduler runs only while its gateway does, so see whether that is down.", s.agent.Title, text.Count(len(overdue), "job"))
		tell(down, true, words, strings.Join(overdue[:min(len(overdue), 10)], "\n\n"))
	}
	maps.DeleteFunc(troubles, func(id string, _ time.Time) bool {
		return id != down && !slices.ContainsFunc(jobs, func(job change.Job) bool { return job.ID == id })
	})
	if maps.Equal(troubles, seen.troubles) {
		return failures
	}
	seen.troubles = troubles
	encoded, err := json.Marshal(troubles)
	return errors.Join(failures, err, t.store.KeepTroubles(ctx, store.KeepTroublesParams{Store: s.path.Name, Troubles: encoded}))
}
