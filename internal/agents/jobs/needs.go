package jobs

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// CheckNeeds warns of a change that takes away a skill or a script which one of an agent's jobs names.
func (t *Target) CheckNeeds(ctx context.Context, subject change.Subject) (report change.Report) {
	if subject.After.Exists || !subject.Before.Exists {
		return report
	}
	// A skill that only moves to another category keeps its name.
	keepsName := slices.ContainsFunc(subject.All, func(f change.FileChange) bool {
		return f.After.Exists && filepath.Base(f.Path.File) == "SKILL.md" && filepath.Base(subject.Path.File) == "SKILL.md" &&
			filepath.Base(filepath.Dir(f.Path.File)) == filepath.Base(filepath.Dir(subject.Path.File))
	})
	for _, s := range t.schedules() {
		jobs, _ := t.list(ctx, s) // The doctor tells of a store that cannot be read.
		var names []string
		for _, job := range jobs {
			if !keepsName && s.agent.Needs(s.place, job, subject.FileChange) {
				names = append(names, `"`+text.Line(text.Mask(cmp.Or(job.Name, job.ID)), 50)+`"`)
			}
		}
		if len(names) > 0 {
			report.Findings = append(report.Findings, change.Found(change.LevelWarning, "job", "%s goes, though it is named by %s of %s's, which would then fail or run without it: %s",
				subject.Path.Name, text.Count(len(names), "job"), s.agent.Title, text.List(names[:min(len(names), 10)], "and")))
		}
	}
	return report
}
