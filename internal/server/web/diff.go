package web

import (
	"strings"
	"time"

	"aerie/internal/change/diff"
	"aerie/internal/change/text"
)

// line is one line of one side. Its Number is 0 where the side has none.
type line struct {
	Number int
	Spans  []diff.Span
}

// block is a run of a diff's lines: a heading, a line that both sides have, or a change.
type block struct {
	// File or Heading is a line that is neither side's.
	File, Heading string
	// Anchor is where the list of files leads for a File.
	Anchor         string
	Same           bool
	Removed, Added []line
}

// Pairs sets the two sides next to each other.
func (b block) Pairs() [][2]line {
	pairs := make([][2]line, max(len(b.Removed), len(b.Added)))
	for side, lines := range [][]line{b.Removed, b.Added} {
		for i, l := range lines {
			pairs[i][side] = l
		}
	}
	return pairs
}

const noLineEnd = " ⟨no line end⟩"

// A longer table than this would swamp a phone.
const mostTableRows = 5000

// long reports whether a diff is shown as plain text.
func long(unified string) bool { return strings.Count(unified, "\n") > mostTableRows }

// numbered cuts spans into the lines that they make up, of which the first has a number.
func numbered(spans []diff.Span, number int) (lines []line) {
	var current []diff.Span
	for _, span := range spans {
		for piece := range strings.Lines(span.Text) {
			content, ends := strings.CutSuffix(piece, "\n")
			if content != "" {
				current = append(current, diff.Span{Text: content, Changed: span.Changed})
			}
			if ends {
				lines, current = append(lines, line{number + len(lines), current}), nil
			}
		}
	}
	return lines
}

// safe returns a comparison with credentials masked and invisible characters spelled out. That keeps each line in its place.
func safe(f diff.File) diff.File {
	f.Before.Text, f.After.Text = text.Safe(f.Before.Text), text.Safe(f.After.Text)
	return f
}

// blocks lays out a file's hunks. It marks the changed words until a deadline.
func blocks(f diff.File, markUntil time.Time) (all []block) {
	for hunk := range safe(f).Hunks() {
		all = append(all, block{Heading: hunk.Header})
		for rest := hunk.Lines; len(rest) > 0; {
			length := 1
			for rest[0].Mark != ' ' && length < len(rest) && rest[length].Mark != ' ' {
				length++
			}
			all, rest = append(all, blockOf(rest[:length], time.Now().Before(markUntil))), rest[length:]
		}
	}
	return all
}

// blockOf lays out one line that both sides have, or a run of changed ones.
func blockOf(lines []diff.Line, marksWords bool) block {
	var before, after strings.Builder
	for _, l := range lines {
		if !strings.HasSuffix(l.Text, "\n") {
			l.Text += noLineEnd + "\n"
		}
		if l.Mark != '+' {
			before.WriteString(l.Text)
		}
		if l.Mark != '-' {
			after.WriteString(l.Text)
		}
	}
	was, is, end, same := before.String(), after.String(), "\n", lines[0].Mark == ' '
	if was != "" && is != "" && (strings.Contains(was, "\r\n") != strings.Contains(is, "\r\n") || text.ToLF(was) == text.ToLF(is)) && !same {
		end = "␍\n" // Elsewhere it would only be noise.
	}
	removed, added := []diff.Span{{Text: strings.ReplaceAll(was, "\r\n", end)}}, []diff.Span{{Text: strings.ReplaceAll(is, "\r\n", end)}}
	if !same && marksWords {
		removed, added = diff.Words(removed[0].Text, added[0].Text)
	}
	return block{Same: same, Removed: numbered(removed, lines[0].Old), Added: numbered(added, lines[0].New)}
}

// colouredLine is a line of a diff that exists only as text, with the class that its first character gives it.
type colouredLine struct{ Class, Text string }

func coloured(unified string) (lines []colouredLine) {
	for l := range strings.Lines(text.Safe(unified)) {
		lines = append(lines, colouredLine{map[byte]string{'-': "removed", '+': "added"}[l[0]], l})
	}
	return lines
}
