package gate

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/gate/store"
)

// Placement says how a file that has just appeared came to be there. Its values are public.
type Placement string

// The kinds of placement. It is unknown while a proposal is at work on the file.
const (
	PlacedByGate     Placement = "gate"
	PlacedOutside    Placement = "outside"
	PlacementUnknown Placement = "unknown"
)

// Placed tells a guard whether a new file is one that the owner has approved.
func (g *Gate) Placed(ctx context.Context, file string) (Placement, error) {
	atWork, err := g.store.AtWorkOn(ctx, store.AtWorkOnParams{Files: []string{file}})
	if err != nil || atWork != 0 {
		return PlacementUnknown, err
	}
	approved, err := g.lastApproved(ctx, file)
	now, isText := readText(file)
	byGate := isText && approved != nil && string(now) == string(approved)
	if errors.Is(err, pgx.ErrNoRows) { // The gate keeps no bytes of this file, so its last proposal must tell.
		var last change.Proposal
		last, err = g.proposal(g.store.NewestFrom(ctx, store.NewestFromParams{File: file, Origin: []byte("{}")}))
		byGate = last.State == change.Applied && g.Now().Sub(last.DecidedAt) < 5*time.Minute
	}
	switch {
	case err != nil && !errors.Is(err, pgx.ErrNoRows):
		return PlacementUnknown, err
	case byGate:
		return PlacedByGate, nil
	}
	return PlacedOutside, nil
}
