package gate

import (
	"context"
	"fmt"

	"aerie/internal/change"
)

// Sweep settles applies that were cut off, and expires the proposals whose time is up.
// Before it expires any it calls catchUp, and if that fails it expires none: a yes may
// be waiting on a chat server.
func (g *Gate) Sweep(ctx context.Context, catchUp func(context.Context) error) error {
	if err := g.recoverAll(ctx, false); err != nil {
		return err
	}
	open, err := g.store.Open(ctx)
	if err != nil {
		return fmt.Errorf("list the open proposals: %w", err)
	}
	now := g.now()
	var due []int64
	for _, row := range open {
		if change.State(row.State) == change.Pending && !now.Before(row.ExpiresAt) {
			due = append(due, row.ID)
		}
	}
	if len(due) == 0 {
		return nil
	}
	if err := catchUp(ctx); err != nil {
		return fmt.Errorf("expiry waits for chat: %w", err)
	}
	for _, id := range due {
		p, err := g.Get(ctx, id)
		if err != nil {
			return err
		}
		if err := g.close(ctx, p, change.Expired, system, ""); err != nil {
			return err
		}
	}
	return nil
}
