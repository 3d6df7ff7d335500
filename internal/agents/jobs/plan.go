package jobs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/cronspec"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
	"aerie/internal/gate/check"
)

// Plan works out the job before and after. A request from the watcher names a job, and is about how
// that differs from its approved version.
func (t *Target) Plan(ctx context.Context, req change.Request) (plan change.Plan, err error) {
	if req.Job == nil {
		return plan, change.Errorf(change.ErrInvalid, "the proposal names no job").Hintf("use the agent's own scheduling tool")
	}
	s, err := t.find(req.Job.Agent, req.Job.Folder)
	if err != nil {
		return plan, err
	}
	jobs, err := t.read(ctx, s)
	if err != nil {
		return plan, err
	}
	id := cmp.Or(req.Job.Job, cmp.Or(req.Job.Whole, new(change.Job)).ID)
	p := payload{Agent: s.agent.Name, Folder: s.place.Dir, Before: jobs.approved[id], After: jobs.now[id]}
	if req.Outside == "" {
		if p.Before, p.After, err = edited(s, jobs.now, *req.Job); err != nil {
			return plan, err
		}
	}
	if same(p.Before, p.After) {
		return plan, change.Errorf(change.ErrNoChange, "that changes nothing in the jobs of %s", s.agent.Title).Hintf("list them to see what is there")
	}
	p.ID = cmp.Or(p.Before, p.After).ID
	file := asFile(p.Before, p.After)
	plan = change.Plan{
		Locks: []string{s.path.Name}, Least: change.Approval, Why: "it changes what " + s.agent.Title + " does on its own schedule",
		Diff: diff.Unified("job", file.Before, file.After), OtherFiles: []change.FileChange{file}, Wording: change.Wording{DiffTitle: "The job, in " + s.path.Name},
		Findings: findings(ctx, p.Before, p.After),
		Sections: []change.Section{{Title: "Schedule", Body: describe(p.Before, p.After, s.zone(), t.LocalNow()), Leads: true}},
		Again:    p.request(p.Before, p.After),
	}
	plan.Title = title(p.Before, p.After, len(plan.Findings) > 0, s.zone(), t.LocalNow())
	was, _ := modelRuns(p.Before, s.zone(), t.LocalNow())
	if count, often := modelRuns(p.After, s.zone(), t.LocalNow()); often && count > was {
		plan.Findings = append(plan.Findings, change.Found(change.LevelWarning, "cost", "the job runs more often than every 15 minutes: %s, each of which may be billed", cronspec.MonthlyWords(count)))
	}
	cancels := req.Origin.Actor.Owner && p.After == nil && jobs.approved[p.ID] != nil && jobs.approved[p.ID].Reminder
	// The store may have changed since the watcher read it.
	if cancels || (req.Outside == change.WatchRecord && (p.After == nil || s.isReminder(*p.After))) {
		plan.Least, plan.Why, plan.Wording.Announced = change.Free, "it is a reminder", true
		plan.Title = reminderTitle(p.Before, p.After, t.LocalNow())
	}
	plan.Payload, err = change.Encode(p)
	return plan, err
}

func asFile(before, after *change.Job) change.FileChange {
	return change.FileChange{Path: change.Path{Name: "the job"}, Before: written(before), After: written(after)}
}

func findings(ctx context.Context, before, after *change.Job) []change.Finding {
	file := asFile(before, after)
	return slices.Concat(check.Invisible(ctx, file), check.Credential(ctx, file), check.Payload(ctx, file))
}

// payload is the job before and after. A job that is nil does not exist.
type payload struct {
	Agent  string `json:"agent"`
	Folder string `json:"-"`
	// ID is empty for a job that is yet to be made.
	ID     string      `json:"id"`
	Before *change.Job `json:"before"`
	After  *change.Job `json:"after"`
}

// request asks for one version of the job to become another.
func (p payload) request(from, to *change.Job) change.Request {
	edit := &change.JobEdit{Agent: p.Agent, Folder: p.Folder, Remove: to == nil, Whole: to}
	if from != nil {
		edit.Job = from.ID
	}
	return change.Request{Kind: change.KindJob, Job: edit}
}

// edited returns the job that an edit names, and what the edit makes of it.
func edited(s schedule, jobs byID, edit change.JobEdit) (before, after *change.Job, err error) {
	if edit.Job != "" || edit.Remove {
		if before, err = named(jobs, edit.Job); err != nil {
			return nil, nil, err
		}
	}
	if edit.Remove {
		return before, nil, nil
	}
	job := *cmp.Or(edit.Whole, before, new(change.Job))
	job.ID, job.Name, job.Prompt = cmp.Or(before, new(change.Job)).ID, *cmp.Or(edit.Name, &job.Name), *cmp.Or(edit.Prompt, &job.Prompt)
	job.When, job.Paused = *cmp.Or(edit.When, &job.When), *cmp.Or(edit.Paused, &job.Paused)
	settings := map[string]string{}
	maps.Copy(settings, job.Settings)
	maps.Copy(settings, edit.Settings)
	maps.DeleteFunc(settings, func(_, value string) bool { return value == "" })
	job.Settings = settings
	if err := change.CheckText("the job", written(&job).Text); err != nil {
		return nil, nil, err
	}
	if job, err = s.agent.Schedule.Check(s.place, before, job); err != nil {
		return nil, nil, change.Errorf(change.ErrInvalid, "%s cannot be given that job: %v", s.agent.Title, err).Hintf("mend that, and try again")
	}
	for id, other := range jobs {
		if before == nil && same(other, &job) {
			return nil, nil, change.Errorf(change.ErrNoChange, "%s has that job already, as %s", s.agent.Title, id).Hintf("leave it as it is")
		}
	}
	return before, &job, nil
}

// named finds a job by its ID, or else by its name.
func named(jobs byID, name string) (*change.Job, error) {
	if job := jobs[name]; job != nil {
		return job, nil
	}
	var found []*change.Job
	for _, job := range jobs {
		if name != "" && strings.EqualFold(job.Name, name) {
			found = append(found, job)
		}
	}
	if len(found) != 1 {
		return nil, change.Errorf(change.ErrInvalid, "%d jobs have the ID or the name %q", len(found), name).Hintf("list the jobs, and give the ID of one")
	}
	return found[0], nil
}

// title says in a few words what becomes of a job. It quotes no text that is flagged.
func title(before, after *change.Job, flagged bool, zone string, now time.Time) string {
	job := cmp.Or(after, before)
	name := `"` + text.Line(cmp.Or(job.Name, job.Prompt, job.ID), 50) + `"`
	when, _ := timing(job.When, zone, now)
	if flagged {
		name = "that a check warns of"
	}
	switch {
	case before == nil:
		return fmt.Sprintf("Add the job %s: %s", name, when)
	case after == nil:
		return "Remove the job " + name
	case after.Paused && !before.Paused:
		return "Pause the job " + name
	case before.Paused && !after.Paused:
		return "Resume the job " + name
	case before.When != after.When:
		return fmt.Sprintf("Change the job %s to run %s", name, when)
	}
	return "Change the job " + name
}
