package schema

import (
	"context"
	"fmt"

	"aerie/internal/change"
)

// lane is a queue of rehearsals, which has one copy of the database at a time. There are several,
// so that a slow script that nobody has approved holds up only others of its own kind.
type lane int

const (
	agentLane    lane = iota // what an agent or a task proposes
	ownerLane                // what the owner proposes, undoes or retries
	approvalLane             // what has just been given a yes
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

// inLane waits for its turn, calls work with a fresh copy, and removes the copy.
func (t *Target) inLane(ctx context.Context, l lane, work func(stage) error) error {
	t.lanes[l].Lock()
	defer t.lanes[l].Unlock()
	prefix, err := t.prefix(ctx)
	if err != nil {
		return err
	}
	prefix = fmt.Sprintf("%s%d_", prefix, l)
	s, err := t.build(ctx, prefix)
	if err == nil {
		err = work(s)
	}
	if err := t.removeCopies(context.WithoutCancel(ctx), prefix); err != nil {
		return err
	}
	return err
}
