package activity

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
)

// mostFindings of each level are shown: a card is read on a phone.
const mostFindings = 20

// IsProjectsFile reports whether path has the name aw-projects.json.
func IsProjectsFile(path change.Path) bool {
	return slices.ContainsFunc(path.Spellings(), func(p string) bool { return strings.EqualFold(filepath.Base(p), "aw-projects.json") })
}

// Check reports the faults of a file named aw-projects.json. One that the same project
// already had is a note. A file that does not parse is left to the syntax check.
func Check(_ context.Context, f change.FileChange) (findings []change.Finding) {
	if !IsProjectsFile(f.Path) {
		return nil
	}
	before, _ := Parse(f.Before.Text)
	after, _ := Parse(f.After.Text)

	type mark struct{ project, cause string }
	had := map[mark]int{}
	for _, p := range before {
		for _, cause := range p.Faults {
			had[mark{p.Name, cause}]++
		}
	}
	count := map[change.Level]int{}
	add := func(level change.Level, p Project, cause string) {
		if count[level]++; count[level] > mostFindings {
			return
		}
		place := fmt.Sprintf("%s, line %d", f.Path.Name, p.Line)
		if p.Name != "" {
			place += fmt.Sprintf(", project %.60q", p.Name)
		}
		findings = append(findings, change.Found(level, "aw-projects", "%s: %s", place, cause))
	}
	for _, p := range after {
		for _, cause := range p.Faults {
			if m := (mark{p.Name, cause}); had[m] > 0 {
				had[m]--
				add(change.LevelNote, p, cause+" (it already was so)")
			} else {
				add(change.LevelError, p, cause)
			}
		}
		for _, note := range p.Notes {
			add(change.LevelNote, p, note)
		}
	}
	for _, level := range []change.Level{change.LevelError, change.LevelNote} {
		if more := count[level] - mostFindings; more > 0 {
			findings = append(findings, change.Found(level, "aw-projects", "%s has %d more like these", f.Path.Name, more))
		}
	}
	return findings
}
