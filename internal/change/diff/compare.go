package diff

import (
	"iter"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// Past these times the diff gets coarser, and is still exact.
const (
	patienceForFile = 300 * time.Millisecond
	patienceForAll  = 1500 * time.Millisecond
)

// mostSpacingLines is how many changed lines of a proposal have their spacing checked. Checking more
// takes too long for what it tells.
const mostSpacingLines = 200_000

// Differ compares the files of one proposal, within limits that hold for them all together.
type Differ struct {
	left         time.Duration
	spacingLines int
}

// NewDiffer returns a Differ that has used up nothing yet.
func NewDiffer() *Differ { return &Differ{left: patienceForAll, spacingLines: mostSpacingLines} }

// Compare finds which lines stay, go and come.
func (d *Differ) Compare(path string, before, after change.Version) File {
	head, tail := sharedEnds(before.Text, after.Text)
	middle := d.marks(before.Text[len(head):len(before.Text)-len(tail)], after.Text[len(head):len(after.Text)-len(tail)])
	return File{Label: path, Before: before, After: after, Marks: marked(" ", head) + middle + marked(" ", tail)}
}

// sharedEnds returns the whole lines that two texts both start with, and those of the rest that both end with.
func sharedEnds(a, b string) (head, tail string) {
	if a == b {
		return a, ""
	}
	n, _ := text.SharedEnds(a, b)
	head = a[:strings.LastIndexByte(a[:n], '\n')+1]
	// With a newline before them, the first lines start as all others do.
	a, b = "\n"+a[len(head):], "\n"+b[len(head):]
	n = 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	_, tail, _ = strings.Cut(a[len(a)-n:], "\n")
	return head, tail
}

// marked returns one mark for each line of a text.
func marked(mark, text string) string {
	count := strings.Count(text, "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		count++
	}
	return strings.Repeat(mark, count)
}

// numbered gives each distinct line or word a character of its own, since go-diff compares characters.
func numbered(pieces iter.Seq[string], numbers map[string]rune) (all []rune) {
	const firstSurrogate, surrogates = 0xD800, 0x800
	for piece := range pieces {
		number, known := numbers[piece]
		if !known {
			if number = rune(len(numbers)); number >= firstSurrogate { //nolint:gosec // No text has that many lines.
				number += surrogates
			}
			numbers[piece] = number
		}
		all = append(all, number)
	}
	return all
}

func (d *Differ) marks(before, after string) string {
	replaced := marked("-", before) + marked("+", after)
	if before == "" || after == "" || d.left <= 0 {
		return replaced
	}
	defer func(began time.Time) { d.left -= time.Since(began) }(time.Now())
	numbers := map[string]rune{}
	old, now := numbered(strings.Lines(before), numbers), numbered(strings.Lines(after), numbers)
	if repetitive(old) || repetitive(now) || slices.Max(now) > utf8.MaxRune || slices.Max(old) > utf8.MaxRune {
		return replaced
	}
	dmp := diffmatchpatch.New()
	dmp.DiffTimeout = min(patienceForFile, d.left)
	var marks strings.Builder
	for _, run := range dmp.DiffMainRunes(old, now, false) {
		mark := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffEqual: " ", diffmatchpatch.DiffDelete: "-", diffmatchpatch.DiffInsert: "+"}[run.Type]
		marks.WriteString(strings.Repeat(mark, utf8.RuneCountInString(run.Text)))
	}
	return marks.String()
}

// repetitive reports whether the same few lines recur so often that go-diff would take quadratic
// time, in searches that do not look at its deadline.
func repetitive(lines []rune) bool {
	const window, mostSteps = 8, 50_000_000
	if len(lines)*len(lines) <= mostSteps {
		return false
	}
	counts := make([]int, 1<<16)
	for end := window; end <= len(lines); end++ {
		hash := 0
		for _, line := range lines[end-window : end] {
			hash = (hash*31 + int(line)) % 65521
		}
		if counts[hash]++; counts[hash]*len(lines) > mostSteps {
			return true
		}
	}
	return false
}
