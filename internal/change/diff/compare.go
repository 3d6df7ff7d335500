package diff

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"

	"aerie/internal/change"
)

// Past these times the diff gets coarser, and is still exact.
const (
	patienceForFile = 300 * time.Millisecond
	patienceForAll  = 1500 * time.Millisecond
)

// Differ compares the files of one proposal, within one limit of time for them all.
type Differ struct{ left time.Duration }

// NewDiffer returns a Differ that has all of its time left.
func NewDiffer() *Differ { return &Differ{left: patienceForAll} }

// Compare finds which lines stay, go and come.
func (d *Differ) Compare(path string, before, after change.Version) change.FileDiff {
	numbers := map[string]rune{}
	old, now := numbered(before.Text, numbers), numbered(after.Text, numbers)
	head, tail := 0, 0
	for head < min(len(old), len(now)) && old[head] == now[head] {
		head++
	}
	for head+tail < min(len(old), len(now)) && old[len(old)-1-tail] == now[len(now)-1-tail] {
		tail++
	}
	marks := strings.Repeat(" ", head) + d.marks(old[head:len(old)-tail], now[head:len(now)-tail]) + strings.Repeat(" ", tail)
	return change.FileDiff{Label: path, Before: before, After: after, Marks: marks}
}

// numbered gives each distinct line a character of its own, since go-diff compares characters.
func numbered(text string, numbers map[string]rune) []rune {
	const firstSurrogate, surrogates = 0xD800, 0x800
	all := make([]rune, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(text) {
		number, known := numbers[line]
		if !known {
			if number = rune(len(numbers)); number >= firstSurrogate { //nolint:gosec // No text has that many lines.
				number += surrogates
			}
			numbers[line] = number
		}
		all = append(all, number)
	}
	return all
}

func (d *Differ) marks(old, now []rune) string {
	if len(old) == 0 || len(now) == 0 || d.left <= 0 || repetitive(old) || repetitive(now) || slices.Max(now) > utf8.MaxRune || slices.Max(old) > utf8.MaxRune {
		return strings.Repeat("-", len(old)) + strings.Repeat("+", len(now))
	}
	began, dmp := time.Now(), diffmatchpatch.New()
	dmp.DiffTimeout = min(patienceForFile, d.left)
	var marks strings.Builder
	for _, run := range dmp.DiffMainRunes(old, now, false) {
		mark := map[diffmatchpatch.Operation]string{diffmatchpatch.DiffEqual: " ", diffmatchpatch.DiffDelete: "-", diffmatchpatch.DiffInsert: "+"}[run.Type]
		marks.WriteString(strings.Repeat(mark, utf8.RuneCountInString(run.Text)))
	}
	d.left -= time.Since(began)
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
