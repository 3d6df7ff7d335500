package check

import (
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// quotedWidth is how much of a line a finding quotes.
const quotedWidth = 160

// addedLines yields each line of the new text that the old one lacks, trimmed, with its number.
// A line that ends in a backslash, or a command that ends in | or &&, is one with the next, as it is for a shell.
func addedLines(f change.FileChange) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		had := map[string]bool{}
		for _, line := range joinedLines(f.Before.Text) {
			had[line] = true
		}
		for number, line := range joinedLines(f.After.Text) {
			if !had[line] && !yield(number, line) {
				return
			}
		}
	}
}

func joinedLines(source string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		const shortest = 3 // No check finds anything in less, and a file may have a million such lines.
		var begun []string
		number := 0
		for line := range strings.Lines(strings.TrimPrefix(source, bom)) {
			number++
			line, goesOn := strings.CutSuffix(strings.TrimSpace(line), `\`)
			if begun = append(begun, line); goesOn || isUnfinishedCommand(line) {
				continue
			}
			if line = strings.Join(begun, " "); len(line) >= shortest && !yield(number-len(begun)+1, line) {
				return
			}
			begun = begun[:0]
		}
		if len(begun) > 0 {
			yield(number-len(begun)+1, strings.Join(begun, " "))
		}
	}
}

func isUnfinishedCommand(line string) bool {
	isTableRow := strings.HasPrefix(line, "|")
	return (strings.HasSuffix(line, "|") || strings.HasSuffix(line, "&&")) && !isTableRow && commandStart().MatchString(line)
}

func quote(line string) string { return "“" + text.Line(text.Mask(line), quotedWidth) + "”" }

// hasExtension reports whether any name of the file ends in one of the extensions.
func hasExtension(path change.Path, extensions ...string) bool {
	return slices.ContainsFunc(path.Spellings(), func(name string) bool { return slices.Contains(extensions, strings.ToLower(filepath.Ext(name))) })
}

func containsAny(s string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}
