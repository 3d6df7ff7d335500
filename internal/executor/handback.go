package executor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/executor/isolation"
	"aerie/internal/executor/store"
)

// pack writes the patch, and readies it and the commits for the service if that is elsewhere.
func (a *attempt) pack(ctx context.Context) (err error) {
	if a.back.Result = a.row.Result; a.Taken == nil {
		return nil
	}
	patch := folder(a.Worker.Dir).patch(a.id)
	a.back.Result = a.Taken.Result
	if err = a.repo.Diff(ctx, a.Taken.Base, a.Taken.Result, patch, true); err == nil && a.Changed == nil {
		a.back.Patch, err = readParcel(patch)
	}
	if err != nil {
		if a.row.Isolated {
			a.back.Worktree = a.place.Dir
		}
		return err
	}
	if len(a.back.Patch) == 0 {
		return nil
	}
	bundle, ref := patch+".bundle", "refs/aerie/sent/"+a.Claim
	if a.repo.SetRef(ctx, ref, a.Taken.Result, "") == nil && a.repo.Bundle(ctx, bundle, a.Taken.Base, ref) == nil { // else the patch will do
		a.back.Bundle, _ = readParcel(bundle)
	}
	_ = errors.Join(os.Remove(bundle), a.repo.DropRef(ctx, ref, a.Taken.Result))
	return nil
}

// clear removes the place, unless it was asked for or has work that is nowhere else.
func (a *attempt) clear(ctx context.Context, cancelled bool) {
	if a.row.Isolated && !a.row.Apply && a.Taken != nil && !cancelled {
		a.back.Worktree = a.place.Dir
	}
	if a.place == nil || a.back.Worktree != "" {
		return
	}
	if err := a.place.Remove(ctx); err != nil {
		a.Log.WarnContext(ctx, "a run's worktree could not be removed", "dir", a.place.Dir, "err", err)
		a.back.Worktree = a.place.Dir
	}
}

// handBack gives the run to the service. If the database is away, Tidy does so later.
func (a *attempt) handBack(ctx context.Context, failure error) error {
	if a.back.ID, a.back.Claim = a.id, a.Claim; failure != nil {
		a.back.Error = text.Safe(change.WithHint(failure))
	}
	if err := store.New(a.Pool).HandBack(ctx, a.back); err != nil {
		return err
	}
	defer a.changed(ctx)
	if a.back.Worktree != "" {
		return nil
	}
	return a.forget()
}

// salvage is the end of do, for an attempt whose process is gone.
func (a *attempt) salvage(ctx context.Context) (err error) {
	if saved, _ := os.ReadFile(a.held.Path()); json.Unmarshal(saved, &a.note) != nil {
		return a.forget()
	}
	a.runner.EndOrphans(ctx)
	if a.row, err = store.New(a.Pool).Run(ctx, a.id); err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return err
	}
	unreturned := a.row.Claim == a.Claim
	if !unreturned && a.row.Worktree == a.Dir {
		return nil
	}
	if a.repo, err = isolation.Open(a.runner, a.Repo); err != nil && unreturned {
		return a.handBack(ctx, err)
	} else if err != nil {
		return errors.Join(os.RemoveAll(a.Dir), a.forget())
	}
	dir := a.Dir
	if unreturned && !a.row.Isolated {
		dir = a.Repo
	}
	a.place = isolation.Reopen(a.runner, a.repo, dir, isolation.Capture{Base: a.row.Base, Result: a.row.Result})
	if !unreturned {
		if err := a.place.Remove(ctx); err != nil {
			return err
		}
		return a.forget()
	}
	failure := errStopped
	if a.Taken == nil && a.Begun {
		failure = errors.Join(failure, a.capture(ctx))
	}
	failure = errors.Join(failure, a.pack(ctx))
	a.clear(ctx, false)
	return a.handBack(ctx, failure)
}

// readParcel reads a file that is to go to another machine through the database.
func readParcel(path string) ([]byte, error) {
	const most = 32 << 20
	if info, err := os.Stat(path); err == nil && info.Size() > most {
		return nil, fmt.Errorf("%s is past the limit of %d MiB for what goes between machines", path, most>>20)
	}
	return os.ReadFile(path)
}
