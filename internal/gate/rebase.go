package gate

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/gate/history"
)

// rebase closes a proposal whose base is gone, with a successor if there can be one. yes is whoever has
// just approved it, if anyone has. The successor is applied under that yes if it carries over.
func (g *Gate) rebase(ctx context.Context, p change.Proposal, moved *change.MovedError, yes decider) error {
	if moved.Rebased == nil {
		return g.close(ctx, p, change.Stale, system, moved.Cause)
	}
	d := &draft{Request: *moved.Rebased}
	switch d.succeed(p, moved.Cause); {
	case p.Recorded():
		d.Outside = change.WatchRecord
	case p.Observed:
		d.Outside = change.WatchNotify
	case moved.MayKeepYes && yes.via == change.ViaPerson:
		d.approved = &approval{p, yes}
	}
	next, _, err := g.file(ctx, d)
	switch {
	case change.Actionable(err):
		return g.close(ctx, p, change.Stale, system, moved.Cause+": "+err.Error())
	case err != nil:
		return err
	case next.State == change.Refused:
		return g.close(ctx, p, change.Stale, system, moved.Cause+", and after a merge "+next.Outcome)
	case next.State != change.Pending || !slices.Equal(next.Locks, p.Locks) || (!next.Auto && d.approved == nil):
		return nil
	}
	if next, err = g.WithBody(ctx, next.ID); err != nil {
		return err
	}
	if d.approved == nil {
		yes = automatic(next)
	}
	return g.applyPending(ctx, next, yes)
}

// GetChecked is Get, and also sets Outdated if the base of a pending proposal is gone. It closes nothing.
func (g *Gate) GetChecked(ctx context.Context, id int64) (change.Proposal, error) {
	p, err := g.Get(ctx, id)
	if err != nil || p.State != change.Pending {
		return p, err
	}
	whole, err := g.WithBody(ctx, id)
	if err != nil {
		return p, err
	}
	moved := &change.MovedError{}
	if moved.Cause, err = g.overtaken(ctx, whole); err != nil {
		return p, err
	}
	if target, checks := g.parts.Targets[p.Kind].(BaseChecker); checks && moved.Cause == "" {
		errors.As(target.CheckBase(ctx, whole), &moved) // Any other failure must not keep the proposal from being read.
	}
	switch {
	case moved.Cause == "":
	case moved.Rebased == nil:
		p.Outdated = moved.Cause + ". A yes writes nothing, and closes it as stale."
	case moved.MayKeepYes:
		p.Outdated = moved.Cause + ". A yes merges the two, and Aerie asks again if the result shows anything that you have not approved."
	default:
		p.Outdated = moved.Cause + ". An answer may lead to a new proposal with the present diff."
	}
	return p, nil
}

// approval is a yes, and the proposal that it was given to, with its Body.
type approval struct {
	change.Proposal
	by decider
}

// carryOver gives an examined draft the yes of the proposal that it replaces, or else forgets that yes.
func (g *Gate) carryOver(ctx context.Context, d *draft) error {
	was := d.approved
	if d.approved = nil; was == nil || !d.showsNoMoreThan(was.Proposal) {
		return nil
	}
	for i, f := range d.plan.Files {
		if approved, err := g.movedByApprovedChanges(ctx, was.ID, was.Files[i].Before, f); !approved {
			return err
		}
	}
	d.approved, d.moved, d.Quiet, d.class.Auto = was, change.YesCarriesOver, true, true
	return nil
}

// showsNoMoreThan reports whether the draft's card would ask just what that of p did.
// The effect of a script depends on the rows that it finds, so it never does for one.
func (d *draft) showsNoMoreThan(p change.Proposal) bool {
	sameChange := func(a, b change.FileChange) bool {
		return slices.Equal(a.Path.Spellings(), b.Path.Spellings()) && diff.SameLines(a, b)
	}
	isNew := func(f change.Finding) bool {
		return (f.Level != change.LevelNote || f.Check == "git") && !slices.ContainsFunc(p.Findings, func(old change.Finding) bool {
			return old.Level == f.Level && withoutNumbers(old.Message) == withoutNumbers(f.Message)
		})
	}
	return d.SQL == "" && d.Kind == p.Kind && !d.class.Tier.Above(p.Tier) && d.plan.Destructive == p.Destructive &&
		slices.Equal(d.plan.Locks, p.Locks) && !slices.ContainsFunc(d.findings, isNew) &&
		slices.EqualFunc(d.plan.Paths, p.Paths, func(a, b change.Path) bool { return a.Branch == b.Branch }) &&
		slices.EqualFunc(d.plan.Files, p.Files, sameChange) && slices.EqualFunc(d.plan.OtherFiles, p.OtherFiles, sameChange)
}

// withoutNumbers lets a finding be known again when its line has moved.
func withoutNumbers(message string) string {
	return strings.Join(strings.FieldsFunc(message, unicode.IsDigit), "")
}

// movedByApprovedChanges reports whether all that has happened to a file since a proposal found it holding
// base was approved or recorded. now starts from what it holds.
func (g *Gate) movedByApprovedChanges(ctx context.Context, proposal int64, base change.Version, now change.FileChange) (bool, error) {
	if base == now.Before {
		return true, nil
	}
	if g.Judge(now.Path.Spellings()...).Tracked() {
		last, err := g.Approved.Last(ctx, now.Path)
		if err != nil || last.Known {
			return err == nil && last.Is(now.Before), err
		}
	}
	since, err := g.SeqAt(ctx, history.When{Proposal: proposal})
	if err != nil {
		return false, err
	}
	for c, err := range g.Changes(ctx, since, []string{now.Path.File}) {
		if err != nil {
			return false, err
		}
		if i := change.IndexOf(c.Files, now.Path.File); i >= 0 && c.Files[i].Before == base {
			base = c.Files[i].After
		}
	}
	return base == now.Before, nil
}

// inItsPlace returns the proposal that has the yes of p, or else p.
func (g *Gate) inItsPlace(ctx context.Context, p change.Proposal) (change.Proposal, error) {
	for p.CarriedOver() {
		var err error
		if p, err = g.Get(ctx, p.SupersededBy); err != nil {
			return p, err
		}
	}
	return p, nil
}
