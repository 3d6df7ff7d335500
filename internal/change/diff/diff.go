// Package diff compares two versions of a file, and merges three.
//
// A comparison is a File. Its Hunks are what the page lays out, and its String is the unified diff
// that a card shows, which `git apply` turns back into the exact bytes that it was made from.
// Start reading at Describe in describe.go.
package diff

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"aerie/internal/change"
)

const contextLines = 3

// File is the comparison of two versions of a file.
type File change.FileDiff

// Hunk is a run of changed lines, with a few unchanged ones around them.
type Hunk struct {
	// Header says where it stands in both versions, as in "@@ -1,3 +1,4 @@".
	Header string
	Lines  []Line
}

// Line is one line of either version, or of both, with its line end.
type Line struct {
	Mark byte
	Text string
	// Old and New count from 1, and mean nothing for a version that lacks the line.
	Old, New int
}

// Unified returns the diff between two versions of the file at path.
func Unified(path string, before, after change.Version) string {
	return NewDiffer().Compare(path, before, after).String()
}

// Hunks yields the changes in order.
func (f File) Hunks() iter.Seq[Hunk] {
	return func(yield func(Hunk) bool) {
		var hunk Hunk
		for header, line := range f.hunkLines() {
			if header != "" {
				if hunk.Header != "" && !yield(hunk) {
					return
				}
				hunk = Hunk{Header: header}
			}
			hunk.Lines = append(hunk.Lines, line)
		}
		if hunk.Header != "" {
			yield(hunk)
		}
	}
}

// hunkLines yields the lines of all hunks, with its header beside the first of each. It keeps none, since a hunk can have millions.
func (f File) hunkLines() iter.Seq2[string, Line] {
	return func(yield func(string, Line) bool) {
		start, end := nextHunk(f.Marks, 0)
		for i, line := range f.lines() {
			var header string
			if i == start && start < end {
				marks := f.Marks[start:end]
				old, now := span(line.Old-1, len(marks)-strings.Count(marks, "+")), span(line.New-1, len(marks)-strings.Count(marks, "-"))
				header = fmt.Sprintf("@@ -%s +%s @@", old, now)
			}
			if start <= i && i < end && !yield(header, line) {
				return
			}
			if i == end-1 {
				start, end = nextHunk(f.Marks, end)
			}
		}
	}
}

// lines yields the line that each mark stands for.
func (f File) lines() iter.Seq2[int, Line] {
	return func(yield func(int, Line) bool) {
		before, after, old, now := f.Before.Text, f.After.Text, 1, 1
		for i := range len(f.Marks) {
			line := Line{Mark: f.Marks[i], Old: old, New: now}
			if line.Mark != '+' {
				line.Text, before = cutLine(before)
				old++
			}
			if line.Mark != '-' {
				line.Text, after = cutLine(after)
				now++
			}
			if !yield(i, line) {
				return
			}
		}
	}
}

func cutLine(text string) (line, rest string) {
	if i := strings.IndexByte(text, '\n'); i >= 0 {
		return text[:i+1], text[i+1:]
	}
	return text, ""
}

// String writes out the changed lines. It is empty if there are none. A long diff is stored as its comparisons,
// so what this and gitHeader make of a given one must never change.
func (f File) String() string {
	var b strings.Builder
	for hunk, line := range f.hunkLines() {
		if b.Len() == 0 {
			fmt.Fprintf(&b, "--- %s\n+++ %s\n", header("a/", cmp.Or(f.From, f.Label), f.Before), header("b/", f.Label, f.After))
		}
		if hunk != "" {
			b.WriteString(hunk + "\n")
		}
		line.writeTo(&b)
	}
	return b.String()
}

// String writes the hunk as a unified diff has it.
func (h Hunk) String() string {
	var b strings.Builder
	b.WriteString(h.Header + "\n")
	for _, line := range h.Lines {
		line.writeTo(&b)
	}
	return b.String()
}

func (l Line) writeTo(b *strings.Builder) {
	b.WriteByte(l.Mark)
	b.WriteString(l.Text)
	if !strings.HasSuffix(l.Text, "\n") {
		b.WriteString("\n\\ No newline at end of file\n")
	}
}

// Without returns the text that the comparison leads to if some of its hunks, counted from 0, are left out.
func (f File) Without(hunks []int) string {
	var b strings.Builder
	hunk, end := -1, 0
	for i, line := range f.lines() {
		if i == end {
			hunk++
			_, end = nextHunk(f.Marks, end)
		}
		if line.Mark == ' ' || (line.Mark == '-') == slices.Contains(hunks, hunk) {
			b.WriteString(line.Text)
		}
	}
	return b.String()
}

// gitHeader says what changed lines cannot: that the file moves, changes its mode, or is made or
// deleted as an empty file or a symlink. It is empty if none of that is so.
func (f File) gitHeader() string {
	modes := map[change.Mode]string{change.Plain: "100644", change.Executable: "100755", change.Symlink: "120000"}
	hasNoLines := func(v change.Version) bool { return v.Text == "" || v.Mode == change.Symlink }
	var lines string
	switch {
	case !f.Before.Exists && f.After.Exists && hasNoLines(f.After):
		lines = "new file mode " + modes[f.After.Mode] + "\n"
	case f.Before.Exists && !f.After.Exists && hasNoLines(f.Before):
		lines = "deleted file mode " + modes[f.Before.Mode] + "\n"
	case f.Before.Exists && f.After.Exists && f.Before.Mode != f.After.Mode:
		lines = "old mode " + modes[f.Before.Mode] + "\nnew mode " + modes[f.After.Mode] + "\n"
	}
	if f.From != "" {
		lines += "rename from " + quote(f.From) + "\nrename to " + quote(f.Label) + "\n"
	}
	if lines == "" {
		return ""
	}
	return fmt.Sprintf("diff --git %s %s\n%s", quote("a/"+cmp.Or(f.From, f.Label)), quote("b/"+f.Label), lines)
}

// nextHunk returns the bounds of the first hunk at or after from, or an empty range.
func nextHunk(marks string, from int) (start, end int) {
	first, last := -1, -1
	for i := from; i < len(marks) && (last < 0 || i-last <= 2*contextLines+1); i++ {
		if marks[i] == ' ' {
			continue
		}
		if first < 0 {
			first = i
		}
		last = i
	}
	if first < 0 {
		return 0, 0
	}
	return max(from, first-contextLines), min(len(marks), last+1+contextLines)
}

func span(linesBefore, length int) string {
	switch length {
	case 0:
		return fmt.Sprintf("%d,0", linesBefore)
	case 1:
		return fmt.Sprint(linesBefore + 1)
	}
	return fmt.Sprintf("%d,%d", linesBefore+1, length)
}

func header(side, path string, v change.Version) string {
	switch {
	case !v.Exists:
		return "/dev/null"
	case strings.Contains(path, " "):
		return quote(side+path) + "\t" // the tab tells git where the name ends
	}
	return quote(side + path)
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\t", `\t`, "\n", `\n`, "\r", `\r`)

// quote writes a name as git does, except that accents stay readable.
func quote(name string) string {
	if escaped := escapes.Replace(name); escaped != name {
		return `"` + escaped + `"`
	}
	return name
}
