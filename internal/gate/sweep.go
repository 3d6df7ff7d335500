package gate

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/platform/logs"
)

// Sweep settles what was cut off, gives each proposal one reminder in the last quarter of its time,
// and expires those whose time is up. No failure among these holds up the rest. Before it expires any
// it calls catchUp, and if that fails it expires none: a yes may be waiting on a chat server.
func (g *Gate) Sweep(ctx context.Context, catchUp func(context.Context) error) error {
	const startsWithin = time.Minute
	g.LearnSecrets()
	return errors.Join(g.recoverAll(ctx, g.Now().Add(-startsWithin)), g.followUp(ctx), g.expire(ctx, catchUp))
}

// SweepPause says how long the next Sweep may wait at most.
func (g *Gate) SweepPause() time.Duration {
	return max(g.settings.Load().ExpireAfter/16, 100*time.Millisecond)
}

func (g *Gate) expire(ctx context.Context, catchUp func(context.Context) error) (failures error) {
	open, err := g.store.Open(ctx)
	if err != nil {
		return fmt.Errorf("list the open proposals: %w", err)
	}
	now := g.Now()
	var due []int64
	for _, row := range open {
		left := row.ExpiresAt.Sub(now)
		switch {
		case change.State(row.State) != change.Pending:
		case left <= 0:
			due = append(due, row.ID)
		case !row.Reminded && left <= min(row.ExpiresAt.Sub(row.CreatedAt)/4, 24*time.Hour):
			failures = errors.Join(failures, g.remind(ctx, row.ID, row.Title))
		}
	}
	if len(due) == 0 {
		return failures
	}
	if err := catchUp(ctx); err != nil {
		return errors.Join(failures, fmt.Errorf("expiry waits for chat: %w", err))
	}
	for _, id := range due {
		p, err := g.WithoutDiff(ctx, id)
		if err == nil {
			err = logs.CatchPanic(g.Log, func() error { return g.close(ctx, p, change.Expired, system, "") })
		}
		failures = errors.Join(failures, err)
	}
	return failures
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
		return t.append(ctx, change.Event{Type: change.EventReminded, Proposal: id, Actor: system.name, Detail: title, Digest: digest})
	})
}
