package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/store"
)

// Reject closes a pending proposal with the owner's reason. If it is an observed one, its
// files are put back.
func (g *Gate) Reject(ctx context.Context, id int64, d change.Decision) (change.Proposal, error) {
	p, err := g.decidable(ctx, id, d, ownerOnly("reject"))
	if err != nil {
		return p, err
	}
	if p.Observed {
		err = g.rejectObserved(context.WithoutCancel(ctx), p, d)
	} else {
		err = g.close(ctx, p, change.Rejected, person(d.By), d.Reason)
	}
	if err != nil {
		now, _ := g.Get(ctx, id) // Without it, the error says enough.
		return now, err
	}
	return g.outcome(ctx, id, change.Rejected)
}

// Withdraw closes a pending proposal for its proposer, or for the owner.
func (g *Gate) Withdraw(ctx context.Context, id int64, d change.Decision) (change.Proposal, error) {
	p, err := g.decidable(ctx, id, d, func(by change.Actor, p change.Proposal) error { return mayTakeBack(by, p, "withdraw") })
	if err == nil {
		err = g.close(ctx, p, change.Withdrawn, person(d.By), d.Reason)
	}
	if err != nil {
		return p, err
	}
	return g.outcome(ctx, id, change.Withdrawn)
}

// Retry files the change of a proposal that ended unapplied again, on the files as they
// are now, and returns the new proposal. That needs its own yes. A rewind or a stale undo is worked out anew.
func (g *Gate) Retry(ctx context.Context, id int64, d change.Decision, from change.Origin) (change.Proposal, error) {
	return g.retry(ctx, id, d, from, false)
}

// RetryOverEdits is Retry, except that an edit whose old text is gone does not fail. Its lines
// are proposed as it would have left them, with a warning if that replaces later edits to them.
// Any undo is worked out anew.
func (g *Gate) RetryOverEdits(ctx context.Context, id int64, d change.Decision, from change.Origin) (change.Proposal, error) {
	return g.retry(ctx, id, d, from, true)
}

func (g *Gate) retry(ctx context.Context, id int64, d change.Decision, from change.Origin, overEdits bool) (change.Proposal, error) {
	p, err := g.decidable(ctx, id, d, ownerOnly("retry"))
	if err != nil {
		return p, err
	}
	if !p.State.Retryable() {
		return p, change.Errorf(change.ErrConflict, "proposal %d is %s, so it cannot be retried", id, p.State).
			Hintf("only a failed, stale, expired, rejected or withdrawn proposal can")
	}
	earlier, err := g.store.LiveRetry(ctx, id)
	if err != nil {
		return p, err
	}
	if earlier != 0 {
		return g.Get(ctx, earlier)
	}
	filed, err := g.WithBody(ctx, id)
	if err != nil {
		return p, err
	}
	if filed.CanReverseAnew() && (p.Undoes == 0 || p.State == change.Stale || overEdits) {
		return g.reverseAnew(ctx, filed, d.By, from)
	}
	if len(p.TakesBack) > 0 {
		if err := g.reroute(filed.Again.Changes); err != nil {
			return p, err
		}
	}
	again := &draft{Request: filed.Again, retries: id, undoes: p.Undoes, follows: p.Follows, provenance: p.Provenance, titleMade: p.TitleMade}
	if p.Origin.Task == change.Watcher || (p.Origin.Task == change.Rewind && d.By.Approver) {
		from.Task = p.Origin.Task
	}
	if p.Observed && p.State != change.Rejected { // its files were not put back
		again.Outside, from = change.WatchNotify, p.Origin
	} else {
		from.Actor = d.By
		from = from.Reusing(p.Origin, change.Retried)
	}
	if again.Title, again.Reason, again.Origin = p.Title, p.Reason, from; p.Observed && again.Outside == "" {
		again.Reason = "This writes again what was changed outside Aerie and then put back."
	}
	whole := *again
	next, err := g.follow(ctx, p, again)
	unfiled := next.ID == p.ID && change.Actionable(err)
	if !overEdits || !unfiled || !slices.ContainsFunc(whole.Edits, func(e change.Edit) bool { return e.Old != nil }) {
		return next, err
	}
	whole.Changes, whole.Edits = filed.Files, nil
	return g.follow(ctx, p, &whole)
}

// reverseAnew retries an undo or a rewind by working it out again, since its old diff may fit the files no more.
func (g *Gate) reverseAnew(ctx context.Context, p change.Proposal, by change.Actor, from change.Origin) (change.Proposal, error) {
	from.Actor = by
	from = from.Reusing(p.Origin, change.Retried)
	if p.Undoes == 0 {
		next, _, err := g.rewind(ctx, *p.Again.Reversal.Asked, &draft{Request: change.Request{Title: p.Title, Reason: p.Reason, Origin: from}, retries: p.ID})
		return followed(p, next, err)
	}
	undone, err := g.Get(ctx, p.Undoes)
	if err != nil {
		return p, err
	}
	return g.undo(ctx, undone, change.Decision{By: by, Reason: p.Reason}, from, p.ID)
}

// follow proposes a draft that comes from p. If it cannot be filed, it returns p.
func (g *Gate) follow(ctx context.Context, p change.Proposal, d *draft) (change.Proposal, error) {
	next, _, err := g.propose(ctx, d)
	return followed(p, next, err)
}

// followed turns the result of proposing what comes from p into that of a decision on p.
func followed(p, next change.Proposal, err error) (change.Proposal, error) {
	switch {
	case change.Actionable(err) && next.ID == 0:
		return p, change.Errorf(change.ErrConflict, "%v", err).Hintf("%s", change.Hint(err))
	case err == nil && !next.State.Open() && next.State != change.Applied:
		return next, next.Unmet(change.Applied)
	}
	return next, err
}

func ownerOnly(verb string) func(change.Actor, change.Proposal) error {
	return func(by change.Actor, _ change.Proposal) error {
		if by.Owner {
			return nil
		}
		return notOwner(by, verb)
	}
}

// decidable returns the proposal if may allows the decision, and records it if not.
func (g *Gate) decidable(ctx context.Context, id int64, d change.Decision, may func(change.Actor, change.Proposal) error) (change.Proposal, error) {
	p, err := g.Get(ctx, id)
	if err != nil {
		return p, err
	}
	if why := may(d.By, p); why != nil {
		return p, g.ignore(ctx, p, d.By, why)
	}
	if d.Digest != "" && d.Digest != p.Digest {
		return p, g.ignore(ctx, p, d.By, otherDigest(p))
	}
	return p, checkReason(d.Reason)
}

// outcome returns the proposal as it stands, with an error unless it is in the wanted state.
func (g *Gate) outcome(ctx context.Context, id int64, want change.State) (change.Proposal, error) {
	p, err := g.Get(ctx, id)
	if err != nil {
		return p, err
	}
	return p, p.Unmet(want)
}

// close ends a proposal unapplied. It does nothing to one that is no longer pending.
func (g *Gate) close(ctx context.Context, p change.Proposal, state change.State, by decider, outcome string) error {
	var closed bool
	err := g.transact(ctx, func(t *transaction) (err error) {
		closed, err = t.close(ctx, p, state, by, outcome)
		return err
	})
	if err == nil && closed {
		g.discard(ctx, p)
	}
	return err
}

func (t *transaction) close(ctx context.Context, p change.Proposal, state change.State, by decider, outcome string) (closed bool, err error) {
	outcome = text.Safe(strings.TrimSpace(outcome))
	_, err = t.Close(ctx, store.CloseParams{ID: p.ID, State: string(state), Actor: text.Line(by.name, 200), Via: string(by.via), Now: t.now, Outcome: outcome})
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("close proposal %d: %w", p.ID, err)
	}
	detail := p.Title
	if outcome != "" {
		detail += ": " + outcome
	}
	return true, t.append(ctx, change.Event{Type: change.EventType(state), Proposal: p.ID, Actor: by.name, Detail: detail, Digest: p.Digest})
}

func (g *Gate) discard(ctx context.Context, p change.Proposal) {
	target, wantsToKnow := g.parts.Targets[p.Kind].(Discarder)
	if !wantsToKnow {
		return
	}
	if err := target.Discard(ctx, p); err != nil {
		g.Log.WarnContext(ctx, "a closed proposal could not be cleared away", "id", p.ID, "err", err)
	}
}
