// Package title says in a few words what a change to files does, for a proposal whose maker gave it no title.
package title

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
	"aerie/internal/gate/check"
	"aerie/internal/gate/skill"
)

// Words describe a plan. Summary is set only for a skill.
type Words struct{ Title, Summary string }

// Of describes a plan's files. read returns a file that the plan leaves as it is. Only with quote may the title have words of a file.
func Of(plan change.Plan, roots []change.Root, read func(file string) change.Version, quote bool) Words {
	if words, isSkill := ofSkill(plan.Files, roots, read); isSkill {
		return words
	}
	paths := slices.DeleteFunc(slices.Clone(plan.Paths), func(p change.Path) bool { return p.MovedTo != "" })
	if len(paths) == 0 {
		return Words{}
	}
	name := filepath.Base(paths[0].Asked())
	switch {
	case len(paths) == 2:
		return Words{Title: fmt.Sprintf("Change %s and %s", name, filepath.Base(paths[1].Asked()))}
	case len(paths) > 2:
		return Words{Title: fmt.Sprintf("Change %s and %d other files", name, len(paths)-1)}
	case paths[0].MovedFrom != "":
		return Words{Title: fmt.Sprintf("Move %s to %s", change.NameIn(roots, paths[0].MovedFrom), paths[0].Name)}
	case len(plan.Files) == 0:
		return Words{Title: "Change " + name}
	}
	return Words{Title: ofFile(plan.Files[0], name, quote)}
}

func ofFile(f change.FileChange, name string, quote bool) string {
	const longestQuote, mostKeys = 60, 3
	if !f.After.Exists {
		return "Delete " + name
	}
	verb, lines := "Change", []string(nil)
	if f.Before.IsText() && f.After.IsText() {
		switch edit := diff.Whole(diff.Edits(text.Mask(f.Before.Text), text.Mask(f.After.Text))); {
		case len(edit.Removed) == 0 && len(edit.Added) > 0:
			verb, lines = "Add to", edit.Added
		case len(edit.Added) == 0 && len(edit.Removed) > 0:
			verb, lines = "Take out of", edit.Removed
		default:
			lines = edit.Added
		}
	}
	if !f.Before.Exists {
		verb = "Create"
	}
	if filepath.Ext(name) == ".md" && quote && len(lines) > 0 {
		return fmt.Sprintf("%s %s: %s", verb, name, text.Line(strings.Join(lines[:min(len(lines), longestQuote)], " "), longestQuote))
	}
	if f.Before.Exists && f.Before.IsText() && f.After.IsText() {
		if keys := check.ChangedKeys(f); len(keys) > 0 && len(keys) <= mostKeys {
			return fmt.Sprintf("Change %s in %s", text.List(keys, "and"), name)
		}
	}
	return verb + " " + name
}

// ofSkill describes files that all belong to one skill.
func ofSkill(files []change.FileChange, roots []change.Root, read func(string) change.Version) (_ Words, isSkill bool) {
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path.File)
	}
	dir := skill.Of(roots, paths)
	if dir == "" {
		return Words{}, false
	}
	verb, main := "Change", change.Version{}
	switch i := change.IndexOf(files, filepath.Join(dir, skill.File)); {
	case i < 0:
		main = read(filepath.Join(dir, skill.File))
	case !files[i].After.Exists:
		verb, main = "Remove", files[i].Before
	case !files[i].Before.Exists:
		verb, main = "Install", files[i].After
	default:
		main = files[i].After
	}
	words := Words{Title: fmt.Sprintf(`%s the skill "%s"`, verb, filepath.Base(dir)), Summary: inventory(files)}
	if description := text.Line(check.Description(main.Text), 300); description != "" {
		words.Summary = `"` + description + `" ` + words.Summary
	}
	return words, main.Exists
}

// inventory counts a skill's files by kind, as in "4 files: SKILL.md, 2 scripts, 1 picture".
func inventory(files []change.FileChange) string {
	counts := map[string]int{}
	for _, f := range files {
		counts[kindOf(f)]++
	}
	var parts []string
	if counts[skill.File] > 0 {
		parts = append(parts, skill.File)
	}
	for _, kind := range []string{"script", "document", "picture", "other file"} {
		if counts[kind] > 0 {
			parts = append(parts, text.Count(counts[kind], kind))
		}
	}
	return text.Count(len(files), "file") + ": " + strings.Join(parts, ", ")
}

func kindOf(f change.FileChange) string {
	switch extension := strings.ToLower(filepath.Ext(f.Path.File)); {
	case filepath.Base(f.Path.File) == skill.File:
		return skill.File
	case f.After.Mode == change.Executable, slices.Contains([]string{".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl"}, extension):
		return "script"
	case f.Path.Content.IsPicture():
		return "picture"
	case extension == ".md" || extension == ".txt":
		return "document"
	}
	return "other file"
}
