// Package intercept makes proposals of the writes that the hook stopped.
//
// The agent sees its file unchanged after each. So its edits to one file in one conversation
// are replayed in order, and their proposal replaces the one before.
package intercept

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate"
)

// Writes files them, one at a time, since an agent may call its tools in parallel.
type Writes struct {
	Gate *gate.Gate

	mu sync.Mutex
}

// File proposes edits, which are all to one file. For a repeat of a write that is pending,
// applied or rejected it returns that proposal, and fresh is false.
func (w *Writes) File(ctx context.Context, from change.Origin, edits []change.Edit) (p change.Proposal, fresh bool, err error) {
	path, err := w.Gate.Disk.Locate(edits[0].Path)
	if err != nil {
		return p, false, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	req := change.Request{
		Kind: change.KindFiles, Origin: from, Edits: edits, Title: text.Clip("edit "+filepath.Base(path.File), change.MaxTitle),
		Reason: "It tried to write this with its own tool, and was stopped.",
	}
	if from.Session == "" || w.Gate.Judge(path.Spellings()...).Tier == change.Deny {
		return w.Gate.Propose(ctx, req)
	}
	last, asked, err := w.Gate.Newest(ctx, path.File, from)
	if err != nil {
		return p, false, err
	}
	switch repeated := holds(asked.Edits, edits); {
	case last.State == change.Rejected && repeated:
		return last, false, nil
	case last.State == change.Applied && repeated:
		if now, _, err := w.Gate.Disk.Read(path.File); err == nil && done(now, edits) {
			return last, false, nil
		}
	case last.State == change.Pending:
		if sofar, err := w.plan(ctx, asked.Edits); repeated && err == nil && done(sofar, edits) {
			return last, false, nil
		}
		req.Replaces, req.Edits = last.ID, w.after(ctx, asked.Edits, edits)
	}
	p, fresh, err = w.Gate.Propose(ctx, req)
	if errors.Is(err, change.ErrNoChange) && req.Replaces != 0 {
		p, err = w.Gate.Withdraw(ctx, last.ID, change.Decision{By: from.Actor, Reason: "its later edits took it back"})
	}
	return p, fresh, err
}

func (w *Writes) plan(ctx context.Context, edits []change.Edit) (change.Version, error) {
	plan, err := w.Gate.Targets[change.KindFiles].Plan(ctx, change.Request{Edits: edits})
	if err != nil || len(plan.Files) == 0 {
		return change.Version{}, err
	}
	return plan.Files[0].After, nil
}

// after returns the earlier edits and then the new ones. New ones that fit only the file on disk
// are a second thought, and take the place of the earlier edit that is in their way.
func (w *Writes) after(ctx context.Context, earlier, edits []change.Edit) []change.Edit {
	fits := func(edits []change.Edit) bool {
		_, err := w.plan(ctx, edits)
		return err == nil || errors.Is(err, change.ErrNoChange)
	}
	all := slices.Concat(earlier, edits)
	switch {
	case edits[0].Content != nil || edits[0].Delete:
		return edits
	case fits(all) || !fits(edits):
		return all
	}
	for i := range slices.Backward(earlier) {
		if without := slices.Delete(slices.Clone(all), i, i+1); fits(without) {
			return without
		}
	}
	return edits
}

// holds reports whether each of edits is among earlier.
func holds(earlier, edits []change.Edit) bool {
	same := func(a, b *string) bool { return a == b || (a != nil && b != nil && *a == *b) }
	return !slices.ContainsFunc(edits, func(e change.Edit) bool {
		return !slices.ContainsFunc(earlier, func(o change.Edit) bool {
			return same(e.Content, o.Content) && same(e.Old, o.Old) && same(e.New, o.New) && same(e.Append, o.Append) && e.Delete == o.Delete
		})
	})
}

// done reports whether a file has what each of edits would put there.
func done(file change.Version, edits []change.Edit) bool {
	return !slices.ContainsFunc(edits, func(e change.Edit) bool {
		for _, written := range []*string{e.New, e.Append} {
			if written != nil {
				return !strings.Contains(text.ToLF(file.Text), strings.TrimSuffix(text.ToLF(*written), "\n"))
			}
		}
		return file != e.Leaves()
	})
}
