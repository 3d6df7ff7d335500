package watch

import "aerie/internal/change"

// Edit is a change to a file that was found on disk.
type Edit struct {
	// File is its absolute path, with every symlink resolved.
	File         string
	IsNew        bool
	FoundAtStart bool
}

// Author is what is known of who made an edit.
type Author int

// The authors.
const (
	Unknown Author = iota
	// MaybeUnguardedAgent says that the guard could have told, had the agents been started in it.
	MaybeUnguardedAgent
	Owner
)

// authors leaves out the files that are recorded anyway, and those that may still hold an earlier edit which nobody has approved.
func (w *Watcher) authors(found []sighting) map[string]Author {
	var edits []Edit
	for _, s := range found {
		if s.Watch != change.WatchRecord && !s.HoldsEarlierEdit && s.LostLink == "" {
			edits = append(edits, Edit{File: s.Path.File, IsNew: s.Action == change.Create, FoundAtStart: w.files[s.name].preexisting})
		}
	}
	if w.Authors == nil || len(edits) == 0 {
		return nil
	}
	return w.Authors(edits)
}

// leftUnapproved reports whether an observed proposal's edit may still be on disk with no yes.
func leftUnapproved(p change.Proposal) bool {
	gone := p.State == change.Rejected || (p.State == change.Withdrawn && p.DecidedVia == change.ViaAerie)
	return p.Observed && p.State != change.Applied && !gone
}

func (w *Watcher) writer(file string) int64 {
	if w.Writer == nil {
		return 0
	}
	return w.Writer(file)
}
