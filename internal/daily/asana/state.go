package asana

import (
	"encoding/json"
	"fmt"
	"time"

	"aerie/internal/change"
)

// Asana ties these states of an approval to the task's completion: it is pending exactly while the
// task is open, and completing the task approves it.
const (
	pending  = "pending"
	approved = "approved"
)

func (t task) state() *change.TaskState {
	s := &change.TaskState{
		Gid: t.GID, Name: string(t.Name), Completed: t.Completed, ModifiedAt: t.ModifiedAt,
		Due: dateOrTime(t.DueOn, t.DueAt), Start: dateOrTime(t.StartOn, t.StartAt),
	}
	if t.Subtype == "approval" {
		s.Approval = t.ApprovalStatus
	}
	if t.CompletedAt != nil {
		s.CompletedAt = *t.CompletedAt
	}
	return s
}

// dateOrTime prefers the time, since Asana gives the date as well where a task has a time.
func dateOrTime(date *string, at *time.Time) string {
	switch {
	case at != nil:
		return at.UTC().Format(time.RFC3339)
	case date != nil:
		return *date
	}
	return ""
}

func timed(when string) bool { return len(when) > len(time.DateOnly) }

func same(a, b *change.TaskState) bool {
	return a.Name == b.Name && a.Completed == b.Completed && a.Due == b.Due && a.Start == b.Start && a.Approval == b.Approval
}

// startBefore returns what Asana can keep of a start under that due date. It keeps one only before
// the due date, and keeps its time of day only if the due date has one too.
func startBefore(start, due string, zone *time.Location) string {
	day := func(when string) string {
		if at, err := time.Parse(time.RFC3339, when); err == nil {
			return at.In(zone).Format(time.DateOnly)
		}
		return when
	}
	if !timed(start) || !timed(due) {
		start, due = day(start), day(due)
	}
	if start >= due { // Both have one form, in which the order of text is that of time.
		return ""
	}
	return start
}

// fields are what a write sets.
type fields struct {
	Name           *string         `json:"name,omitempty"`
	Completed      *bool           `json:"completed,omitempty"`
	ApprovalStatus string          `json:"approval_status,omitempty"`
	DueOn          json.RawMessage `json:"due_on,omitempty"`
	DueAt          json.RawMessage `json:"due_at,omitempty"`
	StartOn        json.RawMessage `json:"start_on,omitempty"`
	StartAt        json.RawMessage `json:"start_at,omitempty"`
	// Text is that of a comment.
	Text      string   `json:"text,omitempty"`
	Workspace string   `json:"workspace,omitempty"`
	Assignee  string   `json:"assignee,omitempty"`
	Projects  []string `json:"projects,omitempty"`
}

// differences returns the fields that turn one state into another.
func differences(from, to change.TaskState) (f fields) {
	if from.Name != to.Name {
		f.Name = &to.Name
	}
	if from.Approval != to.Approval {
		f.ApprovalStatus = to.Approval
	} else if from.Completed != to.Completed {
		f.Completed = &to.Completed
	}
	if from.Due == to.Due && from.Start == to.Start {
		return f
	}
	// Asana takes a date or a time, and never both. It takes a start only beside the due date,
	// and start_at only beside due_at.
	if timed(to.Due) || (to.Due == "" && timed(from.Due)) {
		f.DueAt = stringOrNull(to.Due)
	} else {
		f.DueOn = stringOrNull(to.Due)
	}
	switch {
	case from.Start == "" && to.Start == "": // Start dates are a paid feature, so they are not named without need.
	case timed(to.Start) || (to.Start == "" && timed(from.Start) && f.DueAt != nil):
		f.StartAt = stringOrNull(to.Start)
	default:
		f.StartOn = stringOrNull(to.Start)
	}
	return f
}

func stringOrNull(when string) json.RawMessage {
	if when == "" {
		return []byte("null")
	}
	return fmt.Appendf(nil, "%q", when)
}
