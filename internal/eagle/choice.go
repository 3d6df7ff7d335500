package eagle

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/gate/check"
	"aerie/internal/platform/config"
)

var errNoModel = change.Errorf(change.ErrConflict, "no model is set up").Hintf("set model in aerie.yaml")

func (t *Thinker) nameIn(values check.Values) string {
	for _, key := range t.ModelKeys {
		if len(values[key]) == 1 {
			return values[key][0]
		}
	}
	return ""
}

// chosen returns the model's settings with the name that is in force: the one asked for, else that of
// the followed file, else model.name. Only the name ever comes from a governed file.
func (t *Thinker) chosen(ctx context.Context, name string) (*config.Model, error) {
	set := t.Settings().Model
	if set == nil {
		return nil, errNoModel
	}
	if name == "" && set.Follow != "" && t.Approved != nil {
		file, err := t.Approved(ctx, set.Follow)
		if err != nil && !change.Actionable(err) {
			return nil, err
		}
		_, values, _ := check.ReadValues(ctx, change.FileChange{Path: change.Path{Name: set.Follow, File: set.Follow}, After: file})
		name = t.nameIn(values)
	}
	m := *set
	if config.IsModelName(name) && m.TakesName() {
		// Agents write "anthropic/NAME". The provider's own API wants NAME alone, and a router wants it all.
		if m.Name = name; !strings.Contains(set.Name, "/") {
			m.Name = strings.TrimPrefix(name, m.Provider+"/")
		}
	}
	return &m, nil
}

// checkChoice says on the card of an agent's settings what a change of their model does to Eagle.
func (e *Eagle) checkChoice(ctx context.Context, subject change.Subject) (report change.Report) {
	set := e.Settings().Model
	if set == nil {
		return report
	}
	before, after, ok := check.ReadValues(ctx, subject.FileChange)
	if !ok || e.Thinker.nameIn(before)+e.Thinker.nameIn(after) == "" {
		return report
	}
	note := func(format string, args ...any) {
		report.Findings = append(report.Findings, change.Found(change.LevelNote, "model", format, args...))
	}
	path, err := e.Files.Locate(set.Follow)
	follows := set.Follow != "" && err == nil && path.File == subject.Path.File
	if follows && slices.ContainsFunc(e.Thinker.ProviderKeys, func(key string) bool { return !slices.Equal(before[key], after[key]) }) {
		note("Eagle and the briefs keep the provider and the address that aerie.yaml gives them")
	}
	switch name := e.Thinker.nameIn(after); {
	case name == e.Thinker.nameIn(before):
	case !follows && set.Follow == "":
		note("Eagle and the briefs stay on %s. To have them follow this file, the owner adds follow: %q under model in aerie.yaml", cmp.Or(set.Name, "their command"), subject.Path.Name)
	case !follows:
		note("Eagle and the briefs follow %s, so this does not change their model", set.Follow)
	case !config.IsModelName(name):
		note("it names no model that Aerie can ask for, so Eagle and the briefs go back to %s", set.Name)
	default:
		if m, err := e.Thinker.chosen(ctx, name); err == nil {
			note("Eagle and the briefs switch to %s too", m.Name)
		}
	}
	return report
}
