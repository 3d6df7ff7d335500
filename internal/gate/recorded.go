package gate

import (
	"context"
	"slices"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/gate/check"
	"aerie/internal/gate/history"
)

// Flags reports whether policy or a check has something to say against a write that would otherwise only be recorded. It files nothing.
func (g *Gate) Flags(ctx context.Context, req change.Request) (bool, error) {
	if err := g.Admit(ctx, req.Origin.Actor, req.Size()); err != nil {
		return false, err
	}
	d := &draft{Request: req}
	err := g.examine(ctx, d)
	return d.class.Tier != change.Free || d.flagged(), err
}

func (d *draft) flagged() bool {
	return d.plan.Destructive || slices.ContainsFunc(d.findings, func(f change.Finding) bool { return f.Level != change.LevelNote })
}

// recordIfUnflagged has an outside change kept with no card, if it may be and no check warns of it.
func (d *draft) recordIfUnflagged() {
	if d.Outside != change.WatchRecord || d.flagged() {
		return
	}
	if d.Origin.Actor == change.OwnerByHand && d.class.Tier != change.Deny {
		d.class.Auto, d.plan.Wording.Announced = true, true
	} else if d.class.Tier == change.Free {
		d.class.Auto = true
	}
}

// checkMemory adds a finding for each recorded file in which the draft says something again, or of which it drops
// much. What was dropped in the last hour counts too, since an agent's tool may take out one entry at a time.
func (g *Gate) checkMemory(ctx context.Context, d *draft) error {
	for _, f := range d.plan.Files {
		if d.Reversal != nil || g.Judge(f.Path.Spellings()...).Watch != change.WatchRecord || !f.Before.IsText() || !f.After.IsText() {
			continue
		}
		d.plan.Findings = append(d.plan.Findings, check.Repeats(f)...)
		if len(diff.Whole(diff.Edits(f.Before.Text, f.After.Text)).Removed) == 0 {
			continue
		}
		earlier, err := g.unseenVersions(ctx, f.Path.File)
		if err != nil {
			return err
		}
		d.plan.Findings = append(d.plan.Findings, check.Forgetting(ctx, f, earlier...)...)
	}
	return nil
}

// unseenVersions returns what a file held before each version that was recorded in the last hour, and since the owner last answered for it.
func (g *Gate) unseenVersions(ctx context.Context, file string) (texts []string, _ error) {
	since, err := g.SeqAt(ctx, history.When{Time: g.Now().Add(-time.Hour)})
	if err != nil {
		return nil, err
	}
	for c, err := range g.Changes(ctx, since, []string{file}) {
		if err != nil {
			return nil, err
		}
		// A version to which lines were only added is all in the next one.
		if i := change.IndexOf(c.Files, file); !c.Recorded() {
			texts = nil
		} else if i >= 0 && !strings.HasPrefix(c.Files[i].After.Text, c.Files[i].Before.Text) {
			texts = append(texts, c.Files[i].Before.Text)
		}
	}
	return texts, nil
}
