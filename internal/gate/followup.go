package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/store"
	"aerie/internal/platform/logs"
)

// A follow-up that fails is tried again ever less often. The owner hears of it after a few
// failures, and it is given up after about a day.
const (
	failuresUntilTold = 3
	mostFailures      = 32
)

// followUp files the follow-ups that are due, in order and each once. One that fails holds up no
// other. The caller holds no target's lock. If another call is already at it, that one files them all.
func (g *Gate) followUp(ctx context.Context) (failures error) {
	if !g.following.TryLock() {
		return nil
	}
	defer g.following.Unlock()
	for after := int64(0); ; {
		rows, err := g.store.DueFollowUps(ctx, store.DueFollowUpsParams{After: after, Now: g.Now()})
		if err != nil || len(rows) == 0 {
			return errors.Join(failures, err)
		}
		for _, row := range rows {
			if err := logs.CatchPanic(g.Log, func() error { return g.fileFollowUp(ctx, row) }); err != nil {
				failures = errors.Join(failures, err, g.postpone(ctx, row, err))
			}
			after = row.ID
		}
	}
}

func (g *Gate) fileFollowUp(ctx context.Context, row store.AerieFollowUp) error {
	parent, err := g.WithBody(ctx, row.ProposalID)
	if err != nil {
		return err
	}
	d := &draft{queued: row.ID}
	if d.Request, err = g.FollowUp(row); err != nil {
		return err
	}
	if row.Replaces {
		d.succeed(parent, "a hook reformatted it")
		d.Reason = text.Clip(fmt.Sprintf("This is #%d as the pre-commit hook formats it. %s", parent.ID, parent.Reason), change.MaxReason)
		d.reformatted = true
	} else if d.follows, d.Origin = parent.ID, (change.Origin{Actor: change.Actor{ID: system.name}}); row.SameYes {
		d.sameYes = decider{parent.DecidedBy, parent.DecidedVia}
	}
	if d.Rollback {
		if err := g.rollsBack(ctx, d, parent.Follows); err != nil {
			return err
		}
	}
	if d.Activation != nil && d.Activation.RollsBack {
		if err := g.keepLastGood(ctx, d.Changes); err != nil {
			return err
		}
	}
	// One that is invalid is on record, and is not tried again. A conflict, such as a root that is away, may pass.
	if p, _, err := g.propose(ctx, d); err != nil && (!change.Actionable(err) || (p.ID == 0 && errors.Is(err, change.ErrConflict))) {
		return err
	}
	return g.store.DropFollowUp(ctx, row.ID)
}

// rollsBack makes the draft the rollback of a proposal. A rollback restores only the files that were
// activated, so a proposal that did more is not undone by it, and keeps its own undo.
func (g *Gate) rollsBack(ctx context.Context, d *draft, id int64) error {
	written, err := g.WithBody(ctx, id)
	if err != nil {
		return err
	}
	if d.undoes = id; written.Again.SQL != "" || len(written.Files) > len(d.Changes) {
		d.Reversal = &change.Reversal{Findings: []change.Finding{
			change.Found(change.LevelNote, "health", "the rest of #%d stays, and undo %d takes that back", id, id),
		}}
	}
	return nil
}

// keepLastGood makes an activation's rollback pass over versions that were written and never activated.
func (g *Gate) keepLastGood(ctx context.Context, activated []change.FileChange) error {
	for i, f := range activated {
		last, err := g.Newest(ctx, f.Path.File, change.Origin{Actor: change.Actor{ID: system.name}})
		if err == nil && last.ID != 0 && last.State != change.Applied {
			last, err = g.WithBody(ctx, last.ID)
		}
		if err != nil {
			return err
		}
		if at := change.IndexOf(last.Again.Changes, f.Path.File); at >= 0 && last.Again.Activation != nil {
			if earlier := last.Again.Changes[at]; earlier.After == f.Before && earlier.Before != f.After {
				activated[i].Before = earlier.Before
			}
		}
	}
	return nil
}

func (g *Gate) postpone(ctx context.Context, row store.AerieFollowUp, cause error) error {
	words := text.Safe("what follows from it cannot be proposed: " + cause.Error())
	return g.transact(ctx, func(t *transaction) error {
		if row.Failures++; row.Failures >= mostFailures {
			return errors.Join(t.DropFollowUp(ctx, row.ID),
				t.append(ctx, change.Event{Type: change.EventInvalid, Actor: system.name, Detail: fmt.Sprintf("given up for proposal %d: %s", row.ProposalID, words)}))
		}
		pause := min(time.Second<<row.Failures, time.Hour)
		err := t.PostponeFollowUp(ctx, store.PostponeFollowUpParams{ID: row.ID, Failure: words, RetryAt: t.now.Add(pause)})
		if err != nil {
			return err
		}
		if row.Failures != failuresUntilTold {
			return nil
		}
		return t.append(ctx, change.Event{Type: change.EventStuck, Proposal: row.ProposalID, Actor: system.name, Detail: words})
	})
}
