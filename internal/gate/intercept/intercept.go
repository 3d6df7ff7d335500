// Package intercept makes proposals of the writes that the hook stopped.
//
// The agent sees its file unchanged after each. So its edits to one file in one conversation
// are replayed in order, and their proposal replaces the one before.
// Start reading at Writes.File.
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

// Reason is that of each proposal that the hook files.
const Reason = "It tried to write this with its own tool, and was stopped."

// Writes files them, one at a time, since an agent may call its tools in parallel.
type Writes struct {
	Gate *gate.Gate

	mu sync.Mutex
}

// File proposes edits. For a repeat of a write to one file that is pending,
// applied or rejected it returns that proposal, and fresh is false.
func (w *Writes) File(ctx context.Context, from change.Origin, edits []change.Edit) (p change.Proposal, fresh bool, err error) {
	path, err := w.Gate.Disk.Locate(edits[0].Path)
	if err != nil {
		return p, false, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	req := change.Request{
		Kind: change.KindSet, Origin: from, Edits: edits, Title: text.Clip("edit "+filepath.Base(path.File), change.MaxTitle),
		Reason: Reason,
	}
	several := slices.ContainsFunc(edits, func(e change.Edit) bool { return e.Path != edits[0].Path })
	if several {
		req.Title = text.Clip("change "+filepath.Base(path.File)+" and other files", change.MaxTitle)
	}
	if several || w.Gate.Judge(path.Spellings()...).Tier == change.Deny {
		return w.Gate.Propose(ctx, req)
	}
	now, _, _ := w.Gate.Disk.Read(path.File) // the gate refuses one that cannot be read
	for _, e := range edits {
		if err := text.KeepsCredentials(now.Text, e.Content, e.Old, e.New); err != nil {
			return p, false, change.Errorf(change.ErrInvalid, "%v in %s", err, path.Name).Hintf("edit only text that leaves the masked value out")
		}
	}
	var last change.Proposal
	if from.Session != "" {
		if last, err = w.Gate.Newest(ctx, path.File, from); err == nil && last.ID != 0 {
			last, err = w.Gate.WithBody(ctx, last.ID)
		}
		if err != nil {
			return p, false, err
		}
	}
	earlier := written(last.Again)
	switch repeated := holds(earlier, edits); {
	case last.State == change.Rejected && repeated && holds(edits, earlier), last.State == change.Applied && repeated && now == change.LaidOver(last.Files, path, change.Version{}):
		return last, false, nil
	case last.State == change.Pending:
		if sofar, err := w.plan(ctx, last.Again.Changes, last.Again.Edits); repeated && err == nil && done(sofar, edits) {
			return last, false, nil
		}
		req.Replaces = last.ID
		req.Changes, req.Edits = w.after(ctx, last.Again, edits)
	}
	p, fresh, err = w.Gate.Propose(ctx, req)
	if errors.Is(err, change.ErrNoChange) && req.Replaces != 0 {
		p, err = w.Gate.Withdraw(ctx, last.ID, change.Decision{By: from.Actor, Reason: "its later edits took it back"})
	}
	return p, fresh, err
}

// written lists a request's changes as the edits that an agent made.
func written(req change.Request) (edits []change.Edit) {
	for _, f := range req.Changes {
		if f.After.Exists {
			edits = append(edits, change.Edit{Content: &f.After.Text})
		} else {
			edits = append(edits, change.Edit{Delete: true})
		}
	}
	return append(edits, req.Edits...)
}

func (w *Writes) plan(ctx context.Context, whole []change.FileChange, edits []change.Edit) (change.Version, error) {
	plan, err := w.Gate.Plan(ctx, change.Request{Kind: change.KindSet, Changes: whole, Edits: edits})
	if err != nil {
		return change.Version{}, err
	}
	if len(plan.Files) == 0 {
		return change.Version{}, nil
	}
	return plan.Files[0].After, nil
}

// after returns the earlier request's changes and edits, and then the new edits. New ones that fit only
// the file on disk are a second thought, and take the place of the earlier ones that are in their way.
func (w *Writes) after(ctx context.Context, earlier change.Request, edits []change.Edit) (whole []change.FileChange, _ []change.Edit) {
	fits := func(whole []change.FileChange, edits []change.Edit) bool {
		_, err := w.plan(ctx, whole, edits)
		return err == nil || errors.Is(err, change.ErrNoChange)
	}
	all := slices.Concat(earlier.Edits, edits)
	switch {
	case edits[0].Content != nil || edits[0].Delete:
		return nil, edits
	case fits(earlier.Changes, all) || !fits(nil, edits):
		return earlier.Changes, all
	case fits(earlier.Changes, edits):
		whole = earlier.Changes
	}
	var kept []change.Edit
	for _, e := range earlier.Edits {
		if fits(whole, slices.Concat(kept, []change.Edit{e}, edits)) {
			kept = append(kept, e)
		}
	}
	return whole, append(kept, edits...)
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
		return file.Exists == e.Delete || (e.Content != nil && file.Text != *e.Content)
	})
}
