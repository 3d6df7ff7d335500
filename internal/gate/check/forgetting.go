package check

import (
	"context"
	"maps"
	"strings"
	"unicode"

	"aerie/internal/change"
	"aerie/internal/change/diff"
)

// Forgetting warns of a change after which a memory lacks half of what it held, before the change or in
// the earlier texts. It counts words, so that entries may be reworded and joined. It leaves to Shrink what that finds.
func Forgetting(ctx context.Context, f change.FileChange, earlier ...string) []change.Finding {
	const fewestLines = 3
	if !f.After.Exists || Shrink(ctx, f) != nil {
		return nil
	}
	// Of a word, it has held as many as the fullest version had, so an entry that is often brought up to date counts once.
	held, heldLines := map[string]int{}, map[string]bool{}
	for _, version := range append(earlier, f.Before.Text) {
		for word, n := range countWords(version) {
			held[word] = max(held[word], n)
		}
		for _, line := range diff.Lines(version) {
			heldLines[line] = true
		}
	}
	lines, left := len(heldLines), countWords(f.After.Text)
	for _, line := range diff.Lines(f.After.Text) {
		delete(heldLines, line)
	}
	lostLines, words, lostWords := len(heldLines), 0, 0
	for word, n := range held {
		words, lostWords = words+n, lostWords+max(0, n-left[word])
	}
	// Lines that follow one form share most of their words, and differ only in those that say something.
	vocabulary := countWords(f.Before.Text)
	different := len(vocabulary)
	maps.DeleteFunc(vocabulary, func(word string, _ int) bool { return left[word] > 0 })
	if lostLines < fewestLines || (2*lostWords < words && (2*len(vocabulary) < different || 2*lostLines < lines)) {
		return nil
	}
	return one(change.LevelWarning, "shrink", "%s loses much of what it remembered: %d of the %d lines that it has lately held are gone", f.Path.Name, lostLines, lines)
}

func countWords(s string) map[string]int {
	counts := map[string]int{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		counts[word]++
	}
	return counts
}
