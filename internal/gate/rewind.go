package gate

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"aerie/internal/change"
	"aerie/internal/change/text"
	"aerie/internal/gate/history"
)

// Rewind files one proposal that takes back all that was applied since a point in history, or only
// what that did to some paths, each as FilesOnRecord takes it. The proposal always waits for a go.
func (g *Gate) Rewind(ctx context.Context, when history.When, paths []string, reason string, from change.Origin) (p change.Proposal, fresh bool, err error) {
	title := text.Clip(strings.Join(append([]string{"rewind"}, paths...), " "), change.MaxTitle-50) + " to " + when.String()
	asked := change.RewindRequest{Proposal: when.Proposal, Time: when.Time, Paths: paths}
	return g.rewind(ctx, asked, &draft{Request: change.Request{Title: title, Reason: reason, Origin: from}})
}

// RewindConversation is Rewind for all that the conversation behind a proposal has changed, in files and in jobs. What others have changed since stays.
func (g *Gate) RewindConversation(ctx context.Context, id int64, reason string, from change.Origin) (p change.Proposal, fresh bool, err error) {
	behind, err := g.WithoutDiff(ctx, id)
	if err != nil {
		return p, false, err
	}
	asked := change.RewindRequest{Conversation: behind.Provenance.Conversation}
	if asked.Conversation == 0 {
		return p, false, change.Errorf(change.ErrInvalid, "no conversation of an agent's is known to be behind proposal %d", id).
			Hintf("take back just that one with aerie undo %d, or all since with aerie rewind %[1]d", id)
	}
	if asked.Proposal, err = g.store.FirstOfConversation(ctx, asked.Conversation); err != nil {
		return p, false, err
	}
	title := fmt.Sprintf("rewind the conversation behind #%d", id)
	return g.rewind(ctx, asked, &draft{Request: change.Request{Title: title, Reason: reason, Origin: from}})
}

// filesToRewind returns the files on record that the paths mean, and all that those were moved from or to.
func (g *Gate) filesToRewind(ctx context.Context, paths []string) (all []string, _ error) {
	for _, path := range paths {
		files, err := g.FilesOnRecord(ctx, path)
		if err != nil {
			return nil, err
		}
		if len(files) == 0 {
			return nil, change.Errorf(change.ErrNotFound, "no change to %s is on record", path).Hintf("see which files have changed: aerie log")
		}
		if files, err = g.WithMoves(ctx, files); err != nil { // To take back only half of a move would lose the file.
			return nil, err
		}
		all = append(all, files...)
	}
	return all, nil
}

// rewind fills in and proposes a draft that has its title, its reason and its origin.
func (g *Gate) rewind(ctx context.Context, asked change.RewindRequest, d *draft) (p change.Proposal, fresh bool, err error) {
	from := d.Origin
	if !from.Actor.Owner {
		return p, false, change.Errorf(change.ErrForbidden, "%s cannot rewind", from.Actor).Hintf("leave it to the owner, or propose the change that you want")
	}
	if from.Actor.Approver {
		from.Task = change.Rewind
	}
	scope := history.Scope{Conversation: asked.Conversation}
	if scope.Files, err = g.filesToRewind(ctx, asked.Paths); err != nil {
		return p, false, err
	}
	since, err := g.SeqAt(ctx, history.When{Proposal: asked.Proposal, Time: asked.Time})
	if err != nil {
		return p, false, err
	}
	scope.Plan = func(part change.Request) (diff, refusal string, _ error) {
		part.Origin = from
		plan, err := g.Plan(ctx, part)
		return plan.Diff, (&draft{findings: plan.Findings}).refusal(), err
	}
	req, err := history.Rewind(g.Changes(ctx, since, scope.Files), scope, g.readBack)
	if err != nil {
		return p, false, err
	}
	req.Title, req.Reason, req.Origin = d.Title, d.Reason, from
	req.Reversal.Asked, d.Request = &asked, req
	p, fresh, err = g.propose(ctx, d)
	if tooLarge, ok := errors.AsType[*change.Error](err); ok && errors.Is(err, change.ErrTooLarge) {
		err = tooLarge.Hintf("rewind one folder at a time: aerie rewind WHEN PATH")
	}
	return p, fresh, err
}
