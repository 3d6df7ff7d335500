package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/history"
)

// Undo proposes the inverse of an applied proposal, and returns the new one. That is
// applied at once if an approver asks, it is free, and the files are as they were left.
// If the proposal already has an undo that is open or in force, Undo returns that.
func (g *Gate) Undo(ctx context.Context, id int64, d change.Decision, from change.Origin) (change.Proposal, error) {
	p, err := g.decidable(ctx, id, d, ownerOnly("undo"))
	if err == nil {
		p, err = g.inItsPlace(ctx, p)
	}
	if err != nil {
		return p, err
	}
	return g.undo(ctx, p, d, from, 0)
}

// undo is Undo once it is allowed. If it retries an earlier undo, it waits for a yes as any retry does.
func (g *Gate) undo(ctx context.Context, p change.Proposal, d change.Decision, from change.Origin, retries int64) (change.Proposal, error) {
	id := p.ID
	if p.State != change.Applied {
		return p, change.Errorf(change.ErrConflict, "proposal %d is %s, so there is nothing to undo", id, p.State).Hintf("only an applied proposal can be undone")
	}
	lock := g.lock(fmt.Sprint("undo ", id))
	lock.Lock()
	defer lock.Unlock()
	earlier, err := g.store.LiveUndo(ctx, id)
	if err != nil {
		return p, err
	}
	if earlier != 0 {
		return g.Get(ctx, earlier)
	}
	inverse, err := g.inverse(ctx, p)
	if change.Actionable(err) {
		err = change.Errorf(change.ErrConflict, "%v", err).Hintf("%s", change.Hint(err))
	}
	if err != nil {
		return p, err
	}
	// Where only a task may write, an approver may still take back what it wrote.
	if d.By.Approver && len(inverse.takesBack()) > 1 {
		from.Task = change.Rewind
	} else if d.By.Approver {
		from.Task = p.Origin.Task
	}
	from.Actor, inverse.retries = d.By, retries
	inverse.atOnce = inverse.atOnce && d.By.Approver && retries == 0
	inverse.Title, inverse.Reason, inverse.Origin = text.Clip(fmt.Sprintf("undo #%d: %s", id, p.Title), change.MaxTitle), d.Reason, from
	return g.follow(ctx, p, inverse)
}

// inverse returns the draft that takes a proposal back. It has atOnce if the files are as the proposal left them.
func (g *Gate) inverse(ctx context.Context, p change.Proposal) (*draft, error) {
	p, err := g.WithBody(ctx, p.ID)
	if err != nil {
		return nil, err
	}
	if p.WritesDown() {
		return nil, change.Errorf(change.ErrConflict, "proposal %d only writes down what proposal %d did, so its undo would leave the database as it is", p.ID, p.Follows).
			Hintf("to take the script back: aerie undo %d", p.Follows)
	}
	if p.Undo == nil {
		return nil, change.Errorf(change.ErrConflict, "proposal %d cannot be undone: it has no inverse, such as a down script", p.ID).Hintf("propose the change that you want instead")
	}
	d := &draft{Request: *p.Undo, undoes: p.ID, atOnce: true}
	if len(d.Changes) == 0 {
		if lost := (history.Change{Proposal: p}).LostData(); lost != nil {
			d.Reversal = &change.Reversal{Of: []int64{p.ID}, Findings: lost}
		}
		return d, nil
	}
	since, err := g.SeqAt(ctx, history.When{Proposal: p.ID})
	if err != nil {
		return nil, err
	}
	if p.Recorded() || p.Again.OnlyAppends() {
		g.keepGrownFiles(p.Files)
	}
	inverse, exact, err := history.Undo(history.Change{Proposal: p}, g.Changes(ctx, since, nil), g.readBack)
	if _, denied := errors.AsType[*deniedError](err); denied {
		return d, g.reroute(d.Changes) // It is refused in the usual way, and that is on record.
	}
	d.Request, d.atOnce = inverse, exact
	return d, err
}

// keepGrownFiles has the undo of a note's first lines take out only those, where more have been written since.
func (g *Gate) keepGrownFiles(files []change.FileChange) {
	for i, f := range files {
		if now, _, err := g.readBack(f.Path); err == nil && !f.Before.Exists && now.Exists && now != f.After && f.After.IsText() {
			files[i].Before = change.Version{Exists: true, Mode: f.After.Mode}
		}
	}
}

// reroute has changes that take something back go to the very files that were changed.
func (g *Gate) reroute(changes []change.FileChange) error {
	for i, f := range changes {
		way, err := g.Approved.WayTo(f.Path)
		if err != nil {
			return err
		}
		changes[i].Path = change.Path{File: way, MovedFrom: f.Path.MovedFrom}
	}
	return nil
}

// overtaken returns why an undo or a rewind would run a down script that has run since it was worked
// out, or "". A file shows that it has been taken back already, but rows do not.
func (g *Gate) overtaken(ctx context.Context, p change.Proposal) (string, error) {
	if p.Again.SQL == "" {
		return "", nil
	}
	for _, id := range p.TakesBack {
		if r := p.Again.Reversal; r != nil && slices.Contains(r.Undone, id) {
			continue
		}
		taken, err := g.WithBody(ctx, id)
		if err != nil {
			return "", err
		}
		if taken.UndoneBy != 0 && taken.Again.SQL != "" {
			return fmt.Sprintf("#%d has undone #%d meanwhile, and a down script must not run twice; ask again for what is left", taken.UndoneBy, id), nil
		}
	}
	return "", nil
}

// deniedError says that policy no longer lets anyone change a file.
type deniedError struct{ name string }

func (e *deniedError) Error() string { return e.name + " is denied by policy, or is in no root" }

// readBack reads a file that is to be taken back.
func (g *Gate) readBack(was change.Path) (now change.Version, way string, err error) {
	if way, err = g.Approved.WayTo(was); err != nil {
		return now, way, err
	}
	path, err := g.Disk.Locate(way)
	if err != nil {
		return now, way, err
	}
	if g.Judge(path.Spellings()...).For(change.Rewind).Tier == change.Deny {
		return now, way, &deniedError{was.Name}
	}
	now, _, err = g.Disk.Read(path.File)
	return now, way, err
}
