package hook

import (
	"cmp"
	"context"
	"slices"

	"aerie/internal/agents/known"
	"aerie/internal/change"
	"aerie/internal/gate/check"
	"aerie/internal/gate/intercept"
	"aerie/internal/target/files/edit"
)

// edited returns what edits make of a file.
func edited(path string, edits []intercept.LooseEdit) (f change.FileChange, err error) {
	f.Path = change.Path{Name: path, File: path}
	if f.Before, err = known.ReadFile(path); err != nil {
		return f, err
	}
	f.After = f.Before
	for _, e := range edits {
		if f.After, err = edit.Apply(path, f.After, e.Change()); err != nil {
			break
		}
	}
	return f, err
}

// looksHarmless checks a write to recorded files where the service could not, so that an agent can remember while Aerie is down.
func looksHarmless(ctx context.Context, edits []intercept.LooseEdit) bool {
	byFile := map[string][]intercept.LooseEdit{}
	for _, e := range edits {
		byFile[e.Path] = append(byFile[e.Path], e)
	}
	for path, edits := range byFile {
		f, err := edited(path, edits)
		if err != nil { // The agent's tool may be more lenient, so the text that it brings is checked by itself.
			f.Before, f.After = change.Version{}, change.Holding("")
			for _, e := range edits {
				f.After.Text += *cmp.Or(e.Content, e.New, e.Append, new("")) + "\n"
			}
		}
		found := check.Forgetting(ctx, f)
		for _, run := range check.All {
			found = append(found, run(ctx, change.Subject{FileChange: f}).Findings...)
		}
		if !f.After.Exists || slices.ContainsFunc(found, func(f change.Finding) bool { return f.Level != change.LevelNote }) {
			return false
		}
	}
	return true
}
