// Package assess gives a plan its tier, and runs the checks on it.
package assess

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"aerie/internal/change"
	"aerie/internal/gate/check"
	"aerie/internal/gate/policy"
	"aerie/internal/platform/fspath"
	"aerie/internal/platform/process"
)

// Assessor has what a verdict depends on.
type Assessor struct {
	Policy *policy.Current
	Checks []check.Func
	// ForbidsPath, if set, reports whether a proposer is kept from a path that policy allows.
	ForbidsPath func(change.Origin, change.Path) bool
	// OwnEntry, if set, says what a change does if it only puts Aerie's own entries in a file, and else returns "".
	// Such a change is what the owner installed Aerie for, so a check can refuse it, but has nothing else to say of it.
	OwnEntry func(change.FileChange) string
	// PendingOn returns a pending proposal that touches a file, or 0.
	PendingOn func(ctx context.Context, file string) int64
}

// Class is what policy says of a whole proposal.
type Class struct {
	Tier change.Tier
	Why  string
	// Auto says that it is applied without waiting.
	Auto bool
	// Refusals has one finding for each denied path. None says how to lift the rule.
	Refusals []change.Finding
}

// Report is all that a card says besides the diff.
type Report struct {
	change.Report
	// Summary is set for a plan that only puts in Aerie's own entries.
	Summary string
}

// Raise makes the tier at least as strict as the given one.
func (c *Class) Raise(tier change.Tier, why string) {
	if tier.Above(c.Tier) {
		c.Tier, c.Why = tier, why
	}
	c.Auto = c.Auto && c.Tier == change.Free
}

// Classify gives a proposal the strictest tier of its paths.
func (a Assessor) Classify(paths []change.Path, from change.Origin) Class {
	c := Class{Auto: len(paths) > 0}
	for _, path := range paths {
		v := a.Policy.Judge(path.Spellings()...).For(from.Task)
		if v.Tier != change.Deny && a.Forbids(from, path) {
			v = change.Verdict{Tier: change.Deny}
		}
		c.Auto = c.Auto && v.Auto
		switch {
		case v.Tier == change.Deny:
			c.Raise(change.Deny, "policy")
			c.Refusals = append(c.Refusals, a.refusal(path, v))
		case v.Tier == change.Approval && check.KeysWithin(path.Keys, v.FreeKeys):
			c.Raise(change.Free, "it changes only free keys of "+path.Name)
		case v.Rule == "":
			c.Raise(v.Tier, "no rule names "+path.Name)
		default:
			c.Raise(v.Tier, "rule "+v.Rule)
		}
	}
	return c
}

// Forbids reports whether a proposer is kept from a path, whatever policy says of it.
func (a Assessor) Forbids(from change.Origin, path change.Path) bool {
	return a.ForbidsPath != nil && a.ForbidsPath(from, path)
}

func (a Assessor) refusal(path change.Path, v change.Verdict) change.Finding {
	name := path.Name
	if len(path.Links) > 0 {
		name = path.Links[0] + " leads by a symlink to a file that"
	}
	if v.Barred == "" {
		return change.Found(change.LevelError, "policy", "%s is denied by policy; leave it as it is", name)
	}
	if link := path.Spellings()[0]; v.Barred == policy.OutsideRoots && a.Policy.Judge(link).Tier != change.Deny {
		return change.Found(change.LevelError, "policy", "%s %s. To cover it, the owner adds {name: linked, path: %q, only_named: true} to roots in aerie.yaml, "+
			"adds {match: %q, watch: notify} to rules, and runs aerie reload", name, v.Barred, filepath.Dir(path.File), "linked:"+filepath.Base(path.File))
	}
	return change.Found(change.LevelError, "policy", "%s %s; propose only governed files, in the roots %s", name, v.Barred, change.RootNames(a.Policy.Roots()))
}

// Assess classifies a plan and runs the checks. It returns all that the card says besides
// the diff, with the gravest finding first. A file that drifted is never made free by its keys,
// since a yes would approve the drift too.
func (a Assessor) Assess(ctx context.Context, plan change.Plan, from change.Origin, drifted bool) (Class, Report, error) {
	texts, unread := check.Texts(plan.Files, a.Policy.Judge)
	for _, f := range texts {
		i := slices.IndexFunc(plan.Paths, func(p change.Path) bool { return p.File == f.Path.File })
		if i >= 0 && !drifted && len(a.Policy.Judge(f.Path.Spellings()...).FreeKeys) > 0 && check.Listable(texts) {
			plan.Paths[i].Keys = check.ChangedKeys(f)
		}
	}
	c := a.Classify(plan.Paths, from)
	c.Raise(plan.Least, plan.Why)
	if c.Tier == change.Deny {
		return c, Report{Report: change.Report{Findings: c.Refusals}}, nil
	}
	own, others, summary := a.setOwnEntriesApart(texts)
	if len(own) < len(plan.Files) || len(plan.Scripts) > 0 {
		summary = ""
	}
	report, err := a.check(ctx, append(others, plan.Scripts...), plan)
	if err != nil {
		return c, Report{}, err
	}
	ofOwn, err := a.check(ctx, own, plan)
	if err != nil {
		return c, Report{}, err
	}
	refusals := slices.DeleteFunc(ofOwn.Findings, func(f change.Finding) bool { return f.Level != change.LevelError })
	findings := slices.Concat(unread, report.Findings, refusals, plan.Findings)
	gravity := []change.Level{change.LevelError, change.LevelWarning, change.LevelNote}
	slices.SortStableFunc(findings, func(a, b change.Finding) int {
		return cmp.Compare(slices.Index(gravity, a.Level), slices.Index(gravity, b.Level))
	})
	if i := slices.IndexFunc(findings, func(f change.Finding) bool { return f.Level == change.LevelWarning }); i >= 0 {
		c.Raise(change.Approval, "a warning from the "+findings[i].Check+" check")
	}
	report.Findings, report.Sections = findings, slices.Concat(plan.Sections, report.Sections)
	return c, Report{report, summary}, nil
}

func (a Assessor) setOwnEntriesApart(files []change.FileChange) (own, others []change.FileChange, summary string) {
	if a.OwnEntry == nil {
		return nil, files, ""
	}
	for _, f := range files {
		if what := a.OwnEntry(f); what != "" {
			own, summary = append(own, f), what
		} else {
			others = append(others, f)
		}
	}
	return own, others, summary
}

// check gives each check the time limit for all the files together.
func (a Assessor) check(ctx context.Context, files []change.FileChange, plan change.Plan) (all change.Report, err error) {
	if len(files) == 0 {
		return all, nil
	}
	ctx = check.Sharing(ctx, files)
	pendingOn := func(path string) int64 {
		file, _, _ := fspath.Follow(path)
		return a.PendingOn(ctx, file)
	}
	for _, check := range a.Checks {
		report, err := within(ctx, func(ctx context.Context) (report change.Report) {
			for _, f := range files {
				if ctx.Err() == nil {
					subject := change.Subject{FileChange: f, All: plan.Files, Verdict: a.Policy.Judge(f.Path.Spellings()...), FS: view{a.Policy, plan.Files}, Rehearsed: plan.Rehearsed, PendingOn: pendingOn}
					report = joined(report, check(ctx, subject))
				}
			}
			return report
		})
		if err != nil {
			return all, err
		}
		all = joined(all, report)
	}
	return all, nil
}

func joined(a, b change.Report) change.Report {
	return change.Report{Findings: append(a.Findings, b.Findings...), Sections: append(a.Sections, b.Sections...), Destructive: a.Destructive || b.Destructive}
}

// within stops waiting for run at the limit, since a parser cannot be interrupted.
func within(ctx context.Context, run func(context.Context) change.Report) (change.Report, error) {
	refusal := func(check, format string, args ...any) change.Report {
		return change.Report{Findings: []change.Finding{change.Found(change.LevelError, check, format, args...)}}
	}
	limited, cancel := context.WithTimeout(ctx, process.Limit)
	defer cancel()
	done := make(chan change.Report, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil { // hostile input must not take the service down
				done <- refusal("internal", "a check broke on this content: %v", cause)
			}
		}()
		done <- run(limited)
	}()
	select {
	case report := <-done:
		if limited.Err() == nil {
			return report, nil
		}
	case <-limited.Done():
	}
	return refusal("limit", "a check passed the limit of %.0f s; propose less at a time", process.Limit.Seconds()), ctx.Err()
}
