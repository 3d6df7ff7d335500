package files

import (
	"cmp"
	"context"
	"errors"

	"aerie/internal/change"
	"aerie/internal/target/files/swap"
)

// Part is a prepared proposal of edits, which a set applies step by step beside others. The steps
// are Look, Write, Verify and Commit, and then Finish or PutBack. Until Finish, all can be put back.
type Part struct {
	*application
	payload payload
}

// Begin opens a prepared proposal, and writes nothing. The caller closes the part.
func (t *Target) Begin(proposal change.Proposal) (*Part, error) {
	p, err := decode(proposal)
	if err != nil {
		return nil, err
	}
	folder := t.folderOf(p)
	a, err := t.begin(proposal, folder, p.top, p.InRepo)
	if err != nil {
		return nil, err
	}
	a.governed, a.message = p.files, proposal.CommitMessage(a.date()+" "+t.label(p, proposal.Title)+proposal.Title)
	for i, f := range p.files {
		rel, _ := change.Within(folder.Dir, f.Path.File)
		a.add(&item{
			Swap: swap.Swap{Name: f.Path.Name, File: swap.Location{Root: a.root, Rel: rel}, From: swap.Entry{Version: p.base(f)}, To: swap.Entry{Version: f.After}, Permissions: cmp.Or(a.Modes[i], f.Permissions)},
			path: p.inTop(f), state: a.States[i], observed: p.Observed,
		})
	}
	return &Part{a, p}, nil
}

// Finish ends a part whose set can no longer be put back. So an edit that slipped in meanwhile
// stays on disk, and is only noted. Any error is change.ErrUnsettled.
func (p *Part) Finish(ctx context.Context) (change.Result, error) {
	note := ""
	for range len(p.items) + 1 { // Each try returns the edit of one more file.
		err := p.finish(ctx)
		if errors.Is(err, swap.ErrChanged) {
			note += "\n" + err.Error()
			continue
		}
		if err != nil {
			return change.Result{}, err
		}
		result := p.result()
		result.Note += note
		return p.completed(result, nil)
	}
	return change.Result{}, unsettled(errors.New("its files keep being changed"))
}

// PutBack undoes the steps so far. It returns cause as Apply would.
func (p *Part) PutBack(ctx context.Context, cause error) (change.Result, error) {
	return p.completed(change.Result{}, p.putBack(ctx, cause))
}

// completed adds what follows from the end of an application.
func (p *Part) completed(result change.Result, failure error) (change.Result, error) {
	if failure != nil {
		if len(p.Formatted) > 0 {
			result.FollowUps = []change.FollowUp{{Request: *p.payload.formatted(p.Formatted), Replaces: true}}
		}
		return result, failure
	}
	if result.Undo = again(change.Inverse(p.payload.files)); p.payload.Rollback {
		result.FollowUps = reactivations(result.FollowUps)
	}
	return result, nil
}
