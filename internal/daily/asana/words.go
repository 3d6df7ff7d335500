package asana

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// describe returns a step's lines of the card's diff.
func (t Target) describe(s step) string {
	switch {
	case s.Comment != nil:
		return s.describeComment()
	case s.Before == nil:
		return fmt.Sprintf("+add: %s · %s\n", text.Line(s.After.Name, longestName), t.standing(s.After))
	case s.After == nil:
		return fmt.Sprintf("-delete: %s · %s\n", s.name(), t.standing(s.Before))
	}
	return fmt.Sprintf("-%s · %s\n+%s · %s\n", s.name(), t.standing(s.Before), text.Line(s.After.Name, longestName), t.standing(s.After))
}

func (t Target) standing(s *change.TaskState) string {
	return status(s) + t.dated(", starts", s.Start) + cmp.Or(t.dated(", due", s.Due), ", no date")
}

func status(s *change.TaskState) string {
	switch {
	case s.Approval == pending:
		return "awaiting approval"
	case s.Approval != "":
		return text.Line(strings.ReplaceAll(s.Approval, "_", " "), 40)
	case s.Completed:
		return "done"
	}
	return "open"
}

// dated spells a date or a time after its label, and is empty if there is neither.
func (t Target) dated(label, when string) string {
	if at, err := time.Parse(time.RFC3339, when); err == nil {
		return label + at.In(t.Zone()).Format(" Mon 2 Jan 2006 at 15:04")
	}
	if day, err := time.Parse(time.DateOnly, when); err == nil {
		return label + day.Format(" Mon 2 Jan 2006")
	}
	return ""
}

// explain adds to the plan what a step does besides what was asked for.
func explain(s step, plan *change.Plan) {
	if s.order() != 0 {
		return
	}
	if s.Before.Start != "" && s.After.Start == "" {
		plan.Findings = append(plan.Findings, change.Found(change.LevelNote, "asana", "%q loses its start date, since Asana keeps one only before a due date", s.name()))
	}
	if s.Before.Approval == s.After.Approval {
		return
	}
	meaning := fmt.Sprintf("this gives it the answer %q in your name", status(s.After))
	switch s.After.Approval {
	case approved:
		meaning = "completing it approves it in your name"
	case pending:
		meaning = fmt.Sprintf("reopening it withdraws the answer %q", status(s.Before))
	}
	plan.Least, plan.Why = change.Approval, "it changes the answer to an approval, which others may act on at once"
	plan.Findings = append(plan.Findings, change.Found(change.LevelWarning, "asana", "%q is an approval: %s", s.name(), meaning))
}
