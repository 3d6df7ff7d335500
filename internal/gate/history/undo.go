package history

import (
	"cmp"
	"fmt"
	"slices"

	"aerie/internal/change"
)

// Undo returns the request that takes back the lines of one reversible change. If later changes
// touched the same lines, it takes those back too, and says so. exact says that the files are as
// the change left them. later, which may begin with the change itself, is walked only if need be.
func Undo(undone Change, later Changes, read Reader) (req change.Request, exact bool, err error) {
	exact = !slices.ContainsFunc(undone.Files, func(f change.FileChange) bool {
		now, _, err := read(f.Path)
		return err != nil || now != f.After
	})
	// Most undos merge with the files as they are, whatever came between.
	req, err = undo(undone, func(func(Change, error) bool) {}, read)
	if err == nil && len(req.Reversal.Findings) > 0 {
		// By the history, its lines may have gone and others like them come. They are in the file all the same.
		if traced, failure := undo(undone, later, read); failure != nil || len(traced.Changes) > 0 || len(req.Changes) == 0 {
			req, err = traced, failure
		}
	}
	if err == nil && len(req.Changes) == 0 && req.SQL == "" {
		why := cmp.Or(warnings(req.Reversal.Findings), "later changes have taken it out of "+names(undone.Files))
		err = change.Errorf(change.ErrNoChange, "nothing of proposal %d is left to undo: %s", undone.ID, why).
			Hintf("see what became of it with aerie log %s", undone.Files[0].Path.Name)
	}
	return req, exact, err
}

func undo(undone Change, later Changes, read Reader) (change.Request, error) {
	r, reversal := newReplay(), &change.Reversal{Of: []int64{undone.ID}}
	r.keepsDeleted = true
	r.drop(undone)
	var also []string
	stays := undone.leftOver()
	for c, err := range later {
		if err != nil {
			return change.Request{}, err
		}
		if c.ID == undone.ID {
			continue
		}
		if r.reach(c); c.Outside || !c.Reversible() || !r.needsDropped(c) {
			r.keep(c)
			continue
		}
		r.drop(c)
		reversal.Of, stays = append(reversal.Of, c.ID), append(stays, c.leftOver()...)
		if c.UndoneBy == 0 {
			also = append(also, c.String())
		} else {
			reversal.Undone = append(reversal.Undone, c.ID)
		}
	}
	req, unread := r.request(read)
	for _, err := range unread {
		return req, err
	}
	if len(reversal.Of) > 1 {
		reversal.NeedsGo = fmt.Sprintf("it takes back more than #%d", undone.ID)
	}
	for _, c := range also {
		r.warn("%s changed the same lines later, so this takes it back too", c)
	}
	if reversal.Findings, reversal.Sections = r.findings, listed(staysTitle, stays); len(stays) > 0 {
		reversal.NeedsGo = "it takes back only a part"
	}
	req.Reversal = reversal
	return req, nil
}
