// Package check holds the checks that every text file gets. A check only reports;
// it never alters content. A fault that the file already had is only a note, so
// that it cannot block an unrelated change.
// Start reading at check.go.
package check

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/runenames"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

const bom = "\uFEFF"

// Invisible warns of characters that a reader of the diff would not see.
func Invisible(_ context.Context, f change.FileChange) []change.Finding {
	// A character is old only on a line that the file already had, so that one
	// harmless mark is no licence to put the same mark elsewhere.
	var had map[string]int
	after := f.After.Text
	first, fresh, old := -1, 0, 0
	lineEnd, known := 0, false
	for at := range text.Invisible(after) {
		if had == nil {
			had = map[string]int{}
			for line := range strings.Lines(strings.TrimPrefix(f.Before.Text, bom)) {
				had[strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")]++
			}
		}
		if at >= lineEnd {
			start := strings.LastIndexByte(after[:at], '\n') + 1
			line, _, _ := strings.Cut(after[start:], "\n")
			lineEnd = start + len(line)
			if line = strings.TrimSuffix(line, "\r"); start == 0 {
				line = strings.TrimPrefix(line, bom)
			}
			known = had[line] > 0
			had[line]--
		}
		if known {
			old++
			continue
		}
		if fresh++; first < 0 {
			first = at
		}
	}
	switch {
	case fresh > 0:
		r := []rune(after[first:min(first+4, len(after))])[0]
		line, column := text.Position(after, first)
		return one(change.LevelWarning, "invisible", "%s has an invisible or direction-changing character at line %d, column %d: %U %s%s",
			f.Path.Name, line, column, r, strings.ToLower(runenames.Name(r)), more(fresh-1))
	case old > 0:
		return one(change.LevelNote, "invisible", "%s already had invisible characters, on lines that stay as they are", f.Path.Name)
	}
	return nil
}

// Credential warns of a secret that the file did not hold before.
func Credential(_ context.Context, f change.FileChange) []change.Finding {
	had := map[string]bool{}
	for _, c := range text.Credentials(f.Before.Text) {
		had[f.Before.Text[c.Start:c.End]] = true
	}
	var added []text.Credential
	for _, c := range text.Credentials(f.After.Text) {
		if !had[f.After.Text[c.Start:c.End]] {
			added = append(added, c)
		}
	}
	if len(added) == 0 {
		return nil
	}
	line, _ := text.Position(f.After.Text, added[0].Start)
	return one(change.LevelWarning, "credential", "%s gains what looks like a credential at line %d: %s%s",
		f.Path.Name, line, added[0].Kind, more(len(added)-1))
}

// Shrink warns of an edit that drops most of a file, which is how a model's
// cut-off answer looks. A file of a few short lines may change freely.
func Shrink(_ context.Context, f change.FileChange) []change.Finding {
	const smallBytes, smallLines = 256, 10
	before, after := len(f.Before.Text), len(f.After.Text)
	small := before < smallBytes && strings.Count(f.Before.Text, "\n") < smallLines
	emptied := strings.TrimSpace(f.After.Text) == "" && strings.TrimSpace(f.Before.Text) != ""
	if !f.After.Exists || after*2 >= before || (small && !emptied) {
		return nil
	}
	return one(change.LevelWarning, "shrink", "%s loses most of its text: %d%% is dropped, from %d bytes to %d",
		f.Path.Name, (before-after)*100/before, before, after)
}

func one(level change.Level, check, format string, args ...any) []change.Finding {
	return []change.Finding{change.Found(level, check, format, args...)}
}

func more(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(", and %d more", n)
}
