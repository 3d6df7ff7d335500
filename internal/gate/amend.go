package gate

import (
	"context"

	"aerie/internal/change"
	"aerie/internal/gate/amend"
)

// Amendable returns a proposal with its Body, and an error unless the decision's maker may edit it now.
func (g *Gate) Amendable(ctx context.Context, id int64, d change.Decision) (change.Proposal, error) {
	if _, err := g.decidable(ctx, id, d, ownerOnly("edit")); err != nil {
		return change.Proposal{}, err
	}
	p, err := g.WithBody(ctx, id)
	if err != nil {
		return p, err
	}
	return p, amend.Check(p)
}

// Amend replaces a pending proposal with the owner's version of it, and returns that. The replacement is checked like
// any other, and always waits for a yes. After an error, such as its refusal, the first proposal waits as before.
// Asking for the same again returns the same replacement.
func (g *Gate) Amend(ctx context.Context, id int64, d change.Decision, a amend.Amendment, from change.Origin) (change.Proposal, error) {
	p, notAmendable := g.Amendable(ctx, id, d)
	if notAmendable != nil && !p.Amended() {
		return change.Proposal{}, notAmendable
	}
	req, difference, err := amend.Apply(p, a)
	if err != nil {
		return change.Proposal{}, err
	}
	from.Actor = d.By
	req.Origin = from.Reusing(p.Origin, change.Edited)
	next := &draft{Request: req, amendment: difference, inherited: amend.Inherited(p, req), provenance: p.Provenance}
	if notAmendable != nil {
		earlier, err := g.Get(ctx, p.SupersededBy)
		if err == nil && (g.examine(ctx, next) != nil || next.digest != earlier.Digest) {
			return change.Proposal{}, notAmendable
		}
		return earlier, err
	}
	filed, _, err := g.file(ctx, next)
	if err == nil && filed.State == change.Refused {
		return change.Proposal{}, change.Errorf(change.ErrInvalid, "your version of proposal %d was refused: %s", id, filed.Outcome).Hintf("mend that; the proposal still waits as it was")
	}
	return filed, err
}
