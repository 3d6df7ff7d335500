package gate

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/store"
)

// Approve applies a proposal if the decision is enough for its tier, and returns when
// the work is done. Repeating it is harmless. An answer that is not enough is recorded.
// If the yes carries over to another proposal, Approve returns that one.
func (g *Gate) Approve(ctx context.Context, id int64, d change.Decision) (change.Proposal, error) {
	p, err := g.WithoutDiff(ctx, id)
	if err != nil {
		return p, err
	}
	if why := enough(p, d); why != nil {
		whole, _ := g.Get(ctx, id) // Without it, the error says enough.
		return whole, g.ignore(ctx, p, d.By, why)
	}
	return g.apply(ctx, p, person(d.By))
}

func enough(p change.Proposal, d change.Decision) error {
	short := func(why, answer string) error {
		return change.Errorf(change.ErrForbidden, "proposal %d %s", p.ID, why).Hintf("to apply it, answer: %s %d", answer, p.ID)
	}
	switch {
	case !d.By.Approver && d.By.Owner:
		return change.Errorf(change.ErrForbidden, "proposal %d cannot be confirmed from here: local_approvals is off", p.ID).Hintf("answer its card in chat")
	case !d.By.Approver:
		return notOwner(d.By, "confirm")
	case d.Digest != "" && d.Digest != p.Digest:
		return otherDigest(p)
	case p.State != change.Pending:
		return nil
	case p.Destructive && (!d.Go || !d.Named):
		return short(p.Danger()+", so it needs a typed go with its number", "go")
	case p.Tier != change.Free && !d.Go:
		return short("is in the approval tier, so it needs a typed go", "go")
	case p.NeedsNumber && !d.Named:
		return short(fmt.Sprintf("took the place of proposal %d, so it needs its number", p.Replaces), "go")
	}
	return nil
}

func notOwner(by change.Actor, verb string) error {
	return change.Errorf(change.ErrForbidden, "%s cannot %s a proposal", by, verb).Hintf("wait for the owner to decide")
}

func otherDigest(p change.Proposal) error {
	return change.Errorf(change.ErrConflict, "the digest is not that of proposal %d", p.ID).Hintf("look at it again: aerie show %d", p.ID)
}

// ignore records an answer that did not count, and returns why.
func (g *Gate) ignore(ctx context.Context, p change.Proposal, by change.Actor, why error) error {
	if err := g.Admit(ctx, by, 0); err != nil {
		return err
	}
	if err := g.Note(ctx, change.Event{Type: change.EventIgnored, Proposal: p.ID, Actor: by.String(), Detail: why.Error()}); err != nil {
		return err
	}
	return why
}

// apply acts on a valid yes. It goes on even if the caller leaves.
func (g *Gate) apply(ctx context.Context, p change.Proposal, approver decider) (change.Proposal, error) {
	ctx = context.WithoutCancel(ctx)
	if err := g.applyLocked(ctx, p, approver); err != nil {
		now, _ := g.Get(ctx, p.ID) // Without it, the error says enough.
		return now, err
	}
	if err := g.followUp(ctx); err != nil { // The sweep tries again.
		g.Log.WarnContext(ctx, "a follow-up could not be filed yet", "id", p.ID, "err", err)
	}
	p, err := g.Get(ctx, p.ID)
	if err == nil {
		p, err = g.inItsPlace(ctx, p)
	}
	if err != nil {
		return p, err
	}
	return p, p.Unmet(change.Applied)
}

func (g *Gate) applyLocked(ctx context.Context, p change.Proposal, approver decider) error {
	lock := g.lock(p.Locks...)
	lock.Lock()
	defer lock.Unlock()
	p, err := g.WithBody(ctx, p.ID)
	if err != nil {
		return err
	}
	if p.Restoring {
		if err := g.restore(ctx, p); err != nil {
			return err
		}
	}
	switch p.State {
	case change.Pending:
		return g.applyPending(ctx, p, approver)
	case change.Applying: // Nobody else holds the lock, so it was cut off.
		return g.recover(ctx, p)
	default:
		return nil
	}
}

func (g *Gate) applyPending(ctx context.Context, p change.Proposal, approver decider) error {
	target := g.parts.Targets[p.Kind]
	switch now := g.assessor.Classify(p.Paths, p.Origin); {
	case now.Tier == change.Deny:
		return g.close(ctx, p, change.Refused, system, now.Refusals[0].Message)
	case now.Tier.Above(p.Tier):
		return g.rebase(ctx, p, &change.MovedError{Cause: "its tier became " + string(now.Tier) + " after its diff was posted", Rebased: &p.Again}, decider{})
	}
	// What an unsettled proposal has written must not pass for the owner's edits.
	other, err := g.AtWorkOn(ctx, p.ID, filesOf(p.Paths)...)
	if err != nil {
		return err
	}
	if other != 0 {
		return g.hold(ctx, p, approver, change.Errorf(change.ErrConflict, "proposal %d, on the same file, is not settled yet", other).
			Hintf("see why with aerie doctor, then confirm it again"))
	}
	why, err := g.overtaken(ctx, p)
	if err != nil {
		return err
	}
	if why != "" {
		return g.close(ctx, p, change.Stale, system, why)
	}
	checkpoint, err := target.Prepare(ctx, p)
	if moved, ok := errors.AsType[*change.MovedError](err); ok {
		return g.rebase(ctx, p, moved, approver)
	}
	if err != nil {
		return g.hold(ctx, p, approver, err)
	}
	p.Checkpoint, p.DecidedBy = checkpoint, text.Line(approver.name, 200)
	err = g.transact(ctx, func(t *transaction) error {
		if _, err := t.BeginApply(ctx, store.BeginApplyParams{ID: p.ID, Approver: p.DecidedBy, Via: string(approver.via), Now: t.now, Checkpoint: checkpoint}); err != nil {
			return err
		}
		return t.append(ctx, change.Event{Type: change.EventApproved, Proposal: p.ID, Actor: approver.name, Detail: p.Title, Digest: p.Digest})
	})
	if errors.Is(err, pgx.ErrNoRows) { // it was closed a moment ago
		return nil
	}
	if err != nil {
		return fmt.Errorf("begin to apply proposal %d: %w", p.ID, err)
	}
	result, failure := target.Apply(ctx, g.withJournal(p))
	return g.finish(ctx, p, result, failure)
}

// hold records a yes that cannot be acted on now. The proposal stays pending.
func (g *Gate) hold(ctx context.Context, p change.Proposal, approver decider, cause error) error {
	held := change.Errorf(change.ErrConflict, "proposal %d was not applied, and is still pending: %s", p.ID, text.Safe(cause.Error())).Hintf("%s", change.Hint(cause))
	if err := g.Note(ctx, change.Event{Type: change.EventHeld, Proposal: p.ID, Actor: approver.name, Detail: cause.Error()}); err != nil {
		return err
	}
	return held
}

// finish records how an apply ended.
func (g *Gate) finish(ctx context.Context, p change.Proposal, result change.Result, failure error) error {
	if errors.Is(failure, change.ErrUnsettled) {
		if err := g.markStuck(ctx, p.ID, failure); err != nil {
			return fmt.Errorf("proposal %d is still applying: %w", p.ID, errors.Join(failure, err))
		}
		return change.Errorf(change.ErrConflict, "proposal %d is still applying: %s", p.ID, text.Safe(failure.Error())).
			Hintf("mend that; Aerie then finishes it or puts it back by itself")
	}
	end := store.FinishApplyParams{ID: p.ID, State: string(change.Applied), CommitID: result.Commit, Undoable: result.Undo != nil, Outcome: text.Safe(result.Note)}
	detail := p.Title
	if failure != nil {
		end.State, end.Outcome = string(change.Failed), text.Safe(failure.Error())
		detail = end.Outcome
	} else if result.Commit != "" {
		detail += " (commit " + result.Commit + ")"
	}
	if p.Again.Reversal != nil && failure == nil {
		for _, next := range p.Again.Reversal.Then {
			result.FollowUps = append(result.FollowUps, change.FollowUp{Request: next, SameYes: true})
		}
	}
	stored := end
	stored.Outcome = g.places.Get().StoredWords(end.Outcome)
	err := g.transact(ctx, func(t *transaction) error {
		_, err := t.FinishApply(ctx, stored)
		if err == nil && failure == nil {
			err = t.keepResult(ctx, p, result)
		} else if err == nil {
			err = g.Approved.In(t.tx).SeedPutBack(ctx, p.Paths)
		}
		if err == nil {
			err = g.Writer(t.tx).QueueFollowUps(ctx, p.ID, result.FollowUps)
		}
		if err != nil {
			return err
		}
		return t.append(ctx, change.Event{Type: change.EventType(end.State), Proposal: p.ID, Actor: p.DecidedBy, Detail: detail, Digest: p.Digest})
	})
	if err != nil {
		return fmt.Errorf("record the end of proposal %d: %w", p.ID, err)
	}
	g.Log.InfoContext(ctx, "proposal "+end.State, "id", p.ID, "commit", result.Commit, "cause", end.Outcome)
	return nil
}

// keepResult notes what an applied proposal has undone, what undoes it, which outside edits were
// approved with it, and that its files are now the approved ones.
func (t *transaction) keepResult(ctx context.Context, p change.Proposal, result change.Result) error {
	stored, files := t.gate.Writer(t.tx), t.gate.Approved.In(t.tx)
	outside, err := files.OutsideEdits(ctx, result.Files)
	if err == nil {
		err = stored.KeepOutsideEdits(ctx, p, outside)
	}
	if err == nil && len(p.TakesBack) > 0 {
		err = t.MarkUndone(ctx, p.ID)
	}
	if err == nil && result.Undo != nil {
		err = stored.KeepUndo(ctx, p, *result.Undo)
	}
	if err != nil {
		return err
	}
	return files.Keep(ctx, result.Files)
}

func filesOf(paths []change.Path) (files []string) {
	for _, path := range paths {
		files = append(files, path.File)
	}
	return files
}
