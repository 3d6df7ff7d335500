package schedule

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"aerie/internal/change"
	"aerie/internal/feature"
	"aerie/internal/target/files"
)

// Tryable reports whether `try` can preview a proposal.
func (s *Scheduler) Tryable(ctx context.Context, p change.Proposal) bool {
	_, ok := s.jobUsing(ctx, p)
	return ok
}

// jobUsing finds a job whose prompt the proposal changes, if a model is set up to run it.
func (s *Scheduler) jobUsing(ctx context.Context, p change.Proposal) (Job, bool) {
	if s.Settings().Model == nil {
		return Job{}, false
	}
	jobs, _, _ := s.jobs(ctx) // a list that cannot be read has none
	for _, job := range jobs {
		for _, path := range s.promptFiles(job.Prompt) {
			if slices.ContainsFunc(p.Paths, func(changed change.Path) bool { return changed.File == path.File }) {
				return job, true
			}
		}
	}
	return Job{}, false
}

// try returns the brief that a pending proposal's prompt would give. It changes nothing.
func (s *Scheduler) try(ctx context.Context, asked feature.Asked) (string, error) {
	number := asked.Name
	id, err := strconv.ParseInt(strings.TrimPrefix(number, "#"), 10, 64)
	if err != nil {
		return "", change.Errorf(change.ErrNotFound, "%q is no number", number)
	}
	p, err := s.Gate.WithPayload(ctx, id)
	if err != nil {
		return "", err
	}
	job, ok := s.jobUsing(ctx, p)
	if !ok || p.State != change.Pending {
		return "", change.Errorf(change.ErrConflict, "proposal %d is not a pending change to the prompt of a job, or no model is set up", id).Hintf("see it whole: aerie show %d", id)
	}
	proposed, err := files.Proposed(p)
	if err != nil {
		return "", err
	}
	prompt, err := s.promptWithProposed(ctx, job, proposed)
	if err != nil {
		return "", err
	}
	brief, err := s.preview(ctx, job, prompt)
	return fmt.Sprintf("*A preview of %s with #%d. Nothing is applied.*\n\n%s", job.ID, id, brief), err
}

// postscript names the change to a job's prompt that has been applied since its last good run.
func (s *Scheduler) postscript(ctx context.Context, job Job) string {
	since, err := s.lastGood(ctx, job.ID)
	if err != nil {
		return ""
	}
	var newest change.Event
	for _, path := range s.promptFiles(job.Prompt) {
		events, _ := s.Gate.Events(ctx, path.File, 0, 200) // a brief does not wait on its postscript
		for _, e := range events {
			if e.Type == change.EventType(change.Applied) && e.At.After(since) && e.Seq > newest.Seq {
				newest = e
			}
		}
	}
	if newest.Proposal == 0 {
		return ""
	}
	return fmt.Sprintf("\n\nThis is the first run since #%d changed its prompt. `undo %[1]d` takes that back.", newest.Proposal)
}
