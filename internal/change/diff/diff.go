// Package diff writes unified diffs that `git apply` turns back into the exact
// bytes they were made from.
package diff

import (
	"fmt"
	"strings"
	"time"

	"github.com/sergi/go-diff/diffmatchpatch"

	"aerie/internal/change"
)

const (
	contextLines = 3
	// Past this time go-diff settles for a coarser diff, which is still exact.
	patience = 300 * time.Millisecond
)

// Diff is the unified diff of one file.
type Diff struct {
	Text           string
	Added, Removed int
}

// line is one line with its ending, and the mark that the diff puts before it.
type line struct {
	mark byte
	text string
}

// Unified compares two versions of the file at path. The text is empty when they
// hold the same lines, which includes making or deleting an empty file: see Empty.
func Unified(path string, before, after change.Version) Diff {
	lines := compare(before.Text, after.Text)
	var d Diff
	d.Removed, d.Added = count(lines, '-'), count(lines, '+')
	if d.Added+d.Removed == 0 {
		return d
	}
	var b strings.Builder
	fmt.Fprintf(&b, "--- %s\n+++ %s\n", header("a/", path, before), header("b/", path, after))
	oldAt, newAt, done := 0, 0, 0
	for {
		start, end := nextHunk(lines, done)
		if start == end {
			break
		}
		oldAt, newAt = oldAt+start-done, newAt+start-done
		hunk := lines[start:end]
		oldLen, newLen := len(hunk)-count(hunk, '+'), len(hunk)-count(hunk, '-')
		fmt.Fprintf(&b, "@@ -%s +%s @@\n", span(oldAt, oldLen), span(newAt, newLen))
		for _, l := range hunk {
			b.WriteByte(l.mark)
			b.WriteString(l.text)
			if !strings.HasSuffix(l.text, "\n") {
				b.WriteString("\n\\ No newline at end of file\n")
			}
		}
		oldAt, newAt, done = oldAt+oldLen, newAt+newLen, end
	}
	d.Text = b.String()
	return d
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

func compare(before, after string) []line {
	dmp := diffmatchpatch.New()
	dmp.DiffTimeout = patience
	a, b, table := dmp.DiffLinesToRunes(before, after)
	marks := map[diffmatchpatch.Operation]byte{
		diffmatchpatch.DiffEqual: ' ', diffmatchpatch.DiffDelete: '-', diffmatchpatch.DiffInsert: '+',
	}
	var lines []line
	for _, run := range dmp.DiffCharsToLines(dmp.DiffMainRunes(a, b, false), table) {
		for text := range strings.Lines(run.Text) {
			lines = append(lines, line{marks[run.Type], text})
		}
	}
	return lines
}

// nextHunk returns the bounds of the first hunk at or after from, or an empty range.
func nextHunk(lines []line, from int) (start, end int) {
	first, last := -1, -1
	for i := from; i < len(lines) && (last < 0 || i-last <= 2*contextLines+1); i++ {
		if lines[i].mark == ' ' {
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
	return max(from, first-contextLines), min(len(lines), last+1+contextLines)
}

func count(lines []line, mark byte) (n int) {
	for _, l := range lines {
		if l.mark == mark {
			n++
		}
	}
	return n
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
