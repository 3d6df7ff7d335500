package watch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"aerie/internal/change"
	"aerie/internal/gate"
	"aerie/internal/gate/approved"
	"aerie/internal/platform/blobs"
	"aerie/internal/platform/fspath"
)

// sighting is how a watched file stands against its approved version.
type sighting struct {
	// name is the absolute path by which a rule names it.
	name  string
	Path  change.Path
	Watch change.Watch
	Lock  string
	// Busy says that it cannot be judged yet. Nothing below is set then.
	Busy bool
	// Locked says that it is Busy because all of its repository or root is.
	Locked  bool
	Differs bool
	Action  change.Action
	Size    int
	// Unfit says why no card can show it. Displaces then says that it is a new symlink, or has
	// taken an approved file's place.
	Unfit     string
	Displaces bool
	// LostLink is the symlink to a folder that is gone from its path, or from one above it. For the
	// link's own path, Behind has the names of the approved files that it led to.
	LostLink string
	Behind   []string
	// NewBehindLink says that a symlink to a folder leads to it, and that nothing is approved for it.
	NewBehindLink bool
	// Last is the watcher's latest proposal on it, and Shown says that it was of just this difference.
	Last  change.Proposal
	Shown bool
	// HoldsEarlierEdit says that Last ended with its edit on disk, and that nothing has been approved since.
	HoldsEarlierEdit bool
	// Offered says that a formatted version of what it holds is pending, in place of a card about it.
	Offered bool
	// blob is that of the version which is new or, if the file is gone, of the one that went.
	blob string
}

// withoutUntouched settles the files that are just as they were approved, and returns the rest. After a start
// or a large apply that is nearly all of them, so it asks the database once, where inspect asks about each.
func (w *Watcher) withoutUntouched(ctx context.Context, names []string) ([]string, error) {
	const few = 20
	if len(names) <= few {
		return names, nil
	}
	plain, err := w.Gate.Approved.Plain(ctx)
	return slices.DeleteFunc(names, func(name string) bool {
		f := w.files[name]
		e, isPlain := plain[name]
		untouched := isPlain && f.card == 0 && f.target == name && e.Untouched()
		if untouched {
			f.since = time.Time{}
		}
		return untouched
	}), err
}

// inspect looks at the file that a rule names by an absolute path, between two applies.
func (w *Watcher) inspect(ctx context.Context, name string) (s sighting, err error) {
	g := w.Gate
	if s.Path, err = g.Disk.Locate(name); err != nil {
		return s, err
	}
	s.name, s.Watch = name, g.Policy().Judge(name).Watch
	readable := g.Judge(s.Path.Spellings()...).Watched()
	place := name
	if readable {
		place = s.Path.File
	}
	var release func()
	free := false
	if s.Lock, s.Busy = g.Disk.Place(place); !s.Busy {
		release, free = g.BetweenApplies(s.Lock)
	}
	if !free {
		s.Busy, s.Locked = true, true
		return s, nil
	}
	defer release()
	atWork, err := g.AtWorkOn(ctx, 0, s.Path.File)
	if s.Busy = atWork != 0; s.Busy || err != nil {
		return s, err
	}
	// A card may still wait that was made while no symlink stood on the way to the file.
	for _, file := range slices.Compact([]string{name, s.Path.File}) {
		if s.Last, err = g.Newest(ctx, file, gate.Watcher); err != nil {
			return s, err
		}
		if s.Last.State == change.Pending {
			break
		}
	}
	return s, w.compare(ctx, &s, readable)
}

// compare holds what stands at a name against what was approved there.
func (w *Watcher) compare(ctx context.Context, s *sighting, readable bool) error {
	files := w.Gate.Approved
	stood, err := files.At(ctx, s.name)
	if err != nil {
		return err
	}
	if s.NewBehindLink = !stood.Known && stood.LeadsTo == s.Path.File; stood.LostLink != nil {
		s.LostLink = stood.LostLink.Name
	}
	found := approved.Found(s.name, s.Path.File)
	relinked := found.LeadsTo != "" && found.LeadsTo != stood.LeadsTo
	if s.Displaces = relinked || (stood.Exists() && found.LeadsTo == ""); !readable {
		s.Unfit = "it is a symlink to a file that Aerie may not read"
		return nil
	}
	if w.Gate.Policy().Links[s.name].Target == s.Path.File {
		if !relinked {
			return nil
		}
		behind, err := files.Behind(ctx, found)
		if len(behind) > 0 { // A skill that is new itself gets a card instead.
			s.Unfit = "it is now a symlink to " + s.Path.Name
		}
		return err
	}
	now, _, unreadable := w.Gate.Disk.Read(s.Path.File)
	switch {
	case stood.LinkText != "" && found.LinkText == "" && !now.Exists && fspath.IsFolder(stood.LeadsTo):
		return w.compareLostLink(ctx, s, stood)
	case stood.LeadsTo == s.Path.File && fspath.IsFolder(s.name) && w.Gate.Judge(s.Path.File).Watched():
		return nil // The link is as it was, and the files behind it are watched by their own names.
	case unreadable != nil:
		s.Unfit = unreadable.Error()
		return nil //nolint:nilerr // The owner is told of it.
	case relinked && (!stood.Exists() || !stood.Is(now)):
		s.Unfit = "it is now a symlink to " + s.Path.Name
		return nil
	}
	last, err := files.Last(ctx, s.Path)
	if err != nil {
		return err
	}
	holds := blobs.RefOf(now)
	s.Differs, s.blob = !last.Equal(holds), cmp.Or(string(holds.Blob), string(last.Blob))
	if s.Differs {
		edit := change.FileChange{After: now}
		if edit.Before, err = files.Version(ctx, last); err != nil {
			return err
		}
		s.Action, s.Size = edit.Action(), edit.Size()
	}
	if !s.Differs && now.Exists && (stood.Permissions != found.Permissions || stood.LeadsTo != found.LeadsTo || stood.LinkText != found.LinkText || !stood.Equal(holds)) {
		if err := files.Put(ctx, found, now); err != nil {
			return err
		}
	}
	shown, named := s.Last.PathAsked(s.Path.Asked())
	if !named {
		return nil
	}
	before, after, err := w.Gate.Sides(ctx, s.Last.ID, shown.File)
	s.Offered = !s.Last.Observed && s.Last.State == change.Pending && before.Equal(holds)
	s.HoldsEarlierEdit = leftUnapproved(s.Last) && before.Equal(last.Ref)
	s.Shown = s.Last.Observed && before.Equal(last.Ref) && after.Equal(holds)
	return err
}

// compareLostLink completes the sighting of a name at which a link to a folder stood.
func (w *Watcher) compareLostLink(ctx context.Context, s *sighting, link approved.Entry) error {
	link.Name, s.LostLink = s.name, s.name
	behind, err := w.Gate.Approved.Behind(ctx, link)
	switch {
	case err != nil:
		return err
	case len(behind) == 0:
		s.Unfit, s.Displaces = fmt.Sprintf("the symlink to %s that stood here is gone", link.LeadsTo), true
		return nil
	case !slices.ContainsFunc(behind, func(e approved.Entry) bool { return !e.OnDisk(e.Name) }): // An exact copy changes nothing that an agent reads.
		return w.Gate.Approved.ForgetLink(ctx, link)
	}
	for _, e := range behind {
		s.Behind = append(s.Behind, e.Name)
	}
	return nil
}
