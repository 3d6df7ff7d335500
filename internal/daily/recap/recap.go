// Package recap says what has become of the owner's tasks since a brief. It does no I/O: it compares the tasks as
// that brief saw them with the tasks as they are. Start reading at Since.
package recap

import (
	"fmt"
	"strings"
	"time"
)

// Task is one of Asana's, or one in a note.
type Task struct {
	GID  string `json:"gid"`
	Name string `json:"name"`
	// Due is YYYY-MM-DD, and Section the column that it stands in. Either may be empty.
	Due     string `json:"due,omitempty"`
	Section string `json:"section,omitempty"`
	Blocked bool   `json:"blocked,omitempty"`
	// Planned says that the brief had it down for its day.
	Planned bool `json:"planned,omitempty"`

	Completed, Snoozed     bool       `json:"-"`
	CreatedAt, CompletedAt *time.Time `json:"-"`
}

// Seen is the open tasks as a brief saw them. With no earlier brief, Tasks is nil, and At a day ago.
type Seen struct {
	At    time.Time
	Tasks []Task
}

// Open returns the tasks that a brief must remember. It has planned those that were due on its day, and any
// other that its model named, unless that was overdue.
func Open(tasks []Task, today, answer string) []Task {
	const shortestName = 4
	open, answer := []Task{}, strings.ToLower(answer)
	for _, t := range tasks {
		if !t.Completed {
			named := len(t.Name) >= shortestName && strings.Contains(answer, strings.ToLower(t.Name))
			t.Planned = !t.Snoozed && (t.Due == today || (named && (t.Due == "" || t.Due > today) && !t.Blocked))
			open = append(open, t)
		}
	}
	return open
}

// Group is the tasks to which one thing has happened, each in words.
type Group struct {
	What  string
	Tasks []string
}

// Since returns the groups that have any task. now must have every task that is open, or was completed since the brief.
func Since(seen Seen, now []Task, today time.Time) (groups []Group) {
	before := map[string]Task{}
	for _, t := range seen.Tasks {
		before[t.GID] = t
	}
	after := func(at *time.Time) bool { return at != nil && at.After(seen.At) }
	dayIsOver := seen.At.In(today.Location()).Format(time.DateOnly) < today.Format(time.DateOnly)
	var slipped, completed, added, moved, unblocked []string
	for _, t := range now {
		was, wasOpen := before[t.GID]
		switch {
		case t.Completed && (wasOpen || after(t.CompletedAt)):
			completed = append(completed, t.Name)
		case t.Completed:
		case !wasOpen && (seen.Tasks != nil || after(t.CreatedAt)):
			added = append(added, strings.TrimSuffix(t.Name+", due "+inWords(t.Due), ", due no date"))
		case !wasOpen:
		case was.Due != t.Due:
			moved = append(moved, fmt.Sprintf("%s, from %s to %s", t.Name, inWords(was.Due), inWords(t.Due)))
		case was.Section != t.Section && t.Section != "":
			moved = append(moved, t.Name+", to "+t.Section)
		}
		if !t.Completed && was.Blocked && !t.Blocked {
			unblocked = append(unblocked, t.Name)
		}
		if !t.Completed && was.Planned && dayIsOver && !t.Snoozed && was.Due == t.Due {
			slipped = append(slipped, t.Name)
		}
	}
	for _, g := range []Group{{"Planned, and not done", slipped}, {"Completed", completed}, {"Added", added}, {"Moved", moved}, {"Unblocked", unblocked}} {
		if len(g.Tasks) > 0 {
			groups = append(groups, g)
		}
	}
	return groups
}

func inWords(date string) string {
	at, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return "no date"
	}
	return at.Format("Mon 2 Jan")
}
