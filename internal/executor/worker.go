package executor

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"aerie/internal/executor/store"
	"aerie/internal/feature"
	"aerie/internal/platform/config"
	"aerie/internal/platform/process"
	"aerie/internal/platform/required"
)

// checkoutQueue has the runs that are not isolated, which only the service can do.
const checkoutQueue = "run_in_checkout"

func queueOf(repo string) string { return fmt.Sprintf("run_%.8x", sha256.Sum256([]byte(repo))) }

type runArgs struct {
	Run int64 `json:"run"`
}

func (runArgs) Kind() string { return "executor_run" }

// Coder does a task in dir, which is a worktree or the checkout of repo, and returns its last words.
// test, if set, runs the repository's tests.
type Coder func(ctx context.Context, repo config.Repo, dir, instructions, task string, test func(context.Context) (string, error)) (string, error)

// WorkerConfig is what a Worker is made of.
type WorkerConfig struct {
	*config.Live
	Pool *pgxpool.Pool
	// Dir holds its logs and patches, and a note for each run that it has a place for.
	Dir     string
	Eagle   Coder
	Sandbox feature.Sandbox
	// Changed is the service's. Without it this is another process, which sends all that it makes.
	Changed func(ctx context.Context, id int64) `optional:""`
	Log     *slog.Logger
}

// Worker does runs on one machine.
type Worker struct {
	river.WorkerDefaults[runArgs]
	WorkerConfig

	slots chan struct{}
	life  context.Context
	stop  context.CancelCauseFunc
}

var (
	errStopped   = errors.New("Aerie was stopped in the middle of it") //nolint:staticcheck // a name
	errCancelled = errors.New(cancelled)
)

// NewWorker makes a worker.
func NewWorker(c WorkerConfig) (*Worker, error) {
	if err := required.Fields(c); err != nil {
		return nil, err
	}
	w := &Worker{WorkerConfig: c, slots: make(chan struct{}, c.Settings().Executor.Parallel)}
	w.life, w.stop = context.WithCancelCause(context.Background())
	return w, nil
}

// Register adds the worker. Its queues are shared with other machines, so it asks for none here.
func (w *Worker) Register(workers *river.Workers) map[string]int {
	river.AddWorker(workers, w)
	return nil
}

// Queues returns those that it should take from now, which other machines share.
func (w *Worker) Queues() map[string]int {
	settings, queues := w.Settings().Executor, map[string]int{}
	for _, repo := range settings.Repos {
		if w.Changed != nil {
			queues[checkoutQueue] = cap(w.slots)
		}
		if w.Changed == nil || !settings.WorkersOnly {
			queues[queueOf(repo.Name)] = cap(w.slots)
		}
	}
	return queues
}

// Stop ends the runs in hand, each of which keeps its patch, and returns when they are handed back.
func (w *Worker) Stop() {
	w.stop(errStopped)
	for range cap(w.slots) {
		w.slots <- struct{}{}
	}
}

// Timeout is the run's own.
func (*Worker) Timeout(*river.Job[runArgs]) time.Duration { return -1 }

// Work claims a run and does it. A run that is not queued is another's, or over.
func (w *Worker) Work(ctx context.Context, job *river.Job[runArgs]) error {
	q, later := store.New(w.Pool), river.JobSnooze(500*time.Millisecond)
	row, err := q.Run(ctx, job.Args.Run)
	if err != nil {
		return err
	}
	if row.State != Queued {
		return nil
	}
	settings := w.Settings().Executor
	repo, err := settings.Repo(row.Repo)
	if err != nil || w.life.Err() != nil || (row.Isolated && settings.WorkersOnly && w.Changed != nil) { // since a reload
		return river.JobSnooze(5 * time.Second)
	}
	select {
	case w.slots <- struct{}{}:
		defer func() { <-w.slots }()
	default:
		return later
	}
	a := w.attempt(row.ID)
	if mine, err := a.lock(); err != nil {
		return err
	} else if !mine {
		return later
	}
	defer a.held.Close()
	a.note = note{Claim: rand.Text(), Repo: repo.Path, Dir: filepath.Join(settings.Isolation.Dir, fmt.Sprintf("%s-%d-%.4s", repo.Name, row.ID, rand.Text()))}
	if err := a.save(); err != nil {
		return err
	}
	machine, _ := os.Hostname() // it is only shown
	a.row, err = q.Claim(ctx, store.ClaimParams{ID: row.ID, Claim: a.Claim, Machine: machine, Now: w.Now()})
	if errors.Is(err, pgx.ErrNoRows) {
		return a.forget()
	} else if err != nil {
		return err
	}
	return a.do(context.WithoutCancel(ctx), settings, repo)
}

// Tidy takes up what a process that died left on this machine: it ends what that had started, hands
// its runs back with their patches, and removes each worktree that is not to be kept.
func (w *Worker) Tidy(ctx context.Context) (failures error) {
	entries, _ := os.ReadDir(filepath.Join(w.Dir, "live")) // with no folder there is nothing
	for _, entry := range entries {
		var id int64
		if _, err := fmt.Sscanf(entry.Name(), "%d.json", &id); err != nil {
			continue
		}
		a := w.attempt(id)
		mine, err := a.lock()
		if mine {
			err = errors.Join(a.salvage(ctx), a.held.Close())
		}
		failures = errors.Join(failures, err)
	}
	return failures
}

func (w *Worker) attempt(id int64) *attempt {
	live := filepath.Join(w.Dir, "live", fmt.Sprint(id))
	return &attempt{Worker: w, id: id, held: flock.New(live + ".json"), runner: &process.Runner{Dir: live, Env: w.ChildEnv}}
}
