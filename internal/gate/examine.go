package gate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
	"aerie/internal/gate/assess"
	"aerie/internal/gate/check"
	"aerie/internal/gate/secrets"
	"aerie/internal/gate/title"
	"aerie/internal/platform/blobs"
)

// examine plans, classifies and checks the draft.
func (g *Gate) examine(ctx context.Context, d *draft) (err error) {
	switch {
	case strings.TrimSpace(d.Title) == "" && !d.Untitled:
		return change.Errorf(change.ErrInvalid, "the proposal has no title").Hintf("say in a few words what it does; that becomes the commit's subject")
	case utf8.RuneCountInString(d.Title) > change.MaxTitle:
		return change.Errorf(change.ErrTooLarge, "the title is longer than the limit of %d characters", change.MaxTitle).Hintf("move the rest to the reason")
	}
	if err := checkReason(d.Reason); err != nil {
		return err
	}
	d.Title, d.Reason = text.Line(d.Title, change.MaxTitle), text.Clip(text.Safe(strings.TrimSpace(d.Reason)), change.MaxReason)
	if err := g.fromApproved(ctx, d); err != nil {
		return err
	}
	if ctx, err = g.planKnowingSecrets(ctx, d); err != nil {
		return err
	}
	d.Kind = cmp.Or(d.plan.Kind, d.Kind)
	for _, f := range d.inherited {
		if !slices.Contains(d.plan.Findings, f) {
			d.plan.Findings = append(d.plan.Findings, f)
		}
	}
	if r := d.Reversal; r != nil {
		d.plan.Findings, d.plan.Sections = slices.Concat(r.Findings, d.plan.Findings), slices.Concat(r.Sections, d.plan.Sections)
		d.plan.Wording.Rewind = r.Rewind
		if d.plan.Again.Reversal = r; r.NeedsGo != "" && d.plan.Least != change.Deny {
			d.plan.Least, d.plan.Why = change.Approval, r.NeedsGo
		}
	}
	if err := g.checkMemory(ctx, d); err != nil {
		return err
	}
	drift, err := g.Approved.OutsideEdits(ctx, d.plan.Files)
	if err != nil {
		return err
	}
	var report assess.Report
	if d.class, report, err = g.assessor.Assess(ctx, d.plan, d.Origin, len(drift) > 0); err != nil {
		return err
	}
	// Nobody has seen what was changed outside the gate, so it is not approved unasked.
	d.class.Auto = d.class.Auto && len(drift) == 0 && !d.reformatted && d.amendment == ""
	d.atOnce = d.atOnce && len(drift) == 0 && d.class.Tier == change.Free
	if d.Reversal != nil && d.Reversal.Shown != "" && d.Reversal.Shown != d.plan.Diff {
		d.sameYes = decider{}
	}
	d.class.Auto = d.class.Auto || d.atOnce || d.sameYes.name != ""
	d.findings, d.plan.Sections = report.Findings, report.Sections
	d.plan.Destructive = d.plan.Destructive || report.Destructive
	// A refusal would get no card, or keep the owner from a version that they had. A plan with no payload cannot be applied.
	lenient := (d.Outside != "" || d.Rollback || (d.rewinds() && d.plan.Payload != nil)) && d.class.Tier != change.Deny
	for i, f := range d.findings {
		d.findings[i].Message = text.Safe(f.Message)
		if f.Level == change.LevelError && (lenient || (d.Reversal != nil && f.Check == check.Content)) {
			d.findings[i].Level = change.LevelWarning
			d.class.Raise(change.Approval, "a fault that the "+f.Check+" check found")
		}
	}
	d.recordIfUnflagged()
	g.describe(d, report.Summary)
	if d.class.Tier == change.Deny {
		d.plan = change.Plan{Paths: d.plan.Paths}
		return nil
	}
	d.plan.Sections = append(d.plan.Sections, driftSections(drift)...)
	d.digest, err = d.digestWith(drift)
	return err
}

// describe gives the draft its summary, and a title if it needs one.
func (g *Gate) describe(d *draft, summary string) {
	read := func(file string) change.Version {
		if g.Judge(file).Tier == change.Deny {
			return change.Version{}
		}
		now, _, _ := g.Disk.Read(file) // What cannot be read is not described.
		return now
	}
	// A title is shown with no warning beside it, so it quotes no text that has one.
	said := title.Of(d.plan, g.Roots(), read, !d.flagged())
	if d.summary = text.Line(cmp.Or(summary, said.Summary), change.MaxReason); d.Untitled {
		d.Title = text.Line(cmp.Or(d.plan.Title, said.Title), change.MaxTitle)
	}
}

// driftSections show what was changed in each file outside the gate. A yes to the proposal is a yes to that too.
func driftSections(drift []change.FileChange) (sections []change.Section) {
	for _, f := range drift {
		section := change.Section{Title: f.Path.Name + " was also changed outside Aerie since it was last approved. Confirming approves that too", Format: "diff"}
		described := []change.FileChange{f}
		described[0].Path.Name = filepath.Base(f.Path.File)
		compared, _ := diff.Describe(described, diff.ByName)
		section.Body = compared.String()
		if content := described[0].Path.Content; content.Type != "" {
			section.Format, section.Body = "", fmt.Sprintf("%s: %s\n", f.Action(), content)
		}
		sections = append(sections, section)
	}
	return sections
}

// digestWith covers all that the draft would do, and the outside edits that a yes would approve with it.
// It leaves out how the files' change was asked for, so that the same change is the same proposal.
func (d *draft) digestWith(drift []change.FileChange) (string, error) {
	rest := d.plan.Again
	if rest.Changes, rest.Edits, rest.Reversal = nil, nil, nil; d.Reversal != nil && d.Reversal.NeedsGo != "" {
		rest.Reversal = &change.Reversal{Of: d.Reversal.Of, Then: d.Reversal.Then} // It is no twin of the same change in a looser tier.
	}
	encoded, err := change.Encode(rest)
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%s %q %q %q\n", d.Kind, d.plan.Locks, d.plan.Payload, encoded)
	for _, files := range [][]change.FileChange{d.plan.Files, d.plan.OtherFiles, drift} {
		for _, f := range files {
			if f.Path.File != "" { // Of a text that has only a name, the payload has what matters.
				_, _ = fmt.Fprintf(sum, "%q %q %x %x\n", f.Path.Spellings(), f.Permissions, blobs.RefOf(f.Before), blobs.RefOf(f.After))
			}
		}
		_, _ = fmt.Fprintln(sum)
	}
	return hex.EncodeToString(sum.Sum(nil)), err
}

func (d *draft) rewinds() bool { return d.Reversal != nil && d.Reversal.Rewind }

func checkReason(reason string) error {
	if utf8.RuneCountInString(reason) > change.MaxReason {
		return change.Errorf(change.ErrTooLarge, "the reason is longer than the limit of %d characters", change.MaxReason).Hintf("shorten it")
	}
	return nil
}

// refusal returns why the draft is refused, or "".
func (d *draft) refusal() string {
	var causes []string
	for _, f := range d.findings {
		if f.Level == change.LevelError {
			causes = append(causes, f.Message)
		}
	}
	if len(causes) == 0 && d.class.Tier == change.Deny {
		return "the policy changed while it was being proposed; propose it again"
	}
	return strings.Join(causes, "\n")
}

// LearnSecrets has what the hidden files hold now masked from then on.
func (g *Gate) LearnSecrets() { g.hidden.Refresh(g.Policy(), g.Now(), false) }

// planKnowingSecrets is Plan, with all that its files hold or lie near masked from then on. It returns the
// context in which to check the plan.
func (g *Gate) planKnowingSecrets(ctx context.Context, d *draft) (_ context.Context, err error) {
	g.LearnSecrets()
	secrets.InRoots(g.Policy())
	if d.plan, err = g.Plan(ctx, d.Request); err != nil {
		return ctx, err
	}
	texts, _ := check.Texts(d.plan.Files, g.Judge)
	ctx = check.Sharing(ctx, texts)
	if d.secrets = check.ProposedSecrets(ctx, texts); text.Remember(d.secrets...) { // What it would commit depends on them.
		d.plan, err = g.Plan(ctx, d.Request)
	}
	return ctx, err
}
