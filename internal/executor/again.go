package executor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/executor/store"
	"aerie/internal/platform/postgres"
)

// errOutdated is the class of a change that conflicts with what has been committed since its base.
var errOutdated = fmt.Errorf("%w with newer work", change.ErrConflict)

// goOn queues a run that waits or is blocked, with more for its worker to do. For any other it returns pgx.ErrNoRows.
func (e *Executor) goOn(ctx context.Context, row store.AerieRun, from change.Origin, more string) error {
	next := store.ContinueRunParams{ID: row.ID, More: text.Safe(more), Origin: from, Now: e.Now()}
	next.Patch, _ = readParcel(e.patchPath(row)) // Only another machine would miss it.
	return pgx.BeginFunc(ctx, e.DB.Service, func(tx pgx.Tx) error {
		if _, err := store.New(tx).ContinueRun(ctx, next); err != nil {
			return err
		}
		return e.enqueue(ctx, tx, row.ID, row.Repo, row.Isolated)
	})
}

// revise has a run go on with the reason for which its card was rejected.
func (e *Executor) revise(ctx context.Context, row store.AerieRun, rejected change.Proposal) error {
	if err := e.tellOfMore(ctx, row, fmt.Sprint("revises ", rejected.ID), "goes on with your reason"); err != nil {
		return err
	}
	_, err := postgres.OrZero(row, e.goOn(ctx, row, row.Origin, rejected.Outcome))
	return err
}

func (e *Executor) mayRedo(row store.AerieRun) bool {
	return !row.Cancelled && int64(row.Conflicts)+1 < e.Settings().Executor.Attempts
}

// redo has a run whose change conflicts made again, on the repository as it is now. It keeps a copy of the patch, since the next try replaces that.
func (e *Executor) redo(ctx context.Context, row store.AerieRun, why string) error {
	patch, err := os.ReadFile(e.patchPath(row))
	if err == nil {
		err = os.WriteFile(folder(e.dir).conflicted(row.ID, row.Conflicts+1), patch, 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := e.tellOfMore(ctx, row, fmt.Sprint("conflict ", row.Conflicts), "is being made again on the new code, since "+text.Line(why, 300)); err != nil {
		return err
	}
	_, err = postgres.OrZero(row, pgx.BeginFunc(ctx, e.DB.Service, func(tx pgx.Tx) error {
		q, redo := store.New(tx), store.RedoParams{ID: row.ID, Version: row.Version, Base: row.Base, Result: row.Result, PatchPath: row.PatchPath, Now: e.Now()}
		redo.Patch, _ = readParcel(e.patchPath(row)) // Only another machine would miss it.
		if _, err := q.Redo(ctx, redo); err != nil {
			return err
		}
		return e.enqueue(ctx, tx, row.ID, row.Repo, row.Isolated)
	}))
	return err
}

func (e *Executor) tellOfMore(ctx context.Context, row store.AerieRun, key, what string) error {
	return e.Notify(ctx, change.Notice{
		Key: fmt.Sprint("executor ", row.ID, " ", key), To: row.Origin, Subject: fmt.Sprint("run ", row.ID), Silent: true,
		Text: fmt.Sprintf("Run %d %s. To end it, say: cancel %[1]d", row.ID, what),
	})
}
