package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"aerie/internal/change"
	"aerie/internal/gate/approved"
	"aerie/internal/gate/proposals"
	"aerie/internal/gate/store"
)

// Disk is the governed files, by their absolute paths.
type Disk interface {
	proposals.Disk
	// Place returns the file's lock, and whether what it holds is only for the time being.
	Place(file string) (lock string, busy bool)
	// Restore gives each file that still holds its Before its After. It may be repeated.
	Restore(proposal int64, back []change.FileChange) error
	SetAside(file string) (name string, err error)
}

// Restorer is a target whose changes can also be made outside the gate, and be put back when the owner says no.
// found is the Again of the plan that showed such a change. PutBack gets its Changes the other way round.
type Restorer interface {
	// CanPutBack fails with a *change.MovedError if there has been another change since.
	CanPutBack(ctx context.Context, found change.Request) error
	// PutBack restores what was approved, unless there has been another change since. It may be repeated.
	PutBack(ctx context.Context, proposal int64, found change.Request) error
}

// Watcher is the origin of what is found on disk.
var Watcher = change.Origin{Actor: change.Actor{ID: change.Watcher}, Task: change.Watcher}

// Observe files what the request's files, which share a lock, hold against their approved bytes.
// Under revert it then puts them back, and under record it keeps them. The request's origin may name who
// made the change. If they do not differ, it closes the proposal that
// the request replaces, and returns one whose number is 0.
func (g *Gate) Observe(ctx context.Context, lockKey string, req change.Request) (change.Proposal, error) {
	lock := g.lock(lockKey)
	lock.Lock()
	defer lock.Unlock()
	author := req.Origin.Actor.Name
	req.Kind, req.Origin = cmp.Or(req.Kind, change.KindFiles), Watcher
	req.Origin.Actor.Name = author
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
	if len(req.Changes) > 0 || req.Job != nil {
		p, _, err = g.file(ctx, d)
	}
	switch {
	case errors.Is(err, change.ErrNoChange) && req.Replaces != 0:
		return change.Proposal{}, g.closeObserved(ctx, replaced)
	case errors.Is(err, change.ErrNoChange):
		return change.Proposal{}, nil
	case err != nil:
		return p, err
	case !p.Restoring && (!p.Recorded() || p.State != change.Pending):
		return p, nil
	}
	if p, err = g.WithBody(ctx, p.ID); err != nil {
		return p, err
	}
	if p.Restoring {
		return g.revert(ctx, p)
	}
	if err := g.applyPending(ctx, p, automatic(p)); !errors.Is(err, change.ErrConflict) { // After a conflict it gets a card.
		return p, err
	}
	return p, nil
}

// revert puts back the files of a proposal that asks to make their change again. Where that brings
// a symlink back, the change is asked for anew, on the file that the link leads to.
func (g *Gate) revert(ctx context.Context, p change.Proposal) (change.Proposal, error) {
	if err := g.restore(ctx, p); err != nil {
		return p, err
	}
	if !slices.ContainsFunc(p.Paths, func(path change.Path) bool { _, err := g.Approved.WayTo(path); return err != nil }) {
		return p, nil
	}
	err := g.rebase(ctx, p, &change.MovedError{Cause: "a symlink was put back", Rebased: &p.Again}, decider{})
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
	stood, err := g.Approved.Own(ctx, name)
	back := change.FileChange{Path: change.Path{File: name}, After: stood.Link(), Permissions: stood.Permissions}
	if err == nil && stood.LinkText == "" {
		back.After, err = g.Approved.Version(ctx, stood)
	}
	if err == nil {
		aside, err = g.Disk.SetAside(name)
	}
	if err != nil {
		return "", fmt.Errorf("set aside %s: %w", name, err)
	}
	return aside, g.Disk.Restore(0, []change.FileChange{back})
}

// fromApproved starts each file of an outside change from its approved version.
func (g *Gate) fromApproved(ctx context.Context, d *draft) error {
	if d.Outside == "" {
		return nil
	}
	d.Changes = slices.Clone(d.Changes)
	files, err := g.Approved.Fetched(ctx, d.Changes)
	if err != nil {
		return err
	}
	for i, f := range d.Changes {
		path, err := g.Disk.Locate(f.Path.Asked())
		if err != nil {
			return err
		}
		last, err := files.Last(ctx, path)
		if err == nil && !last.Known {
			err = change.Errorf(change.ErrConflict, "%s is no longer watched", path.Name).Hintf("propose the change that you want instead")
		}
		if d.Changes[i].Permissions = last.Permissions; err == nil {
			d.Changes[i].Before, err = g.Approved.Version(ctx, last)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rejectObserved closes an observed proposal and puts its files back. If they have changed again,
// a new proposal takes its place instead.
func (g *Gate) rejectObserved(ctx context.Context, p change.Proposal, d change.Decision) error {
	lock := g.lock(p.Locks...)
	lock.Lock()
	defer lock.Unlock()
	p, err := g.WithBody(ctx, p.ID)
	if err != nil {
		return err
	}
	if p.Restoring {
		return g.restore(ctx, p)
	}
	if p.State != change.Pending {
		return nil
	}
	err = g.restorer(p.Again).CanPutBack(ctx, p.Again)
	if moved, ok := errors.AsType[*change.MovedError](err); ok {
		return g.rebase(ctx, p, moved, decider{})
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
	return g.restore(ctx, p)
}

// restore puts back the files of a proposal that is marked as restoring, and then takes the mark
// off. Until then the sweep repeats it. The caller holds the proposal's lock.
func (g *Gate) restore(ctx context.Context, p change.Proposal) (err error) {
	back := p.Again
	files, unlinked, err := g.withoutNewLinks(ctx, p.Files)
	if err == nil {
		back.Changes, err = g.Approved.WayBack(ctx, files)
	}
	if err != nil {
		return err
	}
	back.Changes = append(back.Changes, unlinked...)
	if failure := g.restorer(back).PutBack(ctx, p.ID, back); failure != nil {
		stuck := change.Errorf(change.ErrConflict, "the files of proposal %d cannot be put back yet: %v", p.ID, failure).Hintf("mend that; Aerie then puts them back by itself")
		return cmp.Or(g.markStuck(ctx, p.ID, stuck), error(stuck))
	}
	return g.store.SetRestoring(ctx, store.SetRestoringParams{ID: p.ID})
}

func (g *Gate) restorer(found change.Request) Restorer {
	return g.parts.Targets[found.Kind].(Restorer) // No other target's changes are observed.
}

// withoutNewLinks returns the files that a no puts back, and the removal of the links that brought a new skill in.
// A folder that only such links lead to may be one of the owner's, so a no leaves that alone.
func (g *Gate) withoutNewLinks(ctx context.Context, files []change.FileChange) (rest, unlinked []change.FileChange, _ error) {
	p := g.Policy()
	for _, f := range files {
		var fresh []approved.Entry
		links := p.LinksTo(f.Path.File)
		// A new file may have left the agent's reach since its card was posted.
		putBack := len(links) == 0 && (f.Before.Exists || p.Holds(f.Path.File))
		for _, link := range links {
			stood, err := g.Approved.Own(ctx, link)
			if err != nil {
				return nil, nil, err
			}
			isApproved := stood.LeadsTo == p.Links[link].Target
			if putBack = putBack || isApproved || p.Links[link].Shared; !isApproved {
				fresh = append(fresh, approved.Found(link, p.Links[link].Target))
			}
		}
		if putBack {
			rest = append(rest, f)
		}
		for _, link := range fresh {
			skillGoes := !putBack || (!f.Before.Exists && f.Path.File == link.LeadsTo+"/SKILL.md")
			if skillGoes && change.IndexOf(unlinked, link.Name) < 0 {
				unlinked = append(unlinked, change.FileChange{Path: change.Path{File: link.Name}, Before: link.Link()})
			}
		}
	}
	return rest, unlinked, nil
}
