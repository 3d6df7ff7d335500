package gate

import (
	"cmp"
	"context"
	"slices"

	"aerie/internal/change"
	"aerie/internal/platform/process"
)

// class is what policy says of a whole proposal.
type class struct {
	tier change.Tier
	why  string
	auto bool
	// refusals has one finding for each denied path. None says how to lift the rule.
	refusals []change.Finding
}

func (c *class) raise(tier change.Tier, why string) {
	if tier.Above(c.tier) {
		c.tier, c.why = tier, why
	}
	c.auto = c.auto && c.tier == change.Free
}

// classify gives a proposal the strictest tier of its paths.
func (g *Gate) classify(paths []change.Path, task string) class {
	c := class{auto: len(paths) > 0}
	for _, path := range paths {
		v := g.Judge(path.Spellings()...).For(task)
		c.auto = c.auto && v.Auto
		switch {
		case v.Tier == change.Deny:
			c.raise(change.Deny, "policy")
			c.refusals = append(c.refusals, g.refusal(path, v))
		case v.Rule == "":
			c.raise(v.Tier, "no rule names "+path.Name)
		default:
			c.raise(v.Tier, "rule "+v.Rule)
		}
	}
	return c
}

func (g *Gate) refusal(path change.Path, v change.Verdict) change.Finding {
	name := path.Name
	if len(path.Links) > 0 {
		name = path.Links[0] + " leads by a symlink to a file that"
	}
	if v.Barred == "" {
		return change.Found(change.LevelError, "policy", "%s is denied by policy; leave it as it is", name)
	}
	return change.Found(change.LevelError, "policy", "%s %s; propose only governed files, in the roots %s", name, v.Barred, change.RootNames(g.Roots()))
}

// assess classifies a plan and runs the checks. It returns all the findings, the
// gravest first.
func (g *Gate) assess(ctx context.Context, plan change.Plan, task string) (class, []change.Finding, error) {
	c := g.classify(plan.Paths, task)
	c.raise(plan.Least, plan.Why)
	if c.tier == change.Deny {
		return c, c.refusals, nil
	}
	findings, err := g.check(ctx, plan.Files)
	if err != nil {
		return c, nil, err
	}
	findings = append(findings, plan.Findings...)
	gravity := []change.Level{change.LevelError, change.LevelWarning, change.LevelNote}
	slices.SortStableFunc(findings, func(a, b change.Finding) int {
		return cmp.Compare(slices.Index(gravity, a.Level), slices.Index(gravity, b.Level))
	})
	if i := slices.IndexFunc(findings, func(f change.Finding) bool { return f.Level == change.LevelWarning }); i >= 0 {
		c.raise(change.Approval, "a warning from the "+findings[i].Check+" check")
	}
	return c, findings, nil
}

// check gives each check the time limit for all the files together.
func (g *Gate) check(ctx context.Context, files []change.File) (findings []change.Finding, err error) {
	for _, check := range g.Checks {
		found, err := within(ctx, func(ctx context.Context) (found []change.Finding) {
			for _, f := range files {
				if ctx.Err() == nil {
					found = append(found, check(ctx, f)...)
				}
			}
			return found
		})
		if err != nil {
			return nil, err
		}
		findings = append(findings, found...)
	}
	return findings, nil
}

// within stops waiting for run at the limit, since a parser cannot be interrupted.
func within(ctx context.Context, run func(context.Context) []change.Finding) ([]change.Finding, error) {
	limited, cancel := context.WithTimeout(ctx, process.Limit)
	defer cancel()
	done := make(chan []change.Finding, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil { // hostile input must not take the service down
				done <- []change.Finding{change.Found(change.LevelError, "internal", "a check broke on this content: %v", cause)}
			}
		}()
		done <- run(limited)
	}()
	select {
	case found := <-done:
		if limited.Err() == nil {
			return found, nil
		}
	case <-limited.Done():
	}
	return []change.Finding{change.Found(change.LevelError, "limit", "a check passed the limit of %.0f s; propose less at a time", process.Limit.Seconds())}, ctx.Err()
}
