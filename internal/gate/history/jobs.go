package history

import (
	"errors"
	"fmt"
	"slices"

	"aerie/internal/change"
)

// withJobUndo adds the undo of a later change to those that take jobs back. Several changes to one job have one
// undo, from the job as the last left it to the job as the first found it.
func withJobUndo(undos []change.Request, c Change) []change.Request {
	edit := *c.Undo.Job
	i := slices.IndexFunc(undos, func(u change.Request) bool {
		return edit.Whole != nil && u.Job.Folder == edit.Folder && u.Job.Job == edit.Whole.ID
	})
	if i < 0 {
		undo := *c.Undo
		undo.Job, undo.Reversal = &edit, &change.Reversal{Of: []int64{c.ID}}
		return append(undos, undo)
	}
	undos[i].Job.Job, undos[i].Reversal.Of = edit.Job, append(undos[i].Reversal.Of, c.ID)
	if undos[i].Job.Remove && edit.Job == "" { // It was made, and removed again.
		return slices.Delete(undos, i, i+1)
	}
	return undos
}

// planned returns the undos that would change something, each with its diff, and why any other cannot be made.
func (s Scope) planned(undos []change.Request) (kept []change.Request, stays []string) {
	for _, undo := range undos {
		diff, _, err := s.Plan(undo)
		if undo.Reversal.Shown, undo.Title = diff, fmt.Sprintf("take back what #%d did to a job", undo.Reversal.Of[0]); err == nil {
			kept = append(kept, undo)
		} else if !errors.Is(err, change.ErrNoChange) {
			stays = append(stays, fmt.Sprintf("the job of #%d: %v", undo.Reversal.Of[0], err))
		}
	}
	return kept, stays
}

func jobSections(undos []change.Request) (sections []change.Section) {
	for _, undo := range undos {
		sections = append(sections, change.Section{Title: fmt.Sprintf("Then, with the same yes, the job of #%d", undo.Reversal.Of[0]), Format: "diff", Body: undo.Reversal.Shown})
	}
	return sections
}
