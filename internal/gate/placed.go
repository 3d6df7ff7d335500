package gate

import (
	"context"
	"time"

	"aerie/internal/change"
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
	atWork, err := g.AtWorkOn(ctx, 0, file)
	if err != nil || atWork != 0 {
		return PlacementUnknown, err
	}
	approved, err := g.Approved.Last(ctx, change.Path{File: file})
	byGate := approved.Exists() && approved.OnDisk(file)
	if err == nil && !approved.Known { // The gate keeps no version of this file, so its last proposal must tell.
		var last change.Proposal
		last, err = g.Newest(ctx, file, change.Origin{})
		byGate = last.State == change.Applied && g.Now().Sub(last.DecidedAt) < 5*time.Minute
	}
	switch {
	case err != nil:
		return PlacementUnknown, err
	case byGate:
		return PlacedByGate, nil
	}
	return PlacedOutside, nil
}
