// Package executor has a coding agent make a change, apart from the owner's checkout, and brings
// it to the gate.
//
//	queued ─→ running ─→ testing ─→ awaiting_approval ─→ complete
//	   ↑                                │      └─→ blocked
//	   └──────── asked for more ────────┘            any of them ─→ abandoned
//
// A Worker, in the service or on another machine, claims a queued run and hands it back. Every
// other transition is the Executor's, which only the service has, so only that applies anything.
// Start reading at Ask, and go on to worker.go, attempt.go and advance.go.
package executor

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/executor/isolation"
	"aerie/internal/executor/store"
	"aerie/internal/feature"
	"aerie/internal/platform/config"
	"aerie/internal/platform/git"
	"aerie/internal/platform/required"
	"aerie/prompts"
)

// Limits on what can be asked for.
const (
	MaxTasks     = 50
	MaxTaskBytes = 64 << 10
)

// Config is what an Executor is made of.
type Config struct {
	feature.Core
	Notify func(context.Context, change.Notice) error
	// Eagle does a run's work where no command is set up.
	Eagle   Coder
	Sandbox feature.Sandbox
	// Background returns the name of an Asana task, and that with its notes and comments.
	Background func(ctx context.Context, gid string) (name, whole string, err error)
}

// Executor is the service's side of the runs.
type Executor struct {
	Config
	// Worker is the service's own.
	Worker *Worker

	// dir holds the logs and patches.
	dir string
	// idle is set once the runs have been moved on with no repository set up.
	idle atomic.Bool
	// adding keeps the runs' numbers in order, and turns lets one goroutine at a time advance a run.
	adding sync.Mutex
	turns  [32]sync.Mutex
	// lastBeats has the last sign of life of each busy run.
	lastBeats sync.Map
}

// New makes the executor, with the service's own worker.
func New(c Config) (e *Executor, err error) {
	if err := required.Fields(c); err != nil {
		return nil, err
	}
	e = &Executor{Config: c, dir: c.Home.Path("runs")}
	e.Worker, err = NewWorker(WorkerConfig{Live: c.Live, Pool: c.DB.Service, Dir: e.dir, Eagle: c.Eagle, Sandbox: c.Sandbox, Changed: e.changed, Log: c.Log})
	return e, err
}

func (e *Executor) store() *store.Queries { return store.New(e.DB.Service) }

func (e *Executor) repo(name string) (config.Repo, *git.Repo, error) {
	repo, err := e.Settings().Executor.Repo(name)
	if err != nil {
		return repo, nil, err
	}
	opened, err := isolation.Open(e.Files.Runner, repo.Path)
	return repo, opened, err
}

// options are a task's, with the settings filled in.
type options struct{ isolated, apply, commits bool }

func checkText(task string) error {
	switch {
	case strings.TrimSpace(task) == "":
		return change.Errorf(change.ErrInvalid, "the task is empty").Hintf("say what is wrong, or what is wanted")
	case len(task) > MaxTaskBytes:
		return change.Errorf(change.ErrTooLarge, "the task is longer than the limit of %d KiB", MaxTaskBytes>>10).Hintf("put the details in a file in the repository")
	}
	return change.CheckEncoding("the task", task)
}

// check refuses a task that cannot run, before anything does.
func (e *Executor) check(task change.Task) (o options, err error) {
	settings := e.Settings()
	if _, _, err := e.repo(task.Repo); err != nil {
		return o, err
	}
	is := func(option *bool) bool { return option == nil || *option }
	unisolated := settings.Executor.Isolation.Mode == "none"
	o = options{isolated: is(task.Isolated) && !unisolated, apply: is(task.Apply), commits: is(task.Merge) && settings.Executor.Isolation.Merge == "branch"}
	switch {
	case unisolated && task.Isolated != nil && *task.Isolated:
		return o, change.Errorf(change.ErrInvalid, "the run cannot be isolated, since executor.isolation.mode is none").Hintf("leave isolated out, or have the mode set to worktree")
	case !asanaID().MatchString(task.Asana):
		return o, change.Errorf(change.ErrInvalid, "%q is not an Asana task's id", text.Clip(task.Asana, 40)).Hintf("give its digits, or leave it out")
	case len(settings.Executor.Command) == 0 && (settings.Model == nil || settings.Model.Provider == "command") && (!settings.Executor.WorkersOnly || !o.isolated):
		return o, change.Errorf(change.ErrConflict, "nobody can do the work").Hintf("set executor.command in aerie.yaml, as in [claude, -p], or a model that has tools")
	}
	return o, checkText(task.Text)
}

var (
	asanaID   = text.LazyRegexp(`^\d{0,30}$`)
	asanaLink = text.LazyRegexp(`app\.asana\.com/(?:0/\d+|1/\S*?/task)/(\d{1,30})`)
)

// Started is what became of some tasks: runs, or else proposals to start them.
type Started struct {
	Runs      []Run             `json:"runs"`
	Proposals []change.Proposal `json:"proposals"`
}

// Ask starts a run for each task if an approver asks, and else proposes to. If one task is
// refused, none starts. A repeat with the same key, if that is not empty, starts no more.
func (e *Executor) Ask(ctx context.Context, from change.Origin, key string, tasks ...change.Task) (Started, error) {
	started := Started{Runs: []Run{}, Proposals: []change.Proposal{}}
	if len(tasks) == 0 || len(tasks) > MaxTasks {
		return started, change.Errorf(change.ErrInvalid, "there are %d tasks, and the limits are 1 and %d", len(tasks), MaxTasks).Hintf("give each task as one text")
	}
	for _, task := range tasks {
		if task.Isolated != nil && !*task.Isolated && !from.Actor.Owner {
			refusal := change.Errorf(change.ErrForbidden, "only the owner may ask for a run in the checkout itself").Hintf("leave isolated out")
			return started, errors.Join(refusal, e.Gate.Note(ctx, change.Event{Type: change.EventInvalid, Actor: from.Actor.String(), Detail: refusal.Message}))
		}
		if _, err := e.check(task); err != nil {
			return started, err
		}
	}
	if key == "" {
		key = rand.Text()
	}
	for i, task := range tasks {
		if from.Actor.Approver {
			run, err := e.start(ctx, from, fmt.Sprint(key, " ", i), task)
			if err != nil {
				return started, err
			}
			started.Runs = append(started.Runs, run)
			continue
		}
		p, _, err := e.Gate.Propose(ctx, change.Request{Kind: change.KindRun, Title: "start a run: " + title(task.Text), Task: &task, Origin: from})
		if err != nil {
			return started, err
		}
		started.Proposals = append(started.Proposals, p)
	}
	return started, nil
}

// withBackground looks up the Asana task that a task is about. One that is only a link gets that task's name as its title.
func (e *Executor) withBackground(ctx context.Context, task change.Task) (_ change.Task, background string) {
	link := asanaLink().FindStringSubmatch(task.Text)
	if link != nil && task.Asana == "" {
		task.Asana = link[1]
	}
	if task.Asana == "" {
		return task, ""
	}
	name, whole, err := e.Background(ctx, task.Asana)
	if err != nil {
		return task, text.Safe("It could not be read: " + err.Error())
	}
	if link != nil && len(strings.Fields(task.Text)) == 1 {
		task.Text = text.Line(name, 200) + "\n\n" + task.Text
	}
	return task, text.Clip(text.Safe(whole), MaxTaskBytes)
}

// start queues a run, once for each key.
func (e *Executor) start(ctx context.Context, from change.Origin, key string, task change.Task) (Run, error) {
	task, background := e.withBackground(ctx, task)
	e.adding.Lock()
	defer e.adding.Unlock()
	if row, err := e.store().RunByKey(ctx, key); !errors.Is(err, pgx.ErrNoRows) {
		return e.view(row), err
	}
	o, err := e.check(task)
	if err != nil {
		return Run{}, err
	}
	row := store.AddRunParams{
		Key: key, Origin: from, Repo: task.Repo, Task: text.Safe(strings.TrimSpace(task.Text)), TaskGid: task.Asana, Background: background,
		Isolated: o.isolated, Apply: o.apply, Commits: o.commits, Now: e.Now(),
	}
	if row.Prompt, err = e.Gate.Approved.Instructions(ctx, e.Settings().Agent.Prompts, prompts.Worker); err != nil {
		return Run{}, err
	}
	var id int64
	// The owner's row gives the number, and is kept only if Aerie's own is.
	err = pgx.BeginFunc(ctx, e.DB.SQL, func(public pgx.Tx) error {
		if row.RowID, err = insertPublicRow(ctx, public, row.Now); err != nil {
			return change.Errorf(change.ErrConflict, "executor_runs does not take a new row: %v", err).
				Hintf("change the table so that it takes a row with only state and updated_at; for one that was adopted, aerie doctor gives the SQL")
		}
		row.Wanted, _ = strconv.ParseInt(row.RowID, 10, 64) // an id of another type leaves the number to Aerie
		return pgx.BeginFunc(ctx, e.DB.Service, func(tx pgx.Tx) error {
			if id, err = store.New(tx).AddRun(ctx, row); err != nil {
				return err
			}
			return e.enqueue(ctx, tx, id, row.Repo, row.Isolated)
		})
	})
	if err != nil {
		return Run{}, err
	}
	_ = e.advance(ctx, id) // the next round copies it to the owner's row if this cannot
	return e.Get(ctx, id)
}

func (e *Executor) enqueue(ctx context.Context, tx pgx.Tx, id int64, repo string, isolated bool) error {
	queue := checkoutQueue
	if isolated {
		queue = queueOf(repo)
	}
	inserted, err := e.Queue.InsertTx(ctx, tx, runArgs{id}, &river.InsertOpts{Queue: queue})
	if err != nil {
		return fmt.Errorf("queue run %d: %w", id, err)
	}
	return store.New(tx).SetJob(ctx, store.SetJobParams{ID: id, Job: inserted.Job.ID})
}
