// Package diff writes unified diffs that `git apply` turns back into the exact
// bytes they were made from.
// Start reading at Unified.
package diff

import (
	"fmt"
	"iter"
	"strings"

	"aerie/internal/change"
)

const contextLines = 3

// Diff is the unified diff of one file.
type Diff struct {
	Text           string
	Added, Removed int
}

// Unified compares two versions of the file at path. The text is empty when they
// hold the same lines, which includes making or deleting an empty file: see Empty.
func Unified(path string, before, after change.Version) Diff {
	return Render(NewDiffer().Compare(path, before, after))
}

// Render writes out a file's diff. Stored proposals are shown through it, so what it makes of a
// given FileDiff must never change.
func Render(f change.FileDiff) Diff {
	d := Diff{Added: strings.Count(f.Marks, "+"), Removed: strings.Count(f.Marks, "-")}
	if d.Added+d.Removed == 0 {
		return d
	}
	var b strings.Builder
	fmt.Fprintf(&b, "--- %s\n+++ %s\n", header("a/", f.Label, f.Before), header("b/", f.Label, f.After))
	start, end := nextHunk(f.Marks, 0)
	oldAt, newAt := 0, 0
	for i, line := range lines(f) {
		if i == end {
			start, end = nextHunk(f.Marks, end)
		}
		if i == start && start < end {
			hunk := f.Marks[start:end]
			fmt.Fprintf(&b, "@@ -%s +%s @@\n", span(oldAt, len(hunk)-strings.Count(hunk, "+")), span(newAt, len(hunk)-strings.Count(hunk, "-")))
		}
		if start <= i && i < end {
			b.WriteByte(f.Marks[i])
			b.WriteString(line)
			if !strings.HasSuffix(line, "\n") {
				b.WriteString("\n\\ No newline at end of file\n")
			}
		}
		if f.Marks[i] != '+' {
			oldAt++
		}
		if f.Marks[i] != '-' {
			newAt++
		}
	}
	d.Text = b.String()
	return d
}

// lines yields the line, with its ending, that each mark stands for.
func lines(f change.FileDiff) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		before, after := f.Before.Text, f.After.Text
		for i := range len(f.Marks) {
			var line string
			if f.Marks[i] != '+' {
				line, before = cutLine(before)
			}
			if f.Marks[i] != '-' {
				line, after = cutLine(after)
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

// Empty is the diff that makes or deletes an empty file, which only git's own
// header can express. Git reads that header's path from the top of the repository,
// and would take a plain header after it for its own, so it must come last.
func Empty(pathInRepo string, action change.Action) string {
	verb := "new"
	if action == change.Delete {
		verb = "deleted"
	}
	return fmt.Sprintf("diff --git %s %s\n%s file mode 100644\n", quote("a/"+pathInRepo), quote("b/"+pathInRepo), verb)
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
