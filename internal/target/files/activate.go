package files

import (
	"cmp"
	"slices"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/process"
)

// Activations returns one follow-up for each distinct `activate` of the files that a proposal wrote.
func (t *Target) Activations(title string, files []change.File) (followUps []change.FollowUp) {
	for _, f := range files {
		root, _ := change.RootOf(t.Roots(), f.Path.File)
		command := t.Judge(f.Path.Spellings()...).Activate
		if len(command) == 0 {
			continue
		}
		i := slices.IndexFunc(followUps, func(u change.FollowUp) bool { return slices.Equal(u.Request.Activation.Command, command) })
		if i < 0 {
			i = len(followUps)
			followUps = append(followUps, change.FollowUp{Request: change.Request{
				Kind: change.KindCommand, Title: text.Clip("Activate: "+title, change.MaxTitle),
				Reason:     "the change is written, and these commands put it into effect.",
				Activation: &change.Activation{Command: command, Dir: root.Dir},
			}})
		}
		activation := followUps[i].Request.Activation
		activation.Files = append(activation.Files, f)
	}
	for _, u := range followUps {
		activation := u.Request.Activation
		if activation.Health = t.health(activation.Files, true); len(activation.Health) == 0 {
			continue
		}
		for _, f := range activation.Files {
			back := towards(file{File: f}, f.After, f.Before)
			back.Base = f.After.Digest() // An edit that is made meanwhile is not overwritten unasked.
			activation.LastGood = append(activation.LastGood, back)
		}
	}
	return followUps
}

// reactivations are the Activations of a rollback. They need no yes, and lead to no further rollback.
func reactivations(followUps []change.FollowUp) []change.FollowUp {
	for i := range followUps {
		followUps[i].SameYes, followUps[i].Request.Activation.LastGood = true, nil
	}
	return followUps
}

// health returns the distinct `health` commands of those files that have an `activate`, or of those that have none.
func (t *Target) health(files []change.File, activated bool) (all []change.Health) {
	for _, f := range files {
		v := t.Judge(f.Path.Spellings()...)
		if len(v.Health) == 0 || (len(v.Activate) > 0) != activated {
			continue
		}
		root, _ := change.RootOf(t.Roots(), f.Path.File)
		h := change.Health{Argv: process.Fill(v.Health, f.Path.File), Dir: root.Dir, Within: cmp.Or(v.HealthWithin, change.UsualHealthWithin)}
		if !slices.ContainsFunc(all, func(other change.Health) bool { return slices.Equal(other.Argv, h.Argv) }) {
			all = append(all, h)
		}
	}
	return all
}

// healthNotes say beforehand what happens if a change turns out badly.
func (t *Target) healthNotes(files []change.File) (notes []change.Finding) {
	for _, h := range t.health(files, false) {
		notes = append(notes, change.Found(change.LevelNote, "health",
			"after the write, the health command (%s) must pass within %s, or Aerie puts the files back", process.Spell(h.Argv), h.Within))
	}
	for _, h := range t.health(files, true) {
		notes = append(notes, change.Found(change.LevelNote, "health",
			"after its activation, the health command (%s) must pass within %s, or Aerie puts the files back and activates them again", process.Spell(h.Argv), h.Within))
	}
	return notes
}

// AsWritten reports whether each of f's paths still leads to it, and it still holds
// f.After. A denied file is not read, and does not count.
func (t *Target) AsWritten(f change.File) bool {
	for _, spelling := range f.Path.Spellings() {
		if now, err := t.Locate(spelling); err != nil || now.File != f.Path.File {
			return false
		}
	}
	root, governed := change.RootOf(t.Roots(), f.Path.File)
	if !governed || t.Judge(f.Path.Spellings()...).Tier == change.Deny {
		return false
	}
	d, err := open(root)
	if err != nil {
		return false
	}
	defer d.Close()
	return d.holds(file{File: f}, f.After)
}
