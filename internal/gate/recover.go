package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/store"
	"aerie/internal/platform/logs"
)

// recoverAll takes up all that was begun and that nobody is at work on: after a crash, after the
// database went away, or because it was stuck. One proposal's failure holds up no other. An `auto`
// proposal counts as cut off if it was filed before the given time and is still pending.
func (g *Gate) recoverAll(ctx context.Context, filedBefore time.Time) (failures error) {
	ids, err := g.store.Unfinished(ctx, filedBefore)
	if err != nil {
		return fmt.Errorf("list the unfinished proposals: %w", err)
	}
	for _, id := range ids {
		err := logs.CatchPanic(g.Log, func() error { return g.takeUp(ctx, id) })
		if err != nil && !errors.Is(err, change.ErrConflict) { // After a conflict, the proposal's state says the rest.
			failures = errors.Join(failures, fmt.Errorf("proposal %d: %w", id, err), g.markStuck(ctx, id, err))
		}
	}
	return failures
}

func (g *Gate) takeUp(ctx context.Context, id int64) error {
	ctx = context.WithoutCancel(ctx)
	p, err := g.WithoutDiff(ctx, id)
	if err != nil {
		return err
	}
	lock := g.lock(p.Locks...)
	if !lock.TryLock() {
		return nil
	}
	defer lock.Unlock()
	if p, err = g.WithBody(ctx, id); err != nil {
		return err
	}
	switch {
	case p.Restoring:
		return g.restore(ctx, p)
	case p.State == change.Applying:
		return g.recover(ctx, p)
	case p.State != change.Pending || !p.Auto:
		return nil
	case p.YesFrom != 0:
	case p.Recorded(), g.assessor.Classify(p.Paths, p.Origin).Auto:
		return g.applyPending(ctx, p, automatic(p))
	case p.Follows == 0 || p.Retries != 0: // A retry needs a yes of its own.
		return g.Note(ctx, change.Event{Type: change.EventHeld, Proposal: p.ID, Actor: system.name, Detail: "the service stopped before it was applied"})
	}
	parent, err := g.Get(ctx, cmp.Or(p.YesFrom, p.Follows))
	if err != nil {
		return err
	}
	return g.applyPending(ctx, p, decider{parent.DecidedBy, parent.DecidedVia})
}

// recover settles an applying proposal. The caller holds its lock.
func (g *Gate) recover(ctx context.Context, p change.Proposal) error {
	count, err := g.store.CountRecovery(ctx, store.CountRecoveryParams{ID: p.ID, Step: 1})
	if err != nil {
		return fmt.Errorf("recover proposal %d: %w", p.ID, err)
	}
	p.Recoveries = int(count)
	result, failure := g.parts.Targets[p.Kind].Recover(ctx, g.withJournal(p))
	if errors.Is(failure, change.ErrUnsettled) { // That was no crash, and so does not count.
		if _, err := g.store.CountRecovery(ctx, store.CountRecoveryParams{ID: p.ID, Step: -1}); err != nil {
			return err
		}
	}
	return g.finish(ctx, p, result, failure)
}

func (g *Gate) withJournal(p change.Proposal) change.Proposal {
	p.SaveCheckpoint = func(ctx context.Context, checkpoint []byte) error {
		return g.store.SaveCheckpoint(ctx, store.SaveCheckpointParams{ID: p.ID, Checkpoint: checkpoint})
	}
	return p
}

// markStuck stores why a proposal cannot be settled for now. The first time, that is an event.
func (g *Gate) markStuck(ctx context.Context, id int64, cause error) error {
	words := text.Safe(cause.Error())
	return g.transact(ctx, func(t *transaction) error {
		before, err := t.MarkStuck(ctx, store.MarkStuckParams{ID: id, Stuck: words})
		if err != nil {
			return err
		}
		if len(before) == 0 || before[0] != "" {
			return nil
		}
		return t.append(ctx, change.Event{Type: change.EventStuck, Proposal: id, Actor: system.name, Detail: words})
	})
}

// Stuck says, a line each, what Aerie keeps trying to finish and why it cannot.
func (g *Gate) Stuck(ctx context.Context) (lines []string, err error) {
	rows, err := g.store.Stuck(ctx, failuresUntilTold)
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("proposal %d is not settled: %s", row.ID, row.Stuck))
	}
	return lines, err
}
