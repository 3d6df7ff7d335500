package diff

import (
	"slices"
	"strings"

	"aerie/internal/change"
)

// separator is the line that stands between the entries of an agent's memory. It belongs to neither.
const separator = "§"

// mergeText is mergeLines, except that it first tries a text with separators entry by entry.
// By lines, taking out the first entry would leave the separator that came with the second.
func mergeText(base, ours, theirs string, oursFirst bool) (string, Fit) {
	const between = "\n" + separator + "\n"
	if !strings.Contains(base+ours+theirs, between) {
		return mergeLines(base, ours, theirs, oursFirst)
	}
	// No text has a zero byte, so that can stand for the line ends inside an entry.
	asLines := func(text string) string {
		if text == "" {
			return ""
		}
		return strings.NewReplacer(between, "\n", "\n", "\x00").Replace(strings.TrimSuffix(text, "\n")) + "\n"
	}
	merged, fit := mergeLines(asLines(base), asLines(ours), asLines(theirs), oursFirst)
	if fit == Conflict {
		return mergeLines(base, ours, theirs, oursFirst)
	}
	if merged == "" {
		return "", fit
	}
	return strings.NewReplacer("\n", between, "\x00", "\n").Replace(strings.TrimSuffix(merged, "\n")) + "\n", fit
}

// Edit is a run of lines that a change takes out, and those that it puts in their place.
type Edit struct{ Removed, Added []string }

// Edits lists what a change does to a text's lines, without their ends. It passes over blank lines and separators.
func Edits(before, after string) (edits []Edit) {
	had := Lines(before)
	for _, r := range replacements(joinLines(had), joinLines(Lines(after))) {
		edits = append(edits, Edit{Removed: had[r.start:r.end], Added: Lines(r.text)})
	}
	return edits
}

// Lines returns the lines of a text that are neither blank nor a separator, without their ends.
func Lines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if bare := strings.TrimSpace(line); bare != "" && bare != separator {
			lines = append(lines, strings.TrimRight(line, "\r\n"))
		}
	}
	return lines
}

func joinLines(lines []string) string { return strings.Join(append(slices.Clip(lines), ""), "\n") }

// Whole joins edits into one.
func Whole(edits []Edit) (whole Edit) {
	for _, e := range edits {
		whole.Removed, whole.Added = append(whole.Removed, e.Removed...), append(whole.Added, e.Added...)
	}
	return whole
}

// SameLines reports whether two changes to one file add and remove the same lines, whatever stands around those.
func SameLines(a, b change.FileChange) bool {
	if a.After.Exists != b.After.Exists || a.After.Mode != b.After.Mode {
		return false
	}
	if slices.ContainsFunc([]change.Version{a.Before, a.After, b.Before, b.After}, func(v change.Version) bool { return !v.IsText() }) {
		return a.Before == b.Before && a.After == b.After
	}
	same := func(x, y []string) bool {
		return slices.Equal(slices.Sorted(slices.Values(x)), slices.Sorted(slices.Values(y)))
	}
	one, other := Whole(Edits(a.Before.Text, a.After.Text)), Whole(Edits(b.Before.Text, b.After.Text))
	return same(one.Removed, other.Removed) && same(one.Added, other.Added)
}
