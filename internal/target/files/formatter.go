package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"aerie/internal/change"
	"aerie/internal/platform/git"
	"aerie/internal/target/files/swap"
)

// rewrite is a file that a hook rewrites, and what it makes of it.
type rewrite struct {
	*item
	formatted swap.Entry
}

// blameHook finds the files that the owner's pre-commit hook rewrote while a commit failed.
//
// An edit made by hand in that time looks the same, and must be left alone. So the files get the
// planned bytes again and the hook runs once more, without a commit: only a formatter gives the same result again.
// What the files held waits in their trial slots, from where any later step returns it unless it
// has been stored.
func (a *application) blameHook(ctx context.Context, c plannedCommit, failure error) (rewrites []rewrite, err error) {
	if failure == nil || errors.Is(failure, change.ErrUnsettled) || a.keep != "" {
		return nil, nil
	}
	var suspects []rewrite
	for _, it := range c.items {
		now, err := it.Current()
		if err != nil {
			return nil, err
		}
		isText := now.Exists && !now.Link() && !now.Opaque && now.IsText()
		if isText && c.wants(it).Exists && now != c.wants(it) && now != it.From {
			suspects = append(suspects, rewrite{item: it, formatted: now})
		}
	}
	if len(suspects) == 0 || a.onItsBranch() != nil || !a.repo.HasHook(ctx, "pre-commit") {
		return nil, nil //nolint:nilerr // Then no hook has run, or none can.
	}
	rewrites, err = a.tryHook(ctx, c, suspects)
	return rewrites, unsettled(err) // Without an answer, the files can be neither left nor put back.
}

// tryHook returns those of the suspects that the hook rewrites in the same way again.
func (a *application) tryHook(ctx context.Context, c plannedCommit, suspects []rewrite) (rewrites []rewrite, _ error) {
	if err := a.clearLocks(ctx); err != nil {
		return nil, err
	}
	if err := a.takeBack(ctx, c.made); err != nil || *c.made != nil {
		return nil, err
	}
	for _, s := range suspects {
		if err := s.PrepareTrial(s.formatted, c.wants(s.item)); err != nil {
			return nil, err
		}
	}
	// A hook that touches nothing may have met a passing fault, so it gets a second try.
	for range 2 {
		ended := a.runGit(ctx, a.repo.HooksOnly(), c)
		a.gitFailed = true
		if !git.Declined(ended) {
			return nil, ended
		}
		if err := a.clearLocks(ctx); err != nil {
			return nil, err
		}
		if now, err := suspects[0].Current(); err != nil || now != c.wants(suspects[0].item) {
			break
		}
	}
	for _, s := range suspects {
		again, err := s.Current()
		if err != nil {
			return nil, err
		}
		if again == s.formatted {
			rewrites = append(rewrites, s)
		} else if again.Exists && !again.Opaque && !s.Known(again) {
			// Someone has saved the file during one of the runs. It gets the first version back.
			if err := s.KeepCopy(again); err != nil {
				return nil, err
			}
		}
	}
	return rewrites, nil
}

// keepRewritten stores what a hook made of the files, and only then lets it be displaced.
func (a *application) keepRewritten(ctx context.Context, rewrites []rewrite) error {
	if a.Rewritten == nil {
		a.Rewritten = map[string][]change.Version{}
	}
	for _, r := range rewrites {
		a.Rewritten[r.path] = append(a.Rewritten[r.path], r.formatted.Version)
	}
	if err := a.save(ctx); err != nil {
		return unsettled(fmt.Errorf("storing what a hook wrote: %w", err))
	}
	for _, r := range rewrites {
		r.Stored = append(r.Stored, r.formatted)
		_ = a.dropStoredAsides(r.item) // Putting the files back tries again.
	}
	return nil
}

// dropStoredAsides removes the copies that a trial in place left beside a file, now that what they hold is stored.
// A trial that was cut off has left one too.
func (a *application) dropStoredAsides(it *item) error {
	for n := len(it.Asides()); n > 0 && it.InPlace; n-- {
		held, _, err := it.Load(it.Aside(n))
		if err != nil || !slices.Contains(a.Rewritten[it.path], held.Version) {
			return err
		}
		if err := it.Aside(n).Remove(); err != nil {
			return err
		}
	}
	return nil
}

// offerFormatted returns the failure of the proposal's own commit. If a formatter caused it, it
// notes the formatted files in the checkpoint, so that they are proposed in its place.
func (a *application) offerFormatted(ctx context.Context, failure error) error {
	rewrites, err := a.blameHook(ctx, a.ownCommit(), failure)
	if len(rewrites) == 0 {
		return errors.Join(failure, err)
	}
	a.Formatted = map[string]change.Version{}
	for _, r := range rewrites {
		a.Formatted[r.path] = r.formatted.Version
	}
	a.Failure = fmt.Sprintf("the pre-commit hook reformatted %s, so the formatted result is offered as a new proposal", rewrites[0].Name)
	if !errors.Is(failure, swap.ErrChanged) {
		a.Failure += "\n" + failure.Error()
	}
	if err := a.keepRewritten(ctx, rewrites); err != nil {
		return err
	}
	return failure
}

// formatted asks for the payload's change as a hook has formatted it.
func (p *payload) formatted(versions map[string]change.Version) *change.Request {
	changes := slices.Clone(p.files)
	for i, f := range changes {
		changes[i].Before, changes[i].After = p.base(f), cmp.Or(versions[p.inTop(f)], f.After)
	}
	return again(changes)
}
