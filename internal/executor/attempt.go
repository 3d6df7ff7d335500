package executor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/gofrs/flock"
	"github.com/jackc/pgx/v5"

	"aerie/internal/change/text"
	"aerie/internal/executor/isolation"
	"aerie/internal/executor/store"
	"aerie/internal/platform/config"
	"aerie/internal/platform/git"
	"aerie/internal/platform/poll"
	"aerie/internal/platform/process"
)

// note is what a later process needs to clear up after this one. Its file is locked for as long
// as the process is at work on the run.
type note struct {
	Claim string `json:"claim"`
	Repo  string `json:"repo"`
	Dir   string `json:"dir"`
	// Begun is set once the place is ready, and Taken once the work has been captured. Only in
	// between does what the place holds count.
	Begun bool               `json:"begun"`
	Taken *isolation.Capture `json:"taken,omitempty"`
}

// attempt is one worker's turn at a run.
type attempt struct {
	*Worker
	note
	id     int64
	row    store.AerieRun
	held   *flock.Flock
	runner *process.Runner
	repo   *git.Repo
	place  *isolation.Place
	log    *os.File
	// soFar is the diff of the work that was done before this turn of the worker's.
	soFar string
	// sent is how much of the log the service has.
	sent int64
	back store.HandBackParams
}

func (a *attempt) lock() (bool, error) {
	if err := os.MkdirAll(a.Worker.Dir+"/live", 0o700); err != nil {
		return false, err
	}
	return a.held.TryLock()
}

func (a *attempt) save() error {
	encoded, err := json.Marshal(a.note)
	return errors.Join(err, os.MkdirAll(a.runner.Dir, 0o700), os.WriteFile(a.held.Path(), encoded, 0o600))
}

func (a *attempt) forget() error {
	return errors.Join(os.RemoveAll(a.runner.Dir), os.Remove(a.held.Path()))
}

func (a *attempt) changed(ctx context.Context) {
	if a.Changed != nil {
		a.Changed(ctx, a.id)
	}
}

// do takes the run from its claim to its return. ctx outlasts the work, so that a run that is
// stopped is still captured.
func (a *attempt) do(ctx context.Context, settings config.Executor, repo config.Repo) (err error) {
	working, stop := context.WithCancelCause(a.life)
	defer stop(nil)
	working, cancel := context.WithTimeoutCause(working, settings.Timeout, fmt.Errorf("it passed the time limit of %s", settings.Timeout))
	defer cancel()
	if a.log, err = folder(a.Worker.Dir).openLog(a.id); err != nil {
		return a.handBack(ctx, err)
	}
	defer a.log.Close()
	a.sent, _ = a.log.Seek(0, io.SeekEnd) // an earlier turn's part has been sent
	quiet := a.beat(ctx, stop)
	a.changed(ctx)

	failure := a.prepare(working, repo)
	if failure == nil {
		failure = a.workUntilTestsPass(ctx, working, settings, repo)
	}
	if failure != nil && working.Err() != nil {
		failure = context.Cause(working)
	}
	failure = errors.Join(failure, a.pack(ctx))
	a.clear(ctx, errors.Is(failure, errCancelled))
	quiet()
	return a.handBack(ctx, failure)
}

// beat shows that the run is alive, sends its log, and stops it when it is cancelled or given up.
func (a *attempt) beat(ctx context.Context, stop context.CancelCauseFunc) (quiet func()) {
	// It goes on after ctx has ended, until the worker has stopped too.
	stopBeating := poll.Every(context.WithoutCancel(ctx), 500*time.Millisecond, func(context.Context) {
		if cancelled, err := store.New(a.Pool).Beat(ctx, store.BeatParams{ID: a.id, Claim: a.Claim}); cancelled || errors.Is(err, pgx.ErrNoRows) {
			stop(errCancelled)
		}
		a.sendLog(ctx)
	})
	return func() { stopBeating(); a.sendLog(ctx) }
}

func (a *attempt) sendLog(ctx context.Context) {
	if a.Changed != nil || a.sent >= logHead {
		return
	}
	chunk, _ := io.ReadAll(io.NewSectionReader(a.log, a.sent, logHead-a.sent))
	if len(chunk) > 0 && store.New(a.Pool).SendLog(ctx, store.SendLogParams{ID: a.id, Chunk: chunk}) == nil {
		a.sent += int64(len(chunk))
	}
}

func (a *attempt) trimLog(ctx context.Context, end int64) {
	if err := trimLog(a.log.Name(), end); err != nil {
		a.Log.WarnContext(ctx, "a run's log could not be shortened", "run", a.id, "err", err)
	}
}

func (a *attempt) step(ctx context.Context, name string, argv []string, stdin string) (string, error) {
	// A step begins early enough in the file that what it printed last is still found after a cut.
	a.trimLog(ctx, logEnd/4)
	fmt.Fprintf(a.log, "== %s: %s\n", name, process.Spell(argv))
	var worktree string
	if a.row.Isolated {
		worktree = a.place.Dir
	}
	starter, unavailable := a.Sandbox(ctx, a.repo.Top, worktree)
	if unavailable != nil {
		a.back.Unguarded = unavailable.Error()
	}
	stop := poll.Every(ctx, 100*time.Millisecond, func(ctx context.Context) { a.trimLog(ctx, logEnd) })
	said, err := a.runner.Work(ctx, process.Job{Dir: a.place.Dir, Argv: argv, Stdin: stdin, Log: a.log, Starter: starter})
	stop()
	a.trimLog(ctx, logEnd)
	if err != nil {
		err = fmt.Errorf("the %s (%s) failed: %w", name, argv[0], err)
	}
	return text.Safe(said), err
}

func (a *attempt) prepare(ctx context.Context, repo config.Repo) (err error) {
	if a.repo, err = isolation.Open(a.runner, repo.Path); err != nil {
		return err
	}
	q, earlier := store.New(a.Pool), isolation.Capture{Base: a.row.Base, Result: a.row.Result}
	if earlier.Base != "" { // it is being continued, perhaps on another machine
		parcel, _ := q.Parcel(ctx, a.id) // Receive says so if it is needed
		if earlier, err = isolation.Receive(ctx, a.repo, earlier, nil, parcel.Patch); err != nil {
			return err
		}
	}
	if a.soFar, err = a.diffOf(ctx, earlier); err != nil {
		return err
	}
	if a.row.Outdated {
		earlier = isolation.Capture{}
	}
	if a.row.Isolated {
		a.place, err = isolation.Prepare(ctx, a.repo, a.Dir, earlier)
	} else {
		a.place, err = isolation.InPlace(ctx, a.repo, a.Dir)
	}
	if err == nil && a.row.Isolated && len(repo.Setup) > 0 {
		if _, err = a.step(ctx, "setup", repo.Setup, ""); err == nil {
			err = a.place.MarkSetUp(ctx)
		}
	}
	if err != nil {
		return err
	}
	if err := q.SetBase(ctx, store.SetBaseParams{ID: a.id, Claim: a.Claim, Base: a.place.Base, Result: a.place.Result}); err != nil {
		return err
	}
	a.Begun = true
	return a.save()
}
