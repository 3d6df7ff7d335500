package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/jackc/pgx/v5"

	"aerie/internal/change"
	"aerie/internal/gate/store"
	"aerie/internal/platform/fspath"
)

// Disk is the governed files, by their absolute paths.
type Disk interface {
	Locate(written string) (change.Path, error)
	Read(file string) (change.Version, fs.FileMode, error)
	// Place returns the file's lock, and whether what it holds is only for the time being.
	Place(file string) (lock string, busy bool)
	// Restore gives each file its edit's Ancestor, with its Mode or as its LinkText, unless it has changed again. It may be repeated.
	Restore(proposal int64, edits []change.Edit) error
	SetAside(file string) (name string, err error)
}

// Restorer is a target whose changes can also be made outside the gate, and be put back when the owner says no.
// found is the Again of the plan that showed such a change.
type Restorer interface {
	// CanPutBack fails with a *change.MovedError if there has been another change since.
	CanPutBack(ctx context.Context, found change.Request) error
	// PutBack restores what was approved, unless there has been another change since. It may be repeated.
	PutBack(ctx context.Context, proposal int64, found change.Request) error
}

var watcher = change.Origin{Actor: change.Actor{ID: change.Watcher}, Task: change.Watcher}

// Sighting is how a watched file stands against its approved bytes.
type Sighting struct {
	Path  change.Path
	Watch change.Watch
	Lock  string
	// Busy says that it cannot be judged yet. Nothing below is set then.
	Busy    bool
	Differs bool
	Size    int
	// Unfit says why no diff can show it. Displaces then says that it is a new symlink, or has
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
	// Offered says that a formatted version of what it holds is pending, in place of a card about it.
	Offered bool
}

// Tracked lists the files that exist as far as the gate has approved.
func (g *Gate) Tracked(ctx context.Context) ([]string, error) { return g.store.ExistingNames(ctx) }

// Watched lists the files and symlinks that exist as far as the gate has approved, and are watched.
func (g *Gate) Watched(ctx context.Context) ([]string, error) {
	names, err := g.Tracked(ctx)
	if err != nil {
		return nil, err
	}
	links, err := g.store.LinkNames(ctx)
	return slices.DeleteFunc(append(names, links...), func(name string) bool { return !g.Policy().Judge(name).Watched() }), err
}

// Inspect looks at the file that a rule names by the absolute path name, between two applies.
func (g *Gate) Inspect(ctx context.Context, name string) (s Sighting, err error) {
	if s.Path, err = g.Disk.Locate(name); err != nil {
		return s, err
	}
	s.Watch = g.Policy().Judge(name).Watch
	readable := g.Judge(s.Path.Spellings()...).Watched()
	place := name
	if readable {
		place = s.Path.File
	}
	if s.Lock, s.Busy = g.Disk.Place(place); s.Busy {
		return s, nil
	}
	lock := g.lock(s.Lock)
	if s.Busy = !lock.TryLock(); s.Busy {
		return s, nil
	}
	defer lock.Unlock()
	atWork, err := g.store.AtWorkOn(ctx, store.AtWorkOnParams{Files: []string{s.Path.File}})
	if s.Busy = atWork != 0; s.Busy || err != nil {
		return s, err
	}
	stood, err := stoodAt(ctx, g.store, name)
	if err != nil {
		return s, err
	}
	s.LostLink, s.NewBehindLink = stood.lostLink.File, !stood.known && stood.LeadsTo == s.Path.File
	var last Requests
	// A card may still wait that was made while no symlink stood on the way to the file.
	for _, file := range slices.Compact([]string{name, s.Path.File}) {
		if s.Last, last, err = g.Newest(ctx, file, watcher); err != nil {
			return s, err
		}
		if s.Last.State == change.Pending {
			break
		}
	}
	found := standing(name, s.Path.File, nil)
	relinked := found.LeadsTo != "" && found.LeadsTo != stood.LeadsTo
	s.Displaces = relinked || (stood.Content != nil && found.LeadsTo == "")
	if !readable {
		s.Unfit = "it is a symlink to a file that Aerie may not read"
		return s, nil
	}
	now, _, unreadable := g.Disk.Read(s.Path.File)
	switch {
	case stood.LinkText != "" && found.LinkText == "" && !now.Exists && fspath.IsFolder(stood.LeadsTo):
		return g.inspectLostLink(ctx, s, name, stood.LeadsTo)
	case stood.LeadsTo == s.Path.File && fspath.IsFolder(name) && g.Judge(s.Path.File).Watched():
		return s, nil // The link is as it was, and the files behind it are watched by their own names.
	case unreadable != nil:
		s.Unfit = unreadable.Error()
		return s, nil
	case relinked && (stood.Content == nil || stored(stood.Content) != now):
		s.Unfit = "it is now a symlink to " + s.Path.Name
		return s, nil
	}
	found.Content = []byte(now.Text)
	content, err := g.lastApproved(ctx, s.Path.Spellings()...)
	if err != nil && !errors.Is(err, pgx.ErrNoRows) {
		return s, err
	}
	s.Differs, s.Size = stored(content) != now, max(len(content), len(now.Text))
	if !s.Differs && now.Exists && (stood.Mode != found.Mode || stood.LeadsTo != found.LeadsTo || stood.LinkText != found.LinkText || stored(stood.Content) != now) {
		if err := g.store.KeepStanding(ctx, found); err != nil {
			return s, err
		}
	}
	s.Offered = !s.Last.Observed && s.Last.State == change.Pending && slices.ContainsFunc(last.Again.Edits, func(e change.Edit) bool {
		return e.Path == s.Path.Spellings()[0] && e.Ancestor != nil && *e.Ancestor == now
	})
	s.Shown = s.Last.Observed && slices.ContainsFunc(last.Again.Edits, func(e change.Edit) bool {
		return e.Path == s.Path.Spellings()[0] && *e.Ancestor == stored(content) && e.Leaves() == now
	})
	return s, nil
}

// Observe files what the request's files, which share a lock, hold against their approved bytes.
// Under revert it then puts them back, and under record it keeps them.
// If they do not differ, it closes the proposal that
// the request replaces, and returns one whose number is 0.
func (g *Gate) Observe(ctx context.Context, lockKey string, req change.Request) (change.Proposal, error) {
	lock := g.lock(lockKey)
	lock.Lock()
	defer lock.Unlock()
	req.Kind, req.Origin = cmp.Or(req.Kind, change.KindFiles), watcher
	var replaced change.Proposal
	if req.Replaces != 0 {
		var err error
		if replaced, err = g.Get(ctx, req.Replaces); err != nil {
			return replaced, err
		}
		if replaced.State != change.Pending {
			req.Replaces = 0
		}
	}
	d := &draft{Request: req}
	p, err := change.Proposal{}, change.ErrNoChange
	if len(req.Edits) > 0 || req.Job != nil {
		p, _, err = g.file(ctx, d)
	}
	switch {
	case errors.Is(err, change.ErrNoChange) && req.Replaces != 0:
		return change.Proposal{}, g.closeObserved(ctx, replaced)
	case errors.Is(err, change.ErrNoChange):
		return change.Proposal{}, nil
	case err != nil:
		return p, err
	case p.Restoring:
		return g.revert(ctx, p)
	case !p.Recorded() || p.State != change.Pending:
		return p, nil
	}
	if p, err = g.WithPayload(ctx, p.ID); err != nil {
		return p, err
	}
	if err := g.applyPending(ctx, p, automatic(p)); !errors.Is(err, change.ErrConflict) { // After a conflict it gets a card.
		return p, err
	}
	return p, nil
}

// revert puts back the files of a proposal that asks to make their change again. Where that brings
// a symlink back, the change is asked for anew, on the file that the link leads to.
func (g *Gate) revert(ctx context.Context, p change.Proposal) (change.Proposal, error) {
	if err := g.restore(ctx, p.ID); err != nil {
		return p, err
	}
	if !slices.ContainsFunc(p.Paths, func(path change.Path) bool { _, err := g.wayTo(path); return err != nil }) {
		return p, nil
	}
	again, _, err := g.requests(ctx, p.ID)
	if err == nil {
		err = g.rebase(ctx, p, &change.MovedError{Cause: "a symlink was put back", Rebased: again})
	}
	if err == nil {
		p, err = g.WithoutDiff(ctx, p.ID)
	}
	if err != nil || p.SupersededBy == 0 {
		return p, err
	}
	return g.Get(ctx, p.SupersededBy)
}

// closeObserved ends a card whose files no longer differ from their approved bytes.
func (g *Gate) closeObserved(ctx context.Context, p change.Proposal) error {
	successor, err := g.store.ApprovedAsPartOf(ctx, p.ID)
	if err != nil {
		return err
	}
	if successor == 0 {
		return g.close(ctx, p, change.Withdrawn, system, "the files no longer hold that change")
	}
	return g.transact(ctx, func(t *transaction) error {
		if _, err := t.close(ctx, p, change.Superseded, system, fmt.Sprint(change.AsPartOf, successor)); err != nil {
			return err
		}
		return t.LinkSuccessor(ctx, store.LinkSuccessorParams{ID: p.ID, Successor: successor})
	})
}

// Displace moves aside whatever stands at name, puts the approved file there if there is one, and returns the
// name under which the other is kept, which is empty if nothing stood there.
func (g *Gate) Displace(ctx context.Context, lockKey, name string) (aside string, err error) {
	lock := g.lock(lockKey)
	lock.Lock()
	defer lock.Unlock()
	stood, err := g.store.Standing(ctx, name)
	if err == nil || errors.Is(err, pgx.ErrNoRows) {
		aside, err = g.Disk.SetAside(name)
	}
	if err != nil {
		return "", fmt.Errorf("set aside %s: %w", name, err)
	}
	approved := stored(stood.Content)
	return aside, g.Disk.Restore(0, []change.Edit{{Path: name, Ancestor: &approved, LinkText: stood.LinkText, Mode: fs.FileMode(stood.Mode)}}) //nolint:gosec // nine bits
}

// fromApproved starts each edit of an outside change from its file's approved bytes.
func (g *Gate) fromApproved(ctx context.Context, d *draft) error {
	if d.Outside == "" {
		return nil
	}
	for i, e := range d.Edits {
		path, err := g.Disk.Locate(e.Path)
		if err != nil {
			return err
		}
		content, err := g.lastApproved(ctx, path.Spellings()...)
		if errors.Is(err, pgx.ErrNoRows) {
			return change.Errorf(change.ErrConflict, "%s is no longer watched", path.Name).Hintf("propose the change that you want instead")
		}
		if err != nil {
			return err
		}
		stood, err := stoodAt(ctx, g.store, path.Spellings()[0]) // If none is known, a file that is put back gets the usual mode.
		if err != nil {
			return err
		}
		approved := stored(content)
		d.Edits[i] = change.Edit{Path: e.Path, Ancestor: &approved, Mode: fs.FileMode(stood.Mode)} //nolint:gosec // nine bits
	}
	return nil
}

// rejectObserved closes an observed proposal and puts its files back. If they have changed again,
// a new proposal takes its place instead.
func (g *Gate) rejectObserved(ctx context.Context, p change.Proposal, d change.Decision) error {
	lock := g.lock(p.Locks...)
	lock.Lock()
	defer lock.Unlock()
	p, err := g.Get(ctx, p.ID)
	if err != nil {
		return err
	}
	if p.Restoring {
		return g.restore(ctx, p.ID)
	}
	if p.State != change.Pending {
		return nil
	}
	again, _, err := g.requests(ctx, p.ID)
	if err != nil {
		return err
	}
	err = g.restorer(*again).CanPutBack(ctx, *again)
	if moved, ok := errors.AsType[*change.MovedError](err); ok {
		return g.rebase(ctx, p, moved)
	}
	if err != nil {
		return err
	}
	closed := false
	err = g.transact(ctx, func(t *transaction) (err error) {
		if closed, err = t.close(ctx, p, change.Rejected, person(d.By), d.Reason); err != nil {
			return err
		}
		if !closed {
			return nil
		}
		return t.SetRestoring(ctx, store.SetRestoringParams{ID: p.ID, Restoring: true})
	})
	if err != nil {
		return err
	}
	if !closed {
		return nil
	}
	return g.restore(ctx, p.ID)
}

// restore puts back the files of a proposal that is marked as restoring, and then takes the mark
// off. Until then the sweep repeats it. The caller holds the proposal's lock.
func (g *Gate) restore(ctx context.Context, id int64) error {
	again, _, err := g.requests(ctx, id)
	if err != nil {
		return err
	}
	p, err := g.WithoutDiff(ctx, id)
	if err != nil {
		return err
	}
	if again.Edits, err = g.asItStood(ctx, p, again.Edits); err != nil {
		return err
	}
	if failure := g.restorer(*again).PutBack(ctx, id, *again); failure != nil {
		stuck := change.Errorf(change.ErrConflict, "the files of proposal %d cannot be put back yet: %v", id, failure).Hintf("mend that; Aerie then puts them back by itself")
		return cmp.Or(g.markStuck(ctx, id, stuck), error(stuck))
	}
	return g.store.SetRestoring(ctx, store.SetRestoringParams{ID: id})
}

func (g *Gate) restorer(found change.Request) Restorer {
	return g.parts.Targets[found.Kind].(Restorer) // No other target's changes are observed.
}
