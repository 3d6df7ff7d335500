package files

import (
	"slices"

	"aerie/internal/change"
	"aerie/internal/change/text"
)

// Activations returns one follow-up for each distinct `activate` of the files that a proposal wrote.
func (t *Target) Activations(title string, files []change.File) (followUps []change.FollowUp) {
	for _, f := range files {
		root, _ := holder(t.Roots(), f.Path.File)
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
	return followUps
}

// AsWritten reports whether each of f's paths still leads to it, and it still holds
// f.After. A denied file is not read, and does not count.
func (t *Target) AsWritten(f change.File) bool {
	for _, spelling := range f.Path.Spellings() {
		if now, err := t.Locate(spelling); err != nil || now.File != f.Path.File {
			return false
		}
	}
	root, governed := holder(t.Roots(), f.Path.File)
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
