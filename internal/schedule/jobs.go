package schedule

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/cronspec"
	"aerie/internal/feature"
	"aerie/internal/schedule/crons"
)

// jobs lists the built-in tasks, and the entries of schedule.file as it was last approved.
func (s *Scheduler) jobs(ctx context.Context) (jobs []Job, faults []string, err error) {
	settings := s.Settings()
	for _, task := range settings.Schedule.Tasks {
		spec, _ := cronspec.Parse(task.Schedule) // loading has checked it
		entry := crons.Job{ID: task.Task, Schedule: task.Schedule, Spec: spec, CatchUp: 24 * time.Hour}
		jobs = append(jobs, s.jobOf(entry, s.Tasks[task.Task]))
	}
	place := settings.Schedule.File
	if place == "" {
		return jobs, nil, nil
	}
	file, err := s.Gate.Approved.InForce(ctx, place)
	if err != nil && !change.Actionable(err) {
		return nil, nil, err
	}
	var entries []crons.Job
	if err == nil {
		entries, err = s.entries(ctx, file.Text)
	}
	switch {
	case err != nil:
		return jobs, []string{fmt.Sprintf("no job of %s runs: %v", place, err)}, nil
	case !file.Exists:
		return jobs, []string{place + " does not exist, or is not UTF-8 text"}, nil
	}
	for _, e := range entries {
		name := fmt.Sprintf("%s, line %d, %s", place, e.Line, cmp.Or(e.ID, "an entry"))
		switch {
		case len(e.Faults) > 0:
			faults = append(faults, name+": "+e.Faults[0].Cause)
		case slices.ContainsFunc(jobs, func(j Job) bool { return j.ID == e.ID }):
			faults = append(faults, name+": a built-in task on the schedule has that id")
		default:
			jobs = append(jobs, s.jobOf(e, nil))
		}
	}
	return jobs, faults, nil
}

// runnable finds a job on the schedule. A built-in task can also be run by hand when it is not there.
func (s *Scheduler) runnable(ctx context.Context, id string, manual bool) (job Job, found bool, err error) {
	jobs, _, err := s.jobs(ctx)
	if i := slices.IndexFunc(jobs, func(j Job) bool { return j.ID == id }); i >= 0 {
		return jobs[i], true, nil
	}
	job = s.jobOf(crons.Job{ID: id}, nil)
	if manual {
		job.Task = s.Tasks[id]
	}
	return job, job.Task != nil, err
}

// promptFiles returns the files that a job's prompt names.
func (s *Scheduler) promptFiles(prompt string) []change.Path {
	list, _ := s.Files.Locate(s.Settings().Schedule.File) // with no list there is no prompt
	return s.promptFilesOf(list.File, prompt)
}

// promptFilesOf is promptFiles for a job of the list at any path.
func (s *Scheduler) promptFilesOf(list, prompt string) (paths []change.Path) {
	for _, run := range crons.Runs(prompt) {
		if file, err := run.File(list, s.Gate.Roots()); err == nil {
			if path, err := s.Files.Locate(file); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

func (s *Scheduler) jobOf(entry crons.Job, task feature.Task) Job {
	entry.Zone, entry.Timeout = cmp.Or(entry.Zone, s.Zone()), cmp.Or(entry.Timeout, UsualTimeout)
	return Job{entry, task}
}

// parsedList saves parsing the same file at each tick.
type parsedList struct {
	source  string
	entries []crons.Job
	err     error
}

func (s *Scheduler) entries(ctx context.Context, source string) ([]crons.Job, error) {
	list := s.list.Load()
	if list == nil || list.source != source {
		list = &parsedList{source: source}
		list.entries, list.err = crons.Parse(source)
		// A file that a job names is taken as it stands now, and not at the job's first run.
		for _, e := range list.entries {
			for _, path := range s.promptFiles(e.Prompt) {
				_, _ = s.Gate.Approved.InForce(ctx, path.Asked()) // the run reports one that cannot be read
			}
		}
		s.list.Store(list)
	}
	return list.entries, list.err
}

// promptWithProposed is the job's prompt, with each `Run: PATH` replaced by that file.
// It sees the proposed files in place of the real ones.
func (s *Scheduler) promptWithProposed(ctx context.Context, job Job, proposed []change.FileChange) (string, error) {
	var b strings.Builder
	list, err := s.Files.Locate(s.Settings().Schedule.File)
	if err != nil {
		return "", err
	}
	done := 0
	for _, run := range crons.Runs(job.Prompt) {
		path, err := run.File(list.File, s.Gate.Roots())
		var file change.Version
		if err == nil {
			file, err = s.Gate.Approved.InForce(ctx, path)
		}
		if err != nil {
			return "", err
		}
		located, _ := s.Files.Locate(path) // approved has just found it
		if file = change.LaidOver(proposed, located, file); !file.Exists {
			return "", fmt.Errorf("its prompt's file %s does not exist, or is not UTF-8 text", run.Path)
		}
		b.WriteString(job.Prompt[done:run.Start] + strings.TrimPrefix(file.Text, "\uFEFF"))
		done = run.End
	}
	return b.String() + job.Prompt[done:], nil
}
