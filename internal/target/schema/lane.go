package schema

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
)

// lane is a queue of rehearsals, of which one runs at a time. There are several,
// so that a slow script that nobody has approved holds up only others of its own kind.
type lane int

const (
	agentLane    lane = iota // what an agent or a task proposes
	ownerLane                // what the owner proposes, undoes or retries
	approvalLane             // what has just been given a yes
	trialLane                // what Aerie tries of its own writes
	laneCount
)

// laneFor picks the lane of a new proposal. One that replaces an approved script is planned while
// that approval is in hand, and so stays in its lane.
func (t *Target) laneFor(req change.Request) lane {
	replaced := t.replaced.Load()
	switch {
	case replaced != nil && *replaced == req.SQL && t.replaced.CompareAndSwap(replaced, nil):
		return approvalLane
	case req.Origin.Actor.Owner || req.Origin.Actor.Approver:
		return ownerLane
	}
	return agentLane
}

// OnCopy calls work with the login to a throwaway copy of public, which it may change as it likes.
func (t *Target) OnCopy(ctx context.Context, work func(*pgx.ConnConfig) error) error {
	return t.inLane(ctx, trialLane, func(s stage) error { return work(s.login) })
}

// inLane waits for its turn, calls work with a fresh copy, and removes the copy.
func (t *Target) inLane(ctx context.Context, l lane, work func(stage) error) error {
	t.lanes[l].Lock()
	defer t.lanes[l].Unlock()
	prefix, err := t.prefix(ctx)
	if err != nil {
		return err
	}
	prefix = fmt.Sprintf("%s%d_", prefix, l)
	s, err := t.build(ctx, prefix, t.live("aerie rehearsal"))
	if err == nil {
		err = work(s)
	}
	if err := t.removeCopies(context.WithoutCancel(ctx), prefix); err != nil {
		return err
	}
	return err
}
