package amend

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"aerie/internal/platform/config"
	"aerie/internal/platform/homedir"
	"aerie/internal/platform/layout"
)

// Amendment is a change to the roots, presets and rules of aerie.yaml.
type Amendment struct {
	// Roots, Presets and Rules go at the top of their lists. Rules are whole lines, with their comments.
	Roots   []config.Root
	Presets []config.Preset
	Rules   []string
	// OnlyNamed has the names of the roots that get `only_named: true`.
	OnlyNamed []string
	// Redundant has the indexes of rules that no longer change any verdict. They are taken out, unless the
	// layout of the list does not allow that. The comments in and around them stay, but for RedundantComments.
	Redundant         []int
	RedundantComments []string
}

// Apply makes the change.
func Apply(home homedir.Home, a Amendment) error {
	var byHand string
	for _, list := range []string{"roots", "presets", "rules"} {
		if lines := a.lines(list); len(lines) > 0 {
			byHand += list + ":\n  " + strings.Join(lines, "\n  ") + "\n"
		}
	}
	for _, root := range a.OnlyNamed {
		byHand += "and only_named: true to the root " + root + "\n"
	}
	return edit(home, "add this by hand, at the top of each list:\n"+byHand, func(d *layout.Document) error {
		return errors.Join(a.dropRedundant(d), a.markOnlyNamed(d), a.prepend(d, "roots"), a.addPresets(d), a.prepend(d, "rules"))
	})
}

// lines returns what goes at the top of the list of that name.
func (a Amendment) lines(list string) (lines []string) {
	switch list {
	case "roots":
		for _, root := range a.Roots {
			entry := fmt.Sprintf("- {name: %s, path: %q", root.Name, root.Path)
			if root.OnlyNamed != nil {
				entry += fmt.Sprint(", only_named: ", *root.OnlyNamed)
			}
			lines = append(lines, entry+"}")
		}
	case "presets":
		for _, p := range a.Presets {
			lines = append(lines, "- "+p.String())
		}
	default:
		lines = a.Rules
	}
	return lines
}

func (a Amendment) prepend(d *layout.Document, list string) error {
	var items []string
	lines := a.lines(list)
	for _, line := range lines {
		if item, ok := strings.CutPrefix(line, "- "); ok {
			items = append(items, item)
		}
	}
	if len(items) == 0 {
		return nil
	}
	return d.Prepend(layout.Path{list}, layout.Entries{Lines: strings.Join(lines, "\n") + "\n", Inline: strings.Join(items, ", ")})
}

// addPresets starts a missing list just above the rules.
func (a Amendment) addPresets(d *layout.Document) error {
	if len(a.Presets) == 0 || slices.Contains(d.Keys(nil), "presets") {
		return a.prepend(d, "presets")
	}
	return d.InsertAbove("rules", "presets", PresetsSetting(a.Presets)+"\n\n")
}

// PresetsSetting returns the key `presets` with these entries, under a comment that says what they are.
func PresetsSetting(entries []config.Preset) string {
	const head = "# The rules of these come with Aerie, and `aerie preset NAME` shows them.\npresets:"
	var written []string
	for _, p := range entries {
		written = append(written, p.String())
	}
	if line := strings.Join(written, ", "); !strings.Contains(line, "{") {
		return head + " [" + line + "]"
	}
	return head + "\n  - " + strings.Join(written, "\n  - ")
}

func (a Amendment) markOnlyNamed(d *layout.Document) (err error) {
	for i := range d.Len(layout.Path{"roots"}) {
		if root := (layout.Path{"roots", layout.Index(i)}); slices.Contains(a.OnlyNamed, d.Text(root.To("name"))) {
			err = errors.Join(err, d.Set(root.To("only_named"), true))
		}
	}
	return err
}

// dropRedundant takes out all of those rules and their comments, or leaves them all.
func (a Amendment) dropRedundant(d *layout.Document) error {
	shorter := *d
	for _, i := range slices.Backward(slices.Sorted(slices.Values(a.Redundant))) {
		if shorter.Cut(layout.Path{"rules", layout.Index(i)}, "") != nil {
			return nil // They change no verdict, so they can stay.
		}
	}
	*d = shorter
	if len(a.Redundant) == 0 {
		return nil
	}
	return d.DropComments(layout.Path{"rules"}, a.RedundantComments)
}

// SpellOut writes into each entry of `presets` the memory and reminders that it has among entries, which are the loaded ones.
func SpellOut(home homedir.Home, entries []config.Preset) error {
	return edit(home, "write each under presets with its own values:\n"+PresetsSetting(entries), func(d *layout.Document) (err error) {
		for i, p := range entries {
			path := layout.Path{"presets", layout.Index(i)}
			if d.Text(path) != "" && p.String() != p.Name {
				err = errors.Join(err, d.Respell(path, p.String()))
			}
			for _, pair := range [][2]string{{"memory", p.Memory}, {"reminders", p.Reminders}} {
				if d.Text(path.To(pair[0])) != pair[1] {
					err = errors.Join(err, d.Set(path.To(pair[0]), pair[1]))
				}
			}
		}
		return err
	})
}

// SetCommit gives a root the key commit.
func SetCommit(home homedir.Home, root string, commits bool) error {
	return edit(home, fmt.Sprintf("add commit: %t to the root %s", commits, root), func(d *layout.Document) (err error) {
		for i := range d.Len(layout.Path{"roots"}) {
			if path := (layout.Path{"roots", layout.Index(i)}); d.Text(path.To("name")) == root {
				err = d.Set(path.To("commit"), commits)
			}
		}
		return err
	})
}
