package gate

import (
	"context"
	"errors"
	"fmt"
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

// Undo proposes the inverse of an applied proposal, and returns the new one. That is
// applied at once if an approver asks, it is free, and the files are as they were left.
// If the proposal already has an undo that is open or applied, Undo returns that.
func (g *Gate) Undo(ctx context.Context, id int64, d change.Decision, from change.Origin) (change.Proposal, error) {
	p, err := g.decidable(ctx, id, d, ownerOnly("undo"))
	if err != nil {
		return p, err
	}
	if p.State != change.Applied {
		return p, change.Errorf(change.ErrConflict, "proposal %d is %s, so there is nothing to undo", id, p.State).Hintf("only an applied proposal can be undone")
	}
	lock := g.lock(fmt.Sprint("undo ", id))
	lock.Lock()
	defer lock.Unlock()
	earlier, err := g.inForce(ctx, g.store.LiveUndo, id)
	if err != nil {
		return p, err
	}
	if earlier.ID != 0 {
		return g.Get(ctx, earlier.ID)
	}
	_, req, err := g.requests(ctx, id)
	if err != nil {
		return p, err
	}
	if req == nil {
		return p, change.Errorf(change.ErrConflict, "proposal %d cannot be undone: it has no inverse, such as a down script", id).Hintf("propose the change that you want instead")
	}
	inverse := &draft{Request: *req, undoes: id, atOnce: d.By.Approver}
	if d.By.Approver {
		// Where only a task may write, an approver may still take back what it wrote.
		from.Task = p.Origin.Task
	}
	from.Actor = d.By
	inverse.Title, inverse.Reason, inverse.Origin = text.Clip(fmt.Sprintf("undo #%d: %s", id, p.Title), change.MaxTitle), d.Reason, from
	return g.follow(ctx, p, inverse)
}

// Retry files the change of a proposal that ended unapplied again, on the files as they
// are now, and returns the new proposal. That needs its own yes.
func (g *Gate) Retry(ctx context.Context, id int64, d change.Decision, from change.Origin) (change.Proposal, error) {
	p, err := g.decidable(ctx, id, d, ownerOnly("retry"))
	if err != nil {
		return p, err
	}
	if !p.State.Retryable() {
		return p, change.Errorf(change.ErrConflict, "proposal %d is %s, so it cannot be retried", id, p.State).
			Hintf("only a failed, stale, expired, rejected or withdrawn proposal can")
	}
	earlier, err := g.inForce(ctx, g.store.LiveRetry, id)
	if err != nil {
		return p, err
	}
	if earlier.ID != 0 {
		return g.Get(ctx, earlier.ID)
	}
	req, _, err := g.requests(ctx, id)
	if err != nil {
		return p, err
	}
	again := &draft{Request: *req, retries: id, undoes: p.Undoes}
	if p.Origin.Task == change.Watcher {
		from.Task = change.Watcher
	}
	if p.Observed && p.State != change.Rejected { // its files were not put back
		again.Outside, from = change.WatchNotify, p.Origin
	} else {
		from.Actor = d.By
	}
	if again.Title, again.Reason, again.Origin = p.Title, p.Reason, from; p.Observed && again.Outside == "" {
		again.Reason = "This writes again what was changed outside Aerie and then put back."
	}
	return g.follow(ctx, p, again)
}

// UndoOf returns the number of a proposal's undo that is open or in force, or 0.
func (g *Gate) UndoOf(ctx context.Context, id int64) int64 {
	undo, _ := g.inForce(ctx, g.store.LiveUndo, id) // Without an answer, there is none to show.
	return undo.ID
}

// inForce returns the proposal that find gives for id, unless it has been taken back and still is.
// With none, its number is 0.
func (g *Gate) inForce(ctx context.Context, find func(context.Context, int64) (store.AerieProposal, error), id int64) (store.AerieProposal, error) {
	found, err := find(ctx, id)
	if errors.Is(err, pgx.ErrNoRows) {
		return store.AerieProposal{}, nil
	}
	if err != nil {
		return store.AerieProposal{}, err
	}
	undo, err := g.inForce(ctx, g.store.LiveUndo, found.ID)
	if err != nil {
		return store.AerieProposal{}, err
	}
	if change.State(undo.State) == change.Applied {
		return store.AerieProposal{}, nil
	}
	return found, nil
}

// follow proposes a draft that comes from p. If it cannot be filed, it returns p.
func (g *Gate) follow(ctx context.Context, p change.Proposal, d *draft) (change.Proposal, error) {
	next, _, err := g.propose(ctx, d)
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

func (g *Gate) requests(ctx context.Context, id int64) (again, undo *change.Request, err error) {
	row, err := g.store.Requests(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	if again, err = unpackJSON[*change.Request](ctx, g, id, row.Again); err != nil {
		return nil, nil, err
	}
	undo, err = unpackJSON[*change.Request](ctx, g, id, row.Undo)
	return again, undo, err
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
	if err := g.parts.Targets[p.Kind].Discard(ctx, p); err != nil {
		g.Log.WarnContext(ctx, "a closed proposal could not be cleared away", "id", p.ID, "err", err)
	}
}
