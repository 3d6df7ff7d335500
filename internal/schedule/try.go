package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/feature"
	"aerie/internal/gate/proposals"
	"aerie/internal/schedule/crons"
)

// Tryable reports whether `try` can preview a proposal.
func (s *Scheduler) Tryable(ctx context.Context, p change.Proposal) bool {
	_, ok := s.jobUsing(ctx, p)
	return ok
}

// jobUsing finds a job that the proposal adds, or whose prompt it changes, if a model is set up to run it.
func (s *Scheduler) jobUsing(ctx context.Context, p change.Proposal) (Job, bool) {
	if s.Settings().Model == nil {
		return Job{}, false
	}
	touches := func(path change.Path) bool {
		return slices.ContainsFunc(p.Paths, func(changed change.Path) bool { return changed.File == path.File })
	}
	inForce, _, _ := s.jobs(ctx) // a list that cannot be read has none
	jobs := inForce
	if list, err := s.Files.Locate(s.Settings().Schedule.File); err == nil && touches(list) {
		proposed, _ := s.Gate.WithBody(ctx, p.ID) // Without it, there is no job to try.
		entries, _ := crons.Parse(change.LaidOver(proposed.Files, list, change.Version{}).Text)
		jobs = nil
		for _, e := range entries {
			if len(e.Faults) == 0 {
				jobs = append(jobs, s.jobOf(e, nil))
			}
		}
	}
	for _, job := range jobs {
		same := func(old Job) bool { return old.ID == job.ID && old.Prompt == job.Prompt }
		if !slices.ContainsFunc(inForce, same) || slices.ContainsFunc(s.promptFiles(job.Prompt), touches) {
			return job, true
		}
	}
	return Job{}, false
}

// try returns the brief that a pending proposal would give, with all of its parts. It changes nothing.
func (s *Scheduler) try(ctx context.Context, _ feature.Asked, id int64) (string, error) {
	p, err := s.Gate.WithBody(ctx, id)
	if err != nil {
		return "", err
	}
	job, ok := s.jobUsing(ctx, p)
	switch {
	case p.State != change.Pending:
		return "", change.Errorf(change.ErrConflict, "proposal %d is %s, so there is nothing to preview", id, p.Standing()).Hintf("see how it ended: aerie show %d", id)
	case s.Settings().Model == nil:
		return "", change.Errorf(change.ErrConflict, "no model is set up to write a preview").Hintf("set model in aerie.yaml")
	case !ok:
		return "", change.Errorf(change.ErrConflict, "proposal %d changes the prompt of no job", id).Hintf("see it whole: aerie show %d", id)
	}
	ctx, cancel := context.WithTimeout(ctx, job.Timeout)
	defer cancel()
	status, _, err := s.Sources.WriteStatusFor(ctx, job.ID)
	if status == "" {
		return "", err
	}
	// What its signals would add to the status page is on its card, as they ran on its script's rehearsal.
	for _, section := range p.Sections {
		if section.Format == "markdown" {
			status += "\n" + section.Body
		}
	}
	preview := feature.Brief{Preview: true, Proposed: p.Files}
	inForce, _, _ := s.jobs(ctx) // A tool that has had no yes is not used.
	if i := slices.IndexFunc(inForce, func(old Job) bool { return old.ID == job.ID }); i >= 0 {
		preview.MCPTools = inForce[i].MCPTools
	}
	brief, err := s.write(ctx, job, preview, status)
	return fmt.Sprintf("*A preview of %s with #%d. Nothing is applied.*\n\n%s", job.ID, id, brief), err
}

// postscript names the change to a job's prompt that has been applied since its last good run.
func (s *Scheduler) postscript(ctx context.Context, job Job) string {
	since, err := s.store().LastGood(ctx, job.ID)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) { // Before its first good run, every change is new.
		return ""
	}
	var newest change.Event
	for _, path := range s.promptFiles(job.Prompt) {
		events, _ := s.Gate.Events(ctx, proposals.EventFilter{Path: path.File}, 200) // a brief does not wait on its postscript
		for _, e := range events {
			if e.Type == change.EventType(change.Applied) && e.At.After(since) && e.UndoneBy == 0 && e.Seq > newest.Seq {
				newest = e
			}
		}
	}
	if newest.Proposal == 0 {
		return ""
	}
	return fmt.Sprintf("\n\nThis is the first run since #%d changed its prompt. `undo %[1]d` takes that back.", newest.Proposal)
}
