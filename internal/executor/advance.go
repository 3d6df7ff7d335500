package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river/rivertype"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/executor/store"
	"aerie/internal/platform/postgres"
)

// lease is how long a worker may be silent. It is measured on the service's own clock.
const lease = 15 * time.Second

const cancelled = "it was cancelled"

type heartbeatSeen struct {
	beats, version int64
	at             time.Time
}

// Advance moves each open run on, by what its worker has handed back and what became of its card.
// With no repository set up, once is enough.
func (e *Executor) Advance(ctx context.Context) error {
	if len(e.Settings().Executor.Repos) == 0 && e.idle.Load() {
		return nil
	}
	untidy := e.Worker.Tidy(ctx)
	rows, err := e.store().OpenRuns(ctx)
	if err != nil {
		e.lastBeats.Clear() // the workers could not reach the database either
	}
	for _, row := range rows {
		if busy(row.State) { // Its worker may be on another machine, and tells nobody here.
			e.Pace.Stir()
		}
		err = errors.Join(err, e.advance(ctx, row.ID))
	}
	e.idle.Store(untidy == nil && err == nil)
	return errors.Join(untidy, err)
}

// changed is told by the service's own worker, so that a run need not wait for the next round.
func (e *Executor) changed(ctx context.Context, id int64) { _ = e.advance(ctx, id) }

// inTurn gives step the run as it stands, and then brings its public row up to date.
func (e *Executor) inTurn(ctx context.Context, id int64, step func(context.Context, store.AerieRun) error) error {
	turn := &e.turns[id%int64(len(e.turns))]
	turn.Lock()
	defer turn.Unlock()
	row, err := e.row(ctx, id)
	if err == nil {
		err = step(ctx, row)
	}
	if err == nil {
		row, err = e.row(ctx, id)
	}
	if err != nil {
		return err
	}
	return e.copyOut(ctx, row)
}

func (e *Executor) advance(ctx context.Context, id int64) error {
	var ended store.AerieRun
	err := e.inTurn(ctx, id, func(ctx context.Context, row store.AerieRun) error {
		if err := e.takeLogs(ctx, row); err != nil {
			return err
		}
		var err error
		switch {
		case row.Returned:
			err = e.settle(ctx, &row)
		case row.Cancelled && !final(row.State) && row.State != Running && row.State != Testing:
			row.State, row.Error = Abandoned, cmp.Or(row.Error, cancelled)
			err = e.move(ctx, row)
		case row.State == AwaitingApproval:
			return e.follow(ctx, row)
		case busy(row.State) && e.silent(row):
			err = e.lost(ctx, &row)
		default:
			return nil
		}
		ended = row
		return err
	})
	if ended.Proposal == 0 || (!final(ended.State) && ended.State != Blocked) {
		return err
	}
	// Its earlier card may still wait. The gate calls back, so this is outside the turn.
	_, withdrawal := e.Gate.Withdraw(ctx, ended.Proposal, change.Decision{By: change.Actor{ID: change.Executor}, Reason: fmt.Sprintf("run %d is %s", id, ended.State)})
	if errors.Is(withdrawal, change.ErrConflict) {
		return err
	}
	return errors.Join(err, withdrawal)
}

// move makes a transition, unless the run has moved on since it was read.
func (e *Executor) move(ctx context.Context, row store.AerieRun) error {
	if _, repo, err := e.repo(row.Repo); err == nil && final(row.State) {
		_ = repo.DropRef(ctx, holdRef(row.ID)) // it may have had a branch instead
	}
	if !busy(row.State) {
		e.lastBeats.Delete(row.ID)
	}
	_, err := postgres.OrZero(e.store().Move(ctx, store.MoveParams{
		ID: row.ID, Version: row.Version, State: row.State, Error: text.Clip(text.Safe(row.Error), 4000), Proposal: row.Proposal, Base: row.Base, Result: row.Result,
		PatchPath: row.PatchPath, Branch: row.Branch, Question: row.Question, Unpacked: row.Returned, Now: e.Now(),
	}))
	return err
}

// tell is move with a word in chat, for an end that no card tells of.
func (e *Executor) tell(ctx context.Context, row store.AerieRun) error {
	notice := change.Notice{
		Key: fmt.Sprintf("executor %d %d %s", row.ID, len(row.More), row.State), To: row.Origin, Subject: fmt.Sprint("run ", row.ID),
		Text: fmt.Sprintf("Run %d is %s.", row.ID, row.State), Sections: []change.Section{{Title: "How it stands", Body: e.view(row).String()}},
	}
	if row.State != Complete {
		notice.Topic = change.Failures
	} else {
		notice.Prose = row.Summary
	}
	if err := e.Notify(ctx, notice); err != nil {
		return err
	}
	return e.move(ctx, row)
}

func (e *Executor) takeLogs(ctx context.Context, row store.AerieRun) error {
	chunks, err := e.store().TakeLogs(ctx, row.ID)
	if err != nil {
		return err
	}
	if len(chunks) == 0 {
		return nil
	}
	log, err := folder(e.dir).openLog(row.ID)
	if err != nil {
		return err
	}
	_, err = log.Write(slices.Concat(chunks...))
	return errors.Join(err, log.Close(), trimLog(log.Name(), logEnd))
}

func (e *Executor) silent(row store.AerieRun) bool {
	now := heartbeatSeen{row.Beats, row.Version, e.Now()}
	stored, _ := e.lastBeats.Load(row.ID)
	last, _ := stored.(heartbeatSeen)
	silent := last.beats == now.beats && last.version == now.version
	if silent && now.at.Sub(last.at) <= lease {
		return false
	}
	e.lastBeats.Store(row.ID, now)
	return silent
}

// lost deals with a run that has given no sign of life. A queued one may just be waiting.
func (e *Executor) lost(ctx context.Context, row *store.AerieRun) error {
	if row.State != Queued {
		row.State, row.Error = Abandoned, "its worker on "+row.Machine+" stopped answering"
		return e.tell(ctx, *row)
	}
	job, err := e.Queue.JobGet(ctx, row.Job)
	if err == nil && job.FinalizedAt == nil && job.State != rivertype.JobStateRunning {
		return nil
	}
	// A worker took the job and died. A second job is harmless, since a run is claimed once.
	return pgx.BeginFunc(ctx, e.DB.Service, func(tx pgx.Tx) error { return e.enqueue(ctx, tx, row.ID, row.Repo, row.Isolated) })
}

// follow brings a run that awaits approval into line with its card.
func (e *Executor) follow(ctx context.Context, row store.AerieRun) error {
	p, err := e.Gate.WithoutDiff(ctx, row.Proposal)
	if err != nil {
		return err
	}
	if p.State.Open() {
		return nil
	}
	switch p.State {
	case change.Superseded:
		row.Proposal = p.SupersededBy
	case change.Applied:
		row.State = Complete
	case change.Stale, change.Failed, change.Refused:
		if p.State == change.Stale && e.mayRedo(row) {
			return e.redo(ctx, row, p.Outcome)
		}
		row.State, row.Error = Blocked, p.Outcome
		return e.tell(ctx, row)
	default:
		if p.State == change.Rejected && p.Outcome != "" && !row.Cancelled {
			// An owner who clears the whole inbox wants no more of it.
			if withOthers, err := e.Gate.RejectedWithOthers(ctx, p.ID); err != nil {
				return err
			} else if !withOthers {
				return e.revise(ctx, row, p)
			}
		}
		if row.State, row.Error = Abandoned, fmt.Sprintf("its proposal %d was %s", p.ID, p.State); p.Outcome != "" {
			row.Error += ": " + p.Outcome
		}
	}
	return e.move(ctx, row)
}
