package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"gopkg.in/natefinch/lumberjack.v2"

	"aerie/internal/change"
	"aerie/internal/change/cronspec"
	"aerie/internal/chat"
	"aerie/internal/schedule"
	"aerie/internal/schedule/crons"
)

func (s *Service) newScheduler() *schedule.Scheduler {
	heartbeat := &lumberjack.Logger{Filename: s.Home.Heartbeat(), MaxSize: 1, MaxBackups: 1}
	s.onStop(func() { _ = heartbeat.Close() })
	return &schedule.Scheduler{
		Pool: s.db.Service, Jobs: s.jobs, Postscript: s.postscript, Status: s.WriteStatus, Notify: s.Chat.Notify, Heartbeat: heartbeat, Now: s.Now, Log: s.Log,
		Prompt: func(ctx context.Context, job schedule.Job) (string, error) { return s.promptOver(ctx, job, nil) },
		Sync: func(ctx context.Context) error {
			_, err := s.Sync(ctx)
			return err
		},
		Online: func() bool {
			return !slices.ContainsFunc(s.Chat.Statuses(), func(c chat.Status) bool { return !c.Connected })
		},
		Model: func() schedule.Model {
			if s.settings.Load().Model != nil {
				return briefWriter{service: s}
			}
			return nil
		},
	}
}

// approved returns a governed file as Aerie may act on it. See gate.Gate.Approved.
func (s *Service) approved(ctx context.Context, place string) (change.Version, error) {
	path, err := s.files.Locate(place)
	if err != nil {
		return change.Version{}, err
	}
	return s.Gate.Approved(ctx, path)
}

// Status runs the task of that name. A source that is down shows as stale, and stops nothing.
func (s *Service) Status(ctx context.Context) (string, error) {
	syncing, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	_, _ = s.Sync(syncing)
	return s.WriteStatus(ctx)
}

func (s *Service) task(name string) func(context.Context) (string, error) {
	return map[string]func(context.Context) (string, error){
		"sync": s.Sync, "curiosity": s.curiosity, "review": s.review, "wiki-ingest": s.wikiIngest,
		"status": func(ctx context.Context) (string, error) {
			_, err := s.Status(ctx)
			return "Wrote " + s.settings.Load().Status.Path, err
		},
		"schema-page": func(ctx context.Context) (string, error) {
			result, err := s.SchemaPage(ctx)
			if page := result.Proposal; err == nil && page != nil && !page.State.Open() {
				return "", page.Unmet(change.Applied)
			}
			return "", err
		},
	}[name]
}

// jobs lists the built-in tasks, and the entries of schedule.file as it was last approved.
func (s *Service) jobs(ctx context.Context) (jobs []schedule.Job, faults []string, err error) {
	settings := s.settings.Load()
	for _, task := range settings.Schedule.Tasks {
		spec, _ := cronspec.Parse(task.Schedule) // loading has checked it
		jobs = append(jobs, schedule.Job{
			ID: task.Task, Schedule: task.Schedule, Spec: spec, Zone: settings.Location,
			Timeout: schedule.UsualTimeout, CatchUp: 24 * time.Hour, Task: s.task(task.Task),
		})
	}
	place := settings.Schedule.File
	if place == "" {
		return jobs, nil, nil
	}
	file, err := s.approved(ctx, place)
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
		case slices.ContainsFunc(jobs, func(j schedule.Job) bool { return j.ID == e.ID }):
			faults = append(faults, name+": a built-in task on the schedule has that id")
		default:
			jobs = append(jobs, schedule.Job{
				ID: e.ID, Schedule: e.Schedule, Spec: e.Spec, Zone: cmp.Or(e.Zone, settings.Location), Prompt: e.Prompt, Channel: e.Channel,
				Timeout: cmp.Or(e.Timeout, schedule.UsualTimeout), CatchUp: e.CatchUp, Urgent: e.Urgent,
			})
		}
	}
	return jobs, faults, nil
}

// promptFiles returns the files that a job's prompt names.
func (s *Service) promptFiles(prompt string) (paths []change.Path) {
	list, _ := s.files.Locate(s.settings.Load().Schedule.File) // with no list there is no prompt
	for _, run := range crons.Runs(prompt) {
		if file, err := run.File(list.File, s.Gate.Roots()); err == nil {
			if path, err := s.files.Locate(file); err == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// parsedList saves parsing the same file at each tick.
type parsedList struct {
	source  string
	entries []crons.Job
	err     error
}

func (s *Service) entries(ctx context.Context, source string) ([]crons.Job, error) {
	list := s.list.Load()
	if list == nil || list.source != source {
		list = &parsedList{source: source}
		list.entries, list.err = crons.Parse(source)
		// A file that a job names is taken as it stands now, and not at the job's first run.
		for _, e := range list.entries {
			for _, path := range s.promptFiles(e.Prompt) {
				_, _ = s.Gate.Approved(ctx, path) // the run reports one that cannot be read
			}
		}
		s.list.Store(list)
	}
	return list.entries, list.err
}

// promptOver is SOUL.md, and then the job's prompt with each `Run: PATH` replaced by that file.
// It sees the proposed files in place of the real ones.
func (s *Service) promptOver(ctx context.Context, job schedule.Job, proposed []change.File) (string, error) {
	settings := s.settings.Load()
	var b strings.Builder
	if settings.Agent.Soul != "" {
		soul, err := s.approved(ctx, settings.Agent.Soul)
		if err != nil {
			return "", err
		}
		b.WriteString(strings.TrimPrefix(soul.Text, "\uFEFF") + "\n\n")
	}
	list, err := s.files.Locate(settings.Schedule.File)
	if err != nil {
		return "", err
	}
	done := 0
	for _, run := range crons.Runs(job.Prompt) {
		path, err := run.File(list.File, s.Gate.Roots())
		var file change.Version
		if err == nil {
			file, err = s.approved(ctx, path)
		}
		if err != nil {
			return "", err
		}
		located, _ := s.files.Locate(path) // approved has just found it
		if i := slices.IndexFunc(proposed, func(f change.File) bool { return f.Path.File == located.File }); i >= 0 {
			file = proposed[i].After
		}
		if !file.Exists {
			return "", fmt.Errorf("its prompt's file %s does not exist, or is not UTF-8 text", run.Path)
		}
		b.WriteString(job.Prompt[done:run.Start] + strings.TrimPrefix(file.Text, "\uFEFF"))
		done = run.End
	}
	return b.String() + job.Prompt[done:], nil
}

func (s *Service) chatCommands() map[string]chat.Command {
	alone := func(run func(context.Context) (string, error)) chat.Command {
		return chat.Command{Run: func(ctx context.Context, _ chat.Asked) (string, error) { return run(ctx) }}
	}
	return map[string]chat.Command{
		"status": alone(s.Status), "sync": alone(s.Sync),
		"doctor": alone(func(ctx context.Context) (string, error) { return s.Examine(ctx).String(), nil }),
		"try":    {TakesName: true, Run: s.try},
		"fix":    {TakesName: true, TakesText: true, Quick: true, Run: s.fix},
		"cd": {TakesName: true, Quick: true, Run: func(ctx context.Context, asked chat.Asked) (string, error) {
			return s.Executor.Move(ctx, asked.From, asked.Name)
		}},
		"run": {TakesName: true, Run: func(ctx context.Context, job chat.Asked) (string, error) {
			id, err := s.Scheduler.Start(ctx, job.Name)
			if err != nil {
				return "", err
			}
			run, err := s.Scheduler.Await(ctx, id)
			return run.Summary(), err
		}},
	}
}
