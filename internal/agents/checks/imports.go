package checks

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/platform/fspath"
)

// sides returns ways to read an agent's files as they are before a proposal, and as they would be after it.
func sides(s change.Subject) (before, after known.Reader) {
	after = func(path string) string {
		name := strings.TrimPrefix(fspath.Real(path), "/")
		// An import can name anything, such as a pipe or a database.
		if info, err := fs.Stat(s.FS, name); err != nil || !info.Mode().IsRegular() || info.Size() > change.MaxTextBytes {
			return ""
		}
		content, _ := fs.ReadFile(s.FS, name) // The agent reads nothing of a missing file either.
		return string(content)
	}
	return func(path string) string {
		changed := append([]change.FileChange{s.FileChange}, s.All...)
		if i := change.IndexOf(changed, fspath.Real(path)); i >= 0 {
			return changed[i].Before.Text
		}
		return after(path)
	}, after
}

// mayImport spares most files a look at the agent's own.
func mayImport(s change.Subject) bool {
	return strings.Contains(s.After.Text, "@") || strings.Contains(s.After.Text, "$include")
}

// imports warns of a file that the agent would newly load, and that the card does not show.
func imports(_ context.Context, agent *known.Agent, place known.Place, s change.Subject) (report change.Report) {
	if agent.Imports == nil || !mayImport(s) {
		return report
	}
	before, after := sides(s)
	had := agent.Imports(place, before)
	for _, imported := range agent.Imports(place, after) {
		isOld := slices.ContainsFunc(had, func(old known.Import) bool { return old.File == imported.File })
		if isOld || !isFile(s.Path, imported.From) || change.IndexOf(s.All, fspath.Real(imported.File)) >= 0 || len(report.Findings) == mostDrops {
			continue
		}
		report.Findings = append(report.Findings, change.Found(change.LevelWarning, Reach, "%s has %s load %s too, which this card does not show", s.Path.Name, agent.Title, imported.File))
	}
	return report
}

// asSettings returns a change to one of the files that make up an agent's settings as a change to the whole of them.
func asSettings(agent *known.Agent, place known.Place, s change.Subject) change.Subject {
	if agent.Whole == nil || !slices.Contains([]string{".json", ".json5", ".jsonc"}, filepath.Ext(s.Path.File)) {
		return s
	}
	before, after := sides(s)
	top := filepath.Join(place.Dir, agent.Link.Settings)
	was, wereIncluded := agent.Whole(place, before)
	now, included := agent.Whole(place, after)
	isIncluded := slices.ContainsFunc(included, func(i known.Import) bool { return isFile(s.Path, i.File) })
	// Where a proposal changes both, the findings go with the main file.
	if (isIncluded && change.IndexOf(s.All, fspath.Real(top)) < 0) || (isFile(s.Path, top) && len(included)+len(wereIncluded) > 0) {
		s.Path, s.Before, s.After = change.Path{Name: s.Path.Name, File: top}, change.Holding(was), change.Holding(now)
	}
	return s
}
