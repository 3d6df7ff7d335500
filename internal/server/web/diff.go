package web

import (
	"regexp"
	"strconv"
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
	// label is File without remarks, and Anchor is where the list of files leads for it.
	label, Anchor  string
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

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// side is where a hunk has got to in one version of its file.
type side struct {
	next, left int
	held       []byte
}

func (s *side) begin(start, count string) {
	s.next, _ = strconv.Atoi(start)
	if s.left = 1; count != "" {
		s.left, _ = strconv.Atoi(count)
	}
}

func (s *side) hold(content string) {
	s.held = append(s.held, content+"\n"...)
	s.left--
}

// lines numbers the spans' lines.
func (s *side) lines(spans []diff.Span) (lines []line) {
	var current []diff.Span
	for _, span := range spans {
		for piece := range strings.Lines(span.Text) {
			content, ends := strings.CutSuffix(piece, "\n")
			if content != "" {
				current = append(current, diff.Span{Text: content, Changed: span.Changed})
			}
			if ends {
				lines, current = append(lines, line{s.next, current}), nil
				s.next++
			}
		}
	}
	s.held = nil
	return lines
}

// blocks lays out a unified diff, with credentials masked and invisible characters spelled out.
// It goes by each hunk's counts, so that no line of a file can pass for a header.
func blocks(unified string) (all []block) {
	var before, after side
	var removedFile string
	marking := time.Now().Add(time.Second)
	flush := func(same bool) {
		if before.held == nil && after.held == nil {
			return
		}
		was, is, end := string(before.held), string(after.held), "\n"
		if was != "" && is != "" && (strings.Contains(was, "\r\n") != strings.Contains(is, "\r\n") || text.ToLF(was) == text.ToLF(is)) && !same {
			end = "␍\n" // elsewhere it would only be noise
		}
		removed, added := []diff.Span{{Text: strings.ReplaceAll(was, "\r\n", end)}}, []diff.Span{{Text: strings.ReplaceAll(is, "\r\n", end)}}
		if !same && time.Now().Before(marking) {
			removed, added = diff.Words(removed[0].Text, added[0].Text)
		}
		all = append(all, block{Same: same, Removed: before.lines(removed), Added: after.lines(added)})
	}
	for l := range strings.Lines(text.Safe(unified)) {
		l = strings.TrimSuffix(l, "\n")
		last := &after
		if after.held == nil {
			last = &before
		}
		switch {
		case strings.HasPrefix(l, `\`) && last.held != nil:
			last.held = append(last.held[:len(last.held)-1], noLineEnd+"\n"...)
			continue
		case before.left > 0 && strings.HasPrefix(l, "-"):
			before.hold(l[1:])
			continue
		case after.left > 0 && strings.HasPrefix(l, "+"):
			after.hold(l[1:])
			continue
		}
		flush(false)
		switch m := hunkHeader.FindStringSubmatch(l); {
		case before.left > 0 && after.left > 0 && strings.HasPrefix(l, " "):
			before.hold(l[1:])
			after.hold(l[1:])
			flush(true)
		case m != nil:
			before.begin(m[1], m[2])
			after.begin(m[3], m[4])
			all = append(all, block{Heading: l})
		case strings.HasPrefix(l, "--- "):
			removedFile = l[4:]
		case strings.HasPrefix(l, "+++ "):
			all = append(all, fileHeader(removedFile, l[4:]))
		case !strings.HasPrefix(l, "index "):
			all = append(all, block{Heading: l})
		}
	}
	flush(false)
	return all
}

// fileHeader makes the block that begins a file, from the two names in its header.
func fileHeader(before, after string) block {
	name, remark := after, ""
	switch {
	case after == "/dev/null":
		name, remark = before, " (deleted)"
	case before == "/dev/null":
		remark = " (new)"
	}
	name = strings.TrimSuffix(name, "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		name = text.Reveal(unquoted)
	}
	if strings.HasPrefix(name, "a/") || strings.HasPrefix(name, "b/") {
		name = name[2:]
	}
	return block{File: name + remark, label: name}
}
