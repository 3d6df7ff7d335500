package gate

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/gate/assess"
	"aerie/internal/gate/store"
)

// draft is a request on its way to being a proposal.
type draft struct {
	change.Request
	undoes, retries, follows int64
	// queued is the follow-up's row that it comes from, and sameYes the approver whose yes it has.
	queued  int64
	sameYes decider
	// moved is set when the gate itself replaces a proposal, and says why.
	moved string
	// approved is the proposal that it replaces, if the yes to that carries over.
	approved *approval
	// atOnce is set when an approver asks for an undo, which is then its own yes.
	atOnce bool
	// reformatted is set when it is what a hook made of a proposal that failed. It needs a yes of its own.
	reformatted bool
	// amendment is set when it is the owner's edit of the proposal that it replaces, and says what differs. It too needs a yes.
	amendment string
	// inherited are findings of that proposal which still hold.
	inherited []change.Finding
	// otherFiles is set when it replaces a proposal about other files, as far as the owner has seen.
	otherFiles bool
	// titleMade is set when it keeps the title that Aerie made for an earlier proposal.
	titleMade bool

	provenance change.Provenance

	plan     change.Plan
	class    assess.Class
	findings []change.Finding
	summary  string
	digest   string
	// secrets are the values that its files of settings hold under the names of secrets.
	secrets []string
}

// succeed makes the draft the gate's own replacement of a proposal that has its Body.
func (d *draft) succeed(p change.Proposal, why string) {
	d.Reversal = p.Again.Reversal
	d.moved, d.undoes, d.retries, d.follows = why, p.Undoes, p.Retries, p.Follows
	d.Title, d.Reason, d.Origin, d.Replaces = p.Title, p.Reason, p.Origin, p.ID
	d.provenance, d.titleMade = p.Provenance, p.TitleMade
}

// takesBack lists the proposals that are undone once it is applied.
func (d *draft) takesBack() []int64 {
	switch {
	case d.Reversal != nil:
		return d.Reversal.Of
	case d.undoes != 0:
		return []int64{d.undoes}
	}
	return nil
}

// Propose files a request. A refusal by policy or a check is a proposal in the state
// refused, not an error. If the same change is already open, Propose returns that one,
// and fresh is false. Under `auto` it returns when the change has been applied, or
// with the proposal and the reason why it was not.
func (g *Gate) Propose(ctx context.Context, req change.Request) (p change.Proposal, fresh bool, err error) {
	if err := change.CheckSize(0, req.Size()); err != nil {
		return p, false, err
	}
	if err := g.Admit(ctx, req.Origin.Actor, req.Size()); err != nil {
		return p, false, err
	}
	return g.propose(ctx, &draft{Request: req})
}

func (g *Gate) propose(ctx context.Context, d *draft) (p change.Proposal, fresh bool, err error) {
	p, fresh, err = g.file(ctx, d)
	// It is no fault of Aerie's own tasks if they find their file up to date.
	if upToDate := errors.Is(err, change.ErrNoChange) && (d.follows != 0 || d.Origin.Task != ""); change.Actionable(err) && !upToDate {
		invalid := change.Event{Type: change.EventInvalid, Actor: d.Origin.Actor.String(), Detail: err.Error()}
		if noteErr := g.Note(ctx, invalid); noteErr != nil {
			return p, false, noteErr
		}
	}
	switch {
	case err != nil || p.State != change.Pending || !d.class.Auto:
	case d.sameYes.name != "":
		p, err = g.apply(ctx, p, d.sameYes)
	case d.atOnce:
		p, err = g.apply(ctx, p, person(d.Origin.Actor))
	default:
		p, err = g.apply(ctx, p, automatic(p))
	}
	return p, fresh, err
}

func (g *Gate) file(ctx context.Context, d *draft) (p change.Proposal, fresh bool, err error) {
	if err := g.examine(ctx, d); err != nil {
		return p, false, err
	}
	if err := g.carryOver(ctx, d); err != nil {
		return p, false, err
	}
	if err := g.trace(ctx, d); err != nil {
		return p, false, err
	}
	var id int64
	var replaced change.Proposal
	if d.Replaces != 0 {
		if replaced, err = g.replaceable(ctx, d); err != nil {
			return p, false, err
		}
	}
	err = g.transact(ctx, func(t *transaction) (err error) {
		if id, fresh, err = t.file(ctx, d, replaced); err != nil {
			return err
		}
		if d.Outside == change.WatchRevert && d.refusal() == "" {
			return t.SetRestoring(ctx, store.SetRestoringParams{ID: id, Restoring: true})
		}
		if d.queued != 0 {
			return t.DropFollowUp(ctx, d.queued)
		}
		return nil
	})
	if err != nil {
		return p, false, err
	}
	if replaced.State == change.Pending && id != d.Replaces && d.refusal() == "" {
		g.discard(ctx, replaced)
	}
	if fresh {
		p, err = g.WithoutDiff(ctx, id)
		p.Diff = d.plan.Diff
	} else {
		p, err = g.Get(ctx, id)
	}
	d.plan = change.Plan{} // It may be large, and is stored by now.
	return p, fresh, err
}

func (g *Gate) replaceable(ctx context.Context, d *draft) (change.Proposal, error) {
	old, err := g.WithoutDiff(ctx, d.Replaces)
	if err != nil {
		return old, err
	}
	return old, mayTakeBack(d.Origin.Actor, old, "replace")
}

func mayTakeBack(by change.Actor, p change.Proposal, verb string) error {
	if by.Owner || by.ID == p.Origin.Actor.ID {
		return nil
	}
	return change.Errorf(change.ErrForbidden, "proposal %d was made by %s, so %s cannot %s it", p.ID, p.Proposer, by, verb).Hintf("leave it to the owner")
}

// file stores the draft, and closes the proposal that it replaces.
func (t *transaction) file(ctx context.Context, d *draft, old change.Proposal) (id int64, fresh bool, err error) {
	if refusal := d.refusal(); refusal != "" {
		id, err = t.insert(ctx, d, change.Refused, refusal)
		return id, true, err
	}
	if id, err = t.OpenTwin(ctx, d.digest); err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return 0, false, err
	}
	if d.moved != "" && id == old.ID {
		id = 0 // the same change, at a stricter tier
	}
	if id != 0 && (old.ID == 0 || old.ID == id || old.SupersededBy == id) {
		return id, false, nil
	}
	actor := person(d.Origin.Actor)
	if d.approved != nil {
		actor = d.approved.by
	} else if d.moved != "" {
		actor = system
	}
	// What an agent adds to its proposal within one turn replaces nothing that has had a card.
	grows := false
	if old.ID != 0 && !d.reformatted {
		d.otherFiles = d.Kind != old.Kind || !slices.EqualFunc(d.plan.Paths, old.Paths, func(a, b change.Path) bool { return a.File == b.File })
		if grows = d.moved == "" && (d.Origin.Message != "" || d.Unseen) && d.Origin == old.Origin; grows {
			d.otherFiles = old.NeedsNumber || (d.otherFiles && old.Replaces != 0)
		}
		if err := t.supersede(ctx, old, actor, d); err != nil {
			return 0, false, err
		}
	}
	if fresh = id == 0; fresh {
		if err := t.checkRoom(ctx, d); err != nil {
			return 0, false, err
		}
		shown := *d
		if grows {
			shown.Replaces = old.Replaces
		}
		if id, err = t.insert(ctx, &shown, change.Pending, ""); err != nil {
			return 0, false, err
		}
	}
	if old.ID != 0 {
		err = t.LinkSuccessor(ctx, store.LinkSuccessorParams{ID: old.ID, Successor: id})
	}
	return id, fresh, err
}

// supersede closes the proposal that a draft replaces.
func (t *transaction) supersede(ctx context.Context, old change.Proposal, by decider, d *draft) error {
	outcome := d.moved
	if d.amendment != "" {
		outcome = change.OwnerEdited
		if err := t.append(ctx, change.Event{Type: change.EventEdited, Proposal: old.ID, Actor: by.name, Detail: d.amendment, Digest: old.Digest}); err != nil {
			return err
		}
	}
	closed, err := t.close(ctx, old, change.Superseded, by, outcome)
	if err == nil && !closed {
		return change.Errorf(change.ErrConflict, "proposal %d is no longer pending, so it cannot be replaced", old.ID).
			Hintf("see how it ended with aerie show %d, then propose again without replacing it", old.ID)
	}
	return err
}

// trace finds the conversation that a draft comes from, unless it has that of the proposal which it succeeds.
func (g *Gate) trace(ctx context.Context, d *draft) (err error) {
	if g.parts.Provenance == nil || d.provenance.Conversation != 0 {
		return nil
	}
	var seenOnDisk []string
	if d.Outside != "" {
		seenOnDisk = slices.Clone(d.plan.Locks)
		for _, f := range d.plan.Files {
			seenOnDisk = append(seenOnDisk, f.Path.File)
		}
	}
	d.provenance, err = g.parts.Provenance(ctx, d.Origin, seenOnDisk)
	return err
}

func (t *transaction) insert(ctx context.Context, d *draft, state change.State, outcome string) (int64, error) {
	p := change.Proposal{
		Kind: d.Kind, State: state, Tier: d.class.Tier, Rule: d.class.Why, Title: d.Title, Reason: d.Reason, Summary: d.summary, Provenance: d.provenance, Origin: d.Origin, Outcome: outcome,
		Paths: d.plan.Paths, Diff: d.plan.Diff, Findings: d.findings, Sections: d.plan.Sections, Wording: d.plan.Wording, Digest: d.digest, Locks: d.plan.Locks,
		Destructive: d.plan.Destructive, Auto: d.class.Auto && state == change.Pending, Observed: d.Outside.Leaves(), Quiet: d.Quiet, TitleMade: d.Untitled || d.titleMade,
		NeedsNumber: d.Replaces != 0 && (d.moved != "" || (!d.Origin.Actor.Approver && (d.Origin.For == "" || d.otherFiles))),
		Replaces:    d.Replaces, Undoes: d.undoes, TakesBack: d.takesBack(), Retries: d.retries, Follows: d.follows,
		CreatedAt: t.now, ExpiresAt: t.now.Add(t.gate.settings.Load().ExpireAfter),
	}
	if d.approved != nil {
		p.YesFrom = d.approved.ID
	}
	if state != change.Refused {
		p.Body = change.Body{Payload: d.plan.Payload, Files: d.plan.Files, OtherFiles: d.plan.OtherFiles, Again: d.plan.Again}
	}
	id, err := t.gate.Writer(t.tx).Insert(ctx, p, d.plan.FileDiffs, d.secrets)
	if err != nil {
		return 0, err
	}
	if d.retries != 0 && state == change.Pending {
		if err := t.LinkRetry(ctx, store.LinkRetryParams{ID: d.retries, Retry: id}); err != nil {
			return 0, err
		}
	}
	e := change.Event{Type: change.EventProposed, Proposal: id, Actor: d.Origin.Actor.String(), Detail: d.Title, Digest: d.digest}
	if state == change.Refused {
		e.Type, e.Detail = change.EventType(change.Refused), d.Title+": "+outcome
	}
	return id, t.append(ctx, e)
}
