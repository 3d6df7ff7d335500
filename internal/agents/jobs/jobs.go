// Package jobs governs the jobs that other agents keep in their own stores. It is the target for
// proposals of the kind job, which it applies with the agent's own command, and it watches each
// store for changes that went around the hook.
//
// It never writes a store itself, and it believes only what the agent lists afterwards.
// Start reading at Target.Plan in plan.go, and then Apply in apply.go.
package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"github.com/jackc/pgx/v5"

	"aerie/internal/agents/jobs/store"
	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/feature"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/process"
	"aerie/internal/platform/required"
)

// Target applies proposals of the kind job.
type Target struct {
	feature.Core
	agents []*known.Agent
	store  *store.Queries
	// changing is held while a store and its approved jobs may disagree because of Aerie's own work.
	changing sync.Mutex
	// passing is held while reminders are counted.
	passing sync.Mutex
	// looked has what the watcher last saw of each store, and listed the jobs that each last had.
	looked, listed sync.Map
	notify         func(context.Context, change.Notice) error
}

// New makes the target for these agents.
func New(c feature.Core, agents []*known.Agent, notify func(context.Context, change.Notice) error) (*Target, error) {
	if err := required.Fields(c); err != nil {
		return nil, err
	}
	return &Target{Core: c, agents: agents, notify: notify, store: store.New(c.DB.Service)}, nil
}

// schedule is one store that a rule names.
type schedule struct {
	agent *known.Agent
	place known.Place
	path  change.Path
}

// zone is that of a job that names none, or empty for the machine's own.
func (s schedule) zone() string {
	if s.agent.Schedule.Zone == nil {
		return ""
	}
	return s.agent.Schedule.Zone(s.place)
}

// schedules lists them.
func (t *Target) schedules() (all []schedule) {
	for _, a := range t.agents {
		place, isRoot := a.Find(t.Settings().Roots, t.Environ)
		if a.Schedule == nil || !isRoot {
			continue
		}
		for _, place := range a.Homes(place) {
			path, err := t.Files.Locate(filepath.Join(place.Dir, a.Schedule.Store))
			if err == nil && slices.ContainsFunc(path.Spellings(), t.Gate.Policy().Names) {
				all = append(all, schedule{a, place, path})
			}
		}
	}
	return all
}

// find returns the schedule of the agent whose folder is dir.
func (t *Target) find(agent, dir string) (schedule, error) {
	dir, _, _ = fspath.Follow(filepath.Clean(dir))
	for _, s := range t.schedules() {
		if resolved, _, _ := fspath.Follow(s.place.Dir); s.agent.Name == agent && resolved == dir {
			return s, nil
		}
	}
	return schedule{}, change.Errorf(change.ErrInvalid, "Aerie does not govern the jobs of %s in %s", agent, dir).Hintf("the owner can see why with aerie doctor")
}

// run returns the way in which a schedule's programs are run.
func (t *Target) run(s schedule) known.Run {
	return func(ctx context.Context, argv ...string) (string, error) {
		if err := onPath(argv[0]); err != nil {
			return "", err
		}
		return t.Files.Runner.Output(ctx, process.Job{Dir: s.place.Dir, Argv: argv, Env: []string{s.agent.FolderVariable + "=" + s.place.Dir}})
	}
}

func onPath(program string) error {
	if _, err := exec.LookPath(program); err != nil {
		return change.Errorf(change.ErrConflict, "%s is not on the service's PATH", program).
			Hintf("start the service where %s is found; for an installed service, run aerie service install there again", program)
	}
	return nil
}

// listing is a store's jobs, and the stamp that its files had just before they were listed.
type listing struct {
	stamp stamps
	jobs  []change.Job
}

// list returns the jobs that a store last had, unless its files have changed.
func (t *Target) list(ctx context.Context, s schedule) ([]change.Job, error) {
	if last, ok := t.listed.Load(s.path.Name); ok && last.(listing).stamp == stampOf(s.path.File) {
		return last.(listing).jobs, nil
	}
	return t.listAfresh(ctx, s)
}

func (t *Target) listAfresh(ctx context.Context, s schedule) ([]change.Job, error) {
	stamp := stampOf(s.path.File)
	jobs, err := s.agent.Schedule.List(ctx, t.run(s), s.place)
	if err != nil {
		return nil, change.Errorf(change.ErrConflict, "the jobs of %s cannot be listed: %v", s.agent.Title, err).Hintf("%s", cmp.Or(change.Hint(err), "see aerie doctor"))
	}
	t.listed.Store(s.path.Name, listing{stamp, jobs})
	return jobs, nil
}

// byID is a store's jobs.
type byID map[string]*change.Job

// state is a store as it is now, beside what was approved.
type state struct {
	now, approved byID
	// cards has the watcher's latest proposal on each job.
	cards map[string]int64
}

// read lists a store. The jobs that it has when Aerie first sees it are taken as approved.
func (t *Target) read(ctx context.Context, s schedule) (state, error) {
	found := state{now: byID{}}
	listed, err := t.listAfresh(ctx, s)
	if err != nil {
		return found, err
	}
	for _, job := range listed {
		found.now[job.ID] = &job
	}
	row, err := t.store.Jobs(ctx, s.path.Name)
	if errors.Is(err, pgx.ErrNoRows) {
		seed, err := json.Marshal(found.now)
		if err != nil {
			return found, err
		}
		found.approved = maps.Clone(found.now)
		return found, t.store.Seed(ctx, store.SeedParams{Store: s.path.Name, Approved: seed})
	}
	if err != nil {
		return found, fmt.Errorf("read the approved jobs of %s: %w", s.agent.Title, err)
	}
	return found, errors.Join(json.Unmarshal(row.Approved, &found.approved), json.Unmarshal(row.Cards, &found.cards))
}

// approve puts job, if there is one, in place of the approved job with the ID old.
func (t *Target) approve(ctx context.Context, s schedule, old string, job *change.Job) error {
	jobs := byID{}
	if job != nil {
		jobs[job.ID] = job
	}
	encoded, err := json.Marshal(jobs)
	if err != nil {
		return err
	}
	return t.store.Approve(ctx, store.ApproveParams{Store: s.path.Name, Without: old, Jobs: encoded})
}

// same reports whether two jobs, or their absence, would do the same. Their IDs may differ.
func same(a, b *change.Job) bool { return written(a) == written(b) }
