// Package notes finds the tasks in Markdown notes, with dates as Obsidian's Tasks and Dataview write them, and
// mirrors them to the owner's table. Start reading at Tasks.
package notes

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"aerie/internal/change/text"
)

// Task is one checkbox. Its JSON form has the names of its table's columns.
type Task struct {
	// GID stays the same for as long as its note and its words do.
	GID       string `json:"gid"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Name      string `json:"name"`
	Completed bool   `json:"completed"`
	// Each date is YYYY-MM-DD, or empty.
	Due         string `json:"due_on,omitempty"`
	Scheduled   string `json:"scheduled_on,omitempty"`
	Start       string `json:"start_on,omitempty"`
	CompletedOn string `json:"completed_on,omitempty"`
}

// GIDPrefix starts the gid of each, so that none is taken for one of Asana's.
const GIDPrefix = "note-"

var (
	checkbox = text.LazyRegexp(`^([\s\x{A0}>]*(?:[-*+]|\d+[.)])[\s\x{A0}]+\[)(.)\][\s\x{A0}]+(\S.*)`)
	// dated matches a date behind a sign of the Tasks plugin, or in one of Dataview's fields.
	dated = text.LazyRegexp(`([📅📆🗓⏳⌛🛫✅❌➕])\x{FE0F}?[\s\x{A0}]*(\d{4}-\d\d-\d\d)|[\[(]\s*(?i:(due|scheduled|start|completion|created|cancelled))::\s*(?:\[\[)?(\d{4}-\d\d-\d\d)[^\])]*(?:\]\])?[\])]`)
	// blockID matches the mark by which a link finds a line.
	blockID = text.LazyRegexp(`\s+\^[\w-]+\s*$`)
)

// Tasks returns those of a note, whose name is file. It leaves out cancelled ones, and what stands in code, in a comment or in the front matter.
func Tasks(file, source string) (tasks []Task) {
	closer, seen, number := "", map[string]int{}, 0
	for line := range strings.Lines(strings.TrimPrefix(source, "\uFEFF")) {
		number++
		line = strings.TrimRight(line, " \t\r\n")
		if closer != "" {
			if strings.HasPrefix(strings.TrimLeft(line, " \t>"), closer) || (closer[0] != '`' && closer[0] != '~' && strings.HasSuffix(line, closer)) {
				closer = ""
			}
			continue
		}
		if closer = closerOf(strings.TrimLeft(line, " \t>"), number); !strings.Contains(line, "]") {
			continue
		}
		if m := checkbox().FindStringSubmatch(line); m != nil && m[2] != "-" {
			t := withDates(Task{File: file, Line: number, Completed: strings.EqualFold(m[2], "x")}, m[3])
			seen[t.Name]++
			t.GID = fmt.Sprintf("%s%.6x", GIDPrefix, sha256.Sum256(fmt.Append(nil, file, "\n", t.Name, "\n", seen[t.Name])))
			tasks = append(tasks, t)
		}
	}
	return tasks
}

// closerOf returns what ends the block that a line begins, if it begins one whose lines are no tasks.
func closerOf(line string, number int) string {
	switch {
	case number == 1 && line == "---":
		return line
	case strings.HasPrefix(line, "~~~") || (strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`")):
		return line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
	case strings.HasPrefix(line, "%%") && strings.Count(line, "%%") == 1:
		return "%%"
	case strings.HasPrefix(line, "<!--") && !strings.Contains(line, "-->"):
		return "-->"
	}
	return ""
}

// withDates gives a task its dates, and the rest of the words as its name. A date that no calendar has stays in the name.
func withDates(t Task, words string) Task {
	fields := map[string]*string{
		"📅": &t.Due, "📆": &t.Due, "🗓": &t.Due, "due": &t.Due, "⏳": &t.Scheduled, "⌛": &t.Scheduled, "scheduled": &t.Scheduled,
		"🛫": &t.Start, "start": &t.Start, "✅": &t.CompletedOn, "completion": &t.CompletedOn,
	}
	t.Name = text.Line(dated().ReplaceAllStringFunc(blockID().ReplaceAllString(words, ""), func(written string) string {
		m := dated().FindStringSubmatch(written)
		if at, err := time.Parse(time.DateOnly, m[2]+m[4]); err != nil || at.Year() == 0 { // Postgres has no year 0.
			return written
		}
		if field := fields[m[1]+strings.ToLower(m[3])]; field != nil {
			*field = m[2] + m[4]
		}
		return ""
	}), 500)
	return t
}

// Ticked returns a note with one task marked as done or as open. found is false if the note no longer has it.
func Ticked(file, source, gid string, done bool) (_ string, found bool) {
	for _, t := range Tasks(file, source) {
		if t.GID == gid {
			lines := strings.SplitAfter(source, "\n")
			line, hasMark := strings.CutPrefix(lines[t.Line-1], "\uFEFF")
			at := checkbox().FindStringSubmatchIndex(line)
			lines[t.Line-1] = map[bool]string{true: "\uFEFF"}[hasMark] + line[:at[4]] + map[bool]string{true: "x", false: " "}[done] + line[at[5]:]
			return strings.Join(lines, ""), true
		}
	}
	return source, false
}
