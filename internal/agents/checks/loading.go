package checks

import (
	"context"
	"path/filepath"
	"slices"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/doctor"
	"aerie/internal/platform/fspath"
)

const (
	// Loading names the findings about what an agent would not load.
	Loading = "loading"
	// mostDrops is how many of them are told of one file.
	mostDrops = 5
)

// loading says what the agent would drop of a file. A fault that the file already had is only a note.
func loading(ctx context.Context, agent *known.Agent, place known.Place, s change.Subject) (report change.Report) {
	if !s.After.Exists {
		return report
	}
	for _, home := range agent.Homes(place) {
		for _, loader := range agent.Loaders(home) {
			if !slices.ContainsFunc(loader.Files, func(file string) bool { return isFile(s.Path, file) }) {
				continue
			}
			var had []known.Drop
			drops := loader.Drops(ctx, s.Path, s.After.Text)
			if len(drops) > 0 && s.Before.Text != "" {
				had = loader.Drops(ctx, s.Path, s.Before.Text)
			}
			var fresh, old []change.Finding
			for _, drop := range drops {
				if slices.ContainsFunc(had, func(was known.Drop) bool { return was.Cause == drop.Cause }) {
					old = append(old, change.Found(change.LevelNote, Loading, "%s, as it was already: %s", s.Path.Name, drop.Says))
				} else {
					fresh = append(fresh, change.Found(drop.Level, Loading, "%s: %s", s.Path.Name, drop.Says))
				}
			}
			return change.Report{Findings: append(fresh, old...)[:min(len(drops), mostDrops)]}
		}
	}
	return report
}

// isFile reports whether a name that the agent opens leads to a file.
func isFile(file change.Path, name string) bool {
	return slices.Contains(file.Spellings(), name) || (slices.ContainsFunc(file.Spellings(), func(s string) bool { return filepath.Base(s) == filepath.Base(name) }) && fspath.Real(name) == file.File)
}

// Dropped says what the agent does not load of one home's files, as they stand.
func Dropped(ctx context.Context, agent *known.Agent, home known.Place) (found []doctor.Diagnosis) {
	for _, loader := range agent.Loaders(home) {
		for _, file := range loader.Files {
			content, err := readGoverned(file)
			if err != nil { // What is missing or is no text has nothing to drop.
				continue
			}
			if agent.Whole != nil && filepath.Base(file) == agent.Link.Settings {
				content, _ = agent.Whole(home, known.OnDisk)
			}
			drops := loader.Drops(ctx, change.Path{Name: file, File: file}, content)
			for _, drop := range drops[:min(len(drops), mostDrops)] {
				level := map[bool]doctor.Level{true: doctor.Note, false: doctor.Fault}[drop.Level == change.LevelNote]
				found = append(found, doctor.Found(level, "change that, or have the agent propose it", "%s: %s", file, text.Safe(drop.Says)).In(fspath.Real(file)))
			}
		}
	}
	return found
}
