package checks

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/fspath"
)

// length warns of a file that grows past what its agent reads.
func length(_ context.Context, agent *known.Agent, place known.Place, s change.Subject) (report change.Report) {
	const leastBudget = 100 // It spares most files a read of the agent's settings.
	name := filepath.Base(s.Path.Spellings()[0])
	if agent.Budgets == nil || len(s.After.Text) < leastBudget || !strings.HasSuffix(name, ".md") || strings.ToUpper(name[:len(name)-3]) != name[:len(name)-3] {
		return report
	}
	isThis := func(path string) bool {
		target, _, _ := fspath.Follow(path) // A loop of links is no file.
		return target == s.Path.File
	}
	grows := utf8.RuneCountInString(s.After.Text) > utf8.RuneCountInString(s.Before.Text)
	for _, home := range agent.Homes(place) {
		for _, budget := range agent.Budgets(home) {
			if !slices.ContainsFunc(budget.Files, isThis) {
				continue
			}
			if finding, over := overrun(agent, budget, s); over {
				if !grows {
					finding.Level = change.LevelNote
				}
				return change.Report{Findings: []change.Finding{finding}}
			}
		}
	}
	return report
}

// overrun says where the agent stops reading the budget's files, if it does.
func overrun(agent *known.Agent, budget known.Budget, s change.Subject) (_ change.Finding, over bool) {
	left := budget.Most
	for _, path := range budget.Files {
		content, _ := fs.ReadFile(s.FS, path[1:]) // The agent reads nothing of a missing file either.
		characters := []rune(strings.TrimSpace(string(content)))
		if len(characters) <= left {
			left -= len(characters)
			continue
		}
		of, setting := "it", ""
		if len(budget.Files) > 1 {
			of = "the workspace's files together"
		}
		if budget.Setting != "" {
			setting = " (" + budget.Setting + ")"
		}
		return change.Found(change.LevelWarning, "length", "%s is too long: %s reads %d characters of %s%s, so the last %d of %s would be cut off, from line %d: “%s”",
			s.Path.Name, agent.Title, budget.Most, of, setting, len(characters)-left, filepath.Base(path),
			1+strings.Count(string(characters[:left]), "\n"), text.Line(maskedFrom(characters, left), 80)), true
	}
	return change.Finding{}, false
}

// maskedFrom returns the text from an index, or its whole line if that has a credential, which the cut could unmask.
func maskedFrom(characters []rune, at int) string {
	lineStart := strings.LastIndexByte(string(characters[:at]), '\n') + 1
	line, _, _ := strings.Cut(string(characters)[lineStart:], "\n")
	if masked := text.Mask(line); masked != line {
		return masked
	}
	return text.Mask(string(characters[at:min(len(characters), at+1000)]))
}
