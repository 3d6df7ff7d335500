package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/gate/store"
)

// queueFollowUps stores what a proposal leads to, in the transaction that ends it.
func (t *transaction) queueFollowUps(ctx context.Context, id int64, followUps []change.FollowUp) error {
	for _, f := range followUps {
		request, err := json.Marshal(f.Request)
		if err == nil {
			err = t.QueueFollowUp(ctx, store.QueueFollowUpParams{ProposalID: id, Request: request, SameYes: f.SameYes})
		}
		if err != nil {
			return fmt.Errorf("store a follow-up of proposal %d: %w", id, err)
		}
	}
	return nil
}

// followUp files the queued follow-ups in order, each once. The caller holds no target's
// lock. If another call is already at it, that one files them all.
func (g *Gate) followUp(ctx context.Context) error {
	if !g.following.TryLock() {
		return nil
	}
	defer g.following.Unlock()
	for {
		row, err := g.store.NextFollowUp(ctx)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("read the follow-ups: %w", err)
		}
		parent, err := g.Get(ctx, row.ProposalID)
		if err != nil {
			return err
		}
		d := &draft{follows: parent.ID, queued: row.ID}
		if err := json.Unmarshal(row.Request, &d.Request); err != nil {
			return err
		}
		if d.Origin = (change.Origin{Actor: change.Actor{ID: system}}); row.SameYes {
			d.sameYes = parent.DecidedBy
		}
		// One that cannot be filed is on record, and is not tried again.
		if _, _, err := g.propose(ctx, d); err != nil && !change.Actionable(err) {
			return err
		}
		if err := g.store.DropFollowUp(ctx, row.ID); err != nil {
			return err
		}
	}
}
