package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"aerie/internal/change"
)

// open reads a proposal's payload, and the store that it is about.
func (t *Target) open(ctx context.Context, proposal change.Proposal) (p payload, s schedule, jobs state, err error) {
	if err := json.Unmarshal(proposal.Payload, &p); err != nil {
		return p, s, jobs, err
	}
	p.Folder = proposal.Again.Job.Folder
	if s, err = t.find(p.Agent, p.Folder); err != nil {
		return p, s, jobs, err
	}
	jobs, err = t.read(ctx, s)
	return p, s, jobs, err
}

// Prepare fails with a *change.MovedError if the job is no longer as its card showed it.
func (t *Target) Prepare(ctx context.Context, proposal change.Proposal) ([]byte, error) {
	p, s, jobs, err := t.open(ctx, proposal)
	switch {
	case err != nil:
		return nil, err
	case proposal.Observed:
		return nil, p.changedAgain(jobs)
	case !same(jobs.now[p.ID], p.Before):
		return nil, p.moved(jobs)
	}
	if err := onPath(s.agent.Program); err != nil {
		return nil, err
	}
	if p.After == nil {
		return nil, nil
	}
	if _, err := s.agent.Schedule.Check(s.place, p.Before, *p.After); err != nil {
		return nil, &change.MovedError{Cause: "the job can no longer be made: " + err.Error()}
	}
	return nil, nil
}

// CheckBase is Prepare, which only reads the store.
func (t *Target) CheckBase(ctx context.Context, proposal change.Proposal) error {
	_, err := t.Prepare(ctx, proposal)
	return err
}

// moved asks for the same change to the job as it is now, unless the two changes touch the same field.
func (p payload) moved(jobs state) *change.MovedError {
	moved, now := &change.MovedError{Cause: "the job changed after its card was posted"}, jobs.now[p.ID]
	if now == nil || p.Before == nil || p.After == nil {
		return moved
	}
	conflict := false
	edit := &change.JobEdit{
		Agent: p.Agent, Folder: p.Folder, Job: p.ID, Settings: map[string]string{},
		Name:   changed(p.Before.Name, p.After.Name, now.Name, &conflict),
		Prompt: changed(p.Before.Prompt, p.After.Prompt, now.Prompt, &conflict),
		When:   changed(p.Before.When, p.After.When, now.When, &conflict),
		Paused: changed(p.Before.Paused, p.After.Paused, now.Paused, &conflict),
	}
	for _, key := range slices.Concat(slices.Collect(maps.Keys(p.Before.Settings)), slices.Collect(maps.Keys(p.After.Settings))) {
		if value := changed(p.Before.Settings[key], p.After.Settings[key], now.Settings[key], &conflict); value != nil {
			edit.Settings[key] = *value
		}
	}
	if !conflict {
		// What has become of a reminder since was recorded, and so has had no yes.
		approved := jobs.approved[p.ID]
		moved.Rebased, moved.MayKeepYes = &change.Request{Kind: change.KindJob, Job: edit}, same(now, approved) && !approved.Reminder
	}
	return moved
}

// changed returns a field's new value if it has one, and notes a conflict if the field has since been given a third.
func changed[Value comparable](before, after, now Value, conflict *bool) *Value {
	if before == after {
		return nil
	}
	*conflict = *conflict || (now != before && now != after)
	return &after
}

// changedAgain returns a *change.MovedError if a job is no longer as the watcher found it.
func (p payload) changedAgain(jobs state) error {
	if same(jobs.now[p.ID], p.After) {
		return nil
	}
	return &change.MovedError{
		Cause:   "the job has changed again",
		Rebased: &change.Request{Kind: change.KindJob, Job: &change.JobEdit{Agent: p.Agent, Folder: p.Folder, Job: p.ID}},
	}
}

// Apply has the agent's command make the change, unless the store has it already. If the agent then
// lists something other than what the card showed, the job is put back.
func (t *Target) Apply(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	t.changing.Lock()
	defer t.changing.Unlock()
	p, s, jobs, err := t.open(ctx, proposal)
	if err != nil {
		return change.Result{}, errors.Join(err, change.ErrUnsettled)
	}
	if err := p.changedAgain(jobs); proposal.Observed && err != nil {
		return change.Result{}, err
	}
	made, failure := t.bring(ctx, s, jobs, p.ID, p.After)
	if errors.Is(failure, change.ErrUnsettled) {
		return change.Result{}, failure
	}
	if failure != nil {
		if !same(made, p.Before) {
			if jobs, err = t.read(ctx, s); err == nil {
				_, err = t.bring(ctx, s, jobs, cmp.Or(made, p.Before).ID, p.Before)
			}
		}
		if err != nil {
			return change.Result{}, fmt.Errorf("%w; it cannot be put back yet: %w: %w", failure, err, change.ErrUnsettled)
		}
		return change.Result{}, failure
	}
	if made != nil {
		made.Reminder = proposal.Recorded()
	}
	if err := t.approve(ctx, s, p.ID, made); err != nil {
		return change.Result{}, errors.Join(err, change.ErrUnsettled)
	}
	undo := p.request(made, p.Before)
	result := change.Result{Undo: &undo}
	if made != nil {
		result.Note = fmt.Sprintf("%s has it as the job %s", s.agent.Title, made.ID)
	}
	return result, nil
}

// Recover is Apply, which does not repeat what is done.
func (t *Target) Recover(ctx context.Context, proposal change.Proposal) (change.Result, error) {
	return t.Apply(ctx, proposal)
}

// bring has the agent turn its job of that ID, or a new one, into want. It returns the job as the
// agent then lists it, with an error unless that is what was wanted.
func (t *Target) bring(ctx context.Context, s schedule, jobs state, id string, want *change.Job) (*change.Job, error) {
	before := jobs.now[id]
	if same(before, want) {
		return before, nil
	}
	for _, job := range jobs.now {
		// It may have been made just before a crash.
		if before == nil && same(job, want) && (id == "" || jobs.approved[job.ID] == nil) {
			return job, nil
		}
	}
	if before != nil && want != nil {
		want = new(*want)
		want.ID = id
	}
	failure := s.agent.Schedule.Change(ctx, t.run(s), s.place, before, want)
	after, err := t.read(ctx, s)
	if err != nil {
		return nil, errors.Join(failure, err, change.ErrUnsettled)
	}
	made := after.now[id]
	for _, job := range after.now {
		// Another job may have been added in the same moment, which is not this one's business.
		if before == nil && jobs.now[job.ID] == nil && !same(made, want) && (job.Name == want.Name || job.Prompt == want.Prompt) {
			made = job
		}
	}
	switch {
	case same(made, want):
		return made, nil
	case failure != nil:
		return made, fmt.Errorf("%s did not make the change: %w", s.agent.Title, failure)
	}
	return made, fmt.Errorf("%s made something other than what was shown:\n%s", s.agent.Title, cmp.Or(written(made).Text, "no job"))
}

// CanPutBack fails with a *change.MovedError if the job has changed again since the watcher found it.
func (t *Target) CanPutBack(ctx context.Context, found change.Request) error {
	p, _, jobs, err := t.reopen(ctx, found)
	if err != nil {
		return err
	}
	return p.changedAgain(jobs)
}

// PutBack has the agent's command restore the approved job, unless it has changed again. It may be repeated.
func (t *Target) PutBack(ctx context.Context, _ int64, found change.Request) error {
	t.changing.Lock()
	defer t.changing.Unlock()
	p, s, jobs, err := t.reopen(ctx, found)
	if err != nil {
		return err
	}
	if p.changedAgain(jobs) != nil {
		return nil // The watcher reports the later change.
	}
	back, err := t.bring(ctx, s, jobs, p.ID, p.Before)
	if err != nil {
		return err
	}
	return t.approve(ctx, s, p.ID, back)
}

// reopen is open for the request of a proposal that the watcher filed.
func (t *Target) reopen(ctx context.Context, found change.Request) (p payload, s schedule, jobs state, err error) {
	edit := found.Job
	if s, err = t.find(edit.Agent, edit.Folder); err != nil {
		return p, s, jobs, err
	}
	jobs, err = t.read(ctx, s)
	id := edit.Job
	if edit.Whole != nil {
		id = edit.Whole.ID
	}
	return payload{Agent: edit.Agent, Folder: edit.Folder, ID: id, Before: jobs.approved[id], After: edit.Whole}, s, jobs, err
}
