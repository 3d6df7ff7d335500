package gate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate/store"
)

// EventRejectedAll follows, in the record, the rejections that RejectAll made. Subscribers are
// told of it in their place, and get the proposals from RejectedWith.
const EventRejectedAll change.EventType = "rejected_all"

// Selection narrows RejectAll. The zero value takes all that is pending.
type Selection struct {
	// From is a proposer, by its id or as a proposal shows it.
	From string
	// UpTo leaves the proposals that were made after it.
	UpTo *time.Time
	// Except are proposals to pass over.
	Except []int64
}

// Rejections says what RejectAll did. Its JSON form is public.
type Rejections struct {
	Rejected []int64 `json:"rejected"`
	Observed []int64 `json:"observed" doc:"Left pending, since rejecting one would undo an edit made outside Aerie"`
	// Newer are those that were left for being made after UpTo.
	Newer []int64 `json:"-"`
	// Event is the number of its EventRejectedAll, or 0 if nothing was rejected.
	Event int64 `json:"-"`
}

// RejectAll rejects every selected pending proposal, or after an error none. It never
// touches a file, and so leaves the observed proposals, whose rejection would.
func (g *Gate) RejectAll(ctx context.Context, d change.Decision, which Selection) (Rejections, error) {
	if !d.By.Owner {
		return Rejections{}, g.ignore(ctx, change.Proposal{}, d.By, notOwner(d.By, "reject"))
	}
	if err := checkReason(d.Reason); err != nil {
		return Rejections{}, err
	}
	pending, err := g.Pending(ctx)
	if err != nil {
		return Rejections{}, err
	}
	done := Rejections{Rejected: []int64{}, Observed: []int64{}}
	var chosen []change.Proposal
	for _, p := range pending {
		switch {
		case slices.Contains(which.Except, p.ID):
		case which.From != "" && which.From != p.Origin.Actor.ID && which.From != p.Origin.Actor.String():
		case p.Observed:
			done.Observed = append(done.Observed, p.ID)
		case which.UpTo != nil && p.CreatedAt.After(*which.UpTo):
			done.Newer = append(done.Newer, p.ID)
		default:
			chosen = append(chosen, p)
		}
	}
	err = g.transact(ctx, func(t *transaction) (err error) {
		done.Rejected, done.Event, err = t.rejectAll(ctx, chosen, d)
		return err
	})
	if err != nil {
		return Rejections{}, fmt.Errorf("reject %d proposals: %w", len(chosen), err)
	}
	for _, p := range chosen {
		if slices.Contains(done.Rejected, p.ID) {
			g.discard(context.WithoutCancel(ctx), p)
		}
	}
	return done, nil
}

func (t *transaction) rejectAll(ctx context.Context, chosen []change.Proposal, d change.Decision) (rejected []int64, seq int64, err error) {
	t.unpublished, rejected = true, []int64{}
	for _, p := range chosen {
		closed, err := t.close(ctx, p, change.Rejected, person(d.By), d.Reason)
		if err != nil {
			return nil, 0, err
		}
		if closed {
			rejected = append(rejected, p.ID)
		}
	}
	if len(rejected) == 0 {
		return rejected, 0, nil
	}
	t.unpublished = false
	err = t.append(ctx, change.Event{Type: EventRejectedAll, Actor: d.By.String(), Detail: fmt.Sprintf("%d rejected at once", len(rejected))})
	return rejected, t.head.seq, err
}

// RejectedWithOthers reports whether a proposal was rejected by RejectAll.
func (g *Gate) RejectedWithOthers(ctx context.Context, id int64) (bool, error) {
	const mostAtOnce = 10_000
	return g.store.RejectedWithOthers(ctx, store.RejectedWithOthersParams{ID: id, Most: mostAtOnce, Type: string(EventRejectedAll)})
}
