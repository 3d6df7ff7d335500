package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"aerie/internal/agents/jobs/store"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/doctor"
	"aerie/internal/platform/fspath"
)

// look is what the watcher last saw of a store's files, and why it could not judge them.
type look struct {
	stamp stamps
	err   error
	// at is the time of the look, and awakeSince that of the first after a start or a sleep.
	at, awakeSince time.Time
	// troubles has what the owner was told is wrong, and since when. It is nil until it has been read.
	troubles map[string]time.Time
}

// Look files a proposal for each job that was changed around the hook, as by a shell, and tells of
// jobs that fail or are overdue. It lists a store's jobs only when its files have changed.
func (t *Target) Look(ctx context.Context) (failures error) {
	for _, s := range t.schedules() {
		last, before := t.looked.Load(s.path.Name)
		seen, _ := last.(look)
		if stamp := stampOf(s.path.File); !before || stamp != seen.stamp || seen.err != nil {
			seen.stamp, seen.err = stamp, t.judge(ctx, s)
		}
		if failures = errors.Join(failures, seen.err); seen.err == nil {
			listed, _ := t.listed.Load(s.path.Name)
			failures = errors.Join(failures, t.tellTroubles(ctx, s, &seen, listed.(listing).jobs))
		}
		t.looked.Store(s.path.Name, seen)
	}
	return failures
}

// StoreFiles returns a store and its write-ahead log.
func StoreFiles(store string) []string { return []string{store, store + "-wal"} }

// stamps change whenever a store does.
type stamps [2]fspath.Stamp

func stampOf(store string) (all stamps) {
	for i, file := range StoreFiles(store) {
		all[i] = fspath.StampOf(file)
	}
	return all
}

func (t *Target) judge(ctx context.Context, s schedule) (failures error) {
	t.changing.Lock()
	jobs, err := t.read(ctx, s)
	t.changing.Unlock()
	if err != nil {
		return err
	}
	ids := slices.Concat(slices.Collect(maps.Keys(jobs.now)), slices.Collect(maps.Keys(jobs.approved)), slices.Collect(maps.Keys(jobs.cards)))
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		failures = errors.Join(failures, t.judgeJob(ctx, s, jobs, id))
	}
	return failures
}

func (t *Target) judgeJob(ctx context.Context, s schedule, jobs state, id string) error {
	approved, now, card := jobs.approved[id], jobs.now[id], jobs.cards[id]
	if approved != nil && !same(approved, now) && t.spent(*approved, now) {
		if err := t.approve(ctx, s, id, now); err != nil {
			return err
		}
		approved = now
	}
	if same(approved, now) && card == 0 {
		return nil
	}
	if card != 0 {
		// The owner has seen just this difference, and it waits for an answer or was left without one.
		last, err := t.Gate.WithBody(ctx, card)
		if err != nil {
			return err
		}
		if !same(approved, now) && same(last.Again.Job.Whole, now) && (last.State.Open() || last.Restoring || last.State == change.Expired) {
			return nil
		}
	}
	job := cmp.Or(now, approved, &change.Job{})
	req := change.Request{
		Kind: change.KindJob, Outside: change.WatchNotify, Replaces: card, Job: &change.JobEdit{Agent: s.agent.Name, Folder: s.place.Dir, Job: id},
		Title:  text.Line(fmt.Sprintf("outside change to %s's job %s", s.agent.Title, cmp.Or(job.Name, id)), change.MaxTitle),
		Reason: "This was changed outside Aerie, and is in force until you decide.",
	}
	pass, err := t.passFor(ctx, s, approved, now)
	if err != nil {
		return err
	}
	if pass != 0 && card == 0 {
		req.Outside, req.Untitled, req.Origin.Actor.Name = change.WatchRecord, true, s.agent.Name
		req.Reason = s.agent.Title + " did this with its own tool, in a conversation."
	}
	p, err := t.Gate.Observe(ctx, s.path.Name, req)
	if err == nil && pass != 0 {
		err = t.store.UsePass(ctx, pass)
	}
	if err != nil {
		return err
	}
	if p.ID == 0 || p.Recorded() {
		return t.store.ForgetCard(ctx, store.ForgetCardParams{Store: s.path.Name, Job: id})
	}
	return t.store.KeepCard(ctx, store.KeepCardParams{Store: s.path.Name, Job: id, Card: p.ID})
}

// spent reports whether a job that runs a limited number of times has only been removed or paused,
// as its scheduler does after the last.
func (t *Target) spent(approved change.Job, now *change.Job) bool {
	ends := approved.Limited || (!approved.When.At.IsZero() && !approved.When.At.After(t.Now()))
	approved.Paused = true
	return ends && (now == nil || same(&approved, now))
}

// Probe says of each governed store whether its jobs can be listed and changed.
func (t *Target) Probe(context.Context) (found []doctor.Diagnosis, _ error) {
	for _, s := range t.schedules() {
		last, _ := t.looked.Load(s.path.Name)
		seen, _ := last.(look)
		if seen.err != nil {
			found = append(found, doctor.Found(doctor.Fault, change.Hint(seen.err), "a change to the jobs in %s would go unseen: %v", s.path.Name, seen.err))
		} else if err := onPath(s.agent.Program); err != nil {
			found = append(found, doctor.Found(doctor.Note, change.Hint(err), "a job cannot be made in %s: %v", s.path.Name, err))
		}
	}
	return found, nil
}
