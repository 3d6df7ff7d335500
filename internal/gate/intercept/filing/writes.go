// Package filing makes proposals of the writes that the hook stopped.
//
// The agent sees its files unchanged after each. So all that one conversation does to one file, or to
// one skill, is replayed in order, and its proposal replaces the one before.
// Start reading at Writes.File.
package filing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"aerie/internal/change"
	"aerie/internal/change/diff"
	"aerie/internal/change/text"
	"aerie/internal/gate"
	"aerie/internal/gate/intercept"
	"aerie/internal/gate/skill"
)

// Writes files them, one at a time, since an agent may call its tools in parallel.
type Writes struct {
	Gate *gate.Gate

	mu sync.Mutex
	// turns has when each conversation began the turn that it is in, and holds the cards that are kept back.
	turns map[change.Origin]time.Time
	holds map[int64]hold
}

// File proposes edits. For a repeat of a write that is pending, applied or rejected it returns that
// proposal, and fresh is false.
func (w *Writes) File(ctx context.Context, req change.Request) (p change.Proposal, fresh bool, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	from := req.Origin
	asked, err := w.byFile(req)
	if err != nil {
		return p, false, err
	}
	for _, f := range asked {
		if w.Gate.Judge(f.path.Spellings()...).Tier == change.Deny {
			return w.Gate.Propose(ctx, req)
		}
		now, _, _ := w.Gate.Disk.Read(f.path.File) // The gate refuses one that cannot be read.
		if err := keepsCredentials(now.Text, f); err != nil {
			return p, false, err
		}
	}
	if from.Session == "" {
		return w.Gate.Propose(ctx, req)
	}
	if last, err := w.answered(ctx, from, asked, req.Reason != intercept.Reason); err != nil || last.ID != 0 {
		return last, false, err
	}
	waiting, isSkill, err := w.waitingFor(ctx, from, asked)
	if err != nil {
		return p, false, err
	}
	for _, earlier := range waiting { // The agent reads those back masked, and may write what it read to any file.
		for _, version := range earlier.Files {
			if err := keepsCredentials(version.After.Text, asked...); err != nil {
				return p, false, err
			}
		}
	}
	if p, fresh, err = w.join(ctx, req, waiting, asked); isSkill && fresh && p.State == change.Pending && (len(waiting) == 0 || w.holding(waiting[0].ID)) {
		w.hold(p)
	}
	return p, fresh, w.blameOwnersEdit(ctx, from, asked[0].path.File, err)
}

// blameOwnersEdit explains the failure of a write that builds on a proposal which the owner has edited since.
func (w *Writes) blameOwnersEdit(ctx context.Context, from change.Origin, file string, failure error) error {
	if !change.Actionable(failure) {
		return failure
	}
	own, err := w.Gate.Newest(ctx, file, from)
	if err != nil || !own.Amended() {
		return failure
	}
	theirs, err := w.Gate.Last(ctx, own.ID)
	if err != nil || !theirs.State.Open() {
		return failure
	}
	return change.Errorf(change.ErrConflict, "%w; the owner has edited your proposal %d, and their version waits as proposal %d", failure, own.ID, theirs.ID).
		Hintf("wait for their decision, and then read the file again")
}

// keepsCredentials refuses edits that were made from the masked form of a text.
func keepsCredentials(source string, asked ...fileEdits) error {
	for _, f := range asked {
		for _, e := range f.edits {
			if err := text.KeepsCredentials(source, e.Content, e.Old, e.New); err != nil {
				return change.Errorf(change.ErrInvalid, "%v in %s", err, f.path.Name).Hintf("edit only text that leaves the masked value out")
			}
		}
	}
	return nil
}

// answered returns the conversation's proposal of just these edits, if the owner has rejected it, or has applied it and it still stands.
// If the owner has edited it, it returns their version, while that waits or if it was rejected.
// A write of the hook's may be a part of that proposal. One that is complete, as a draft is, must be all of it.
func (w *Writes) answered(ctx context.Context, from change.Origin, asked []fileEdits, complete bool) (change.Proposal, error) {
	last, err := w.Gate.Newest(ctx, asked[0].path.File, from)
	own, answers := last, []change.State{change.Rejected, change.Applied}
	if err == nil && own.Amended() {
		last, err = w.Gate.Last(ctx, own.ID)
		answers = []change.State{change.Rejected, change.Pending}
	}
	if err != nil || !slices.Contains(answers, last.State) {
		return change.Proposal{}, err
	}
	whole, err := w.Gate.WithBody(ctx, cmp.Or(own.YesFrom, own.ID))
	if err != nil {
		return change.Proposal{}, err
	}
	earlier, err := w.byFile(whole.Again)
	if err != nil || (complete && len(earlier) != len(asked)) {
		return change.Proposal{}, err
	}
	for _, f := range asked {
		had := find(earlier, f.path).written()
		now, _, _ := w.Gate.Disk.Read(f.path.File) // What cannot be read does not stand.
		stands := now == change.LaidOver(whole.Files, f.path, change.Version{})
		if !holds(had, f.edits) || (last.State == change.Rejected && !holds(f.edits, had)) || (last.State == change.Applied && !stands) {
			return change.Proposal{}, nil
		}
	}
	return last, nil
}

// waitingFor returns the conversation's pending proposals that the edits belong with, and whether they are of one skill.
func (w *Writes) waitingFor(ctx context.Context, from change.Origin, asked []fileEdits) (waiting []change.Proposal, isSkill bool, _ error) {
	pending, err := w.Gate.PendingFrom(ctx, from)
	if err != nil {
		return nil, false, err
	}
	var files, coming []string
	for _, f := range asked {
		files = append(files, f.path.File)
	}
	for _, p := range pending {
		coming = append(coming, filesOf(p)...)
	}
	dir := skill.Of(w.Gate.Roots(), files, coming...)
	for _, p := range pending {
		its := filesOf(p)
		sameFile := slices.ContainsFunc(files, func(file string) bool { return slices.Contains(its, file) })
		if !sameFile && (dir == "" || skill.Of(w.Gate.Roots(), its, files...) != dir) {
			continue
		}
		if p, err = w.Gate.WithBody(ctx, p.ID); err != nil {
			return nil, false, err
		}
		waiting = append(waiting, p)
	}
	return waiting, dir != "", nil
}

func filesOf(p change.Proposal) (files []string) {
	for _, path := range p.Paths {
		files = append(files, path.File)
	}
	return files
}

// join files one proposal with what the waiting ones ask for, and then the new edits.
func (w *Writes) join(ctx context.Context, req change.Request, waiting []change.Proposal, asked []fileEdits) (p change.Proposal, fresh bool, err error) {
	if len(waiting) == 0 {
		return w.Gate.Propose(ctx, req)
	}
	var sofar change.Request
	for _, earlier := range waiting {
		if sofar = sofar.Then(earlier.Again); !strings.Contains(earlier.Reason, req.Reason) {
			req.Reason = text.Clip(earlier.Reason+"\n"+req.Reason, change.MaxReason)
		} else {
			req.Reason = earlier.Reason
		}
	}
	all, err := w.byFile(sofar)
	if err != nil {
		return p, false, err
	}
	repeated := len(waiting) == 1
	for _, f := range asked {
		earlier := find(all, f.path)
		repeated = repeated && w.repeats(ctx, earlier, f.edits)
		all = append(slices.DeleteFunc(all, func(other fileEdits) bool { return other.path.File == f.path.File }), w.after(ctx, earlier, f.edits))
	}
	if repeated {
		return waiting[0], false, nil
	}
	req.Replaces, req.Unseen, req.Edits = waiting[0].ID, w.holding(waiting[0].ID), nil
	for _, f := range all {
		req.Changes, req.Edits = append(req.Changes, f.whole...), append(req.Edits, f.edits...)
	}
	if err = change.ErrNoChange; len(req.Changes)+len(req.Edits) > 0 {
		p, fresh, err = w.Gate.Propose(ctx, req)
	}
	reason := fmt.Sprint("it is now part of #", p.ID)
	if errors.Is(err, change.ErrNoChange) {
		reason = "its later edits took it back"
		p, err = w.Gate.Withdraw(ctx, waiting[0].ID, change.Decision{By: req.Origin.Actor, Reason: reason})
	}
	for _, other := range waiting[1:] {
		if err == nil && p.State != change.Refused {
			_, err = w.Gate.Withdraw(ctx, other.ID, change.Decision{By: req.Origin.Actor, Reason: reason})
		}
	}
	return p, fresh, err
}

// Waiting returns the files of the skills that a conversation has proposed, and that are still pending.
func (w *Writes) Waiting(ctx context.Context, from change.Origin) (files []intercept.WaitingFile, _ error) {
	if from.Session == "" {
		return nil, nil
	}
	pending, err := w.Gate.PendingFrom(ctx, from)
	if err != nil {
		return nil, err
	}
	for _, p := range pending {
		if skill.Of(w.Gate.Roots(), filesOf(p)) == "" {
			continue
		}
		if p, err = w.Gate.WithBody(ctx, p.ID); err != nil {
			return nil, err
		}
		for _, f := range p.Files {
			if f.After.IsText() {
				files = append(files, intercept.WaitingFile{Proposal: p.ID, Path: f.Path.Asked(), File: f.Path.File, Deleted: !f.After.Exists, Text: text.Mask(f.After.Text)})
			}
		}
	}
	return files, nil
}

// Earlier returns the files of a conversation's pending proposals, as they would be after a yes.
// It leaves out one that has since been changed in the same lines.
func (w *Writes) Earlier(ctx context.Context, from change.Origin) (earlier intercept.Earlier, _ error) {
	pending, err := w.Gate.PendingFrom(ctx, from)
	if err != nil {
		return earlier, err
	}
	for _, p := range pending {
		if p, err = w.Gate.WithBody(ctx, p.ID); err != nil {
			return earlier, err
		}
		for _, f := range p.Files {
			now, _, err := w.Gate.Disk.Read(f.Path.File)
			if merged, fit := diff.Merge(f.Before, f.After, now); err == nil && fit != diff.Conflict {
				earlier.Files = append(earlier.Files, intercept.NewEarlierFile(f.Path.Asked(), now, merged))
			}
		}
	}
	return earlier, nil
}
