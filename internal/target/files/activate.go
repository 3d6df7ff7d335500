package files

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/platform/process"
)

// activations returns one follow-up for each distinct `activate` of the files that were written.
func (a *application) activations() (followUps []change.FollowUp) {
	for _, f := range a.governed {
		root, _ := change.RootOf(a.Roots(), f.Path.File)
		command := a.Judge(f.Path.Spellings()...).Activate
		if len(command) == 0 {
			continue
		}
		i := slices.IndexFunc(followUps, func(u change.FollowUp) bool { return slices.Equal(u.Request.Activation.Command, command) })
		if i < 0 {
			i = len(followUps)
			followUps = append(followUps, change.FollowUp{Request: change.Request{
				Kind: change.KindCommand, Title: text.Clip("Activate: "+a.proposal.Title, change.MaxTitle),
				Reason:     "the change is written, and these commands put it into effect.",
				Activation: &change.Activation{Command: command, Dir: root.Dir},
			}})
		}
		f.Path = change.Path{Name: f.Path.Name, File: f.Path.File, Links: f.Path.Links}
		followUps[i].Request.Changes = append(followUps[i].Request.Changes, f)
	}
	for _, u := range followUps {
		activation := u.Request.Activation
		activation.Health = a.marked(a.health(u.Request.Changes, true))
		activation.RollsBack = len(activation.Health) > 0
	}
	return followUps
}

// reactivations are the activations of a rollback. They need no yes, lead to no further rollback, and fail
// unless they bring the health back.
func reactivations(followUps []change.FollowUp) []change.FollowUp {
	for i := range followUps {
		followUps[i].SameYes, followUps[i].Request.Activation.RollsBack = true, false
		for j := range followUps[i].Request.Activation.Health {
			followUps[i].Request.Activation.Health[j].WasFailing = false
		}
	}
	return followUps
}

// health returns the distinct `health` commands of those files that have an `activate`, or of those that have none.
func (t *Target) health(files []change.FileChange, activated bool) (all []change.Health) {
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

// askHealth notes which `health` commands fail before the first write. Those cannot judge the change,
// and would take back even one that begins to mend the fault.
func (a *application) askHealth(ctx context.Context) error {
	if a.recovering() {
		return nil
	}
	asked := a.health(a.governed, true)
	if !slices.ContainsFunc(a.items, func(it *item) bool { return it.observed }) { // An outside change is in effect already.
		asked = append(asked, a.health(a.governed, false)...)
	}
	for _, h := range asked {
		// A command that is given a new file's name would fail only for want of that file.
		ofNewFile := slices.ContainsFunc(a.governed, func(f change.FileChange) bool {
			return !f.Before.Exists && slices.ContainsFunc(h.Argv, func(arg string) bool { return strings.Contains(arg, f.Path.File) })
		})
		if !ofNewFile && !a.Runner.Healthy(ctx, h) {
			a.Failing = append(a.Failing, h.Argv)
		}
	}
	if len(a.Failing) == 0 {
		return nil
	}
	return a.save(ctx)
}

// marked sets WasFailing on the commands that askHealth found failing.
func (a *application) marked(all []change.Health) []change.Health {
	for i, h := range all {
		all[i].WasFailing = slices.ContainsFunc(a.Failing, func(argv []string) bool { return slices.Equal(argv, h.Argv) })
	}
	return all
}

// healthNotes say beforehand what happens if a change turns out badly.
func (t *Target) healthNotes(files []change.FileChange) (notes []change.Finding) {
	for _, h := range t.health(files, false) {
		notes = append(notes, change.Found(change.LevelNote, "health",
			"after the write, the health command (%s) must pass within %s, or Aerie puts the files back, unless it was failing already", process.Spell(h.Argv), h.Within))
	}
	for _, h := range t.health(files, true) {
		notes = append(notes, change.Found(change.LevelNote, "health",
			"after its activation, the health command (%s) must pass within %s, or Aerie puts the files back and activates them again, unless it was failing already", process.Spell(h.Argv), h.Within))
	}
	return notes
}

// AsWritten reports whether each of f's paths still leads to it, and it still holds
// f.After. A denied file is not read, and does not count.
func (t *Target) AsWritten(f change.FileChange) bool {
	for _, spelling := range f.Path.Spellings() {
		if now, err := t.Locate(spelling); err != nil || now.File != f.Path.File {
			return false
		}
	}
	if t.denies(f.Path, change.Origin{}) {
		return false
	}
	now, _, err := t.Read(f.Path.File)
	return err == nil && now.Exists == f.After.Exists && now.Text == f.After.Text
}
