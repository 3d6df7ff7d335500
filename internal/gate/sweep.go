package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
)

// Sweep settles applies that were cut off, gives each proposal one reminder in the last
// quarter of its time, and expires those whose time is up. Before it expires any it calls
// catchUp, and if that fails it expires none: a yes may be waiting on a chat server.
func (g *Gate) Sweep(ctx context.Context, catchUp func(context.Context) error) error {
	if err := errors.Join(g.recoverAll(ctx, false), g.followUp(ctx)); err != nil {
		return err
	}
	open, err := g.store.Open(ctx)
	if err != nil {
		return fmt.Errorf("list the open proposals: %w", err)
	}
	now := g.now()
	var due []int64
	for _, row := range open {
		left := row.ExpiresAt.Sub(now)
		switch {
		case change.State(row.State) != change.Pending:
		case left <= 0:
			due = append(due, row.ID)
		case !row.Reminded && left <= min(row.ExpiresAt.Sub(row.CreatedAt)/4, 24*time.Hour):
			if err := g.remind(ctx, row.ID, row.Title); err != nil {
				return err
			}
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

func (g *Gate) remind(ctx context.Context, id int64, title string) error {
	return g.transact(ctx, func(t *transaction) error {
		digest, err := t.Remind(ctx, id)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("remind of proposal %d: %w", id, err)
		}
		return t.append(ctx, change.Event{Type: change.EventReminded, Proposal: id, Actor: system, Detail: title, Digest: digest})
	})
}
